# Finds what the library links, for its own build and for a game that links it statically.
# Sets saveslot_dependencies to the targets, and saveslot_missing to a message if any is lacking.
# A game that builds one of them itself defines saveslot::NAME first, as an alias of its own target.

function(saveslot_find name header)
    set(saveslot_dependencies ${saveslot_dependencies} saveslot::${name} PARENT_SCOPE)
    if(TARGET saveslot::${name})
        return()
    endif()
    string(TOUPPER "SAVESLOT_${name}" prefix)
    find_path(${prefix}_INCLUDE_DIR ${header})
    find_library(${prefix}_LIBRARY NAMES ${name} lib${name})
    if(${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
        add_library(saveslot::${name} UNKNOWN IMPORTED)
        set_target_properties(saveslot::${name} PROPERTIES
            IMPORTED_LOCATION "${${prefix}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
    else()
        string(APPEND saveslot_missing "saveslot needs lib${name} and its header ${header}. "
                                       "Install them, or add their prefix to CMAKE_PREFIX_PATH.\n")
        set(saveslot_missing "${saveslot_missing}" PARENT_SCOPE)
    endif()
endfunction()

set(saveslot_missing "")
set(saveslot_dependencies "")
saveslot_find(curl curl/curl.h)
saveslot_find(jansson jansson.h)
saveslot_find(sodium sodium.h)
saveslot_find(sqlite3 sqlite3.h)
saveslot_find(zstd zstd.h)
if(NOT WIN32)
    find_package(Threads REQUIRED)
    list(APPEND saveslot_dependencies Threads::Threads m)
endif()
