#pragma once

#include <mutex>
#include <unordered_map>

#include "iceberg/manifest.h"
#include "iceberg/store.h"
#include "table/table.h"

namespace lochan::iceberg {

/// One table's store and storage, and the manifests that have been read from there. Any thread may use it.
class Site {
public:
    Site(table::Context context, std::unique_ptr<Store> store);

    Store& store() const { return *store_; }
    storage::Storage& storage() const { return *context_.storage; }
    engine::Engine& engine() const { return *context_.engine; }
    const table::Context& context() const { return context_; }
    const std::string& location() const { return store_->location(); }
    /// Fails if there is no table.
    MetadataPtr current() const;

    /// Where a file that metadata names is, as storage takes it. Metadata holds whole paths, so in a folder that was
    /// moved or copied they lead elsewhere, and the folder's own file of that name is meant.
    std::string locate(std::string_view recorded);

    /// None for a null snapshot.
    Manifests manifests(const RecordPtr& snapshot);
    /// With the deleted ones.
    std::shared_ptr<const Entries> entries(const Manifest& manifest, const Shapes& shapes);
    /// Of several manifests, in order, read in parallel.
    Entries entries(const Manifests& manifests, const Shapes& shapes);
    Entries live_entries(const Manifests& manifests, const Shapes& shapes);

    /// Its folder, as metadata records it. A table that was copied or registered names another as its location, which
    /// may still be in use, so new files go here and not there.
    std::string home(const TableMetadata& table) const;
    /// Notes the path in `written`, then makes the file.
    void write_file(const std::string& path, std::string_view bytes, std::vector<std::string>& written) const;
    /// Removes files that nothing refers to. What cannot be removed now is left to VACUUM.
    void discard(const std::vector<std::string>& paths) const noexcept;

private:
    table::Context context_;
    std::unique_ptr<Store> store_;
    std::mutex mutex_;
    std::unordered_map<std::string, std::shared_ptr<const Entries>> cache_;
    size_t cached_entries_ = 0;
    std::pair<std::string, Manifests> last_list_;
    /// For each other table folder that a path has named, whether this one is its copy.
    std::map<std::string, bool> is_copy_of_;
};

using SitePtr = std::shared_ptr<Site>;

}  // namespace lochan::iceberg
