#include "functions/special_datetime.h"

#include "functions/calendar.h"
#include "functions/parse_text.h"
#include "functions/scanner.h"

namespace lochan::functions {

Type default_timestamp_type(const Context& context) {
    return context.is_set_to("spark.sql.timestampType", "TIMESTAMP_NTZ") ? TypeKind::TimestampNtz : TypeKind::Timestamp;
}

std::optional<Value> special_datetime(const Context& context, std::string_view text, const Type& type) {
    if (!type.is(TypeKind::Date) && !type.is_timestamp()) return std::nullopt;
    Scanner in(trim_blanks(text));
    const std::string word = ascii_lower(in.take_letters());
    if (!in.at_end() && (word == "now" || !TimeZone::find(trim_blanks(in.rest())))) return std::nullopt;
    if (word == "epoch") return Value(0);

    const TimeZone zone = TimeZone::of(context.time_zone);
    const int32_t today = zone.date_of(context.now);
    if (word == "now") {
        if (type.is(TypeKind::Date)) return today;
        return type.is(TypeKind::Timestamp) ? context.now : zone.to_local(context.now);
    }
    if (word != "today" && word != "tomorrow" && word != "yesterday") return std::nullopt;
    const int32_t day = today + (word == "tomorrow" ? 1 : word == "yesterday" ? -1 : 0);
    if (type.is(TypeKind::Date)) return day;
    return type.is(TypeKind::Timestamp) ? zone.start_of(day) : day * kMicrosPerDay;
}

}  // namespace lochan::functions
