# The client library, as the target saveslot::saveslot. See docs/building.md.
cmake_minimum_required(VERSION 3.21...3.25)

cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
file(STRINGS "${root}/Makefile" version REGEX "^VERSION := ")
string(REPLACE "VERSION := " "" version "${version}")
project(saveslot_client VERSION ${version} LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL OR saveslot_IS_TOP_LEVEL)
    set(standalone ON)
else()
    set(standalone OFF)
endif()
option(SAVESLOT_INSTALL "Install the library, its headers and its CMake package" ${standalone})
# Android has no libcurl, and a browser could not use one.
if(ANDROID OR EMSCRIPTEN)
    set(has_curl OFF)
else()
    set(has_curl ON)
endif()
option(SAVESLOT_CURL "Use libcurl where the program supplies no HTTP function" ${has_curl})
set(SAVESLOT_DEPENDENCIES "" CACHE PATH "Where dist/dependencies was installed, to use its libraries")

include(GNUInstallDirs)
include(cmake/saveslot-dependencies.cmake)
if(saveslot_missing)
    message(FATAL_ERROR "${saveslot_missing}")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c "${root}/common/*.c")
add_library(saveslot ${sources})
add_library(saveslot::saveslot ALIAS saveslot)
target_include_directories(saveslot
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
    PRIVATE "${root}")
target_compile_definitions(saveslot PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64
    SAVESLOT_VERSION="${version}" $<$<NOT:$<BOOL:${SAVESLOT_CURL}>>:SAVESLOT_NO_CURL>)
target_link_libraries(saveslot PRIVATE ${saveslot_dependencies})
set_target_properties(saveslot PROPERTIES
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    DEFINE_SYMBOL SAVESLOT_BUILDING_DLL
    VERSION ${PROJECT_VERSION}
    SOVERSION 1)

# The Makefile's hardening. On other systems, the game's toolchain decides.
option(SAVESLOT_HARDEN "Guard the stack, branches and buffers, on Linux" ON)
if(SAVESLOT_HARDEN AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    set(guard_branches_x86_64 -fcf-protection)
    set(guard_branches_aarch64 -mbranch-protection=standard)
    target_compile_options(saveslot PRIVATE
        -fstack-protector-strong -fstack-clash-protection ${guard_branches_${CMAKE_SYSTEM_PROCESSOR}}
        "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=3>")
    target_link_options(saveslot PRIVATE LINKER:-z,relro,-z,now,-z,noexecstack)
endif()

if(SAVESLOT_INSTALL)
    include(CMakePackageConfigHelpers)
    set(package "${CMAKE_INSTALL_LIBDIR}/cmake/saveslot")
    get_target_property(type saveslot TYPE)
    configure_file(cmake/saveslot-config.cmake.in saveslot-config.cmake @ONLY)
    # A program written for an earlier version compiles with this one.
    write_basic_package_version_file(saveslot-config-version.cmake COMPATIBILITY SameMajorVersion)

    install(TARGETS saveslot EXPORT saveslot-targets)
    install(DIRECTORY include/ TYPE INCLUDE)
    install(EXPORT saveslot-targets NAMESPACE saveslot:: DESTINATION "${package}")
    install(FILES cmake/saveslot-dependencies.cmake
                  "${CMAKE_CURRENT_BINARY_DIR}/saveslot-config.cmake"
                  "${CMAKE_CURRENT_BINARY_DIR}/saveslot-config-version.cmake"
            DESTINATION "${package}")
endif()
