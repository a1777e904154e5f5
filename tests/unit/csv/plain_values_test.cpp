#include "records/plain_values.h"

#include <gtest/gtest.h>

#include <chrono>
#include <format>
#include <random>

namespace lochan::records::plain {
namespace {

TEST(PlainValues, DatesAreTheStandardCalendars) {
    for (int year = 1895; year < 2105; ++year) {
        for (unsigned month = 0; month <= 13; ++month) {
            for (const unsigned day : {0, 1, 28, 29, 30, 31, 32}) {
                const auto date = std::chrono::year(year) / std::chrono::month(month) / std::chrono::day(day);
                const std::string text = std::format("{}-{:02}-{:02}", year, month, day);
                int64_t days = 0;
                ASSERT_EQ(parse_date(text, days), date.ok()) << text;
                if (date.ok()) ASSERT_EQ(days, std::chrono::sys_days(date).time_since_epoch().count()) << text;
            }
        }
    }
    int64_t days = 0;
    for (const char* text : {"19x0-01-01", "x020-01-01", "2020-0x-01", "2020-01-x1", "2020,01-01", "2020-01/01"})
        EXPECT_FALSE(parse_date(text, days));
}

TEST(PlainValues, APaddedNumberReadsAsAnyOther) {
    constexpr std::string_view kBytes = "01234567890123456789012345678901234567899...--+/:e \xAE\xB0\xFF";
    std::mt19937 random(1);
    for (int round = 0; round < 200'000; ++round) {
        std::array<char, 20> bytes{};
        for (char& byte : bytes) byte = kBytes[random() % kBytes.size()];
        const std::string_view text(bytes.data(), random() % 12);
        std::pair<int64_t, size_t> padded;
        std::pair<int64_t, size_t> plain;
        const bool is_number = parse_number(text, plain.first, plain.second);
        ASSERT_EQ(parse_number(PaddedText{text}, padded.first, padded.second), is_number) << text;
        if (is_number) ASSERT_EQ(padded, plain) << text;
    }
}

}  // namespace
}  // namespace lochan::records::plain
