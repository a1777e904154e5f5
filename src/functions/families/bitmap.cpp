#include <bit>

#include "functions/families.h"
#include "functions/families/aggregation.h"
#include "functions/families/support.h"

namespace lochan::functions {
namespace {

constexpr int64_t kBitmapBytes = 4096;
constexpr int64_t kBitmapBits = kBitmapBytes * 8;

auto bitmap_place(int64_t (*place)(int64_t)) {
    return [place](Call& call) {
        call.coerce(0, TypeKind::Long);
        return call.kernel(loop<int64_t>(place), TypeKind::Long);
    };
}

void require_bitmap(const Call& call) {
    if (!call.type(0).is(TypeKind::Binary)) call.unexpected_type(0, "\"BINARY\"");
}

ExprPtr bitmap_count(Call& call) {
    require_bitmap(call);
    const auto count_bits = [](Text bitmap) {
        int64_t count = 0;
        for (const char byte : bitmap) count += std::popcount(static_cast<uint8_t>(byte));
        return count;
    };
    return call.kernel(loop<Text>(count_bits), TypeKind::Long);
}

/// Starts from a bitmap of `fill` bytes, and gives `add` each of the group's distinct values.
ExprPtr bitmap_of_group(Call call, char fill, void (*add)(std::string& bitmap, const Value& value)) {
    const auto build = [fill, add](Values group) {
        std::string bitmap(kBitmapBytes, fill);
        if (group[0].is_null()) return bitmap;
        for (const Value& value : group[0].items()) add(bitmap, value);
        return bitmap;
    };
    call.distinct = true;
    return never_null(resolved::kernel(engine::for_each_row(build, engine::OnNull::Call), {collect(call, call[0])},
                                       TypeKind::Binary));
}

ExprPtr bitmap_construct_agg(Call& call) {
    call.coerce(0, TypeKind::Long);
    return bitmap_of_group(call, 0, [](std::string& bitmap, const Value& value) {
        const int64_t position = value.as_int();
        if (position < 0 || position >= kBitmapBits) {
            fail("INVALID_BITMAP_POSITION", "A bitmap has no position {}. Get one from bitmap_bit_position.", position);
        }
        bitmap[position / 8] |= static_cast<char>(1 << position % 8);
    });
}

char byte_at(const Value& bitmap, size_t index) {
    return index < bitmap.as_string().size() ? bitmap.as_string()[index] : '\0';
}

ExprPtr bitmap_or_agg(Call& call) {
    require_bitmap(call);
    return bitmap_of_group(call, 0, [](std::string& bitmap, const Value& other) {
        for (size_t i = 0; i < bitmap.size(); ++i) bitmap[i] |= byte_at(other, i);
    });
}

ExprPtr bitmap_and_agg(Call& call) {
    require_bitmap(call);
    return bitmap_of_group(call, '\xFF', [](std::string& bitmap, const Value& other) {
        for (size_t i = 0; i < bitmap.size(); ++i) bitmap[i] &= byte_at(other, i);
    });
}

}  // namespace

Family bitmap_family() {
    return {
        "misc",
        {
            {"bitmap_bucket_number", "n", "Which bitmap of 32768 bits holds a number.", "bitmap_bucket_number(40000)",
             bitmap_place([](int64_t n) { return n > 0 ? 1 + (n - 1) / kBitmapBits : n / kBitmapBits; })},
            {"bitmap_bit_position", "n", "A number's position in its bitmap.", "bitmap_bit_position(40000)",
             bitmap_place([](int64_t n) { return n > 0 ? (n - 1) % kBitmapBits : -(n % kBitmapBits); })},
            {"bitmap_count", "bitmap", "How many bits of a bitmap are set.", "bitmap_count(X'0F01')", bitmap_count},
            {"bitmap_construct_agg", "position", "A bitmap with the group's positions set.",
             "bitmap_count(bitmap_construct_agg(7))", bitmap_construct_agg, Kind::Aggregate},
            {"bitmap_or_agg", "bitmap", "The bits set in any of the group's bitmaps.",
             "bitmap_count(bitmap_or_agg(X'0F'))", bitmap_or_agg, Kind::Aggregate},
            {"bitmap_and_agg", "bitmap", "The bits set in all of the group's bitmaps.",
             "bitmap_count(bitmap_and_agg(X'0F'))", bitmap_and_agg, Kind::Aggregate},
        }};
}

}  // namespace lochan::functions
