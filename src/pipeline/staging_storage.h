#pragma once

#include <map>
#include <mutex>
#include <set>

#include "storage/storage.h"

namespace lochan::pipeline {

/// A change that others would see.
struct HeldWrite {
    enum class Kind : uint8_t { Create, Replace, Remove };
    Kind kind = Kind::Create;
    std::string path;
    std::string bytes;
};

/// Holds back whatever makes a change visible, which is every file that is written whole and every removal, and shows
/// it only to its own readers. Data files, which nobody reads until a commit names them, go straight through. So a
/// session on it commits as usual, and nobody else sees those commits until their writes are repeated for real.
class StagingStorage final : public storage::Storage {
public:
    /// `scratch` is a folder for held files that the engine must read.
    StagingStorage(std::shared_ptr<storage::Storage> real, std::string scratch);
    ~StagingStorage() override;

    struct Taken {
        std::vector<HeldWrite> writes;
        std::vector<std::string> data_files;
    };
    /// What was done since it was last taken, in order. Readers still see it.
    Taken take(bool with_data_files);
    /// Removes the data files, and the folders below `root` that this leaves empty, as far as it can.
    void discard(const std::string& root) noexcept;

    std::optional<storage::Entry> stat(const std::string& path) override;
    std::vector<storage::Entry> list(const std::string& folder) override;
    std::vector<storage::Entry> list_after(const std::string& folder, const std::string& after) override;
    std::unique_ptr<storage::Reader> open(const std::string& path) override;
    std::unique_ptr<storage::Writer> create(const std::string& path) override;
    bool create_if_absent(const std::string& path, std::string_view bytes) override;
    void replace(const std::string& path, std::string_view bytes) override;
    void remove(const std::string& path) override;
    /// These two are for an executor's scratch files, and go straight through. What is renamed becomes a data file.
    void rename(const std::string& from, const std::string& to) override;
    void remove_recursively(const std::string& path) override;
    std::string engine_path(const std::string& path) override;

private:
    struct Held {
        /// Null for a file that is removed.
        std::shared_ptr<const std::string> bytes;
        int64_t modified_ms = 0;
    };

    std::optional<Held> find(const std::string& path);
    void hold(HeldWrite write);
    std::vector<storage::Entry> with_held(const std::string& folder, std::vector<storage::Entry> entries);

    std::shared_ptr<storage::Storage> real_;
    std::string scratch_;

    std::mutex mutex_;
    std::map<std::string, Held> held_;
    std::set<std::string> data_files_;
    std::vector<std::string> scratch_files_;
    Taken untaken_;
};

}  // namespace lochan::pipeline
