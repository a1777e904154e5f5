#include "session/show.h"

#include <utf8proc.h>

#include "functions/to_text.h"

namespace lochan::session {
namespace {

using Cells = std::vector<std::vector<std::string>>;

constexpr size_t kMinWidth = 3;

/// Calls `visit(offset, code point)` for each character until it returns false.
void for_each_character(std::string_view text, const std::function<bool(size_t, int32_t)>& visit) {
    for (size_t offset = 0; offset < text.size();) {
        int32_t point = 0;
        const auto size = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()) + offset,
                                           static_cast<ptrdiff_t>(text.size() - offset), &point);
        if (!visit(offset, point)) return;
        offset += std::max<ptrdiff_t>(size, 1);
    }
}

/// Spark counts Java's characters, of which a code point may take two.
size_t java_length(int32_t point) { return point > 0xFFFF ? 2 : 1; }

/// The blocks that Spark takes for twice as wide.
bool is_full_width(int32_t point) {
    constexpr std::pair<int32_t, int32_t> kRanges[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},
                                                       {0xF900, 0xFAFF}, {0xFE10, 0xFE19}, {0xFE30, 0xFE6F},
                                                       {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}};
    return std::ranges::any_of(kRanges,
                               [&](const auto& range) { return point >= range.first && point <= range.second; });
}

size_t width_of(std::string_view text) {
    size_t width = 0;
    for_each_character(text, [&](size_t, int32_t point) {
        width += is_full_width(point) ? 2 : java_length(point);
        return true;
    });
    return width;
}

std::string_view first_characters(std::string_view text, size_t count) {
    size_t end = text.size();
    size_t length = 0;
    for_each_character(text, [&](size_t offset, int32_t point) {
        length += java_length(point);
        if (length > count) end = offset;
        return length <= count;
    });
    return text.substr(0, end);
}

std::string escape_controls(std::string_view text) {
    constexpr std::string_view kControls = "\n\r\t\f\b\v\a";
    constexpr std::string_view kLetters = "nrtfbva";
    std::string escaped;
    for (const char c : text) {
        const size_t control = kControls.find(c);
        if (control != std::string_view::npos) escaped += '\\';
        escaped += control == std::string_view::npos ? c : kLetters[control];
    }
    return escaped;
}

std::string cut(std::string text, int limit) {
    if (limit <= 0 || first_characters(text, limit).size() == text.size()) return text;
    return limit < 4 ? std::string(first_characters(text, limit)) : fmt("{}...", first_characters(text, limit - 3));
}

std::string pad(const std::string& text, size_t width, bool align_right = false) {
    const std::string spaces(width - width_of(text), ' ');
    return align_right ? spaces + text : text + spaces;
}

std::string as_table(const Cells& cells, bool align_right) {
    std::vector<size_t> widths(cells[0].size(), kMinWidth);
    for (const auto& row : cells) {
        for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
    }
    const std::string rule = fmt("+{}+\n", join(widths, "+", [](size_t width) { return std::string(width, '-'); }));
    std::string text = rule;
    for (const auto& row : cells) {
        size_t column = 0;
        text += fmt("|{}|\n",
                    join(row, "|", [&](const std::string& cell) { return pad(cell, widths[column++], align_right); }));
        if (&row == cells.data()) text += rule;
    }
    return text + rule;
}

std::string as_records(const Cells& cells) {
    if (cells.size() == 1) return "(0 rows)";
    size_t name_width = kMinWidth;
    size_t value_width = kMinWidth;
    for (const auto& row : cells) {
        size_t& width = &row == cells.data() ? name_width : value_width;
        for (const std::string& cell : row) width = std::max(width, width_of(cell));
    }
    std::string text;
    for (size_t row = 1; row < cells.size(); ++row) {
        text += fmt("{:-<{}}\n", fmt("-RECORD {}", row - 1), name_width + value_width + 5);
        for (size_t i = 0; i < cells[0].size(); ++i) {
            text += fmt(" {} | {} \n", pad(cells[0][i], name_width), pad(cells[row][i], value_width));
        }
    }
    return text;
}

}  // namespace

ShownRows shown_rows(const Schema& schema, engine::Source& rows, const ShowOptions& options) {
    const auto zone = functions::TimeZone::of(options.time_zone);
    ShownRows shown{Cells(1)};
    for (const Field& field : schema) shown.cells[0].push_back(escape_controls(field.name));
    while (const auto chunk = rows.next()) {
        for (size_t row = 0; row < chunk->rows(); ++row) {
            shown.has_more = shown.cells.size() > options.max_rows;
            if (shown.has_more) return shown;
            auto& cells = shown.cells.emplace_back();
            for (size_t i = 0; i < schema.size(); ++i) {
                const std::string text = functions::to_show_text(chunk->column(i).get(row), schema[i].type, zone);
                cells.push_back(cut(escape_controls(text), options.truncate));
            }
        }
    }
    return shown;
}

std::string show(const Schema& schema, engine::Source& rows, const ShowOptions& options) {
    const auto [cells, has_more] = shown_rows(schema, rows, options);
    std::string text =
        options.vertical && (cells.size() > 1 || !has_more) ? as_records(cells) : as_table(cells, options.truncate > 0);
    if (has_more) text += fmt("only showing top {} {}", options.max_rows, options.max_rows == 1 ? "row" : "rows");
    return text;
}

}  // namespace lochan::session
