#include "delta/paths.h"

#include <charconv>

#include "base/text.h"
#include "storage/routing.h"

namespace lochan::delta {
namespace {

std::string percent_decode(std::string_view text) {
    if (text.find('%') == std::string_view::npos) return std::string(text);
    std::string out;
    for (size_t i = 0; i < text.size(); ++i) {
        uint8_t byte = 0;
        const char* digits = text.data() + i + 1;
        if (text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
            out += static_cast<char>(byte);
            i += 2;
        } else {
            out += text[i];
        }
    }
    return out;
}

/// Leaves text beyond ASCII as it is, like Java's URI.
std::string percent_encode(std::string_view text, std::string_view reserved) {
    std::string out;
    for (const char c : text) {
        const auto byte = static_cast<uint8_t>(c);
        if (byte < 0x20 || byte == 0x7F || reserved.find(c) != std::string_view::npos) {
            out += fmt("%{:02X}", unsigned{byte});
        } else {
            out += c;
        }
    }
    return out;
}

constexpr std::string_view kReservedInUri = " \"#%:<>?[\\]^`{|}";
constexpr std::string_view kReservedInFolder = "\"#%'*/:=?[\\]^{";

bool has_scheme(std::string_view uri) {
    const size_t slash = uri.find('/');
    return slash != std::string_view::npos && slash > 1 && uri[slash - 1] == ':' &&
           uri.substr(0, slash).find('=') == std::string_view::npos;
}

}  // namespace

std::string resolve_path(const std::string& root, std::string_view uri) {
    if (uri.starts_with("file:")) {
        uri.remove_prefix(5);
        while (uri.starts_with("//")) uri.remove_prefix(1);
    }
    if (uri.starts_with('/') || has_scheme(uri)) return storage::with_s3_scheme(percent_decode(uri));
    while (uri.starts_with("./")) uri.remove_prefix(2);
    return root + '/' + percent_decode(uri);
}

std::string to_log_path(const std::string& root, std::string_view path) {
    if (!path.starts_with(root + '/')) return to_absolute_uri(path);
    return percent_encode(path.substr(root.size() + 1), kReservedInUri);
}

std::string to_absolute_uri(std::string_view stored_path) {
    const std::string path = storage::with_hadoop_scheme(stored_path);
    const size_t start = has_scheme(path) ? path.find('/') : 0;
    return fmt("{}{}", start == 0 ? "file:" : path.substr(0, start),
               percent_encode(path.substr(start), kReservedInUri));
}

std::string partition_folder(std::string_view name, const std::optional<std::string>& value) {
    return percent_encode(name, kReservedInFolder) + '=' +
           (value ? percent_encode(*value, kReservedInFolder) : "__HIVE_DEFAULT_PARTITION__");
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace lochan::delta
