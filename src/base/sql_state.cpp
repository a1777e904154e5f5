#include "base/sql_state.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lochan {
namespace {

using Entry = std::pair<std::string_view, std::string_view>;

constexpr auto kStates = std::to_array<Entry>({
    {"INTERNAL_ERROR", "XX000"},
    {"NOT_IMPLEMENTED", "0A000"},
});

}  // namespace

std::string_view sql_state_of(std::string_view error_class) {
    const auto* found = std::ranges::find(kStates, error_class.substr(0, error_class.find('.')), &Entry::first);
    return found == kStates.end() ? std::string_view() : found->second;
}

}  // namespace lochan
