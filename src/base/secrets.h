#pragma once

#include <string>
#include <string_view>

namespace lochan {

/// Spark's rule for the settings whose values it never prints.
bool is_secret_setting(std::string_view key);

/// A statement's text with stars, one for each byte, over the values of secret settings and the passwords of URLs.
std::string hide_secrets(std::string_view text);

}  // namespace lochan
