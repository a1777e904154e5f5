#include "analyzer/time_window.h"

#include <algorithm>

#include "analyzer/expressions.h"
#include "functions/calendar.h"
#include "functions/extract.h"
#include "functions/spark_call.h"

namespace lochan::analyzer {
namespace {

using functions::kMicrosPerDay;

bool calls(const plan::Call& call, std::string_view name) {
    return call.name.size() == 1 && equals_ignore_case(call.name[0], name);
}

bool is_time_window(const plan::Call& call) { return calls(call, "window") || calls(call, "session_window"); }

bool is_window_struct(const Type& type) {
    return type.is(TypeKind::Struct) && type.children().size() == 2 && type.children()[0].name == "start" &&
           type.children()[1].name == "end" && type.children()[1].type.is_timestamp();
}

/// The last instant inside a window.
ExprPtr event_time(const ExprPtr& window) {
    const ExprPtr end = functions::get_field(window, 1);
    return resolved::native("$0 - INTERVAL 1 MICROSECOND", {end}, end->type);
}

ExprPtr time_of(Analysis& analysis, const ExprPtr& argument) {
    if (is_window_struct(argument->type)) return event_time(argument);
    if (argument->type.is_timestamp()) return argument;
    if (argument->type.is(TypeKind::String) || argument->type.is(TypeKind::Date) || argument->type.is(TypeKind::Null)) {
        return analysis.cast(argument, TypeKind::Timestamp);
    }
    fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "A time window needs a timestamp, but \"{}\" is {}.",
         argument->display, argument->type.to_sql());
}

int64_t duration_micros(Analysis& analysis, const ExprPtr& duration) {
    if (!resolved::is_constant(duration) || analysis.value_of(duration).is_null()) {
        fail("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", "The duration \"{}\" must be a constant.", duration->display);
    }
    if (duration->type.is_integral() || duration->type.is(TypeKind::DayTimeInterval)) {
        return analysis.value_of(duration).as_int();
    }
    const Value value = analysis.value_of(analysis.cast(duration, TypeKind::CalendarInterval));
    int64_t micros = 0;
    if (value.is_null() || value.as_interval().months != 0 ||
        __builtin_mul_overflow(int64_t{value.as_interval().days}, kMicrosPerDay, &micros) ||
        __builtin_add_overflow(micros, value.as_interval().micros, &micros)) {
        fail("CANNOT_PARSE_INTERVAL",
             "\"{}\" is not a duration. Write one such as '10 minutes', without months or years.", duration->display);
    }
    return micros;
}

Type window_type(const Type& time) { return Type::structure({{"start", time}, {"end", time}}); }

/// The windows around the time `$0`, latest first, in Spark SQL.
std::string windows_on_spark(const Type& time, int64_t length, int64_t slide, int64_t shift) {
    const bool is_instant = time.is(TypeKind::Timestamp);
    const std::string_view epoch = "TIMESTAMP_NTZ '1970-01-01 00:00:00'";
    const std::string micros = is_instant ? "unix_micros($0)" : fmt("timestampdiff(MICROSECOND, {}, $0)", epoch);
    const auto time_at = [&](std::string_view count) {
        return is_instant ? fmt("timestamp_micros({})", count) : fmt("timestampadd(MICROSECOND, {}, {})", count, epoch);
    };
    const std::string starts = fmt("transform(sequence(0L, {0}L), n -> {1} - pmod({1} - {2}L, {3}L) - n * {3}L)",
                                   (length - 1) / slide, micros, shift, slide);
    return fmt("transform(filter({}, s -> s + {}L > {}), s -> struct(named_struct('start', {}, 'end', {})))", starts,
               length, micros, time_at("s"), time_at(fmt("s + {}L", length)));
}

PlanPtr add_fixed_windows(Analysis& analysis, const PlanPtr& input, const Exprs& arguments, const Attribute& column) {
    const int64_t length = duration_micros(analysis, arguments[1]);
    const int64_t slide = arguments.size() > 2 ? duration_micros(analysis, arguments[2]) : length;
    const int64_t shift = arguments.size() > 3 ? duration_micros(analysis, arguments[3]) : 0;
    if (length <= 0 || slide <= 0)
        fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A window's duration and slide must be positive.");
    if (slide > length || shift >= slide || shift <= -slide) {
        fail("DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION",
             "A window's slide must be at most its duration, and its start offset less than its slide.");
    }
    const auto windows_around = [=](std::span<const Value> values) {
        const Int128 time = values[0].as_int();
        Value::List windows;
        for (Int128 start = time - ((time - shift) % slide + slide) % slide; start + length > time; start -= slide) {
            windows.push_back(
                Value::list({Value::list({static_cast<int64_t>(start), static_cast<int64_t>(start + length)})}));
        }
        return Value::list(std::move(windows));
    };
    const Type type = Type::array(Type::structure({column.field}));
    const ExprPtr windows = resolved::kernel(engine::for_each_row(windows_around), {arguments[0]}, type);
    return generate(input,
                    {functions::with_spark_form(windows, windows_on_spark(arguments[0]->type, length, slide, shift))},
                    {column});
}

/// Adds one window function's column to the plan.
ExprPtr add_over(PlanPtr& plan, std::string function, const ExprPtr& value, const Type& type, resolved::Window window) {
    resolved::Aggregate node{.function = std::move(function),
                             .window = std::make_shared<resolved::Window>(std::move(window))};
    ExprPtr result = std::make_shared<Expr>(Expr{.node = std::move(node), .children = {value}, .type = type});
    plan = compute_windows(plan, {&result});
    return result;
}

PlanPtr add_sessions(Analysis& analysis, PlanPtr plan, const Exprs& arguments, Exprs keys, const Attribute& column) {
    using Bound = resolved::FrameBound::Kind;
    const ExprPtr& time = arguments[0];
    const ExprPtr gap = arguments[1]->type.is(TypeKind::String)
                            ? analysis.cast(arguments[1], TypeKind::CalendarInterval)
                            : arguments[1];
    const ExprPtr end = analysis.call("+", {time, gap});
    plan = resolved::filter(plan, analysis.call(">", {end, time}));

    // A row starts a session if all the rows before it have ended.
    const resolved::Frame earlier{
        true, {Bound::UnboundedPreceding}, {Bound::Preceding, resolved::constant(1, TypeKind::Long)}};
    const ExprPtr ended = add_over(plan, "max", end, end->type, {keys, {{time}}, earlier});
    const ExprPtr starts = resolved::native("CASE WHEN $0 <= $1 THEN 0 ELSE 1 END", {time, ended}, TypeKind::Int);
    keys.push_back(add_over(plan, "sum", starts, TypeKind::Long, {keys, {{time}}}));
    const Exprs bounds{add_over(plan, "min", time, time->type, {keys}), add_over(plan, "max", end, end->type, {keys})};
    const std::vector<std::string> names{"start", "end"};
    return resolved::over(plan, resolved::Compute{{{column.id, functions::make_struct(names, bounds)}}});
}

void collect_calls(const plan::Exprs& exprs, std::vector<const plan::Call*>& found) {
    for (const plan::ExprPtr& expr : exprs) {
        plan::any_of(expr, [&](const plan::Expr& part) {
            const auto* call = part.as<plan::Call>();
            if (call != nullptr && is_time_window(*call)) found.push_back(call);
            return false;
        });
    }
}

}  // namespace

