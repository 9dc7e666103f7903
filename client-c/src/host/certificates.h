/* Where the system keeps the certificates that it trusts. Any thread. */
#ifndef SAVESLOT_HOST_CERTIFICATES_H
#define SAVESLOT_HOST_CERTIFICATES_H

/* A file's path; or NULL if libcurl knows, as it does on Windows or if it came with the system. */
const char *saveslot_system_certificates(void);

#endif
