#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace lochan::table {

/// Ends the message of an error that damage has caused.
inline constexpr std::string_view kSeeCheck = "`lochan check` tells how to recover.";

/// One thing that is wrong with a table's files. Both are whole sentences.
struct Damage {
    std::string problem;
    std::string remedy;
};

using Damages = std::vector<Damage>;

/// An error's message, for `Damage::problem`.
inline std::string problem_of(const Error& error) {
    return std::string(trim(replace_all(error.message(), kSeeCheck, "")));
}

}  // namespace lochan::table
