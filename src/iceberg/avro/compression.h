#pragma once

#include <string>
#include <string_view>

namespace lochan::iceberg::avro {

/// A block of a container file, by the codec's name there: null, deflate, snappy or zstandard.
std::string decompress(std::string_view codec, std::string_view bytes);
std::string deflate_block(std::string_view bytes);

bool is_gzip(std::string_view bytes);
std::string gunzip(std::string_view bytes);

}  // namespace lochan::iceberg::avro
