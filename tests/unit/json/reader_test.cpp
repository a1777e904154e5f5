#include "json/reader.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "json/writer.h"

namespace lochan::json {
namespace {

nlohmann::json random_json(std::mt19937& random, int depth) {
    constexpr std::array kTexts{"", "a", "\"\\/", "\n\t\x01", "é😀"};
    switch (random() % (depth == 0 ? 5 : 7)) {
        case 0: return nullptr;
        case 1: return random() % 2 == 0;
        case 2: return static_cast<int32_t>(random());
        case 3: return std::ldexp(static_cast<int32_t>(random()), static_cast<int>(random() % 200) - 100);
        case 4: return kTexts[random() % kTexts.size()];
        default: break;
    }
    nlohmann::json value = random() % 2 == 0 ? nlohmann::json::array() : nlohmann::json::object();
    for (size_t count = random() % 4; count > 0; --count) {
        (value.is_array() ? value.emplace_back() : value[kTexts[random() % kTexts.size()]]) =
            random_json(random, depth - 1);
    }
    return value;
}

TEST(Document, AgreesWithAStrictParser) {
    Document document({.single_quotes = false, .non_numbers = false});
    for (uint32_t seed = 0; seed < 2000; ++seed) {
        std::mt19937 random(seed);
        std::string text = nlohmann::json::array({random_json(random, 3)}).dump(seed % 2 == 0 ? 1 : -1, ' ', true);
        constexpr std::string_view kDamage = "\",:[]{}0.-\\ ";
        if (seed % 3 == 0) text[1 + random() % (text.size() - 1)] = kDamage[random() % kDamage.size()];
        if (text.find("\\ud") != std::string::npos && seed % 3 == 0) continue;  // Spark accepts half a surrogate pair

        const Node* root = document.parse(text);
        if (root == nullptr) {
            ASSERT_FALSE(nlohmann::json::accept(text)) << text;
            continue;
        }
        std::string printed;
        append_node(printed, *root);
        ASSERT_EQ(nlohmann::json::parse(printed), nlohmann::json::parse(text.substr(0, document.consumed()))) << text;
    }
}

TEST(Document, RejectsDeepNestingWithoutOverflowingTheStack) {
    Document document;
    const std::string text(1'000'000, '[');
    EXPECT_EQ(document.parse(text), nullptr);
    EXPECT_EQ(document.error(), "values nest too deeply");
}

TEST(JsonReader, RowsAndTypesDoNotDependOnTheBlockSize) {
    const SparkOptions options({}, {});
    for (uint32_t seed = 0; seed < 60; ++seed) {
        std::mt19937 random(seed);
        const size_t count = 1 + random() % 10;
        std::string text;
        for (size_t i = 0; i < count; ++i) {
            text += nlohmann::json{{"id", i}, {"value", random_json(random, 2)}}.dump() + (i % 2 == 0 ? "\r\n" : "\n");
        }
        const auto input = [&](size_t block_bytes) { return records::Input(records::bytes_of(text), block_bytes); };
        const Type type = *infer(input(4096), "", options).type(options);
        ASSERT_EQ(*infer(input(8), "", options).type(options), type) << text;

        Layout layout{options, {std::make_shared<engine::Types>(engine::types_of(type.children()))}, type.children()};
        for (size_t i = 0; i < layout.fields.size(); ++i) layout.outputs.push_back(i);
        const std::vector<Row> rows = engine::collect_rows(*read(input(8), "", layout));
        ASSERT_EQ(rows.size(), count);
        ASSERT_EQ(rows.back()[0], Value(static_cast<int64_t>(count - 1)));
        ASSERT_EQ(rows, engine::collect_rows(*read(input(4096), "", layout)));
    }
}

}  // namespace
}  // namespace lochan::json
