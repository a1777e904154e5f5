// The one use of the engine's C++ API: its C API cannot add a file system.
#include "engine/stored_files.h"

#include <duckdb/common/file_system.hpp>
#include <duckdb/main/capi/capi_internal.hpp>

#include "base/error.h"
#include "engine/database.h"
#include "storage/routing.h"

namespace lochan::engine {
namespace {

/// In the form from which `translate_error` gets the Error back.
template <class Work>
auto with_engine_errors(Work work) {
    try {
        return work();
    } catch (const Error& error) {
        throw duckdb::IOException(fmt("[{}] {}", error.error_class(), error.message()));
    }
}

struct StoredFile final : duckdb::FileHandle {
    StoredFile(duckdb::FileSystem& system, const std::string& name, duckdb::FileOpenFlags open_flags)
        : FileHandle(system, name, open_flags),
          reader(with_engine_errors([&] { return storage::open_engine_path(name); })) {}

    void Close() override {}

    std::unique_ptr<storage::Reader> reader;
};

const storage::Reader& reader_of(duckdb::FileHandle& file) { return *static_cast<StoredFile&>(file).reader; }

/// Since its files are not on disk, the engine asks for whole column chunks, and keeps them while their version stands.
class StoredFiles final : public duckdb::FileSystem {
public:
    std::string GetName() const override { return "lochan"; }
    bool CanHandleFile(const std::string& path) override { return storage::is_on_s3(path); }
    bool CanSeek() override { return true; }
    bool OnDiskFile(duckdb::FileHandle& /*file*/) override { return false; }

    /// Every pattern is one path, with its special characters in brackets.
    duckdb::vector<duckdb::OpenFileInfo> Glob(const std::string& pattern, duckdb::FileOpener* /*opener*/) override {
        std::call_once(is_caching_, [] {
            const char* statement = "SET GLOBAL enable_external_file_cache = true";
            ensure(duckdb_query(Connection().handle(), statement, nullptr) == DuckDBSuccess, "the engine keeps files");
        });
        std::string path;
        for (size_t at = 0; at < pattern.size(); at += pattern[at] == '[' ? 3 : 1) {
            path += pattern[pattern[at] == '[' ? at + 1 : at];
        }
        return {duckdb::OpenFileInfo(path)};
    }

    duckdb::unique_ptr<duckdb::FileHandle> OpenFile(const std::string& path, duckdb::FileOpenFlags flags,
                                                    duckdb::optional_ptr<duckdb::FileOpener> /*opener*/) override {
        return duckdb::make_uniq<StoredFile>(*this, path, flags);
    }

    void Read(duckdb::FileHandle& file, void* buffer, int64_t length, idx_t offset) override {
        const size_t count =
            with_engine_errors([&] { return reader_of(file).read(offset, static_cast<char*>(buffer), length); });
        if (std::cmp_less(count, length)) throw duckdb::IOException(fmt("{} ends too early.", file.path));
    }

    int64_t GetFileSize(duckdb::FileHandle& file) override { return static_cast<int64_t>(reader_of(file).size()); }
    std::string GetVersionTag(duckdb::FileHandle& file) override { return reader_of(file).version(); }

    /// Counts only for a file without a version, which is then too new to be kept.
    duckdb::timestamp_t GetLastModifiedTime(duckdb::FileHandle& /*file*/) override {
        return duckdb::Timestamp::GetCurrentTimestamp();
    }

private:
    std::once_flag is_caching_;
};

}  // namespace

void register_stored_files(duckdb_database database) {
    auto& wrapper = *reinterpret_cast<duckdb::DatabaseWrapper*>(database);
    wrapper.database->GetFileSystem().RegisterSubSystem(duckdb::make_uniq<StoredFiles>());
}

}  // namespace lochan::engine
