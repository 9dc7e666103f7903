# A CMake toolchain file for each platform of make dist. The environment's ZIG_TARGET names the
# target, such as x86_64-linux-gnu.2.28, and zig must be on the PATH.
string(REGEX MATCH "^([^-]+)-([a-z]+)" matched "$ENV{ZIG_TARGET}")
set(system_linux Linux)
set(system_macos Darwin)
set(system_windows Windows)
set(CMAKE_SYSTEM_NAME ${system_${CMAKE_MATCH_2}})
set(CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_1})

set(CMAKE_C_COMPILER zig cc -target $ENV{ZIG_TARGET})
set(CMAKE_C_FLAGS_INIT "-O2 -g0")
set(CMAKE_AR llvm-ar CACHE STRING "")
set(CMAKE_RANLIB llvm-ranlib CACHE STRING "")
set(CMAKE_INSTALL_NAME_TOOL false CACHE STRING "")
set(CMAKE_OSX_SYSROOT "" CACHE STRING "")
# Nothing is to be taken from the system that builds.
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
