#include "connect/remote/csv_records.h"

#include <algorithm>

#include "base/tasks.h"
#include "connect/remote/parquet_relations.h"
#include "csv/scanner.h"
#include "csv/spark_inference.h"
#include "sql/print_plan.h"

namespace lochan::connect {
namespace {

/// A file with line breaks inside quotes must fit in the memory of one task, several times over.
constexpr uint64_t kLargestWholeFile = uint64_t{256} << 20;

std::string text_sql(std::string_view text) { return sql::literal_sql(text, TypeKind::String); }

csv::SparkOptions csv_options(const files::Listed& listed) {
    return {listed.options, listed.settings, csv::Defaults::Standard};
}

bool is_utf8(const std::string& encoding) {
    return equals_ignore_case(encoding, "UTF-8") || equals_ignore_case(encoding, "UTF8");
}

/// Java's regular expressions for the records of a dialect, as csv::Tokenizer reads them. None backtracks.
class RecordPatterns {
public:
    explicit RecordPatterns(const csv::Dialect& dialect)
        : delimiter_(escaped(dialect.delimiter)), quote_(escaped({&dialect.quote, 1})) {
        const std::string escape = escaped({&dialect.escape, 1});
        const std::string inside =
            dialect.escape == dialect.quote || dialect.escape == '\0'
                ? fmt("(?:[^{0}]++{1})*+", quote_, dialect.escape == '\0' ? "" : "|" + quote_ + quote_)
                : fmt("(?:[^{0}{1}]++|{1}[{0}{1}]?+)*+", quote_, escape);
        const std::string plain = dialect.delimiter.size() == 1 ? fmt(R"([^{}\r\n]*+)", delimiter_)
                                                                : fmt(R"((?:(?!{})[^\r\n])*+)", delimiter_);
        spaces_ = fmt(R"((?:(?!{})[\x00-\x09\x0B\x0C\x0E-\x20])*+)", delimiter_);
        const std::string lead = dialect.trim_leading ? spaces_ : "";
        opened_ = lead + quote_ + inside;
        field_ = fmt("(?>{0}{1}{2}|{3}(?!{1}){4})", opened_, quote_, spaces_, lead, plain);
        blank_ = fmt(R"((?>{0}{1}[\x00-\x20]*+{1}{2}|{2}))", lead, quote_, spaces_);
        if (dialect.comment != '\0') comment_ = escaped({&dialect.comment, 1}) + R"([^\r\n]*+|)";
    }

    /// Finds the records of a whole file, as group 1. One with faulty quotes is cut off at the end of its first line.
    std::string records() const {
        return fmt(R"(({0}{1}(?:{2}{1})*+|[^\r\n]*+)(?:\r\n|\r|\n|\z))", comment_, field_, delimiter_);
    }
    /// These match a whole line or record.
    std::string ends_inside_quotes() const { return fmt(R"(\A(?:{}{})*+{}\z)", field_, delimiter_, opened_); }
    std::string is_skipped() const {
        return fmt(R"(\A(?:{0}{1}|{2}(?:{3}{2})++)\z)", comment_, spaces_, blank_, delimiter_);
    }
    std::string has_paired_quotes() const { return fmt(R"(\A{0}(?:{1}{0})*+\z)", field_, delimiter_); }
    /// Group 1 is without the blank fields that may follow.
    std::string has_fields(size_t count) const {
        return fmt(R"(\A({0}(?:{1}{0}){{{2}}}+)(?:{1}{3})*+\z)", field_, delimiter_, count - 1, blank_);
    }

private:
    static std::string escaped(std::string_view text) {
        return join(text, "", [](char c) { return c < 0 ? std::string(1, c) : fmt("\\x{:02X}", int{c}); });
    }

    std::string delimiter_;
    std::string quote_;
    std::string spaces_;
    std::string opened_;
    std::string field_;
    std::string blank_;
    /// An alternative, with its bar; or empty.
    std::string comment_;
};

/// Files with one header.
struct HeadedFiles {
    std::optional<csv::OwnedRecord> header;
    std::vector<storage::Entry> files;
};

class RecordReader {
public:
    RecordReader(Cluster& cluster, const files::Listed& listed, const std::vector<size_t>& columns)
        : cluster_(cluster),
          listed_(listed),
          columns_(columns),
          options_(csv_options(listed)),
          patterns_(options_.dialect) {}

