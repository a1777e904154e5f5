#pragma once

#include <functional>

#include "base/options.h"
#include "iceberg/avro/binary.h"

namespace lochan::iceberg::avro {

/// Reads an object container file, whose bytes outlive it.
class FileReader {
public:
    explicit FileReader(std::string_view bytes);

    const Properties& metadata() const { return metadata_; }
    /// Calls `read`, which must take one whole record, for each.
    void read_records(const std::function<void(Decoder& input, const Node& record)>& read);

private:
    Decoder input_;
    Properties metadata_;
    std::string_view marker_;
};

/// A container file of `count` records, which `write` encodes by their index.
std::string encode_file(const std::string& schema, Properties metadata, size_t count,
                        const std::function<void(Encoder& output, size_t index)>& write);

}  // namespace lochan::iceberg::avro
