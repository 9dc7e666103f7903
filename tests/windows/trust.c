/* Usage: trust <CERTIFICATE.der. Adds it to those that Windows trusts. */
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <wincrypt.h>

int main(void)
{
    BYTE certificate[4096];
    _setmode(0, O_BINARY);
    int size = _read(0, certificate, sizeof certificate);
    return size <= 0 || !CertAddEncodedCertificateToSystemStoreA("ROOT", certificate, (DWORD)size);
}