    std::string all() {
        std::vector<std::optional<csv::OwnedRecord>> firsts(listed_.files.size());
        parallel_for(firsts.size(), [&](size_t i) {
            records::Input input(cluster_.storage(), listed_.files[i].entry.path, options_.encoding);
            for (csv::OwnedRecord& first : csv::peek_records(input, options_.dialect, 1)) firsts[i] = std::move(first);
        });
        std::map<std::string, HeadedFiles> groups;
        for (size_t i = 0; i < firsts.size(); ++i) {
            if (!firsts[i]) continue;
            HeadedFiles& group = groups[options_.header ? firsts[i]->raw : ""];
            if (options_.header) group.header = firsts[i];
            group.files.push_back(listed_.files[i].entry);
        }
        if (groups.empty()) return parsed({}, empty_relation({TypeKind::String, TypeKind::String}));
        return fmt("({})", join(groups, " UNION ALL ",
                                [&](const auto& group) { return parsed(group.second, texts(group.second)); }));
    }

private:
    /// A view of `file` and `text`: a row for each line, or for each file.
    std::string text_view(std::vector<std::string> paths, bool whole) const {
        const std::string text = is_utf8(options_.encoding)
                                     ? "make_valid_utf8(value)"
                                     : fmt("decode(CAST(value AS BINARY), {})", text_sql(options_.encoding));
        return cluster_.view_of(
            {"text",
             std::move(paths),
             {{"value", TypeKind::String}},
             {{"wholetext", whole ? "true" : "false"}},
             {"_metadata.file_path AS file",
              (whole ? fmt(R"(regexp_replace({}, '\\A\\x{{FEFF}}', ''))", text) : text) + " AS text"}});
    }

    /// The file and the text of each record but the header. Spark divides a file among its tasks only by lines, so a
    /// first pass finds the files in which a line is not a record.
    std::string texts(const HeadedFiles& group) const {
        std::vector<std::string> paths;
        std::vector<Row> indexes;
        for (const storage::Entry& file : group.files) {
            indexes.push_back({static_cast<int64_t>(paths.size())});
            paths.push_back(file.path);
        }
        const std::string is_header = group.header ? "text = " + text_sql(group.header->raw) : "false";
        const std::string is_open = options_.dialect.multi_line ? fmt("contains(text, {}) AND text RLIKE {}",
                                                                      text_sql({&options_.dialect.quote, 1}),
                                                                      text_sql(patterns_.ends_inside_quotes()))
                                                                : "false";
        const FileValues index = file_values(cluster_, paths, {TypeKind::Long}, std::move(indexes));
        const std::string survey =
            fmt("SELECT {}, t.file, t.open, t.headers FROM (SELECT file, count_if({}) AS open, count_if({}) AS headers "
                "FROM {} GROUP BY file) AS t{} WHERE t.open > 0 OR t.headers > 1",
                index.values[0], is_open, is_header, text_view(paths, false), index.join);

        std::vector<std::string> whole;
        std::vector<Row> repeated_headers;
        for (const Row& row :
             cluster_.collect_once(survey, {TypeKind::Long, TypeKind::String, TypeKind::Long, TypeKind::Long})) {
            const storage::Entry& file = group.files.at(row[0].as_int());
            if (row[2].as_int() == 0) {
                repeated_headers.insert(repeated_headers.end(), row[3].as_int() - 1, {row[1], group.header->raw});
            } else if (file.size > kLargestWholeFile) {
                sql::refuse_on_spark(
                    fmt("{}, which is over {} MB and has a line that ends inside quotes, unless the "
                        "option multiLine is false",
                        file.path, kLargestWholeFile >> 20));
            } else {
                whole.push_back(file.path);
                std::erase(paths, file.path);
            }
        }
        std::ranges::sort(whole);

        const std::string is_record = "NOT text RLIKE " + text_sql(patterns_.is_skipped());
        std::vector<std::string> parts;
        if (!paths.empty()) {
            parts.push_back(select_values(
                {"file", "text"}, fmt("{} WHERE NOT ({}) AND {}", text_view(paths, false), is_header, is_record)));
        }
        if (!whole.empty()) {
            parts.push_back(select_values(
                {"file", "record"},
                fmt("{} LATERAL VIEW posexplode(filter(regexp_extract_all(text, {}, 1), text -> {})) g AS n, record "
                    "WHERE n >= {}",
                    text_view(whole, true), text_sql(patterns_.records()), is_record, group.header ? 1 : 0)));
        }
        if (!repeated_headers.empty()) {
            parts.push_back(
                local_relation(cluster_, {TypeKind::String, TypeKind::String}, std::move(repeated_headers)));
        }
        return fmt("({})", join(parts, " UNION ALL "));
    }

    /// For each stored column, the position of its field in a record, if it has one.
    std::vector<std::optional<size_t>> field_positions(const HeadedFiles& group) const {
        const auto corrupt = records::find_corrupt_column(listed_.stored, options_.corrupt_column);
        Schema header;
        if (group.header) {
            for (const std::string& name : csv::column_names(group.header->fields, options_)) {
                header.push_back({std::string(trim(name))});
            }
        }
        std::vector<std::optional<size_t>> positions;
        size_t next = 0;
        for (const Field& field : listed_.stored) {
            const bool is_data = positions.size() != corrupt;
            positions.push_back(!is_data ? std::nullopt : group.header ? find_field(header, trim(field.name)) : next++);
        }
        if (group.header && std::ranges::none_of(positions, &std::optional<size_t>::has_value)) {
            fail("FAILED_READ_FILE.NO_HINT",
                 "The header of {} has none of the columns {}. If the file has no header, pass header => false.",
                 group.files[0].path, join(listed_.stored, ", ", [](const Field& field) { return field.name; }));
        }
        return positions;
    }

