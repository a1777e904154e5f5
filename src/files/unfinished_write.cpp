#include "files/unfinished_write.h"

#include "base/error.h"
#include "files/listing.h"

namespace lochan::files {
namespace {

constexpr std::string_view kMarkerPrefix = "_lochan_unfinished-";
/// A marker is this, then relative paths, each after a zero byte.
constexpr std::string_view kMarkerVersion = "1";

}  // namespace

WriteMarker::WriteMarker(storage::Storage& storage, std::string folder, std::string_view write_id)
    : storage_(storage), folder_(std::move(folder)), path_(fmt("{}/{}{}", folder_, kMarkerPrefix, write_id)) {}

void WriteMarker::hide(const std::set<std::string>& files) const {
    std::string text(kMarkerVersion);
    for (const std::string& file : files) text += '\0' + file.substr(folder_.size() + 1);
    storage_.replace(path_, text);
}

void add_hidden_files(storage::Storage& storage, const std::vector<storage::Entry>& children,
                      std::set<std::string>& hidden) {
    for (const storage::Entry& child : children) {
        const std::string_view name = last_part(child.path);
        if (!name.starts_with(kMarkerPrefix)) continue;
        std::vector<std::string> parts;
        try {
            parts = split(storage.read_all(child.path), '\0');
        } catch (const Error& error) {
            if (error.error_class() != "PATH_NOT_FOUND") throw;
            continue;  // Its write has just ended.
        }
        if (parts.empty() || parts.front() != kMarkerVersion)
            fail("FAILED_READ_FILE.NO_HINT", "{} is damaged, or from a newer Lochan. Upgrade Lochan.", child.path);
        const std::string folder = child.path.substr(0, child.path.size() - name.size());
        for (const std::string& file : std::span(parts).subspan(1)) hidden.insert(folder + file);
    }
}

}  // namespace lochan::files
