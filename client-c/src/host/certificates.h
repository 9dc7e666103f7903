/* The certificates that the system trusts. Any thread. */
#ifndef SAVESLOT_HOST_CERTIFICATES_H
#define SAVESLOT_HOST_CERTIFICATES_H

#include <stdbool.h>

/* A file's path; or NULL if libcurl knows, as it does on Windows or if it came with the system. */
const char *saveslot_system_certificates(void);

#ifdef _WIN32
/* Whether the peer of a Schannel context (a CtxtHandle) has a trusted certificate for `host`. */
bool saveslot_windows_trusts(void *context, const char *host);
#endif

#endif
