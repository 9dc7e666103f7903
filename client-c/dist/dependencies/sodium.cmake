# It has no CMake files. These definitions are what its configure script finds on our platforms.
find_source(sodium libsodium LICENSE)
set(headers ${sodium}/src/libsodium/include)
configure_file(${sodium}/builds/msvc/version.h ${generated}/sodium/version.h COPYONLY)

file(GLOB_RECURSE sources ${sodium}/src/libsodium/*.c)
library(sodium -O2 ${sources})
target_include_directories(sodium PRIVATE ${headers}/sodium ${generated}/sodium)
target_compile_options(sodium PRIVATE -fno-strict-aliasing -fno-strict-overflow)
target_compile_definitions(sodium PRIVATE
    CONFIGURED SODIUM_STATIC _GNU_SOURCE NATIVE_LITTLE_ENDIAN HAVE_C_VARARRAYS HAVE_ATOMIC_OPS)
if(NOT EMSCRIPTEN)
    target_compile_definitions(sodium PRIVATE HAVE_INLINE_ASM)
endif()
if(NOT EMSCRIPTEN AND NOT WIN32)
    target_compile_definitions(sodium PRIVATE HAVE_PTHREAD HAVE_WEAK_SYMBOLS HAVE_GETPID)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_compile_definitions(sodium PRIVATE HAVE_SYS_RANDOM_H HAVE_GETRANDOM)
endif()
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
    target_compile_definitions(sodium PRIVATE HAVE_TI_MODE)
endif()

# It chooses among these as it starts. Clang needs to be told which instructions each may use.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    target_compile_definitions(sodium PRIVATE HAVE_CPUID HAVE_EMMINTRIN_H HAVE_PMMINTRIN_H
        HAVE_TMMINTRIN_H HAVE_SMMINTRIN_H HAVE_AVXINTRIN_H HAVE_AVX2INTRIN_H)
    set_source_files_properties(${sodium}/src/libsodium/sodium/runtime.c
        PROPERTIES COMPILE_DEFINITIONS HAVE_AVX_ASM)
    foreach(source IN LISTS sources)
        if(source MATCHES "(ssse3|avx2)\\.c$")
            set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -m${CMAKE_MATCH_1})
        elseif(source MATCHES "sse41\\.c$")
            set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -msse4.1)
        endif()
    endforeach()
endif()

install(DIRECTORY ${headers}/ DESTINATION include FILES_MATCHING PATTERN *.h)
install(FILES ${generated}/sodium/version.h DESTINATION include/sodium)
