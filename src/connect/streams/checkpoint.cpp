#include "connect/streams/checkpoint.h"

#include "base/error.h"

namespace lochan::connect {
namespace {

constexpr int kFormatVersion = 1;

}  // namespace

Checkpoint::Checkpoint(std::shared_ptr<storage::Storage> storage, std::optional<std::string> folder)
    : storage_(std::move(storage)), folder_(std::move(folder)), query_id_(random_uuid()) {
    if (!folder_) return;
    const std::string metadata_path = *folder_ + "/metadata";
    storage_->create_if_absent(metadata_path,
                               nlohmann::json{{"id", query_id_}, {"lochanFormat", kFormatVersion}}.dump());
    const auto metadata = nlohmann::json::parse(storage_->read_all(metadata_path), nullptr, false);
    if (!metadata.is_object() || metadata.value("lochanFormat", 0) != kFormatVersion) {
        refuse(fmt("a checkpoint that Spark or a later Lochan wrote, as is the one at {}", *folder_));
    }
    query_id_ = metadata.at("id");
    while (storage_->stat(path("offsets", batches_.size()))) {
        batches_.push_back(nlohmann::json::parse(storage_->read_all(path("offsets", batches_.size()))));
    }
}

bool Checkpoint::last_batch_is_committed() const {
    return batches_.empty() || !folder_ || storage_->stat(path("commits", batches_.size() - 1));
}

void Checkpoint::begin_batch(nlohmann::json batch) {
    if (folder_ && !storage_->create_if_absent(path("offsets", batches_.size()), batch.dump())) {
        fail("CONCURRENT_STREAM_LOG_UPDATE", "Another run is using the checkpoint at {}. Let it finish first.",
             *folder_);
    }
    batches_.push_back(std::move(batch));
}

void Checkpoint::commit_batch() {
    if (folder_) storage_->create_if_absent(path("commits", batches_.size() - 1), "{}");
}

std::string Checkpoint::path(std::string_view log, size_t number) const {
    return fmt("{}/{}/{}", *folder_, log, number);
}

}  // namespace lochan::connect
