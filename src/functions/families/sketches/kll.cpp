#include <cmath>
#include <datasketches/kll_sketch.hpp>

#include "functions/families/sketches/sketch.h"
#include "functions/to_text.h"

namespace lochan::functions {
namespace {

using datasketches::kll_sketch;

constexpr uint16_t kDefaultKllSize = 200;

template <class T>
constexpr TypeKind kKllKind = std::is_integral_v<T> ? TypeKind::Long
                              : sizeof(T) == 4      ? TypeKind::Float
                                                    : TypeKind::Double;

template <class T>
Value kll_value(T item) {
    return static_cast<std::conditional_t<std::is_integral_v<T>, int64_t, double>>(item);
}

template <class T>
kll_sketch<T> read_kll(Text bytes, Text function) {
    return read_sketch("KLL", function, [&] { return kll_sketch<T>::deserialize(bytes.data(), bytes.size()); });
}

std::optional<uint16_t> kll_size(Call& call) {
    if (call.size() < 2) return std::nullopt;
    require_type(call, 1, {TypeKind::Int});
    const Value size = call.constant(1);
    if (size.is_null()) call.mismatch("UNEXPECTED_NULL", "k cannot be NULL");
    if (size.as_int() < 8 || size.as_int() > UINT16_MAX) {
        call.mismatch("TYPE_CHECK_FAILURE_WITH_HINT", "k must be from 8 to 65535");
    }
    return size.as_int();
}

template <class T>
ExprPtr kll_sketch_agg(Call& call) {
    if (std::is_integral_v<T>) {
        require_type(call, 0, {TypeKind::Long, TypeKind::Int, TypeKind::Short, TypeKind::Byte});
    } else {
        require_type(call, 0, {kKllKind<T>, TypeKind::Float});
    }
    const uint16_t size = kll_size(call).value_or(kDefaultKllSize);
    const auto build = [size](std::span<const engine::Vector> in, engine::Vector& out, size_t rows) {
        for (size_t row = 0; row < rows; ++row) {
            kll_sketch<T> sketch(size);
            for (const T item : items_at<T>(in[0], row)) sketch.update(item);
            out.set_string(row, as_bytes(sketch.serialize()));
        }
    };
    return never_null(resolved::kernel(build, {collect(call, call.coerce(0, kKllKind<T>))}, TypeKind::Binary));
}

template <class T>
ExprPtr kll_merge_agg(Call& call) {
    require_types(call, {TypeKind::Binary});
    return sketch_of_group(call, call[0], [size = kll_size(call), name = call.name](SketchInputs sketches) {
        const bool takes_first_size = !size && !sketches.empty();
        kll_sketch<T> merged(takes_first_size ? read_kll<T>(sketches[0].view(), name).get_k()
                                              : size.value_or(kDefaultKllSize));
        for (const engine::StringSlot& bytes : sketches) merged.merge(read_kll<T>(bytes.view(), name));
        return as_bytes(merged.serialize());
    });
}

template <class T>
ExprPtr kll_sketch_merge(Call& call) {
    coerce_all(call, TypeKind::Binary);
    const auto merge = [name = call.name](Text a, Text b) {
        kll_sketch<T> merged = read_kll<T>(a, name);
        merged.merge(read_kll<T>(b, name));
        return as_bytes(merged.serialize());
    };
    return call.kernel(loop<Text, Text>(merge), TypeKind::Binary);
}

template <class T>
ExprPtr kll_sketch_get_n(Call& call) {
    call.coerce(0, TypeKind::Binary);
    const auto count = [name = call.name](Text bytes) -> int64_t { return read_kll<T>(bytes, name).get_n(); };
    return call.kernel(loop<Text>(count), TypeKind::Long);
}

/// A sketch's items in order, each with the number of values up to it. As in the Java library, the least and the
/// greatest value are among them even if the sketch has dropped those.
class Ranks {
public:
    template <class T>
    explicit Ranks(const kll_sketch<T>& sketch) : count_(sketch.get_n()) {
        for (const auto& [item, through] : sketch.get_sorted_view()) steps_.push_back({kll_value(item), through});
        if (const Value least = kll_value(sketch.get_min_item()); least != steps_.front().item) {
            steps_.insert(steps_.begin(), {least, 1});
        }
        if (const Value greatest = kll_value(sketch.get_max_item()); greatest != steps_.back().item) {
            --steps_.back().through;
            steps_.push_back({greatest, count_});
        }
    }

