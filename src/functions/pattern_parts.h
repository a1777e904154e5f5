#pragma once

#include <string>
#include <vector>

#include "functions/datetime_pattern.h"

namespace lochan::functions {

/// One piece of a datetime pattern.
struct PatternPart {
    static constexpr char kText = '\'';

    /// A pattern letter, kText, or a bracket of an optional section.
    char letter;
    /// How often the letter is repeated.
    int count = 0;
    std::string text;

    /// For a number, how many digits it may have when parsed; else zero.
    int min_digits = 0;
    int max_digits = 0;
    /// The digits that it leaves to the fixed-width numbers directly after it, as in "yyyyMMdd".
    int reserved_digits = 0;
    /// For an opening bracket, the position of the part that closes it.
    size_t section_end = 0;
};

struct DatetimePattern::Compiled {
    std::string source;
    std::vector<PatternPart> parts;
    /// With an era, years count from 1 in either direction.
    bool has_era = false;
};

/// A zone's English names, for the pattern letter z.
struct ZoneName {
    std::string_view abbreviation;
    std::string_view full_name;
    std::string_view region;
};

inline constexpr ZoneName kZoneNames[] = {
    {"UTC", "Coordinated Universal Time", "UTC"},
    {"GMT", "Greenwich Mean Time", "GMT"},
    {"PST", "Pacific Standard Time", "America/Los_Angeles"},
    {"PDT", "Pacific Daylight Time", "America/Los_Angeles"},
    {"MST", "Mountain Standard Time", "America/Denver"},
    {"MDT", "Mountain Daylight Time", "America/Denver"},
    {"CST", "Central Standard Time", "America/Chicago"},
    {"CDT", "Central Daylight Time", "America/Chicago"},
    {"EST", "Eastern Standard Time", "America/New_York"},
    {"EDT", "Eastern Daylight Time", "America/New_York"},
    {"CET", "Central European Standard Time", "Europe/Paris"},
    {"CEST", "Central European Summer Time", "Europe/Paris"},
    {"JST", "Japan Standard Time", "Asia/Tokyo"},
};

}  // namespace lochan::functions
