#pragma once

#include <set>

#include "storage/storage.h"

namespace lochan::files {

/// Plain files have no commit. While a write moves several into a folder or removes the old ones, a marker there names
/// the files that readers must pass over, so that a write that is killed leaves the old rows or the new.
class WriteMarker {
public:
    WriteMarker(storage::Storage& storage, std::string folder, std::string_view write_id);

    const std::string& path() const { return path_; }
    /// Atomically puts these files, all inside the folder, in place of those hidden before.
    void hide(const std::set<std::string>& files) const;

private:
    storage::Storage& storage_;
    std::string folder_;
    std::string path_;
};

/// Adds the files that the markers among a folder's children hide.
void add_hidden_files(storage::Storage& storage, const std::vector<storage::Entry>& children,
                      std::set<std::string>& hidden);

}  // namespace lochan::files
