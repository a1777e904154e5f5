// A tuple sketch is a theta sketch with a number, its summary, beside each hash.

#include <datasketches/tuple_a_not_b.hpp>
#include <datasketches/tuple_intersection.hpp>
#include <datasketches/tuple_union.hpp>

#include "functions/extract.h"
#include "functions/families/sketches/theta.h"

namespace lochan::functions {
namespace {

/// In the order of their numbers in a sketch's bytes.
enum class SummaryMode : uint8_t { Sum, Min, Max, AlwaysOne };

/// A double holds any INT, so one type serves both kinds of sketch.
struct Summary {
    double value = 0;
    SummaryMode mode = SummaryMode::Sum;
};

using TupleSketch = datasketches::compact_tuple_sketch<Summary>;

/// How summaries start, combine and are stored. The library calls the methods.
struct SummaryRules {
    bool is_integer = false;
    SummaryMode mode = SummaryMode::Sum;

    Summary create() const {
        const double most = is_integer ? INT32_MAX : std::numeric_limits<double>::infinity();
        const double least = is_integer ? INT32_MIN : -most;
        return {std::array{0.0, most, least, 1.0}[static_cast<size_t>(mode)], mode};
    }

    void update(Summary& summary, double value) const {
        if (mode == SummaryMode::Sum) {
            summary.value += value;
            if (is_integer) summary.value = static_cast<int32_t>(static_cast<int64_t>(summary.value));
        } else if (mode == SummaryMode::Min ? value < summary.value
                                            : mode == SummaryMode::Max && value > summary.value) {
            summary.value = value;
        }
    }

    void operator()(Summary& summary, const Summary& other) const {
        const double own = std::exchange(summary, create()).value;
        update(summary, own);
        update(summary, other.value);
    }

    size_t size_of_item(const Summary& /*summary*/) const {
        return (is_integer ? sizeof(int32_t) : sizeof(double)) + 1;
    }

    size_t serialize(void* place, size_t /*room*/, const Summary* summary, unsigned /*one*/) const {
        const size_t size = size_of_item(*summary);
        const int32_t whole = is_integer ? static_cast<int32_t>(summary->value) : 0;
        std::memcpy(place, is_integer ? static_cast<const void*>(&whole) : &summary->value, size - 1);
        static_cast<SummaryMode*>(place)[size - 1] = summary->mode;
        return size;
    }

    size_t deserialize(const void* place, size_t room, Summary* summary, unsigned /*one*/) const {
        const size_t size = size_of_item({});
        datasketches::ensure_minimum_memory(room, size);
        int32_t whole = 0;
        double value = 0;
        std::memcpy(is_integer ? static_cast<void*>(&whole) : &value, place, size - 1);
        *summary = {is_integer ? whole : value, static_cast<const SummaryMode*>(place)[size - 1]};
        if (summary->mode > SummaryMode::AlwaysOne) throw std::invalid_argument("bad mode");
        return size;
    }
};

/// One call's function, with its constant arguments.
class Tuples {
public:
    explicit Tuples(const Call& call) : name_(call.name), rules_{.is_integer = call.name.ends_with("_integer")} {}

    const SummaryRules& rules() const { return rules_; }

    void take_entry_bits(const Call& call, size_t index) {
        const int64_t bits = option(call, index).as_int();
        if (bits < kFewestEntryBits || bits > kMostEntryBits) {
            call.mismatch("TYPE_CHECK_FAILURE_WITH_HINT", "lgNomEntries must be from 4 to 26");
        }
        bits_ = bits;
    }

    void take_mode(const Call& call, size_t index) {
        constexpr std::array<Text, 4> kModes{"sum", "min", "max", "alwaysone"};
        const auto* found = std::ranges::find(kModes, ascii_lower(option(call, index).as_string()));
        if (found == kModes.end()) {
            call.mismatch("TYPE_CHECK_FAILURE_WITH_HINT", "the mode must be 'sum', 'min', 'max' or 'alwaysone'");
        }
        rules_.mode = static_cast<SummaryMode>(found - kModes.begin());
    }

    TupleSketch read(Text bytes) const {
        check_sketch_family(bytes, TupleSketch::SKETCH_FAMILY, "TUPLE", name_);
        return read_sketch("TUPLE", name_, [&] {
            return TupleSketch::deserialize(bytes.data(), bytes.size(), datasketches::DEFAULT_SEED, rules_);
        });
    }

    /// The two sketches of a function that combines them. The second is a theta sketch if the name says so.
    std::vector<TupleSketch> read_pair(Text first, Text second) const {
        if (name_.find("_theta_") == std::string::npos) return {read(first), read(second)};
        return {read(first), TupleSketch(read_theta(second, name_), rules_.create())};
    }

