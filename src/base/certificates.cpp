#include "base/certificates.h"

#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

namespace lochan {

const char* system_certificates() {
    const char* chosen = secure_getenv("SSL_CERT_FILE");
    for (const char* path : {chosen, "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
        if (path != nullptr && access(path, R_OK) == 0) return path;
    }
    return nullptr;
}

}  // namespace lochan
