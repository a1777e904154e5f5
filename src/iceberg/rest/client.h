#pragma once

#include <mutex>
#include <nlohmann/json.hpp>

#include "base/options.h"
#include "iceberg/rest/http.h"

namespace lochan::iceberg::rest {

inline constexpr long kNotFound = 404;
inline constexpr long kConflict = 409;

struct Reply {
    long status = 0;
    /// An empty object if the body is none.
    nlohmann::json body;
    /// The request, and what went wrong with it.
    std::string problem;

    bool ok() const { return status / 100 == 2; }
    /// The body; fails unless `ok`.
    const nlohmann::json& require() const;
};

/// Speaks to one Iceberg REST catalog. Any thread may use it.
class Client {
public:
    /// Takes a catalog's options: uri, warehouse, prefix, token, credential, scope, oauth2-server-uri and header.*.
    /// Asks the server for its configuration.
    explicit Client(Properties options);

    /// `path` follows `/v1/<prefix>/`.
    Reply call(const std::string& method, const std::string& path, const nlohmann::json& body = nullptr);
    /// The items under `key` of all the pages of a list; none if its parent is missing.
    std::vector<nlohmann::json> list(const std::string& path, const char* key);

private:
    Reply request(const std::string& method, const std::string& url, const nlohmann::json& body);
    /// Gets a new one with the client credentials, if there are any and the present one is `rejected` or missing.
    std::string token(const std::string& rejected);

    Properties options_;
    std::string uri_;
    std::string base_;
    std::mutex mutex_;
    std::string token_;
};

std::string encode_namespace(const Name& schema);
std::string table_path(const Name& schema, const std::string& name);

}  // namespace lochan::iceberg::rest
