#include "iceberg/properties.h"

#include <set>

#include "base/error.h"
#include "functions/parse_text.h"

namespace lochan::iceberg {
namespace {

[[noreturn]] void bad_property(std::string_view key, std::string_view value, std::string_view allowed) {
    fail("ICEBERG_INVALID_PROPERTY", "The property {} cannot be '{}'. Give {}.", key, value, allowed);
}

void require_one_of(std::string_view key, std::string_view value, const std::vector<std::string>& choices) {
    if (std::ranges::count(choices, ascii_lower(value)) == 0) bad_property(key, value, join(choices, " or "));
}

}  // namespace

void check_property(const std::string& key, const std::string& value) {
    static const std::set<std::string> kPositive{property::kTargetFileBytes, "commit.manifest.target-size-bytes",
                                                 "history.expire.min-snapshots-to-keep"};
    static const std::set<std::string> kNumbers{"commit.manifest.min-count-to-merge",
                                                "write.metadata.previous-versions-max",
                                                "write.metadata.metrics.max-inferred-column-defaults",
                                                "history.expire.max-snapshot-age-ms", "history.expire.max-ref-age-ms"};
    static const std::set<std::string> kFlags{"commit.manifest-merge.enabled",
                                              "write.metadata.delete-after-commit.enabled", "gc.enabled"};
    if (kPositive.contains(key) && functions::parse_integer(value).value_or(0) <= 0)
        bad_property(key, value, "a number above 0");
    if (kNumbers.contains(key)) parse_int_option(key, value);
    if (kFlags.contains(key)) parse_bool_option(key, value);
    if (key == "write.metadata.metrics.default" || key.starts_with("write.metadata.metrics.column."))
        parse_metrics_mode(key, value);
    if (key == "encryption.key-id") refuse("encrypted Iceberg tables");
    for (const char* statement : {"delete", "update", "merge"}) {
        if (key == fmt("write.{}.mode", statement)) require_one_of(key, value, {"copy-on-write", "merge-on-read"});
        if (key == fmt("write.{}.isolation-level", statement)) require_one_of(key, value, {"serializable", "snapshot"});
    }
}

uint64_t target_file_bytes(const TableMetadata& table) {
    constexpr int64_t kDefaultFileBytes = int64_t{512} << 20U;
    return static_cast<uint64_t>(lookup_int(table.properties, property::kTargetFileBytes, kDefaultFileBytes));
}

std::string compression_of(const TableMetadata& table) {
    return ascii_lower(lookup(table.properties, property::kCompression).value_or("zstd"));
}

MetricsMode parse_metrics_mode(std::string_view key, std::string_view text) {
    constexpr std::string_view kTruncate = "truncate(";
    const std::string mode = ascii_lower(trim(text));
    if (mode == "none" || mode == "counts") return {.has_counts = mode == "counts"};
    if (mode == "full") return {.bound_length = INT32_MAX};
    if (mode.starts_with(kTruncate) && mode.ends_with(')')) {
        const auto length = functions::parse_integer(mode.substr(kTruncate.size(), mode.size() - kTruncate.size() - 1));
        if (length && *length > 0) return {.bound_length = static_cast<size_t>(*length)};
    }
    bad_property(key, text, "none, counts, truncate(16) or full");
}

}  // namespace lochan::iceberg
