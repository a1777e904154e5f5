#pragma once

namespace lochan {

/// The file of trusted certificates: SSL_CERT_FILE, or else the system's; null if there is none. A library's own idea
/// of where they are is the place in which it was built.
const char* system_certificates();

}  // namespace lochan
