#include "server/http/tls.h"

#include "server/base/log.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <string.h>

static bool load(const char *path, gnutls_datum_t *pem, char **text)
{
    if (gnutls_load_file(path, pem) != 0) {
        log_line("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    *text = (char *)pem->data;
    return true;
}

/* libmicrohttpd would refuse a bad pair too, but without saying why. */
bool tls_identity_load(struct tls_identity *identity, const char *certificate_path,
                       const char *key_path)
{
    gnutls_datum_t certificate, key;
    gnutls_certificate_credentials_t credentials;
    if (!load(certificate_path, &certificate, &identity->certificate) ||
        !load(key_path, &key, &identity->key) ||
        gnutls_certificate_allocate_credentials(&credentials) != 0)
        return false;
    int error =
        gnutls_certificate_set_x509_key_mem(credentials, &certificate, &key, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(credentials);
    if (error < 0)
        log_line("%s and %s must be a certificate and its unencrypted key, in PEM: %s",
                 certificate_path, key_path, gnutls_strerror(error));
    return error >= 0;
}

void tls_identity_free(struct tls_identity *identity)
{
    gnutls_free(identity->certificate);
    gnutls_free(identity->key);
}

bool tls_ask(int connection, const char *question, char *answer, unsigned size)
{
    gnutls_certificate_credentials_t credentials = NULL;
    gnutls_session_t session = NULL;
    bool is_answered = gnutls_certificate_allocate_credentials(&credentials) == 0 &&
                       gnutls_init(&session, GNUTLS_CLIENT) == 0 &&
                       gnutls_priority_set_direct(session, TLS_PRIORITIES, NULL) == 0 &&
                       gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials) == 0;
    if (is_answered) {
        gnutls_transport_set_int(session, connection);
        is_answered = gnutls_handshake(session) == 0 &&
                      gnutls_record_send(session, question, strlen(question)) > 0 &&
                      gnutls_record_recv(session, answer, size) > 0;
    }
    gnutls_deinit(session);
    if (credentials)
        gnutls_certificate_free_credentials(credentials);
    return is_answered;
}
