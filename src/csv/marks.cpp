#include "csv/marks.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "csv/marks.cpp"
// Comparing bytes gains nothing from these over the sets just below them.
#define HWY_DISABLED_TARGETS (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_SSE4 | HWY_SSSE3)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lochan::csv::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

namespace hn = hwy::HWY_NAMESPACE;

void mark_bytes(const uint8_t* text, size_t size, const char* wanted, uint8_t* bits) {
    const hn::CappedTag<uint8_t, 64> tag;
    const size_t lanes = hn::Lanes(tag);
    const auto a = hn::Set(tag, static_cast<uint8_t>(wanted[0]));
    const auto b = hn::Set(tag, static_cast<uint8_t>(wanted[1]));
    const auto c = hn::Set(tag, static_cast<uint8_t>(wanted[2]));
    const auto d = hn::Set(tag, static_cast<uint8_t>(wanted[3]));
    for (size_t at = 0; at < size; at += lanes) {
        const auto bytes = hn::LoadU(tag, text + at);
        const auto found =
            hn::Or(hn::Or(hn::Eq(bytes, a), hn::Eq(bytes, b)), hn::Or(hn::Eq(bytes, c), hn::Eq(bytes, d)));
        if constexpr (hn::MaxLanes(tag) >= 8) {
            hn::StoreMaskBits(tag, found, bits + at / 8);
        } else {
            bits[at / 8] |= static_cast<uint8_t>(hn::CountTrue(tag, found) << at % 8);
        }
    }
}

}  // namespace lochan::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lochan::csv {

HWY_EXPORT(mark_bytes);

Marks::Marks(std::string_view text, std::array<char, 4> wanted) : bits_(text.size() / 8 + 24) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
    HWY_DYNAMIC_DISPATCH(mark_bytes)(bytes, text.size(), wanted.data(), bits_.data());
    bits_[text.size() / 8] |= 1U << text.size() % 8;
}

}  // namespace lochan::csv
#endif