    Value quantile(const Value& rank) const {
        const double share = rank.is_null() ? 0 : rank.as_double();
        if (!(share >= 0 && share <= 1)) fail("KLL_SKETCH_INVALID_QUANTILE_RANGE", "A rank must be from 0 to 1.");
        constexpr double kTolerance = 1e7;
        double position = share * static_cast<double>(count_);
        if (static_cast<double>(count_) <= kTolerance) position = std::round(position * kTolerance) / kTolerance;
        const auto found =
            std::ranges::lower_bound(steps_, static_cast<uint64_t>(std::ceil(position)), {}, &Step::through);
        return found == steps_.end() ? steps_.back().item : found->item;
    }

    Value rank(const Value& item) const {
        const auto after = std::ranges::upper_bound(steps_, item, {}, &Step::item);
        return after == steps_.begin() ? 0
                                       : static_cast<double>(std::prev(after)->through) / static_cast<double>(count_);
    }

private:
    struct Step {
        Value item;
        uint64_t through;
    };
    uint64_t count_;
    std::vector<Step> steps_;
};

/// The second argument is a constant of the type `given`, or an array of them.
ExprPtr look_up_ranks(Call& call, const Type& given, const Type& result, Value (Ranks::*look_up)(const Value&) const,
                      Ranks (*read)(Text bytes, Text function)) {
    call.coerce(0, TypeKind::Binary);
    const bool is_array = call.coerce(1, {given, Type::array(given)})->type.is(TypeKind::Array);
    if (!resolved::is_constant(call[1])) call.mismatch("NON_FOLDABLE_INPUT", "the second argument must be a constant");
    const auto run = [=, name = call.name](Values in) {
        const Ranks ranks = read(in[0].as_string(), name);
        if (!is_array) return (ranks.*look_up)(in[1]);
        Value::List found;
        for (const Value& item : in[1].items()) found.push_back((ranks.*look_up)(item));
        return Value::list(std::move(found));
    };
    return call.row_function(run, is_array ? Type::array(result, false) : result);
}

template <class T>
Ranks read_ranks(Text bytes, Text function) {
    const kll_sketch<T> sketch = read_kll<T>(bytes, function);
    if (sketch.is_empty()) {
        fail("KLL_INVALID_INPUT_SKETCH_BUFFER", "{} needs a sketch that has seen a value.", quote_name(function));
    }
    return Ranks(sketch);
}

template <class T>
ExprPtr kll_sketch_get_quantile(Call& call) {
    return look_up_ranks(call, TypeKind::Double, kKllKind<T>, &Ranks::quantile, read_ranks<T>);
}

template <class T>
ExprPtr kll_sketch_get_rank(Call& call) {
    return look_up_ranks(call, kKllKind<T>, TypeKind::Double, &Ranks::rank, read_ranks<T>);
}

/// In the layout of the Java library. What the C++ one keeps private is read from the bytes.
template <class T>
std::string describe_kll(Text bytes, Text function) {
    const kll_sketch<T> sketch = read_kll<T>(bytes, function);
    const auto byte = [&](size_t index) { return static_cast<uint8_t>(bytes[index]); };
    const bool has_levels = sketch.get_n() > 1;
    const uint8_t levels = has_levels ? byte(18) : 1;
    const auto error = [&](bool of_masses) {
        return fmt("{:.3f}%", sketch.get_normalized_rank_error(of_masses) * 100);
    };
    const auto item = [&](T (kll_sketch<T>::*get)() const) {
        return sketch.is_empty() ? "NaN" : to_text(kll_value((sketch.*get)()), kKllKind<T>);
    };
    const size_t capacity = datasketches::kll_helper::compute_total_capacity(sketch.get_k(), byte(6), levels);
    constexpr size_t kHeaderBytes = 20;
    const std::pair<Text, std::string> lines[] = {
        {"K", fmt("{}", sketch.get_k())},
        {"Dynamic min K", fmt("{}", has_levels ? byte(16) | byte(17) << 8 : sketch.get_k())},
        {"M", fmt("{}", byte(6))},
        {"N", fmt("{}", sketch.get_n())},
        {"Epsilon", error(false)},
        {"Epsilon PMF", error(true)},
        {"Empty", fmt("{}", sketch.is_empty())},
        {"Estimation Mode", fmt("{}", sketch.is_estimation_mode())},
        {"Levels", fmt("{}", levels)},
        {"Level 0 Sorted", fmt("{}", (byte(3) & 2) != 0)},
        {"Capacity Items", fmt("{}", capacity)},
        {"Retained Items", fmt("{}", sketch.get_num_retained())},
        {"Free Space", fmt("{}", capacity - sketch.get_num_retained())},
        {"ReadOnly", "false"},
        {"Updatable Storage Bytes",
         fmt("{}", kHeaderBytes + (levels + 1) * sizeof(int32_t) + (capacity + 2) * sizeof(T))},
        {"Compact Storage Bytes", fmt("{}", sketch.get_serialized_size_bytes())},
        {"Min Item", item(&kll_sketch<T>::get_min_item)},
        {"Max Item", item(&kll_sketch<T>::get_max_item)},
    };
    const Text kind = std::is_integral_v<T> ? "Longs" : sizeof(T) == 4 ? "Floats" : "Doubles";
    std::string text = fmt("\n### KllKll{}Sketch Summary:\n", kind);
    for (const auto& [label, value] : lines) text += fmt("   {:23}: {}\n", label, value);
    return text + "### End sketch summary\n";
}

template <class T>
ExprPtr kll_sketch_to_string(Call& call) {
    call.coerce(0, TypeKind::Binary);
    return call.kernel(loop<Text>([name = call.name](Text bytes) { return describe_kll<T>(bytes, name); }),
                       TypeKind::String);
}

}  // namespace

Family kll_family() {
    return {
        "sketch",
        {
            {"kll_sketch_agg_bigint", "expr[, k]", "A KLL sketch of the quantiles of the group's BIGINT values.",
             "kll_sketch_agg_bigint(7)", kll_sketch_agg<int64_t>, Kind::Aggregate},
            {"kll_merge_agg_bigint", "sketch[, k]", "The group's KLL sketches of BIGINT as one.",
             "kll_merge_agg_bigint((SELECT kll_sketch_agg_bigint(7)))", kll_merge_agg<int64_t>, Kind::Aggregate},
            {"kll_sketch_merge_bigint", "left, right", "Two KLL sketches of BIGINT as one.",
             "kll_sketch_merge_bigint(kll_sketch_agg_bigint(7), kll_sketch_agg_bigint(7))", kll_sketch_merge<int64_t>},
            {"kll_sketch_get_n_bigint", "sketch", "How many values a KLL sketch of BIGINT has seen.",
             "kll_sketch_get_n_bigint(kll_sketch_agg_bigint(7))", kll_sketch_get_n<int64_t>},
            {"kll_sketch_get_quantile_bigint", "sketch, rank",
             "The value at a rank, or at each of several, in a KLL sketch of BIGINT.",
             "kll_sketch_get_quantile_bigint(kll_sketch_agg_bigint(7), 0.5)", kll_sketch_get_quantile<int64_t>},
            {"kll_sketch_get_rank_bigint", "sketch, quantile",
             "The share of values up to one, or to each of several, in a KLL sketch of BIGINT.",
             "kll_sketch_get_rank_bigint(kll_sketch_agg_bigint(7), 7)", kll_sketch_get_rank<int64_t>},
            {"kll_sketch_to_string_bigint", "sketch", "A description of a KLL sketch of BIGINT.",
             "kll_sketch_to_string_bigint(kll_sketch_agg_bigint(7))", kll_sketch_to_string<int64_t>},
            {"kll_sketch_agg_float", "expr[, k]", "A KLL sketch of the quantiles of the group's FLOAT values.",
             "kll_sketch_agg_float(7F)", kll_sketch_agg<float>, Kind::Aggregate},
            {"kll_merge_agg_float", "sketch[, k]", "The group's KLL sketches of FLOAT as one.",
             "kll_merge_agg_float((SELECT kll_sketch_agg_float(7F)))", kll_merge_agg<float>, Kind::Aggregate},
            {"kll_sketch_merge_float", "left, right", "Two KLL sketches of FLOAT as one.",
             "kll_sketch_merge_float(kll_sketch_agg_float(7F), kll_sketch_agg_float(7F))", kll_sketch_merge<float>},
            {"kll_sketch_get_n_float", "sketch", "How many values a KLL sketch of FLOAT has seen.",
             "kll_sketch_get_n_float(kll_sketch_agg_float(7F))", kll_sketch_get_n<float>},
            {"kll_sketch_get_quantile_float", "sketch, rank",
             "The value at a rank, or at each of several, in a KLL sketch of FLOAT.",
             "kll_sketch_get_quantile_float(kll_sketch_agg_float(7F), 0.5)", kll_sketch_get_quantile<float>},
            {"kll_sketch_get_rank_float", "sketch, quantile",
             "The share of values up to one, or to each of several, in a KLL sketch of FLOAT.",
             "kll_sketch_get_rank_float(kll_sketch_agg_float(7F), 7F)", kll_sketch_get_rank<float>},
            {"kll_sketch_to_string_float", "sketch", "A description of a KLL sketch of FLOAT.",
             "kll_sketch_to_string_float(kll_sketch_agg_float(7F))", kll_sketch_to_string<float>},
            {"kll_sketch_agg_double", "expr[, k]", "A KLL sketch of the quantiles of the group's DOUBLE values.",
             "kll_sketch_agg_double(7D)", kll_sketch_agg<double>, Kind::Aggregate},
            {"kll_merge_agg_double", "sketch[, k]", "The group's KLL sketches of DOUBLE as one.",
             "kll_merge_agg_double((SELECT kll_sketch_agg_double(7D)))", kll_merge_agg<double>, Kind::Aggregate},
            {"kll_sketch_merge_double", "left, right", "Two KLL sketches of DOUBLE as one.",
             "kll_sketch_merge_double(kll_sketch_agg_double(7D), kll_sketch_agg_double(7D))", kll_sketch_merge<double>},
            {"kll_sketch_get_n_double", "sketch", "How many values a KLL sketch of DOUBLE has seen.",
             "kll_sketch_get_n_double(kll_sketch_agg_double(7D))", kll_sketch_get_n<double>},
            {"kll_sketch_get_quantile_double", "sketch, rank",
             "The value at a rank, or at each of several, in a KLL sketch of DOUBLE.",
             "kll_sketch_get_quantile_double(kll_sketch_agg_double(7D), 0.5)", kll_sketch_get_quantile<double>},
            {"kll_sketch_get_rank_double", "sketch, quantile",
             "The share of values up to one, or to each of several, in a KLL sketch of DOUBLE.",
             "kll_sketch_get_rank_double(kll_sketch_agg_double(7D), 7D)", kll_sketch_get_rank<double>},
            {"kll_sketch_to_string_double", "sketch", "A description of a KLL sketch of DOUBLE.",
             "kll_sketch_to_string_double(kll_sketch_agg_double(7D))", kll_sketch_to_string<double>},
        }};
}

}  // namespace lochan::functions
