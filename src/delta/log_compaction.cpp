#include <algorithm>
#include <ranges>

#include "delta/checkpoint.h"
#include "delta/paths.h"
#include "delta/seal.h"

namespace lochan::delta {

std::optional<Actions> read_compacted(const Site& site, const std::string& path) {
    const std::string text = site.storage().read_all(path);
    for (const char* single : {"{\"metaData\":", "{\"protocol\":"}) {
        if (text.find(single) != text.rfind(single)) return std::nullopt;
    }
    Actions actions;
    try {
        actions = parse_log_file(text, path);
    } catch (const Error&) {
        return std::nullopt;
    }
    std::vector<std::string> subjects;
    for (const auto* files : {&actions.adds, &actions.removes}) {
        for (const FileAction& file : *files)
            subjects.push_back(file_key(resolve_path(site.location, file.path), file.vector));
    }
    for (const AppTransaction& transaction : actions.transactions) subjects.push_back("txn " + transaction.application);
    for (const Domain& domain : actions.domains) subjects.push_back("domain " + domain.name);
    std::ranges::sort(subjects);
    if (std::ranges::adjacent_find(subjects) != subjects.end()) return std::nullopt;
    return actions;
}

void compact_log(const Site& site, int64_t first, int64_t last) {
    Actions merged;
    std::set<std::string> files;
    std::set<std::string> applications;
    std::set<std::string> domains;
    const auto keep_unseen = [&](std::vector<FileAction>& actions, std::vector<FileAction>& kept) {
        for (FileAction& file : std::views::reverse(actions)) {
            if (files.insert(file_key(resolve_path(site.location, file.path), file.vector)).second)
                kept.push_back(std::move(file));
        }
    };
    // Backwards, so that the first action seen on anything is the one that stands.
    for (int64_t version = last; version >= first; --version) {
        Actions commit = read_commit(site, version);
        if (!merged.protocol) merged.protocol = commit.protocol;
        if (!merged.metadata) merged.metadata = commit.metadata;
        for (const AppTransaction& transaction : commit.transactions) {
            if (applications.insert(transaction.application).second) merged.transactions.push_back(transaction);
        }
        for (const Domain& domain : commit.domains) {
            if (domains.insert(domain.name).second) merged.domains.push_back(domain);
        }
        keep_unseen(commit.adds, merged.adds);
        keep_unseen(commit.removes, merged.removes);
    }
    std::ranges::reverse(merged.adds);
    site.storage().create_if_absent(log_file_path(site, first, fmt("{:020}.compacted.json", last)),
                                    to_sealed_lines(merged));
}

}  // namespace lochan::delta
