#include "csv/reader.h"

#include <gtest/gtest.h>

#include <random>

#include "csv/spark_options.h"
#include "csv/writer.h"

namespace lochan::csv {
namespace {

struct Outcome {
    std::vector<Row> rows;
    std::vector<std::pair<uint64_t, std::string>> bad;
    uint64_t records = 0;

    bool operator==(const Outcome&) const = default;
};

Layout layout_of(const Schema& schema, const SparkOptions& options) {
    Layout layout{.dialect = options.dialect,
                  .output = {std::make_shared<engine::Types>(engine::types_of(schema))},
                  .width = schema.size()};
    for (size_t i = 0; i < schema.size(); ++i) {
        layout.columns.push_back({schema[i].name, schema[i].type, i, i, options.spelling_of(schema[i])});
    }
    return layout;
}

Outcome read(const std::string& text, const Layout& layout, size_t block_bytes = records::kBlockBytes) {
    Outcome outcome;
    Reader reader(records::Input(records::bytes_of(text), block_bytes), 1, layout);
    reader.on_bad_record = [&](BadRecord bad) { outcome.bad.emplace_back(bad.line, bad.raw); };
    outcome.rows = engine::collect_rows(reader);
    outcome.records = reader.records_read();
    return outcome;
}

/// RFC 4180 a byte at a time, with the same rules for what is malformed.
class ReferenceParser {
public:
    ReferenceParser(std::string text, size_t width) : text_(std::move(text)), width_(width) {}

    Outcome run() {
        while (at_ < text_.size()) {
            const size_t start = at_;
            std::vector<std::string> fields;
            bool is_sound = true;
            do {
                is_sound = read_field(fields.emplace_back());
            } while (is_sound && take(","));
            if (!is_sound) at_ = std::min(text_.find_first_of("\r\n", start), text_.size());
            add(start, fields, is_sound);
            if (!take("\r\n")) ++at_;
        }
        return outcome_;
    }

private:
    bool take(std::string_view wanted) {
        const bool found = std::string_view(text_).substr(at_).starts_with(wanted);
        at_ += found ? wanted.size() : 0;
        return found;
    }

    bool at_field_end() const { return at_ == text_.size() || std::string_view(",\r\n").find(text_[at_]) < 3; }

    bool read_field(std::string& field) {
        if (!take("\"")) {
            while (!at_field_end()) field += text_[at_++];
            return true;
        }
        while (at_ < text_.size()) {
            if (take("\"\"")) {
                field += '"';
            } else if (take("\"")) {
                while (take(" ")) continue;
                return at_field_end();
            } else {
                field += text_[at_++];
            }
        }
        return false;
    }

    void add(size_t start, const std::vector<std::string>& fields, bool is_sound) {
        const std::string raw = text_.substr(start, at_ - start);
        const auto is_blank = [](const std::string& field) { return trim(field).empty(); };
        const bool is_lone_quoted = fields.size() == 1 && raw.starts_with('"');
        if (is_sound && !is_lone_quoted && std::ranges::all_of(fields, is_blank)) return;
        ++outcome_.records;
        if (!is_sound || fields.size() < width_ || !std::ranges::all_of(std::span(fields).subspan(width_), is_blank)) {
            outcome_.bad.emplace_back(1 + records::count_lines(text_.substr(0, start)), raw);
            return;
        }
        Row& row = outcome_.rows.emplace_back();
        for (size_t i = 0; i < width_; ++i) row.push_back(fields[i].empty() ? Value() : Value(fields[i]));
    }

