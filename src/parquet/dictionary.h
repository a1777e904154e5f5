#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "engine/chunk.h"

namespace lochan::parquet {

template <class T>
struct Dictionary {
    std::vector<T> distinct;
    /// For each value, its position in `distinct`.
    std::vector<uint32_t> codes;
};

namespace detail {

inline uint64_t mix(uint64_t a, uint64_t b) {
    const UInt128 product = UInt128{a ^ 0x9E3779B97F4A7C15} * (b ^ 0xD6E8FEB86659FD93);
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

/// Of at least eight bytes.
inline uint64_t hash_of_long(std::string_view text) {
    const auto word_at = [&](size_t at) {
        uint64_t word = 0;
        std::memcpy(&word, text.data() + at, sizeof word);
        return word;
    };
    uint64_t hash = text.size();
    for (size_t at = 0; at + sizeof hash < text.size(); at += sizeof hash) hash = mix(hash, word_at(at));
    return mix(hash, word_at(text.size() - sizeof hash));
}

template <class T>
uint64_t hash_of(const T& value) {
    uint64_t words[2] = {};
    if constexpr (std::is_same_v<T, engine::StringSlot>) {
        if (value.size > engine::StringSlot::kInPlace) return hash_of_long(value.view());
    }
    std::memcpy(words, &value, sizeof value);
    return mix(words[0], words[1]);
}

/// By bits, so that NaN finds itself and the two zeros stay apart.
template <class T>
bool same(const T& a, const T& b) {
    if constexpr (std::is_same_v<T, engine::StringSlot>) {
        if (a.size > engine::StringSlot::kInPlace) return a.view() == b.view();
    }
    return std::memcmp(reinterpret_cast<const char*>(&a), reinterpret_cast<const char*>(&b), sizeof a) == 0;
}

}  // namespace detail

/// Nothing if too few values repeat for a dictionary to pay.
template <class T>
std::optional<Dictionary<T>> build_dictionary(std::span<const T> values) {
    constexpr size_t kSample = 4096;
    const size_t limit = values.size() / 5;
    if (limit == 0) return {};
    // Each slot holds a code plus one, or 0 if free.
    std::vector<uint32_t> slots(std::bit_ceil(limit * 2 + 2));
    const size_t mask = slots.size() - 1;
    std::vector<T> distinct;
    std::vector<uint32_t> codes(values.size());
    for (size_t i = 0; i < values.size(); ++i) {
        const T& value = values[i];
        size_t slot = detail::hash_of(value) & mask;
        while (slots[slot] != 0 && !detail::same(distinct[slots[slot] - 1], value)) slot = (slot + 1) & mask;
        if (slots[slot] == 0) [[unlikely]] {
            distinct.push_back(value);
            slots[slot] = distinct.size();
            const bool nearly_unique = distinct.size() == kSample && i < kSample + kSample / 16;
            if (distinct.size() > limit || nearly_unique) return {};
        }
        codes[i] = slots[slot] - 1;
    }
    return Dictionary<T>{std::move(distinct), std::move(codes)};
}

}  // namespace lochan::parquet
