#pragma once

#include <string>
#include <vector>

namespace lochan::iceberg::rest {

struct HttpRequest {
    std::string method;
    std::string url;
    /// Each as "Name: value".
    std::vector<std::string> headers;
    std::string body;
};

struct HttpResponse {
    /// 0 if no answer came, in which case the body says why.
    long status = 0;
    std::string body;
};

/// Redirects are not followed, so that a token goes only where it was meant to. The first call loads libcurl: linking
/// it and its TLS library would slow down every start of the program.
HttpResponse send(const HttpRequest& request);

/// For one part of a path, or one value in a query or a form.
std::string percent_encode(std::string_view text);

}  // namespace lochan::iceberg::rest
