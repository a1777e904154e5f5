// The first byte chooses the dialect. What is read must not depend on where blocks end.

#include "csv/reader.h"
#include "csv/spark_inference.h"
#include "target.h"

namespace lochan::fuzz {
namespace {

csv::SparkOptions options_for(unsigned choice) {
    const auto flag = [&](unsigned bit) { return (choice >> bit & 1U) != 0; };
    Options options{{"sep", flag(0) ? "||" : ","}};
    if (flag(1)) options["multiLine"] = "true";
    if (flag(2)) options["comment"] = "#";
    if (flag(3)) options["ignoreLeadingWhiteSpace"] = options["ignoreTrailingWhiteSpace"] = "true";
    if (flag(4)) options["unescapedQuoteHandling"] = "STOP_AT_CLOSING_QUOTE";
    if (flag(5)) options["lineSep"] = "~";
    return {options, {}, flag(6) ? csv::Defaults::Spark : csv::Defaults::Standard};
}

std::vector<Row> read_csv(const std::string& text, const csv::SparkOptions& options, size_t block_bytes) {
    const Schema schema{{"a", TypeKind::String}, {"b", TypeKind::Long},      {"c", Type::decimal(10, 2)},
                        {"d", TypeKind::Date},   {"e", TypeKind::Timestamp}, {"f", TypeKind::Double}};
    csv::Layout layout{.dialect = options.dialect,
                       .output = {std::make_shared<engine::Types>(engine::types_of(schema))},
                       .width = schema.size(),
                       .keeps_bad_records = true};
    for (size_t i = 0; i < schema.size(); ++i)
        layout.columns.push_back({schema[i].name, schema[i].type, i, i, options.spelling_of(schema[i])});
    csv::Reader reader(records::Input(records::bytes_of(text), block_bytes), 1, layout);
    reader.on_bad_record = [](const csv::BadRecord&) {};
    return engine::collect_rows(reader);
}

}  // namespace

void parse(std::string_view input) {
    if (input.empty()) return;
    const csv::SparkOptions options = options_for(static_cast<uint8_t>(input[0]));
    const std::string text(input.substr(1));
    ensure(read_csv(text, options, text.size() + 1) == read_csv(text, options, text.size() / 2 + 4),
           "the rows do not depend on the size of blocks");
    records::Input header(records::bytes_of(text));
    for (const csv::OwnedRecord& record : csv::peek_records(header, options.dialect, 1))
        csv::column_names(record.fields, options);
}

}  // namespace lochan::fuzz
