#include "delta/log_files.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "delta/paths.h"
#include "delta/seal.h"
#include "table/damage.h"

namespace lochan::delta {
namespace {

std::optional<int64_t> number(std::string_view text) {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < 0) return std::nullopt;
    return value;
}

}  // namespace

std::string log_file_path(const Site& site, int64_t version, std::string_view suffix) {
    return fmt("{}/{:020}.{}", site.log_folder(), version, suffix);
}

std::string commit_path(const Site& site, int64_t version) { return log_file_path(site, version, "json"); }

Actions read_commit(const Site& site, int64_t version) {
    const std::string path = commit_path(site, version);
    return parse_log_file(site.storage().read_all(path), path);
}

int64_t LogListing::latest_version() const {
    return std::max(commits.empty() ? -1 : commits.rbegin()->first,
                    checkpoints.empty() ? -1 : checkpoints.rbegin()->first);
}

int64_t LogListing::earliest_version() const {
    int64_t before_commits = latest_version();
    while (commits.contains(before_commits)) --before_commits;
    if (before_commits < 0) return 0;
    const auto checkpoint = checkpoints.lower_bound(before_commits);
    return checkpoint == checkpoints.end() ? latest_version() : checkpoint->first;
}

std::string checkpoint_hint_path(const Site& site) { return site.log_folder() + "/_last_checkpoint"; }

std::optional<int64_t> hinted_checkpoint(const Site& site) {
    constexpr uint64_t kLargestVersion = uint64_t{1} << 62U;
    const std::string path = checkpoint_hint_path(site);
    if (!site.storage().stat(path)) return std::nullopt;
    const auto hint = nlohmann::json::parse(site.storage().read_all(path), nullptr, false);
    if (!hint.contains("version") || !hint["version"].is_number_unsigned() || hint["version"] > kLargestVersion)
        return std::nullopt;
    return hint["version"].get<int64_t>();
}

void require_whole_tail(const Site& site, const LogListing& listing) {
    const auto require = [&](int64_t version, const std::string& witness) {
        // The commit may have been made since the listing.
        if (version <= listing.latest_version() || site.storage().stat(commit_path(site, version))) return;
        fail("DELTA_VERSIONS_NOT_CONTIGUOUS",
             "The end of the log is lost: {} tells of version {}, but {} is missing. {}", witness, version,
             commit_path(site, version), table::kSeeCheck);
    };
    if (!listing.checksums.empty()) {
        const int64_t version = *listing.checksums.rbegin();
        require(version, log_file_path(site, version, "crc"));
    }
    if (const auto version = hinted_checkpoint(site)) require(*version, checkpoint_hint_path(site));
}

std::optional<LogListing> probe_log_tail(const Site& site) {
    // Past this many commits the whole listing pays, since it finds log compaction files and newer checkpoints.
    constexpr int64_t kLongestTail = 100;
    const auto hinted = hinted_checkpoint(site);
    if (!hinted) return std::nullopt;
    const int64_t first = *hinted;
    const std::vector<storage::Entry> listed = site.storage().list_after(site.log_folder(), fmt("{:020}", first));
    const auto stat = [&](const std::string& path) -> std::optional<storage::Entry> {
        const auto found = std::ranges::find(listed, path, &storage::Entry::path);
        return found == listed.end() ? std::nullopt : std::optional(*found);
    };
    const std::string checkpoint = log_file_path(site, first, "checkpoint.parquet");
    if (!stat(checkpoint)) return std::nullopt;

    LogListing tail{.checkpoints = {{first, {checkpoint}}}};
    int64_t next = first;
    while (const auto commit = stat(commit_path(site, next))) {
        if (next - first > kLongestTail) return std::nullopt;
        tail.commits[next++] = commit->modified_ms;
    }
    if (tail.commits.empty()) return std::nullopt;
    // A missing commit must not pass for the end of the log.
    const std::string first_later = log_file_path(site, next, "");
    const std::string after_versions = site.log_folder() + "/:";
    const auto is_later = [&](const storage::Entry& file) {
        return file.path >= first_later && file.path < after_versions;
    };
    if (std::ranges::any_of(listed, is_later)) return std::nullopt;
    if (stat(log_file_path(site, next - 1, "crc"))) tail.checksums.insert(next - 1);
    return tail;
}

LogListing list_log(const Site& site) {
    LogListing listing;
    std::map<std::pair<int64_t, int64_t>, std::vector<std::string>> parts_by_version_and_count;
    for (const storage::Entry& entry : site.storage().list(site.log_folder())) {
        const std::vector<std::string> name = split(file_name(entry.path), '.');
        const auto version = name.size() >= 2 ? number(name[0]) : std::nullopt;
        if (!version || entry.is_folder) continue;
        listing.files.emplace_back(*version, entry.path);
        const std::string& extension = name.back();
        if (name.size() == 2 && extension == "json") {
            listing.commits[*version] = entry.modified_ms;
        } else if (name.size() == 2 && extension == "crc") {
            listing.checksums.insert(*version);
        } else if (entry.size == 0 || (extension != "json" && extension != "parquet")) {
            continue;
        } else if (name.size() == 4 && name[2] == "compacted") {
            if (const auto last = number(name[1])) listing.compactions[*version][*last] = entry.path;
        } else if (name[1] == "checkpoint") {
            const int64_t count = name.size() == 5 ? number(name[3]).value_or(0) : 1;
            std::vector<std::string>& parts = parts_by_version_and_count[{*version, count}];
            parts.push_back(entry.path);
            if (std::ssize(parts) == count) listing.checkpoints.emplace(*version, std::exchange(parts, {}));
        }
    }
    return listing;
}

}  // namespace lochan::delta
