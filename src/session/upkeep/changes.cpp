#include "functions/calendar.h"
#include "functions/cast.h"
#include "session/sources.h"
#include "session/statements.h"
#include "sql/parser.h"

namespace lochan::session {
namespace {

using table::VersionBound;

VersionBound to_bound(Execution& execution, const Value& value, const Type& type) {
    if (value.is_null()) fail("DELTA_CDC_READ_NULL_RANGE_BOUNDARY", "A range of changes cannot start or end at NULL.");
    if (type.is_integral()) return {VersionBound::Kind::Version, value.as_int()};
    if (!type.is(TypeKind::String) && !type.is(TypeKind::Date) && !type.is_timestamp()) {
        fail("DELTA_UNSUPPORTED_EXPRESSION",
             "A range of changes starts and ends at a version or a timestamp, not at a {}.", type.to_sql());
    }
    const Value micros =
        functions::cast_value(execution.context(), value, type, TypeKind::Timestamp, functions::CastMode::Try);
    if (micros.is_null()) {
        fail("DELTA_TIMESTAMP_INVALID",
             "A range of changes has an end that is no timestamp. Write a version without quotes.");
    }
    return {VersionBound::Kind::TimestampMs, functions::floor_div(micros.as_int(), functions::kMicrosPerMilli)};
}

/// `end` is "starting" or "ending".
std::optional<VersionBound> bound_option(Execution& execution, const Options& options, std::string_view end) {
    const std::string version_key = fmt("{}Version", end);
    const auto version = lookup(options, version_key);
    const auto timestamp = lookup(options, fmt("{}Timestamp", end));
    if (version && timestamp) fail("DELTA_MULTIPLE_CDC_BOUNDARY", "Give {0}Version or {0}Timestamp, not both.", end);
    if (version) return VersionBound{VersionBound::Kind::Version, parse_int_option(version_key, *version)};
    return timestamp ? std::optional(to_bound(execution, *timestamp, TypeKind::String)) : std::nullopt;
}

resolved::PlanPtr scan_changes(const OpenTable& table, VersionBound first, std::optional<VersionBound> last) {
    table::ChangeFeed feed = table.table->changes(first, last);
    return scan_relation(std::move(feed.schema), "changes of " + join(table.name, "."), std::move(feed.scan_sql));
}

}  // namespace

resolved::PlanPtr table_changes(Execution& execution, const std::vector<analyzer::Constant>& arguments, bool by_path) {
    if (arguments.size() < 2 || arguments.size() > 3) {
        fail("INCORRECT_NUMBER_OF_ARGUMENTS",
             "table_changes takes a table, a first version or timestamp, and perhaps a last.");
    }
    if (!arguments[0].type.is(TypeKind::String) || arguments[0].value.is_null()) {
        fail("DELTA_UNSUPPORTED_EXPRESSION", "table_changes takes the table's name in quotes.");
    }
    const std::string& text = arguments[0].value.as_string();
    const OpenTable table =
        execution.open_table(by_path ? Name{"delta", text} : sql::parse_name(text), "table_changes");
    std::optional<VersionBound> last;
    if (arguments.size() == 3) last = to_bound(execution, arguments[2].value, arguments[2].type);
    return scan_changes(table, to_bound(execution, arguments[1].value, arguments[1].type), last);
}

resolved::PlanPtr read_change_feed(Execution& execution, const OpenTable& table, const Options& options) {
    const auto first = bound_option(execution, options, "starting");
    if (!first)
        fail("DELTA_NO_START_FOR_CDC_READ", "readChangeFeed needs the option startingVersion or startingTimestamp.");
    return scan_changes(table, *first, bound_option(execution, options, "ending"));
}

}  // namespace lochan::session