PlanPtr with_time_window(Analysis& analysis, const PlanPtr& input, const plan::Exprs& exprs, const plan::Exprs& keys) {
    std::vector<const plan::Call*> found;
    collect_calls(keys, found);
    collect_calls(exprs, found);
    if (found.empty()) return input;

    const Scope scope{.input = input};
    const bool sessions = calls(*found[0], "session_window");
    Exprs arguments = resolve_all(analysis, found[0]->arguments, scope);
    for (const plan::Call* other : found) {
        if (calls(*other, found[0]->name[0]) &&
            display_list(resolve_all(analysis, other->arguments, scope)) == display_list(arguments))
            continue;
        fail("MULTIPLE_TIME_WINDOWS_UNSUPPORTED",
             "One step can have only one time window. Add the other in a later step.");
    }
    if (arguments.size() < 2 || arguments.size() > (sessions ? 2 : 4)) {
        fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
             "Write window(time, duration[, slide[, start]]) or session_window(time, gap).");
    }
    arguments[0] = time_of(analysis, arguments[0]);

    const Attribute column{resolved::new_column_id(),
                           {sessions ? "session_window" : "window", window_type(arguments[0]->type), false}};
    Exprs other_keys;
    for (const plan::ExprPtr& key : sessions ? keys : plan::Exprs{}) {
        std::vector<const plan::Call*> inside;
        collect_calls({key}, inside);
        if (inside.empty()) other_keys.push_back(resolve_expression(analysis, *key, scope));
    }
    const PlanPtr plan = sessions ? add_sessions(analysis, input, arguments, other_keys, column)
                                  : add_fixed_windows(analysis, input, arguments, column);
    Attributes hidden = input->hidden;
    std::erase_if(hidden, [&](const Attribute& old) { return old.field.name == column.field.name; });
    hidden.push_back(column);
    return resolved::with_output(plan, input->output, std::move(hidden));
}

ExprPtr resolve_time_window(Analysis& analysis, const plan::Call& call, const Scope& scope) {
    if (is_time_window(call)) {
        const ExprPtr column = find_in_scope(analysis, {.parts = {ascii_lower(call.name[0])}, .is_metadata = true},
                                             {.input = scope.input});
        if (!column) refuse("a time window outside a select list or GROUP BY");
        return column;
    }
    if (!calls(call, "window_time")) return nullptr;
    const Exprs arguments = resolve_all(analysis, call.arguments, scope);
    if (arguments.size() != 1)
        fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`window_time` takes 1 argument, but got {}.", arguments.size());
    if (!is_window_struct(arguments[0]->type)) {
        fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
             "`window_time` needs the column that `window` gives, but \"{}\" is {}.", arguments[0]->display,
             arguments[0]->type.to_sql());
    }
    return shown_as(event_time(arguments[0]), fmt("window_time({})", arguments[0]->display), "window_time", arguments);
}

}  // namespace lochan::analyzer