    std::string value_options() const {
        Options options = reading_options(listed_);
        for (const char* key : {"header", "multiLine", "comment", "encoding", "charset", "mode"}) options.erase(key);
        options["columnNameOfCorruptRecord"] = "bad";
        options.emplace("escape", std::string(1, options_.dialect.quote));
        return join(options, ", ",
                    [](const auto& option) { return fmt("{}, {}", text_sql(option.first), text_sql(option.second)); });
    }

    std::string parsed(const HeadedFiles& group, const std::string& texts) const {
        const std::vector<std::optional<size_t>> positions = field_positions(group);
        const size_t width = group.header ? group.header->fields.size()
                                          : std::ranges::count_if(positions, &std::optional<size_t>::has_value);
        Schema fields = numbered_fields(engine::Types(width, TypeKind::String));
        std::string values;
        for (size_t i = 0; i < columns_.size(); ++i) {
            const Type& type = listed_.stored[columns_[i]].type;
            const std::optional<size_t> position = positions[columns_[i]];
            if (position) fields[*position].type = type;
            values += fmt(", {} AS c{}", position ? fmt("v.c{}", *position) : sql::literal_sql({}, type), i);
        }
        fields.push_back({"bad", TypeKind::String});

        const std::string shaped = fmt("(SELECT c0 AS file, c1 AS text, regexp_extract(c1, {}, 1) AS fields FROM {})",
                                       text_sql(patterns_.has_fields(width)), texts);
        const std::string read = fmt("(SELECT *, from_csv(if(fields = '', text, fields), {}, map({})) AS v FROM {})",
                                     text_sql(sql::type_sql(Type::structure(fields))), value_options(), shaped);
        // Only Lochan knows what a record with faulty quotes gives, where it is kept.
        const std::string faulty_quotes =
            options_.mode == records::ParseMode::Permissive
                ? "raise_error(concat('[CANNOT_RUN_ON_SPARK] The mode PERMISSIVE cannot keep a record of ', file, "
                  "' whose quotes do not pair up. Leave out the mode, or run without --remote.'))"
                : "'its quotes do not pair up'";
        return fmt(
            "(SELECT file, if(fields = '' OR v.bad IS NOT NULL, text, NULL) AS raw, CASE WHEN fields = '' THEN "
            "if(text RLIKE {}, 'it does not have {} field{}', {}) WHEN v.bad IS NOT NULL THEN "
            "'a value does not fit the type of its column' END AS reason{} FROM {})",
            text_sql(patterns_.has_paired_quotes()), width, width == 1 ? "" : "s", faulty_quotes, values, read);
    }

    Cluster& cluster_;
    const files::Listed& listed_;
    const std::vector<size_t>& columns_;
    csv::SparkOptions options_;
    RecordPatterns patterns_;
};

}  // namespace

Options reading_options(const files::Listed& listed) {
    Options options = listed.options;
    for (const char* key : {"format", "path", "basePath", "pathGlobFilter", "fileNamePattern", "modifiedBefore",
                            "modifiedAfter", "recursiveFileLookup"}) {
        options.erase(key);
    }
    return options;
}

void admit_csv_records(const files::Listed& listed) {
    const csv::SparkOptions options = csv_options(listed);
    const std::string encoding = ascii_lower(options.encoding);
    const bool has_ascii_lines = is_utf8(encoding) || encoding.starts_with("iso-8859-") ||
                                 encoding.starts_with("windows-125") || encoding.starts_with("cp125") ||
                                 encoding == "latin1" || encoding == "us-ascii" || encoding == "ascii";
    if (!has_ascii_lines) sql::refuse_on_spark(fmt("read_files with the encoding {}", options.encoding));
    if (!options.dialect.is_standard()) sql::refuse_on_spark("read_files with the option unescapedQuoteHandling");
    if (options.dialect.line_end != '\0') sql::refuse_on_spark("read_files with the option lineSep");
    if (options.dialect.quote == '\0') sql::refuse_on_spark("read_files without a quote character");
}

std::string csv_records(Cluster& cluster, const files::Listed& listed, const std::vector<size_t>& columns) {
    admit_csv_records(listed);
    if (!is_utf8(csv_options(listed).encoding)) cluster.own_settings["spark.sql.legacy.javaCharsets"] = "true";
    return RecordReader(cluster, listed, columns).all();
}

}  // namespace lochan::connect