    std::string text_;
    size_t width_;
    size_t at_ = 0;
    Outcome outcome_;
};

std::string random_text(std::mt19937& random, std::span<const std::string_view> pieces, size_t most) {
    std::string text;
    for (size_t count = random() % most; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
}

constexpr std::array<std::string_view, 16> kPieces{
    ",",
    ",",
    ",",
    "\n",
    "\n",
    "\r\n",
    "\r",
    "\"",
    "\"",
    "\",\"",
    "a",
    "é",
    " ",
    "\\",
    "twelve bytes",
    "a field that is long enough to reach across two of the words in which marks are kept"};

const Schema kTwoStrings{{"a", TypeKind::String}, {"b", TypeKind::String}};

TEST(Reader, AgreesWithAReferenceParserAtAnyBlockSize) {
    const Layout layout = layout_of(kTwoStrings, SparkOptions({}, {}, Defaults::Standard));
    for (uint32_t seed = 0; seed < 400; ++seed) {
        std::mt19937 random(seed);
        const std::string text = random_text(random, kPieces, 80);
        const Outcome expected = ReferenceParser(text, 2).run();
        ASSERT_EQ(expected.records, expected.rows.size() + expected.bad.size());
        for (const size_t block_bytes : {size_t{4} + random() % 30, size_t{4096}}) {
            ASSERT_EQ(read(text, layout, block_bytes), expected) << "seed " << seed << ", blocks of " << block_bytes;
        }
    }
}

TEST(Reader, SparksDialectsDoNotDependOnTheBlockSize) {
    for (uint32_t seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        const Options options{{"multiLine", seed % 2 == 0 ? "true" : "false"},
                              {"sep", seed % 3 == 0 ? ", " : ","},
                              {"ignoreLeadingWhiteSpace", seed % 5 == 0 ? "true" : "false"},
                              {"comment", "a"}};
        const Layout layout = layout_of(kTwoStrings, SparkOptions(options, {}));
        const std::string text = random_text(random, kPieces, 80);
        ASSERT_EQ(read(text, layout, 4 + random() % 30), read(text, layout)) << "seed " << seed;
    }
}

TEST(Reader, ReadsWhatTheWriterWrote) {
    std::mt19937 random(1);
    auto rows = std::make_shared<std::vector<Row>>();
    for (size_t i = 0; i < engine::kChunkRows + 500; ++i) {
        rows->push_back({std::to_string(i), "." + random_text(random, kPieces, 6)});
    }
    for (const Defaults defaults : {Defaults::Spark, Defaults::Standard}) {
        const Options options{{"multiLine", "true"}, {"ignoreTrailingWhiteSpace", "false"}};
        const Writer writer(kTwoStrings, options, {}, defaults);
        const auto source = engine::source_of_rows(engine::types_of(kTwoStrings), rows);
        std::string text;
        while (const auto chunk = source->next()) writer.print(*chunk, text);
        EXPECT_EQ(read(text, layout_of(kTwoStrings, SparkOptions(options, {}, defaults))).rows, *rows);
    }
}

TEST(Reader, PlainParsersAgreeWithTheCompleteOnes) {
    std::mt19937 random(2);
    constexpr std::array<std::string_view, 10> kDigits{"0",     "1",          "9", "27", "128",
                                                       "99999", "2147483648", "-", ".",  "5"};
    std::string text;
    for (int i = 0; i < 1500; ++i) {
        std::string time =
            fmt("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:07}", random() % 2 == 0 ? random() % 2500 : 2024, random() % 14,
                random() % 33, random() % 25, random() % 61, random() % 61, random() % 10'000'000);
        time.resize(i % 3 == 0 ? 10 : 18 + random() % 10);
        text += random_text(random, kDigits, 6) + '\n' + time + '\n';
    }
    const SparkOptions options({{"timeZone", "America/New_York"}}, {});
    for (const Type& type :
         engine::Types{TypeKind::Byte, TypeKind::Int, TypeKind::Long, TypeKind::Double, Type::decimal(4, 2),
                       Type::decimal(9, 0), Type::decimal(18, 18), Type::decimal(38, 10), TypeKind::Date,
                       TypeKind::Timestamp, TypeKind::TimestampNtz}) {
        Layout layout = layout_of({{"x", type}}, options);
        layout.zone = options.times.zone();
        const Outcome fast = read(text, layout);
        layout.columns[0].spelling.has_plain_values = false;
        EXPECT_FALSE(fast.rows.empty()) << type.to_sql();
        EXPECT_EQ(fast, read(text, layout)) << type.to_sql();
    }
}

TEST(Reader, NamesTheLineOfBytesThatAreNotUtf8) {
    Layout layout = layout_of(kTwoStrings, SparkOptions({}, {}, Defaults::Standard));
    const std::string text = "a,b\n\"c\nd\",e\nf,\xE9\n";
    EXPECT_EQ(read(text, layout).rows.back()[1], Value("\uFFFD"));
    layout.requires_utf8 = true;
    try {
        read(text, layout, 4);
        FAIL() << "it was read";
    } catch (const std::exception& error) {
        EXPECT_NE(std::string_view(error.what()).find("Line 4 "), std::string_view::npos) << error.what();
    }
}

}  // namespace
}  // namespace lochan::csv
