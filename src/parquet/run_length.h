#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace lochan::parquet {

/// Appends Parquet's hybrid of repeated and bit-packed runs.
void append_runs(std::string& out, std::span<const uint8_t> values, int bit_width);
void append_runs(std::string& out, std::span<const uint32_t> values, int bit_width);

/// Appends one repeated run.
void append_run(std::string& out, uint32_t value, size_t count, int bit_width);

/// Appends the values bit-packed, padded to a multiple of eight.
void append_packed(std::string& out, std::span<const uint8_t> values, int bit_width);

}  // namespace lochan::parquet