    std::vector<TupleSketch> read_all(SketchInputs inputs) const {
        std::vector<TupleSketch> sketches;
        for (const engine::StringSlot& input : inputs) sketches.push_back(read(input.view()));
        return sketches;
    }

    std::string write(const TupleSketch& sketch) const {
        std::vector<uint8_t> bytes = sketch.serialize(0, rules_);
        bytes[5] &= ~(1 << TupleSketch::IS_ORDERED);  // as in Spark's
        return as_bytes(bytes);
    }

    std::string build(const Value::List& pairs) const {
        using Builder = datasketches::update_tuple_sketch<Summary, double, SummaryRules>::builder;
        auto sketch = Builder(rules_).set_lg_k(library_entry_bits(bits_)).build();
        for (const Value& pair : pairs) {
            const std::string& key = pair.items()[0].as_string();
            const Value& summary = pair.items()[1];
            sketch.update(key.data(), key.size(),
                          rules_.is_integer ? static_cast<double>(summary.as_int()) : summary.as_double());
        }
        return write_least(sketch.compact());
    }

    std::string unite(const std::vector<TupleSketch>& sketches) const {
        using Builder = datasketches::tuple_union<Summary, SummaryRules>::builder;
        auto merged = Builder(rules_).set_lg_k(library_entry_bits(bits_)).build();
        for (const TupleSketch& sketch : sketches) merged.update(sketch);
        return write_least(merged.get_result());
    }

    std::string intersect(const std::vector<TupleSketch>& sketches) const {
        if (sketches.empty()) fail_no_sketches(name_);
        datasketches::tuple_intersection<Summary, SummaryRules> common(datasketches::DEFAULT_SEED, rules_);
        for (const TupleSketch& sketch : sketches) read_sketch("TUPLE", name_, [&] { common.update(sketch); });
        return write(common.get_result());
    }

    std::string subtract(const std::vector<TupleSketch>& pair) const {
        return write(datasketches::tuple_a_not_b<Summary>().compute(pair[0], pair[1]));
    }

private:
    static Value option(const Call& call, size_t index) {
        Value value = call.constant(index);
        if (value.is_null()) call.mismatch("UNEXPECTED_NULL", fmt("argument {} cannot be NULL", index + 1));
        return value;
    }

    std::string write_least(const TupleSketch& sketch) const {
        const size_t most = size_t{1} << bits_;
        if (sketch.get_num_retained() <= most) return write(sketch);
        std::vector<TupleSketch::Entry> entries(sketch.begin(), sketch.end());
        const uint64_t theta = entries[most].first;
        entries.resize(most);
        return write({false, true, sketch.get_seed_hash(), theta, std::move(entries)});
    }

