# For FetchContent and add_subdirectory. CMake builds only the client library; make builds the rest.
cmake_minimum_required(VERSION 3.21...3.25)
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_CURRENT_BINARY_DIR)
    message(FATAL_ERROR "Building here would overwrite the Makefile. Use: cmake -B build/cmake")
endif()
project(saveslot C)
add_subdirectory(client-c)
