#include "functions/families/sketches/theta.h"

#include <cmath>
#include <datasketches/theta_a_not_b.hpp>
#include <datasketches/theta_intersection.hpp>
#include <datasketches/theta_union.hpp>

namespace lochan::functions {
namespace {

using datasketches::compact_theta_sketch;

// The compressed form ends in the gaps between the hashes, all of one width. This release of the library packs whole
// blocks wrongly at widths of 13, 19, 33 and 35 bits, so the gaps go through its routine for single values.
constexpr uint8_t kCompressedVersion = 4;

std::string theta_bytes(const compact_theta_sketch& sketch) {
    std::vector<uint8_t> bytes = sketch.serialize_compressed();
    constexpr uint8_t kSingleItemFlag = 0x20;
    if (sketch.get_num_retained() == 1 && !sketch.is_estimation_mode()) bytes[5] |= kSingleItemFlag;
    if (bytes[1] != kCompressedVersion) return as_bytes(bytes);
    const uint8_t width = bytes[3];
    uint8_t* place = bytes.data() + bytes.size() - (size_t{width} * sketch.get_num_retained() + 7) / 8;
    uint8_t bit = 0;
    uint64_t previous = 0;
    for (const uint64_t hash : sketch)
        bit = datasketches::pack_bits(hash - std::exchange(previous, hash), width, place, bit);
    return as_bytes(bytes);
}

compact_theta_sketch parse_theta(Text bytes) {
    // A copy, for the library reads whole words in place.
    const std::vector<uint8_t> aligned(bytes.begin(), bytes.end());
    if (aligned.at(1) != kCompressedVersion) return compact_theta_sketch::deserialize(aligned.data(), aligned.size());
    const auto head = datasketches::compact_theta_sketch_parser<true>::parse(aligned.data(), aligned.size(),
                                                                             datasketches::DEFAULT_SEED);
    if (head.entry_bits == 0 || head.entry_bits > 63 || size_t{head.num_entries} * head.entry_bits > bytes.size() * 8) {
        throw std::invalid_argument("bad width");
    }
    std::vector<uint64_t> hashes(head.num_entries);
    const auto* place = static_cast<const uint8_t*>(head.entries_start_ptr);
    uint8_t bit = 0;
    for (uint64_t& gap : hashes) bit = datasketches::unpack_bits(gap, head.entry_bits, place, bit);
    std::partial_sum(hashes.begin(), hashes.end(), hashes.begin());
    return {false, true, head.seed_hash, head.theta, std::move(hashes)};
}

uint8_t checked_entry_bits(const Value& given) {
    const int64_t bits = given.is_null() ? 0 : given.as_int();
    if (bits < kFewestEntryBits || bits > kMostEntryBits) {
        fail("SKETCH_INVALID_LG_NOM_ENTRIES", "lgNomEntries must be from 4 to 26, not {}.", bits);
    }
    return bits;
}

uint8_t constant_entry_bits(Call& call) {
    require_type(call, 1, {TypeKind::Int});
    const auto given = call.try_constant(1);
    if (!given) fail("THETA_LG_NOM_ENTRIES_MUST_BE_CONSTANT", "The lgNomEntries of {} must be a constant.", call.name);
    return checked_entry_bits(*given);
}

/// Keeps the 2^`bits` least hashes.
std::string least_hashes(const compact_theta_sketch& sketch, uint8_t bits) {
    const size_t most = size_t{1} << bits;
    if (sketch.get_num_retained() <= most) return theta_bytes(sketch);
    std::vector<uint64_t> hashes(sketch.begin(), sketch.end());
    const uint64_t theta = hashes[most];
    hashes.resize(most);
    return theta_bytes({false, true, sketch.get_seed_hash(), theta, std::move(hashes)});
}

std::string theta_union_of(std::span<const Text> sketches, uint8_t bits, Text function) {
    auto merged = datasketches::theta_union::builder().set_lg_k(library_entry_bits(bits)).build();
    for (const Text bytes : sketches) merged.update(read_theta(bytes, function));
    return least_hashes(merged.get_result(), bits);
}

std::string theta_intersection_of(std::span<const Text> sketches, Text function) {
    if (sketches.empty()) fail_no_sketches(function);
    datasketches::theta_intersection common;
    for (const Text bytes : sketches) {
        const compact_theta_sketch sketch = read_theta(bytes, function);
        read_sketch("THETA", function, [&] { common.update(sketch); });
    }
    return theta_bytes(common.get_result());
}

ExprPtr theta_sketch_agg(Call& call) {
    require_type(call, 0,
                 {Type::array(TypeKind::Int), Type::array(TypeKind::Long), TypeKind::Binary, TypeKind::Double,
                  TypeKind::Float, TypeKind::Int, TypeKind::Long, TypeKind::String});
    return sketch_of_keys(call, [bits = constant_entry_bits(call)](SketchInputs keys) {
        auto sketch = datasketches::update_theta_sketch::builder().set_lg_k(library_entry_bits(bits)).build();
        for (const engine::StringSlot& key : keys) sketch.update(key.view().data(), key.size);
        return least_hashes(sketch.compact(), bits);
    });
}

ExprPtr theta_union_agg(Call& call) {
    require_types(call, {TypeKind::Binary});
    return sketch_of_group(call, call[0], [bits = constant_entry_bits(call), name = call.name](SketchInputs sketches) {
        return theta_union_of(views_of(sketches), bits, name);
    });
}

ExprPtr theta_intersection_agg(Call& call) {
    require_types(call, {TypeKind::Binary});
    return sketch_of_group(call, call[0], [name = call.name](SketchInputs sketches) {
        return theta_intersection_of(views_of(sketches), name);
    });
}

ExprPtr theta_union(Call& call) {
    require_types(call, {TypeKind::Binary, TypeKind::Binary, TypeKind::Int});
    const auto merge = [name = call.name](Text a, Text b, int32_t bits) {
        return theta_union_of(std::array{a, b}, checked_entry_bits(bits), name);
    };
    return call.kernel(loop<Text, Text, int32_t>(merge), TypeKind::Binary);
}

ExprPtr theta_intersection(Call& call) {
    require_types(call, {TypeKind::Binary, TypeKind::Binary});
    const auto intersect = [name = call.name](Text a, Text b) { return theta_intersection_of(std::array{a, b}, name); };
    return call.kernel(loop<Text, Text>(intersect), TypeKind::Binary);
}

ExprPtr theta_difference(Call& call) {
    require_types(call, {TypeKind::Binary, TypeKind::Binary});
    const auto subtract = [name = call.name](Text a, Text b) {
        return theta_bytes(datasketches::theta_a_not_b().compute(read_theta(a, name), read_theta(b, name)));
    };
    return call.kernel(loop<Text, Text>(subtract), TypeKind::Binary);
}

ExprPtr theta_sketch_estimate(Call& call) {
    require_types(call, {TypeKind::Binary});
    const auto estimate = [name = call.name](Text bytes) -> int64_t {
        return std::llround(read_theta(bytes, name).get_estimate());
    };
    return call.kernel(loop<Text>(estimate), TypeKind::Long);
}

}  // namespace

compact_theta_sketch read_theta(Text bytes, Text function) {
    check_sketch_family(bytes, compact_theta_sketch::SKETCH_TYPE, "THETA", function);
    return read_sketch("THETA", function, [&] { return parse_theta(bytes); });
}

void check_sketch_family(Text bytes, int wanted, Text family, Text function) {
    constexpr int kLastFamily = 21;
    const int given = bytes.size() < 3 ? 0 : bytes[2];
    if (given < 1 || given > kLastFamily) fail_bad_sketch(family, function);
    if (given == wanted) return;
    fail(fmt("{}_INVALID_INPUT_SKETCH_BUFFER_FAMILY", family), "{} needs a {} sketch, and was given another kind.",
         quote_name(function), family);
}

void fail_no_sketches(Text function) {
    fail("INVALID_PARAMETER_VALUE.NULL", "{} needs at least one sketch that is not NULL.", quote_name(function));
}

Family theta_family() {
    return {
        "sketch",
        {
            {"theta_sketch_agg", "expr[, lgNomEntries = 12]", "A theta sketch of the group's values.",
             "theta_sketch_estimate(theta_sketch_agg(7))", theta_sketch_agg, Kind::Aggregate},
            {"theta_union_agg", "sketch[, lgNomEntries = 12]", "The union of the group's theta sketches.",
             "theta_sketch_estimate(theta_union_agg(NULL))", theta_union_agg, Kind::Aggregate},
            {"theta_intersection_agg", "sketch", "The intersection of the group's theta sketches.",
             "theta_sketch_estimate(theta_intersection_agg((SELECT theta_sketch_agg(7))))", theta_intersection_agg,
             Kind::Aggregate},
            {"theta_union", "first, second[, lgNomEntries = 12]", "The union of two theta sketches.",
             "theta_sketch_estimate(theta_union(theta_sketch_agg(1), theta_sketch_agg(2)))", theta_union},
            {"theta_intersection", "first, second", "The intersection of two theta sketches.",
             "theta_sketch_estimate(theta_intersection(theta_sketch_agg(1), theta_sketch_agg(1)))", theta_intersection},
            {"theta_difference", "first, second", "What the first theta sketch has and the second has not.",
             "theta_sketch_estimate(theta_difference(theta_sketch_agg(1), theta_sketch_agg(2)))", theta_difference},
            {"theta_sketch_estimate", "sketch", "About how many distinct values a theta sketch has seen.",
             "theta_sketch_estimate(theta_sketch_agg('a'))", theta_sketch_estimate},
        }};
}

}  // namespace lochan::functions
