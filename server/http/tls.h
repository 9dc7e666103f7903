/* The certificate and key for HTTPS. Main thread. */
#ifndef SERVER_HTTP_TLS_H
#define SERVER_HTTP_TLS_H

#include <stdbool.h>

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

/* Both are PEM text. A zeroed one means plain HTTP. */
struct tls_identity {
    char *certificate;
    char *key;
};

/* Returns false after logging why the files are not a usable pair. Free the identity either way. */
bool tls_identity_load(struct tls_identity *identity, const char *certificate_path,
                       const char *key_path);
void tls_identity_free(struct tls_identity *identity);

/*
 * Sends a question that holds no secret on a connected socket, trusting any certificate, and reads
 * the start of the answer into `answer`.
 */
bool tls_ask(int connection, const char *question, char *answer, unsigned size);

#endif
