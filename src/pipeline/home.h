#pragma once

#include <nlohmann/json_fwd.hpp>

#include "pipeline/state.h"
#include "session/execution.h"

namespace lochan::pipeline {

/// Where one pipeline keeps its own files in a lake. They lie beside the tables, so the two are copied, moved and
/// deleted together.
struct Home {
    /// Its storage is the real one, unless a run says otherwise.
    session::Session& session;
    std::string pipeline;

    storage::Storage& storage() const { return *session.storage(); }
    std::string folder() const;
    std::string records_folder() const;
    Name table_name(const Name& dataset, Role role) const;
};

/// The names of the pipelines that have run in a lake.
std::vector<std::string> pipelines_in(session::Session& session);

/// Files are named by a number, with zeros before it. These are the numbers in a folder, rising.
std::vector<int64_t> numbers_in(storage::Storage& storage, const std::string& folder);
std::string numbered_file(const std::string& folder, int64_t number);

/// JSON with Lochan's format version.
std::string encode_own_file(nlohmann::json json);
/// Nothing if the file is missing. Fails, naming it, if it is damaged or of a newer version.
std::optional<nlohmann::json> read_own_file(storage::Storage& storage, const std::string& path);
[[noreturn]] void fail_damaged(const std::string& path);

/// Whether the file now holds these bytes, also if the storage's answer was lost. Throws if that cannot be known.
bool claim_file(storage::Storage& storage, const std::string& path, const std::string& bytes);

/// `path` without `base` if it lies inside, and the reverse.
std::string relative_to(const std::string& base, const std::string& path);
std::string absolute_from(const std::string& base, const std::string& path);

Mark mark_of(const table::SnapshotPtr& snapshot);

}  // namespace lochan::pipeline
