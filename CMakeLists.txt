# For FetchContent and add_subdirectory. CMake builds only the client library; make builds the rest.
cmake_minimum_required(VERSION 3.21...3.25)
project(saveslot C)
add_subdirectory(client-c)
