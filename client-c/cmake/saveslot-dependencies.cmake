# Finds what the library links, for its own build and for a game that links it statically.
# Sets saveslot_dependencies to the targets, and saveslot_missing to a message if any is lacking.
# A game that builds one of them itself defines saveslot::NAME first, as an alias of its own target.

# `pattern` finds the lines of `version_header` whose numbers make up the version.
function(saveslot_find name header minimum version_header pattern)
    set(saveslot_dependencies ${saveslot_dependencies} saveslot::${name} PARENT_SCOPE)
    if(TARGET saveslot::${name})
        return()
    endif()
    string(TOUPPER "SAVESLOT_${name}" prefix)
    find_path(${prefix}_INCLUDE_DIR ${header})
    find_library(${prefix}_LIBRARY NAMES ${name} lib${name})
    if(NOT ${prefix}_INCLUDE_DIR OR NOT ${prefix}_LIBRARY)
        string(APPEND saveslot_missing "saveslot needs lib${name} and its header ${header}. "
                                       "Install them, or add their prefix to CMAKE_PREFIX_PATH.\n")
        set(saveslot_missing "${saveslot_missing}" PARENT_SCOPE)
        return()
    endif()

    file(STRINGS "${${prefix}_INCLUDE_DIR}/${version_header}" lines REGEX "^#define ${pattern} ")
    string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
    list(JOIN numbers . version)
    if(version VERSION_LESS minimum)
        string(APPEND saveslot_missing "saveslot needs lib${name} ${minimum} or later, and the one "
                                       "in ${${prefix}_INCLUDE_DIR} is ${version}.\n")
        set(saveslot_missing "${saveslot_missing}" PARENT_SCOPE)
        return()
    endif()
    add_library(saveslot::${name} UNKNOWN IMPORTED)
    set_target_properties(saveslot::${name} PROPERTIES
        IMPORTED_LOCATION "${${prefix}_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
endfunction()

set(saveslot_missing "")
set(saveslot_dependencies "")
if(SAVESLOT_DEPENDENCIES)
    include("${SAVESLOT_DEPENDENCIES}/saveslot-targets.cmake")
    list(APPEND saveslot_dependencies saveslot::sha256)
else()
    saveslot_find(nettle nettle/sha2.h 3.5 nettle/version.h "NETTLE_VERSION_(MAJOR|MINOR)")
endif()
if(SAVESLOT_CURL)
    saveslot_find(curl curl/curl.h 7.87 curl/curlver.h LIBCURL_VERSION)
endif()
saveslot_find(jansson jansson.h 2.11 jansson.h JANSSON_VERSION)
saveslot_find(sodium sodium.h 1.0.14 sodium/version.h SODIUM_VERSION_STRING)
saveslot_find(sqlite3 sqlite3.h 3.38 sqlite3.h SQLITE_VERSION)
saveslot_find(zstd zstd.h 1.4 zstd.h "ZSTD_VERSION_(MAJOR|MINOR|RELEASE)")
if(WIN32 AND SAVESLOT_CURL)
    list(APPEND saveslot_dependencies crypt32 secur32)
elseif(NOT WIN32 AND NOT EMSCRIPTEN)
    find_package(Threads REQUIRED)
    list(APPEND saveslot_dependencies Threads::Threads m ${CMAKE_DL_LIBS})
endif()
