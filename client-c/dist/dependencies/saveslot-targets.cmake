# Installed beside the libraries. It defines the targets that the client would otherwise look for.
foreach(name curl jansson mbedtls sha256 sodium sqlite3 zstd)
    if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/lib/lib${name}.a" AND NOT TARGET saveslot::${name})
        add_library(saveslot::${name} STATIC IMPORTED)
        set_target_properties(saveslot::${name} PROPERTIES
            IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/lib/lib${name}.a"
            INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}/include")
    endif()
endforeach()

target_compile_definitions(saveslot::sha256 INTERFACE SAVESLOT_7ZIP_SHA256)
target_compile_definitions(saveslot::sodium INTERFACE SODIUM_STATIC)
if(TARGET saveslot::curl AND WIN32)
    target_compile_definitions(saveslot::curl INTERFACE CURL_STATICLIB)
    target_link_libraries(saveslot::curl INTERFACE
        saveslot::zstd bcrypt crypt32 iphlpapi secur32 ws2_32)
elseif(TARGET saveslot::curl)
    target_compile_definitions(saveslot::curl INTERFACE CURL_STATICLIB SAVESLOT_FIND_CERTIFICATES)
    target_link_libraries(saveslot::curl INTERFACE saveslot::zstd saveslot::mbedtls)
endif()
