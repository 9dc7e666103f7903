# The client's tests, unchanged, as Windows programs on the DLL. The shims supply their POSIX.
cmake_minimum_required(VERSION 3.21)
project(saveslot_windows_tests C)

cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
set(SAVESLOT_CURL ON)
include("${root}/client-c/cmake/saveslot-dependencies.cmake")

# Check's assertions are macros, so its header is all that they need.
file(COPY /usr/include/check.h /usr/include/check_stdint.h DESTINATION check)
include_directories(SYSTEM shims "${CMAKE_CURRENT_BINARY_DIR}/check")
include_directories("${root}" "${root}/client-c/include")
add_compile_definitions(_GNU_SOURCE)
# Tests are held to the warnings where they are native.
add_compile_options(-w "SHELL:-include posix.h")
# The archive after the DLL only supplies the inner functions that some tests call.
link_libraries("${IMPORT_LIBRARY}" "${INNER_LIBRARY}" ${saveslot_dependencies} ws2_32)

function(in_folder variable folder)
    list(TRANSFORM ARGN PREPEND "${root}/tests/${folder}/")
    set(${variable} ${${variable}} ${ARGN} PARENT_SCOPE)
endfunction()

in_folder(streaming support data.c http.c wire.c)
set_source_files_properties(${streaming} PROPERTIES COMPILE_OPTIONS "-include;memstream.h")
in_folder(support support callers.c replies.c)
add_library(support OBJECT runner.c support.c ${support} ${streaming})

in_folder(client client deltas.c json.c numbers.c players.c progress.c slots.c steps.c)
in_folder(client games fields.c)
add_executable(client ${client} $<TARGET_OBJECTS:support>)

file(GLOB sync CONFIGURE_DEPENDS "${root}/tests/sync/*.c" "${root}/tests/sync/local/*.c")
list(FILTER sync EXCLUDE REGEX "/(main|policies|races)\\.c$")
add_executable(sync games.c ${sync} $<TARGET_OBJECTS:support>)

add_executable(trust trust.c)
