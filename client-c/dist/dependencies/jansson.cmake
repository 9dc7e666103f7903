# Its own CMake files ask for a version that CMake 4 no longer supports.
find_source(jansson jansson LICENSE)
set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 1)
set(json_have_atomic_builtins 1)
set(json_have_sync_builtins 0)
configure_file(${jansson}/src/jansson_config.h.in ${generated}/jansson_config.h @ONLY)
file(CONFIGURE OUTPUT ${generated}/jansson_private_config.h CONTENT "")

file(GLOB sources ${jansson}/src/*.c)
library(jansson -Os ${sources})
target_include_directories(jansson PRIVATE ${generated} ${jansson}/src)
target_compile_definitions(jansson PRIVATE
    HAVE_STDINT_H HAVE_ATOMIC_BUILTINS USE_URANDOM USE_WINDOWS_CRYPTOAPI)
if(NOT WIN32)
    target_compile_definitions(jansson PRIVATE
        HAVE_UNISTD_H HAVE_FCNTL_H HAVE_OPEN HAVE_CLOSE HAVE_READ HAVE_SCHED_H HAVE_SCHED_YIELD)
endif()
install(FILES ${jansson}/src/jansson.h ${generated}/jansson_config.h DESTINATION include)