    std::string name_;
    SummaryRules rules_;
    uint8_t bits_ = 0;
};

using CombineTuples = std::string (Tuples::*)(const std::vector<TupleSketch>&) const;

/// Takes the arguments from `first` on: none, the mode, or lgNomEntries and the mode.
Tuples with_options(Call& call, size_t first, bool casts) {
    Tuples tuples(call);
    for (size_t i = first; i < call.size(); ++i) {
        const bool is_mode = i + 1 == call.size();
        const Type type = is_mode ? TypeKind::String : TypeKind::Int;
        casts ? call.coerce(i, type) : require_type(call, i, {type});
        is_mode ? tuples.take_mode(call, i) : tuples.take_entry_bits(call, i);
    }
    return tuples;
}

ExprPtr tuple_sketch_agg(Call& call) {
    call.coerce(0, {Type::array(TypeKind::Int), Type::array(TypeKind::Long), TypeKind::Binary, TypeKind::Double,
                    TypeKind::Float, TypeKind::Int, TypeKind::Long, TypeKind::String});
    call.coerce(1, call.name.ends_with("_integer") ? TypeKind::Int : TypeKind::Double);
    const auto build = [tuples = with_options(call, 2, true)](Values in) {
        return in[0].is_null() ? tuples.build({}) : tuples.build(in[0].items());
    };
    const Exprs parts{sketch_key(call[0]), call[1]};
    const ExprPtr pairs = collect(without_nulls(call, parts), make_struct(std::vector<std::string>(2), parts));
    return never_null(resolved::kernel(engine::for_each_row(build, engine::OnNull::Call), {pairs}, TypeKind::Binary));
}

auto combine_group(CombineTuples combine) {
    return [combine](Call& call) {
        call.coerce(0, TypeKind::Binary);
        return sketch_of_group(call, call[0], [combine, tuples = with_options(call, 1, true)](SketchInputs inputs) {
            return (tuples.*combine)(tuples.read_all(inputs));
        });
    };
}

auto combine_pair(CombineTuples combine) {
    return [combine](Call& call) {
        require_types(call, {TypeKind::Binary, TypeKind::Binary});
        const auto run = [combine, tuples = with_options(call, 2, false)](Text a, Text b) {
            return (tuples.*combine)(tuples.read_pair(a, b));
        };
        return resolved::kernel(loop<Text, Text>(run), {call[0], call[1]}, TypeKind::Binary);
    };
}

auto tuple_figure(double (*figure)(const TupleSketch&)) {
    return [figure](Call& call) {
        require_types(call, {TypeKind::Binary});
        const auto run = [figure, tuples = Tuples(call)](Text bytes) { return figure(tuples.read(bytes)); };
        return call.kernel(loop<Text>(run), TypeKind::Double);
    };
}

template <class Number>
Number fold_summaries(const TupleSketch& sketch, SummaryMode mode) {
    std::optional<Number> total;
    for (const auto& [hash, summary] : sketch) {
        const auto value = static_cast<Number>(summary.value);
        switch (mode) {
            case SummaryMode::Sum: total = total.value_or(0) + value; break;
            case SummaryMode::Min: total = std::min(total.value_or(value), value); break;
            case SummaryMode::Max: total = std::max(total.value_or(value), value); break;
            case SummaryMode::AlwaysOne: total = total.value_or(0) + 1; break;
        }
    }
    return total.value_or(0);
}

template <class Number>
ExprPtr tuple_sketch_summary(Call& call) {
    require_types(call, {TypeKind::Binary});
    const auto run = [tuples = with_options(call, 1, false)](Text bytes) {
        return fold_summaries<Number>(tuples.read(bytes), tuples.rules().mode);
    };
    return resolved::kernel(loop<Text>(run), {call[0]}, std::is_integral_v<Number> ? TypeKind::Long : TypeKind::Double);
}

}  // namespace

Family tuple_family() {
    // The two kinds of summary are not aliases: the first name of an entry tells equal calls apart.
    constexpr Text kBuild = "key, summary[, lgNomEntries = 12[, mode = 'sum']]";
    constexpr Text kUniteGroup = "child[, lgNomEntries = 12[, mode = 'sum']]";
    constexpr Text kUnitePair = "first, second[, lgNomEntries = 12[, mode = 'sum']]";
    constexpr Text kIntersectPair = "first, second[, mode = 'sum']";
    const auto estimate = tuple_figure([](const TupleSketch& sketch) { return sketch.get_estimate(); });
    const auto theta = tuple_figure([](const TupleSketch& sketch) { return sketch.get_theta(); });
    return {
        "sketch",
        {
            {"tuple_sketch_agg_double", kBuild, "A tuple sketch of the group's keys, each with a summary of DOUBLE.",
             "tuple_sketch_agg_double(1, 2.5D)", tuple_sketch_agg, Kind::Aggregate},
            {"tuple_union_agg_double", kUniteGroup, "The union of the group's tuple sketches of DOUBLE.",
             "tuple_union_agg_double((SELECT tuple_sketch_agg_double(1, 2.5D)))", combine_group(&Tuples::unite),
             Kind::Aggregate},
            {"tuple_intersection_agg_double", "child[, mode = 'sum']",
             "The intersection of the group's tuple sketches of DOUBLE.",
             "tuple_intersection_agg_double((SELECT tuple_sketch_agg_double(1, 2.5D)))",
             combine_group(&Tuples::intersect), Kind::Aggregate},
            {"tuple_union_double", kUnitePair, "The union of two tuple sketches of DOUBLE.",
             "tuple_union_double(tuple_sketch_agg_double(1, 2.5D), tuple_sketch_agg_double(1, 2.5D))",
             combine_pair(&Tuples::unite)},
            {"tuple_union_theta_double", kUnitePair, "The union of a tuple sketch of DOUBLE and a theta sketch.",
             "tuple_union_theta_double(tuple_sketch_agg_double(1, 2.5D), theta_sketch_agg(1))",
             combine_pair(&Tuples::unite)},
            {"tuple_intersection_double", kIntersectPair, "The intersection of two tuple sketches of DOUBLE.",
             "tuple_intersection_double(tuple_sketch_agg_double(1, 2.5D), tuple_sketch_agg_double(1, 2.5D))",
             combine_pair(&Tuples::intersect)},
            {"tuple_intersection_theta_double", kIntersectPair,
             "The intersection of a tuple sketch of DOUBLE and a theta sketch.",
             "tuple_intersection_theta_double(tuple_sketch_agg_double(1, 2.5D), theta_sketch_agg(1))",
             combine_pair(&Tuples::intersect)},
            {"tuple_difference_double", "first, second", "The difference of two tuple sketches of DOUBLE.",
             "tuple_difference_double(tuple_sketch_agg_double(1, 2.5D), tuple_sketch_agg_double(1, 2.5D))",
             combine_pair(&Tuples::subtract)},
            {"tuple_difference_theta_double", "first, second",
             "The difference of a tuple sketch of DOUBLE and a theta sketch.",
             "tuple_difference_theta_double(tuple_sketch_agg_double(1, 2.5D), theta_sketch_agg(1))",
             combine_pair(&Tuples::subtract)},
            {"tuple_sketch_estimate_double", "sketch",
             "About how many distinct keys a tuple sketch of DOUBLE has seen.",
             "tuple_sketch_estimate_double(tuple_sketch_agg_double(1, 2.5D))", estimate},
            {"tuple_sketch_theta_double", "sketch", "The share of its keys that a tuple sketch of DOUBLE keeps.",
             "tuple_sketch_theta_double(tuple_sketch_agg_double(1, 2.5D))", theta},
            {"tuple_sketch_summary_double", "sketch[, mode = 'sum']",
             "The summaries that a tuple sketch of DOUBLE keeps, combined.",
             "tuple_sketch_summary_double(tuple_sketch_agg_double(1, 2.5D))", tuple_sketch_summary<double>},
            {"tuple_sketch_agg_integer", kBuild, "A tuple sketch of the group's keys, each with a summary of INT.",
             "tuple_sketch_agg_integer(1, 2)", tuple_sketch_agg, Kind::Aggregate},
            {"tuple_union_agg_integer", kUniteGroup, "The union of the group's tuple sketches of INT.",
             "tuple_union_agg_integer((SELECT tuple_sketch_agg_integer(1, 2)))", combine_group(&Tuples::unite),
             Kind::Aggregate},
            {"tuple_intersection_agg_integer", "child[, mode = 'sum']",
             "The intersection of the group's tuple sketches of INT.",
             "tuple_intersection_agg_integer((SELECT tuple_sketch_agg_integer(1, 2)))",
             combine_group(&Tuples::intersect), Kind::Aggregate},
            {"tuple_union_integer", kUnitePair, "The union of two tuple sketches of INT.",
             "tuple_union_integer(tuple_sketch_agg_integer(1, 2), tuple_sketch_agg_integer(1, 2))",
             combine_pair(&Tuples::unite)},
            {"tuple_union_theta_integer", kUnitePair, "The union of a tuple sketch of INT and a theta sketch.",
             "tuple_union_theta_integer(tuple_sketch_agg_integer(1, 2), theta_sketch_agg(1))",
             combine_pair(&Tuples::unite)},
            {"tuple_intersection_integer", kIntersectPair, "The intersection of two tuple sketches of INT.",
             "tuple_intersection_integer(tuple_sketch_agg_integer(1, 2), tuple_sketch_agg_integer(1, 2))",
             combine_pair(&Tuples::intersect)},
            {"tuple_intersection_theta_integer", kIntersectPair,
             "The intersection of a tuple sketch of INT and a theta sketch.",
             "tuple_intersection_theta_integer(tuple_sketch_agg_integer(1, 2), theta_sketch_agg(1))",
             combine_pair(&Tuples::intersect)},
            {"tuple_difference_integer", "first, second", "The difference of two tuple sketches of INT.",
             "tuple_difference_integer(tuple_sketch_agg_integer(1, 2), tuple_sketch_agg_integer(1, 2))",
             combine_pair(&Tuples::subtract)},
            {"tuple_difference_theta_integer", "first, second",
             "The difference of a tuple sketch of INT and a theta sketch.",
             "tuple_difference_theta_integer(tuple_sketch_agg_integer(1, 2), theta_sketch_agg(1))",
             combine_pair(&Tuples::subtract)},
            {"tuple_sketch_estimate_integer", "sketch", "About how many distinct keys a tuple sketch of INT has seen.",
             "tuple_sketch_estimate_integer(tuple_sketch_agg_integer(1, 2))", estimate},
            {"tuple_sketch_theta_integer", "sketch", "The share of its keys that a tuple sketch of INT keeps.",
             "tuple_sketch_theta_integer(tuple_sketch_agg_integer(1, 2))", theta},
            {"tuple_sketch_summary_integer", "sketch[, mode = 'sum']",
             "The summaries that a tuple sketch of INT keeps, combined.",
             "tuple_sketch_summary_integer(tuple_sketch_agg_integer(1, 2))", tuple_sketch_summary<int64_t>},
        }};
}

}  // namespace lochan::functions
