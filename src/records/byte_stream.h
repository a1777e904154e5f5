#pragma once

#include <memory>
#include <string>

#include "storage/storage.h"

namespace lochan::records {

class ByteStream {
public:
    virtual ~ByteStream() = default;
    /// Returns the bytes read, fewer than `length` only at the end.
    virtual size_t read(char* buffer, size_t length) = 0;
    /// How much of the stored file has been read.
    virtual uint64_t stored_bytes_read() const = 0;
};

/// A file's bytes, unpacked if they are gzip.
std::unique_ptr<ByteStream> open_bytes(storage::Storage& storage, const std::string& path);
std::unique_ptr<ByteStream> bytes_of(std::string text);

/// Turns bytes in `encoding` into UTF-8. Bytes that mean nothing in it become one byte that is not valid UTF-8.
std::unique_ptr<ByteStream> decode(std::unique_ptr<ByteStream> bytes, const std::string& encoding);

}  // namespace lochan::records
