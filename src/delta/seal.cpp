#include "delta/seal.h"

#include <zlib.h>

#include "delta/action_rows.h"
#include "table/damage.h"

namespace lochan::delta {
namespace {

constexpr std::string_view kSealTag = "lochan.crc32";

std::string seal_of(std::string_view lines) {
    return fmt("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(lines.data()), lines.size()));
}

std::string_view after_first_line(std::string_view text) {
    return text.substr(std::min(text.find('\n'), text.size() - 1) + 1);
}

}  // namespace

std::string to_sealed_lines(const Actions& actions) {
    const std::string text = to_json_lines(actions);
    const std::string_view others = actions.info ? after_first_line(text) : text;
    CommitInfo info = actions.info.value_or(CommitInfo());
    info.tags.emplace_back(kSealTag, seal_of(others));
    return to_json_lines({.info = std::move(info)}).append(others);
}

Actions parse_log_file(std::string_view text, const std::string& path) {
    if (trim(text).empty()) fail("DELTA_LOG_FILE_MALFORMED", "The file {} is empty. {}", path, table::kSeeCheck);
    Actions actions = parse_actions(text, path);
    if (!actions.info) return actions;
    for (const auto& [tag, value] : actions.info->tags) {
        if (tag == kSealTag && value != seal_of(after_first_line(text))) {
            fail("DELTA_LOG_FILE_MALFORMED", "The file {} was cut short or changed: it does not match its tag {}. {}",
                 path, kSealTag, table::kSeeCheck);
        }
    }
    return actions;
}

}  // namespace lochan::delta
