#include "client-c/src/host/certificates.h"

#ifdef SAVESLOT_FIND_CERTIFICATES

#include <stdlib.h>
#include <unistd.h>

const char *saveslot_system_certificates(void)
{
    static const char *const paths[] = {
        "/etc/ssl/certs/ca-certificates.crt", /* Debian, Ubuntu, Arch, SteamOS, Gentoo, NixOS */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora, Red Hat */
        "/etc/ssl/ca-bundle.pem",                            /* openSUSE */
        "/etc/ssl/cert.pem",                                 /* macOS */
    };
    const char *chosen = getenv("SSL_CERT_FILE");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        if (access(paths[i], R_OK) == 0)
            return paths[i];
    return paths[0]; /* which the error will then name */
}

#else

#include <stddef.h>

const char *saveslot_system_certificates(void)
{
    return NULL;
}

#endif
