#include "client-c/src/host/certificates.h"

#if defined(_WIN32) && !defined(SAVESLOT_NO_CURL)

#define SECURITY_WIN32
#include <windows.h>

#include <schannel.h>
#include <security.h>
#include <wincrypt.h>

static bool suits_host(const CERT_CHAIN_CONTEXT *chain, const char *host)
{
    wchar_t name[256];
    SSL_EXTRA_CERT_CHAIN_POLICY_PARA server = {
        .cbSize = sizeof server, .dwAuthType = AUTHTYPE_SERVER, .pwszServerName = name};
    CERT_CHAIN_POLICY_PARA policy = {.cbSize = sizeof policy, .pvExtraPolicyPara = &server};
    CERT_CHAIN_POLICY_STATUS status = {.cbSize = sizeof status};
    return MultiByteToWideChar(CP_UTF8, 0, host, -1, name, sizeof name / sizeof *name) &&
           CertVerifyCertificateChainPolicy(CERT_CHAIN_POLICY_SSL, chain, &policy, &status) &&
           status.dwError == 0;
}

bool saveslot_windows_trusts(void *context, const char *host)
{
    const CERT_CONTEXT *certificate = NULL;
    if (QueryContextAttributesW(context, SECPKG_ATTR_REMOTE_CERT_CONTEXT, &certificate) !=
            SEC_E_OK ||
        !certificate)
        return false;
    char purpose[] = szOID_PKIX_KP_SERVER_AUTH, *purposes = purpose;
    CERT_CHAIN_PARA wanted = {.cbSize = sizeof wanted, .RequestedUsage.Usage = {1, &purposes}};
    const CERT_CHAIN_CONTEXT *chain = NULL;
    bool trusts = CertGetCertificateChain(NULL, certificate, NULL, certificate->hCertStore, &wanted,
                                          0, NULL, &chain) &&
                  chain->TrustStatus.dwErrorStatus == CERT_TRUST_NO_ERROR &&
                  suits_host(chain, host);
    if (chain)
        CertFreeCertificateChain(chain);
    CertFreeCertificateContext(certificate);
    return trusts;
}

#endif
