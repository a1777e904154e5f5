// Replays one commit, and reads the statistics of its files. The site has no storage.

#include "delta/seal.h"
#include "delta/snapshot.h"
#include "target.h"

void lochan::fuzz::parse(std::string_view input) {
    static const auto site = std::make_shared<delta::Site>(
        "/table", table::Context{.setting = [](std::string_view key) {
            return key.ends_with("timeZone") ? std::optional<std::string>("UTC") : std::nullopt;
        }});
    const delta::State empty;
    delta::Replay replay(*site, empty);
    replay.apply(delta::parse_log_file(input, ""));
    const delta::Snapshot snapshot(site, replay.finish(0), 0);
    snapshot.shown_properties();
    std::vector<table::ColumnPath> columns;
    for (const size_t column : snapshot.all_columns()) columns.push_back({column});
    for (const table::FilePtr& file : snapshot.all_files()) snapshot.ranges(*file, columns);
}
