#include "base/options.h"

#include <charconv>

#include "base/error.h"

namespace lochan {

bool parse_bool_option(std::string_view key, std::string_view value) {
    if (equals_ignore_case(trim(value), "true")) return true;
    if (equals_ignore_case(trim(value), "false")) return false;
    fail("INVALID_CONF_VALUE.TYPE_MISMATCH", "The value '{}' of \"{}\" is invalid. Use true or false.", value, key);
}

int64_t parse_int_option(std::string_view key, std::string_view value) {
    const std::string_view digits = trim(value);
    int64_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() || end != digits.end()) {
        fail("INVALID_CONF_VALUE.TYPE_MISMATCH", "The value '{}' of \"{}\" is invalid. Use a whole number.", value,
             key);
    }
    return number;
}

}  // namespace lochan
