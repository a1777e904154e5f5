#pragma once

#include <datasketches/theta_sketch.hpp>

#include "functions/families/sketches/sketch.h"

/// What tuple sketches share with the theta sketches that they extend.
namespace lochan::functions {

inline constexpr int kFewestEntryBits = 4;
inline constexpr int kMostEntryBits = 26;

/// The library takes no fewer than 5 bits, so a result is cut to size afterwards.
inline uint8_t library_entry_bits(uint8_t bits) { return std::max(bits, datasketches::theta_constants::MIN_LG_K); }

inline std::vector<Text> views_of(SketchInputs inputs) {
    std::vector<Text> views;
    for (const engine::StringSlot& input : inputs) views.push_back(input.view());
    return views;
}

datasketches::compact_theta_sketch read_theta(Text bytes, Text function);

/// Fails unless the bytes are of the library's family with this number.
void check_sketch_family(Text bytes, int wanted, Text family, Text function);

[[noreturn]] void fail_no_sketches(Text function);

}  // namespace lochan::functions
