#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"

/// A target only parses: it runs no query, and opens no file or address that its input names.
namespace lochan::fuzz {

/// Each target defines it. Any exception that leaves it is a finding.
void parse(std::string_view input);

/// Bad input may be refused with an Error, but not with one that blames Lochan.
template <class Step>
void may_refuse(Step step) {
    try {
        step();
    } catch (const Error& error) {
        if (error.error_class() == "INTERNAL_ERROR") throw;
    }
}

}  // namespace lochan::fuzz

// Each program includes this header once.
// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    lochan::fuzz::may_refuse([&] { lochan::fuzz::parse({reinterpret_cast<const char*>(data), size}); });
    return 0;
}
