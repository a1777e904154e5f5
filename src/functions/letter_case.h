#pragma once

#include <string>
#include <string_view>

/// Unicode's full case mappings, in no locale: "ß" becomes "SS", and a word's last "Σ" becomes "ς".
namespace lochan::functions {

std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);
/// Lower case, but for the first character and each one after a space.
std::string to_title(std::string_view text);

}  // namespace lochan::functions
