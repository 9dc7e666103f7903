# Builds the client's dependencies from source, as small static libraries, with any toolchain.
# Install them in a prefix, and give that to the client as SAVESLOT_DEPENDENCIES.
cmake_minimum_required(VERSION 3.21...3.25)
project(saveslot_dependencies C)

option(SAVESLOT_CURL "Build libcurl, and the TLS library that it needs" ON)
set(SAVESLOT_SOURCES "" CACHE PATH "The folder that sources.sh made")

# Sets NAME to its source tree, which SAVESLOT_NAME_SOURCE may name, and installs its licence.
function(find_source name folder licence)
    string(TOUPPER "SAVESLOT_${name}_SOURCE" option)
    set(${option} "${SAVESLOT_SOURCES}/${folder}" CACHE PATH "The source tree of ${name}")
    if(NOT EXISTS "${${option}}/${licence}")
        message(FATAL_ERROR "'${${option}}' has no ${licence}, so it is not the source of ${name}. "
                            "Set SAVESLOT_SOURCES or ${option}.")
    endif()
    set(${name} "${${option}}" PARENT_SCOPE)
    if(NOT licence MATCHES "\\.[ch]$")
        install(FILES "${${option}}/${licence}" DESTINATION licenses RENAME ${name}.txt)
    endif()
endfunction()

# SQLite and the SHA-256 of 7-Zip's LZMA SDK are in the public domain, and say so in their source.
install(FILES public-domain.txt DESTINATION licenses)
install(FILES saveslot-targets.cmake DESTINATION .)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(generated "${CMAKE_CURRENT_BINARY_DIR}/include")
add_compile_options(-w -ffunction-sections -fdata-sections)
add_compile_definitions(NDEBUG)
if(NOT WIN32 AND NOT EMSCRIPTEN)
    add_compile_options(-fstack-protector-strong)
endif()

# Code that every byte of a save passes through is optimised for speed, and the rest for size.
function(library name optimisation)
    add_library(${name} STATIC ${ARGN})
    target_compile_options(${name} PRIVATE ${optimisation})
    install(TARGETS ${name} ARCHIVE DESTINATION lib)
endfunction()

include(jansson.cmake)
include(sodium.cmake)

find_source(sha256 7zip C/Sha256.c)
library(sha256 -O2 ${sha256}/C/Sha256.c ${sha256}/C/Sha256Opt.c ${sha256}/C/CpuArch.c)
install(FILES ${sha256}/C/Sha256.h ${sha256}/C/7zTypes.h DESTINATION include)

find_source(sqlite3 sqlite3 sqlite3.c)
library(sqlite3 -Os ${sqlite3}/sqlite3.c)
target_compile_definitions(sqlite3 PRIVATE
    SQLITE_THREADSAFE=$<IF:$<BOOL:${EMSCRIPTEN}>,0,2> SQLITE_DEFAULT_MEMSTATUS=0 SQLITE_DQS=0
    SQLITE_OMIT_DEPRECATED SQLITE_OMIT_LOAD_EXTENSION SQLITE_OMIT_SHARED_CACHE
    SQLITE_OMIT_PROGRESS_CALLBACK SQLITE_OMIT_UTF16 SQLITE_ENABLE_MATH_FUNCTIONS
    SQLITE_ENABLE_LOCKING_STYLE=0 HAVE_USLEEP HAVE_FDATASYNC=$<PLATFORM_ID:Linux,Android>)
install(FILES ${sqlite3}/sqlite3.h DESTINATION include)

find_source(zstd libzstd LICENSE)
file(GLOB sources ${zstd}/lib/common/*.c ${zstd}/lib/compress/*.c ${zstd}/lib/decompress/*.c)
library(zstd -O2 ${sources})
target_compile_definitions(zstd PRIVATE
    ZSTD_DISABLE_ASM ZSTD_TRACE=0 ZSTD_NO_UNUSED_FUNCTIONS ZSTDLIB_VISIBLE= ZSTDERRORLIB_VISIBLE=)
# The client compresses at a level that uses none of these.
foreach(strategy GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA)
    target_compile_definitions(zstd PRIVATE ZSTD_EXCLUDE_${strategy}_BLOCK_COMPRESSOR)
endforeach()
install(FILES ${zstd}/lib/zstd.h ${zstd}/lib/zstd_errors.h DESTINATION include)

if(SAVESLOT_CURL)
    include(curl.cmake)
endif()
