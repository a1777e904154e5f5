#include "csv/writer.h"

#include <algorithm>

#include "functions/to_text.h"

namespace lochan::csv {

Writer::Writer(Schema schema, const Options& options, const records::Settings& settings, Defaults defaults)
    : schema_(std::move(schema)),
      times_(options, settings, functions::DatetimePattern::Use::Format),
      is_standard_(defaults == Defaults::Standard),
      header_(lookup_bool(options, "header", is_standard_)),
      delimiter_(delimiter_option(options)),
      quote_(character_option(options, "quote", '"')),
      escape_(character_option(options, "escape", is_standard_ ? '"' : '\\')),
      comment_(character_option(options, "comment", is_standard_ ? '\0' : '#')),
      quotes_all_(lookup_bool(options, "quoteAll", false)),
      quotes_for_quotes_(lookup_bool(options, "escapeQuotes", true)),
      trims_leading_(lookup_bool(options, "ignoreLeadingWhiteSpace", !is_standard_)),
      trims_trailing_(lookup_bool(options, "ignoreTrailingWhiteSpace", !is_standard_)),
      null_text_(lookup(options, "nullValue").value_or("")),
      empty_text_(lookup(options, "emptyValue").value_or("\"\"")),
      line_end_(lookup(options, "lineSep").value_or("\n")) {}

void Writer::print_header(std::string& out) const {
    if (!header_) return;
    for (size_t i = 0; i < schema_.size(); ++i) {
        if (i != 0) out += delimiter_;
        append_field(out, schema_[i].name, i == 0);
    }
    out += line_end_;
}

void Writer::print(const engine::Chunk& chunk, std::string& out) const {
    std::vector<engine::Vector> columns;
    for (size_t i = 0; i < schema_.size(); ++i) columns.push_back(chunk.column(i));
    for (size_t row = 0; row < chunk.rows(); ++row) {
        const size_t start = out.size();
        print_row(columns, row, out);
        // Spark writes no line for a row that would be empty.
        if (is_standard_ || out.size() != start) out += line_end_;
    }
}

void Writer::print_row(std::span<const engine::Vector> columns, size_t row, std::string& out) const {
    std::string text;
    for (size_t i = 0; i < columns.size(); ++i) {
        const engine::Vector& column = columns[i];
        if (i != 0) out += delimiter_;
        if (column.is_null(row)) {
            out += quotes_all_ ? quote_ + null_text_ + quote_ : null_text_;
        } else if (column.type().is(TypeKind::String)) {
            append_field(out, column.string(row), i == 0);
        } else {
            text.clear();
            append_value(text, column.get(row), column.type());
            append_field(out, text, i == 0);
        }
    }
}

void Writer::append_field(std::string& out, std::string_view text, bool is_first) const {
    const auto is_space = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
    while (trims_leading_ && !text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (trims_trailing_ && !text.empty() && is_space(text.back())) text.remove_suffix(1);
    if (text.empty()) {
        out += empty_text_;
        return;
    }
    const auto calls_for_quotes = [&](char c) {
        return c == '\n' || c == '\r' || c == line_end_[0] || (c == quote_ && quotes_for_quotes_);
    };
    const bool needs_quotes = quotes_all_ || text[0] == quote_ || (is_first && text[0] == comment_) ||
                              std::ranges::any_of(text, calls_for_quotes) ||
                              text.find(delimiter_) != std::string_view::npos;
    if (!needs_quotes) {
        out += text;
        return;
    }
    out += quote_;
    for (const char c : text) {
        if (c == quote_ || c == escape_) out += escape_;
        out += c;
    }
    out += quote_;
}

void Writer::append_value(std::string& out, const Value& value, const Type& type) const {
    if (is_standard_) {
        functions::append_text(out, value, type, times_.zone());
        if (type.contains(TypeKind::Binary)) out = repair_utf8(out);
    } else if (value.is_null()) {
        out += null_text_;
    } else if (records::TimeFormats::covers(type)) {
        times_.format(out, value.as_int(), type);
    } else if (type.is(TypeKind::Binary)) {
        out += functions::to_show_text(value, type);
    } else if (type.is_nested()) {
        append_nested(out, value, type);
    } else {
        functions::append_text(out, value, type, times_.zone(), false);
    }
}

void Writer::append_nested(std::string& out, const Value& value, const Type& type) const {
    const auto append_part = [&](const Value& part, const Type& part_type, bool follows) {
        if (follows && (!part.is_null() || !null_text_.empty())) out += ' ';
        append_value(out, part, part_type);
    };
    const bool is_array = type.is(TypeKind::Array);
    out += is_array ? '[' : '{';
    for (size_t i = 0; i < value.items().size(); ++i) {
        const Value& item = value.items()[i];
        if (i != 0) out += ',';
        if (type.is(TypeKind::Map)) {
            append_part(item.items()[0], type.key(), i != 0);
            out += " ->";
            append_part(item.items()[1], type.value(), true);
        } else {
            append_part(item, type.children()[is_array ? 0 : i].type, i != 0);
        }
    }
    out += is_array ? ']' : '}';
}

}  // namespace lochan::csv
