#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// All that crosses between the programs and the module that holds AWS's library.
namespace lochan::aws {

using Headers = std::map<std::string, std::string>;

struct Credentials {
    std::string access_key;
    std::string secret_key;
    std::string session_token;

    auto operator<=>(const Credentials&) const = default;
};

struct Proxy {
    std::string host;
    unsigned port = 0;
    bool uses_tls = false;
    std::string user;
    std::string password;

    auto operator<=>(const Proxy&) const = default;
};

/// What is empty comes from AWS's usual sources.
struct Config {
    std::string bucket;
    std::string endpoint;
    std::string region;
    bool path_style = false;
    bool anonymous = false;
    Credentials credentials;
    Proxy proxy;
    std::string certificates_file;
    long connect_timeout_ms = 0;
    /// How long a request may go without a byte.
    long silence_timeout_ms = 0;
    unsigned max_connections = 0;
    /// For every request, and for those that make an object.
    Headers headers;
    Headers object_headers;

    auto operator<=>(const Config&) const = default;
};

struct Object {
    /// That of a common prefix ends with a slash.
    std::string key;
    uint64_t size = 0;
    int64_t modified_ms = 0;
};

struct Reply {
    bool ok = false;
    /// Of a failure: HTTP's status, or 0 if no whole reply came; then S3's code and text.
    int status = 0;
    std::string code;
    std::string message;

    /// What a read gives, an upload's id, or the token for a listing's next page.
    std::string text;
    /// The object that was read or looked at, or a page of a listing.
    std::vector<Object> objects;
    std::string etag;
    /// What the object's writer gave to `put` or `start_upload`.
    std::string mark;
};

struct Listing {
    std::string prefix;
    bool recursive = false;
    std::string start_after;
    std::string page_token;
    int page_size = 0;
};

/// The code of a failure after which the client has moved to the bucket's own region.
inline constexpr std::string_view kRegionChanged = "RegionChanged";

/// One bucket. Each call is one request, which is not tried again. Any thread may call.
class Client {
public:
    virtual ~Client() = default;

    virtual Reply head(const std::string& key) = 0;
    virtual Reply list(const Listing& listing) = 0;
    /// `range` is HTTP's. Fails with 412 unless the object has `etag`, if that is given.
    virtual Reply get(const std::string& key, const std::string& range, const std::string& etag) = 0;
    virtual Reply put(const std::string& key, std::string_view bytes, const std::string& mark, bool if_absent) = 0;
    virtual Reply copy(const std::string& from, const std::string& to) = 0;
    virtual Reply remove(const std::string& key) = 0;

    virtual Reply start_upload(const std::string& key, const std::string& mark) = 0;
    /// Parts count from 1.
    virtual Reply put_part(const std::string& key, const std::string& upload, int number, std::string_view bytes) = 0;
    virtual Reply finish_upload(const std::string& key, const std::string& upload,
                                const std::vector<std::string>& etags) = 0;
    virtual Reply abort_upload(const std::string& key, const std::string& upload) = 0;
};

}  // namespace lochan::aws

/// The module's one symbol.
extern "C" [[gnu::visibility("default")]] void lochan_open_s3(const lochan::aws::Config& config,
                                                              std::unique_ptr<lochan::aws::Client>& client);
