#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "storage/storage.h"

namespace lochan::connect {

/// A stream's memory between runs. `offsets/N` says what batch N reads, and is written before the batch runs;
/// `commits/N` is written after. So a batch that was cut short runs again with the same rows and the same number,
/// which is what lets a sink apply it exactly once.
class Checkpoint {
public:
    /// Without a folder nothing is kept.
    Checkpoint(std::shared_ptr<storage::Storage> storage, std::optional<std::string> folder);

    /// The same in every run.
    const std::string& query_id() const { return query_id_; }
    /// By number; each has one entry for each source.
    const std::vector<nlohmann::json>& batches() const { return batches_; }
    bool last_batch_is_committed() const;

    void begin_batch(nlohmann::json batch);
    void commit_batch();

private:
    std::string path(std::string_view log, size_t number) const;

    std::shared_ptr<storage::Storage> storage_;
    std::optional<std::string> folder_;
    std::string query_id_;
    std::vector<nlohmann::json> batches_;
};

}  // namespace lochan::connect
