# libcurl with HTTP/1.1, proxies and zstd, and little else. Windows has TLS of its own.
find_source(curl curl COPYING)

if(WIN32)
    set(on CURL_USE_SCHANNEL ENABLE_UNICODE)
else()
    find_source(mbedtls mbedtls LICENSE)
    file(GLOB sources ${mbedtls}/library/*.c)
    library(mbedtls -Os ${sources})
    target_include_directories(mbedtls PUBLIC ${mbedtls}/include PRIVATE ${mbedtls}/library)
    target_compile_definitions(mbedtls PUBLIC
        MBEDTLS_USER_CONFIG_FILE="${CMAKE_CURRENT_SOURCE_DIR}/mbedtls.h")
    file(GLOB ciphers ${mbedtls}/library/aes*.c ${mbedtls}/library/bignum*.c
         ${mbedtls}/library/chacha*.c ${mbedtls}/library/gcm.c ${mbedtls}/library/poly1305.c)
    set_source_files_properties(${ciphers} PROPERTIES COMPILE_OPTIONS -O2)
    set(MBEDTLS_INCLUDE_DIR ${mbedtls}/include CACHE PATH "")
    foreach(part MBEDTLS MBEDX509 MBEDCRYPTO)
        set(${part}_LIBRARY mbedtls CACHE STRING "")
    endforeach()
    set(on CURL_USE_MBEDTLS)
endif()

# libcurl calls into a framework only so that macOS can reach a numeric IPv4 address through NAT64.
# Doing without that lets it build with no SDK.
if(APPLE)
    file(CONFIGURE OUTPUT ${generated}/SystemConfiguration/SCDynamicStoreCopySpecific.h CONTENT
         "#define CFDictionaryRef void *\n#define SCDynamicStoreCopyProxies(store) 0\n#define CFRelease(object)\n")
    include_directories(${generated})
    foreach(framework SYSTEMCONFIGURATION COREFOUNDATION CORESERVICES)
        set(${framework}_FRAMEWORK unused CACHE STRING "")
    endforeach()
endif()

set(ZSTD_INCLUDE_DIR ${zstd}/lib CACHE PATH "")
set(ZSTD_LIBRARY zstd CACHE STRING "")
foreach(name ALTSVC AWS BINDLOCAL COOKIES DOH GETOPTIONS HSTS INSTALL KERBEROS_AUTH MIME
             NEGOTIATE_AUTH NETRC NTLM PROGRESS_METER SHA512_256 SHUFFLE_DNS SRP WEBSOCKETS)
    list(APPEND on CURL_DISABLE_${name})
endforeach()
foreach(name ${on} HTTP_ONLY BUILD_STATIC_LIBS CURL_ZSTD)
    set(${name} ON CACHE BOOL "")
endforeach()
foreach(name CURL_ENABLE_EXPORT_TARGET
             BUILD_CURL_EXE BUILD_EXAMPLES BUILD_LIBCURL_DOCS BUILD_MISC_DOCS BUILD_SHARED_LIBS
             BUILD_TESTING CURL_BROTLI CURL_USE_LIBPSL CURL_USE_LIBSSH2 CURL_USE_PKGCONFIG CURL_ZLIB
             ENABLE_CURL_MANUAL ENABLE_UNIX_SOCKETS PICKY_COMPILER USE_LIBIDN2 USE_NGHTTP2)
    set(${name} OFF CACHE BOOL "")
endforeach()
# The client finds the certificates on the player's system, and not on the one that built it.
set(CURL_CA_BUNDLE none CACHE STRING "")
set(CURL_CA_PATH none CACHE STRING "")

add_subdirectory(${curl} curl)
target_compile_options(libcurl_static PRIVATE -Os)
install(TARGETS libcurl_static ARCHIVE DESTINATION lib)
install(DIRECTORY ${curl}/include/curl DESTINATION include FILES_MATCHING PATTERN *.h)
