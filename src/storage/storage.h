#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lochan::storage {

struct Entry {
    std::string path;
    uint64_t size = 0;
    int64_t modified_ms = 0;
    bool is_folder = false;
};

/// An open file. Any thread may read.
class Reader {
public:
    virtual ~Reader() = default;
    virtual uint64_t size() const = 0;
    /// Returns the bytes read, fewer than `length` only at the end.
    virtual size_t read(uint64_t offset, char* buffer, size_t length) const = 0;
};

/// A new file being written. Dropping it before `finish` removes it.
class Writer {
public:
    virtual ~Writer() = default;
    virtual void append(std::string_view bytes) = 0;
    /// After this the file, and its name, survive a power loss.
    virtual void finish() = 0;
};

/// All that Lochan does with files. Paths are absolute and not percent-encoded. Missing folders are made on writing.
/// Failures throw an Error that names the path; a missing file is PATH_NOT_FOUND. Thread-safe.
class Storage {
public:
    virtual ~Storage() = default;

    virtual std::optional<Entry> stat(const std::string& path) = 0;
    /// A folder's direct children, in order of name; none if it is missing.
    virtual std::vector<Entry> list(const std::string& folder) = 0;
    virtual std::unique_ptr<Reader> open(const std::string& path) = 0;

    /// For a file with a fresh, unique name, which nobody reads until a commit names it.
    virtual std::unique_ptr<Writer> create(const std::string& path) = 0;
    /// Atomically and durably makes a whole file; false if the path is taken. If it throws, the file may exist.
    virtual bool create_if_absent(const std::string& path, std::string_view bytes) = 0;
    /// Atomically and durably makes or replaces a whole file.
    virtual void replace(const std::string& path, std::string_view bytes) = 0;
    /// Removes a file or an empty folder; a missing one is no error.
    virtual void remove(const std::string& path) = 0;
    /// Moves a file or folder to a path that is not taken.
    virtual void rename(const std::string& from, const std::string& to) = 0;

    /// The path under which the engine can read this file itself.
    virtual std::string engine_path(const std::string& path) = 0;

    std::string read_all(const std::string& path);
    /// The files, not the folders, at any depth.
    std::vector<Entry> list_recursively(const std::string& folder);
    virtual void remove_recursively(const std::string& path);
};

std::shared_ptr<Storage> local_storage();

}  // namespace lochan::storage
