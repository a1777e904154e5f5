#pragma once

#include <deque>
#include <unordered_map>

#include "delta/live_file.h"

namespace lochan::delta {

/// What replaying the log up to a version leaves. Files are shared with the states before and after it.
struct State {
    int64_t version = -1;
    DefinitionPtr definition;
    std::vector<LiveFilePtr> files;
    /// Removed files that VACUUM must not delete yet.
    std::vector<std::shared_ptr<const FileAction>> tombstones;
    std::map<std::string, AppTransaction, std::less<>> transactions;
    /// Each domain's configuration.
    Properties domains;
};

/// Applies commits to a state. The work is one pass over the old files, however many commits there are.
class Replay {
public:
    /// `base` must outlive the replay.
    Replay(const Site& site, const State& base);

    void apply(Actions actions);
    State finish(int64_t version);

private:
    struct Change {
        FileAction action;
        bool is_add = false;
        bool is_superseded = false;
    };

    void record(FileAction action, bool is_add);
    DefinitionPtr final_definition(int64_t version);

    const Site& site_;
    const State& base_;
    State next_;
    std::optional<Protocol> protocol_;
    std::optional<MetadataAction> metadata_;
    std::deque<Change> changes_;
    /// The last change to each `file_key`.
    std::unordered_map<std::string, Change*> latest_;
};

}  // namespace lochan::delta
