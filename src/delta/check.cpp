#include "delta/check.h"

#include "delta/checkpoint.h"
#include "delta/seal.h"

namespace lochan::delta {
namespace {

/// What a checkpoint must say of each file just as the commits do.
auto file_facts(const State& state) {
    std::set<std::tuple<std::string, uint64_t, Row>> facts;
    for (const LiveFilePtr& file : state.files) facts.emplace(file_key(*file), file->size, file->partition);
    return facts;
}

/// Walks the log from its start. At a bad commit it loses track of the table, and at a good checkpoint finds it again.
class LogCheck {
public:
    explicit LogCheck(const Site& site) : site_(site), listing_(list_log(site)) { replay_.emplace(site_, state_); }

    table::Damages run() {
        const int64_t latest = listing_.latest_version();
        std::set<int64_t> versions;
        for (const auto& [version, path] : listing_.files) {
            if (version <= latest) versions.insert(version);
        }
        // Old commits are cleaned away, so a log need not start at version 0.
        int64_t next = listing_.commits.empty() ? latest + 1 : listing_.commits.begin()->first;
        if (next > 0) replay_.reset();
        for (const int64_t version : versions) {
            if (version > next) lose_track(next, missing(next, version - 1));
            if (version >= next) {
                apply_commit(version);
                next = version + 1;
            }
            if (version == latest || listing_.checkpoints.contains(version)) settle(version);
        }
        if (!replay_ && lost_.empty() && latest >= 0) {
            lose_track(0,
                       fmt("{} has neither its first commits nor a checkpoint that can be read.", site_.log_folder()));
        }
        try {
            require_whole_tail(site_, listing_);
        } catch (const Error& error) {
            lose_track(latest + 1, table::problem_of(error));
        }
        report_lost(way_back());
        check_shortcuts();
        return std::move(found_);
    }

private:
    std::string missing(int64_t first, int64_t last) const {
        if (first == last) return fmt("The commit {} is missing.", commit_path(site_, first));
        return fmt("The commits of the versions {} to {} are missing from {}.", first, last, site_.log_folder());
    }

    void lose_track(int64_t version, std::string problem) {
        if (replay_) last_whole_ = version - 1;
        replay_.reset();
        lost_.push_back(std::move(problem));
    }

    void report_lost(const std::string& remedy) {
        for (std::string& problem : std::exchange(lost_, {})) found_.push_back({std::move(problem), remedy});
    }

    std::string way_back() const {
        if (last_whole_ < 0) return "Restore the log from a backup. The data files are plain Parquet, and can be read.";
        return fmt(
            "Restore the log from a backup. Without one, go back to version {} and lose the later changes: move "
            "_last_checkpoint and the files numbered {} and up out of _delta_log.",
            last_whole_, last_whole_ + 1);
    }

    void apply_commit(int64_t version) try {
        if (!site_.storage().stat(commit_path(site_, version))) return lose_track(version, missing(version, version));
        Actions actions = read_commit(site_, version);
        if (replay_) replay_->apply(std::move(actions));
    } catch (const Error& error) {
        if (error.error_class() != "DELTA_LOG_FILE_MALFORMED") throw;
        lose_track(version, table::problem_of(error));
    }

    void continue_from(State state) {
        replay_.reset();
        state_ = std::move(state);
        replay_.emplace(site_, state_);
    }

    void settle(int64_t version) {
        const bool checksum_holds = !replay_ || finish_commits(version);
        const auto [first, last] = listing_.checkpoints.equal_range(version);
        for (auto checkpoint = first; checksum_holds && checkpoint != last; ++checkpoint)
            check_checkpoint(version, checkpoint->second);
    }

    bool finish_commits(int64_t version) {
        if (replay_) continue_from(replay_->finish(version));
        try {
            verify_checksum(site_, state_);
            return true;
        } catch (const Error& error) {
            found_.push_back({table::problem_of(error),
                              "A commit or that file was changed. Restore the log from a backup. Without one, accept "
                              "the table as the commits give it: delete that .crc file."});
            return false;
        }
    }

    void check_checkpoint(int64_t version, const std::vector<std::string>& parts) {
        std::string problem;
        try {
            const State empty;
            Replay replay(site_, empty);
            replay_checkpoint(site_, version, parts, replay);
            State state = replay.finish(version);
            if (!replay_) {
                report_lost(
                    fmt("The latest version does not need it. Restore it from a backup, or give up the history "
                        "before version {0}: move the files numbered below {0} out of _delta_log.",
                        version));
                return continue_from(std::move(state));
            }
            if (file_facts(state) == file_facts(state_)) return;
            problem = fmt("The checkpoint {} lists other files than the commits do.", parts.front());
        } catch (const Error& error) {
            if (error.error_class().starts_with("DELTA_UNSUPPORTED")) throw;
            problem = fmt("The checkpoint {} cannot be used. {}", parts.front(), table::problem_of(error));
        }
        if (replay_)
            return found_.push_back({problem, "Nothing is lost: delete that checkpoint and _last_checkpoint."});
        lose_track(version, problem);
    }

    /// The files that only make reading faster.
    void check_shortcuts() {
        const std::string spare = "Nothing is lost: delete that file.";
        const auto hinted = hinted_checkpoint(site_);
        if (!hinted && site_.storage().stat(checkpoint_hint_path(site_)))
            found_.push_back({fmt("The hint {} cannot be read.", checkpoint_hint_path(site_)), spare});
        if (hinted && *hinted <= listing_.latest_version() && !listing_.checkpoints.contains(*hinted)) {
            found_.push_back({fmt("The hint {} names the checkpoint of version {}, which is missing or empty.",
                                  checkpoint_hint_path(site_), *hinted),
                              spare});
        }
        for (const auto& [first, by_last] : listing_.compactions) {
            for (const auto& [last, path] : by_last) {
                try {
                    parse_log_file(site_.storage().read_all(path), path);
                } catch (const Error& error) {
                    found_.push_back({table::problem_of(error), spare});
                }
            }
        }
    }

    const Site& site_;
    LogListing listing_;
    State state_;
    /// The commits since `state_`; nothing while track is lost.
    std::optional<Replay> replay_;
    int64_t last_whole_ = -1;
    /// The problems since track was lost. Their remedy depends on whether it is found again.
    std::vector<std::string> lost_;
    table::Damages found_;
};

}  // namespace

table::Damages check_log(const table::Context& context, const std::string& location) {
    const Site site{location, context};
    return LogCheck(site).run();
}

}  // namespace lochan::delta
