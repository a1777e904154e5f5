#pragma once

#include "csv/spark_options.h"
#include "records/printer.h"

namespace lochan::csv {

/// Writes CSV under Spark's options. With the standard defaults it writes RFC 4180 with a header, keeps white space,
/// and spells each value as `CAST(value AS STRING)` does.
class Writer final : public records::Printer {
public:
    Writer(Schema schema, const Options& options, const records::Settings& settings,
           Defaults defaults = Defaults::Spark);

    void print_header(std::string& out) const override;
    void print(const engine::Chunk& chunk, std::string& out) const override;
    /// Without a line end.
    void print_row(std::span<const engine::Vector> columns, size_t row, std::string& out) const;

private:
    void append_field(std::string& out, std::string_view text, bool is_first) const;
    void append_value(std::string& out, const Value& value, const Type& type) const;
    void append_nested(std::string& out, const Value& value, const Type& type) const;

    Schema schema_;
    records::TimeFormats times_;
    bool is_standard_;
    bool header_;
    std::string delimiter_;
    char quote_;
    char escape_;
    char comment_;
    bool quotes_all_;
    bool quotes_for_quotes_;
    bool trims_leading_;
    bool trims_trailing_;
    std::string null_text_;
    std::string empty_text_;
    std::string line_end_;
};

}  // namespace lochan::csv
