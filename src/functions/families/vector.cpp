// Functions of ARRAY<FLOAT>. They add in Spark's order and precision, since the last digits of a FLOAT show.

#include <cmath>

#include "functions/cast.h"
#include "functions/families.h"
#include "functions/families/aggregation.h"

namespace lochan::functions {
namespace {

using Floats = std::vector<float>;

Type vector_type() { return Type::array(TypeKind::Float); }

void require_vector(const Call& call, size_t index) {
    if (call.type(index) != vector_type()) call.unexpected_type(index, "\"ARRAY<FLOAT>\"");
}

/// Nothing if an element is NULL.
std::optional<Floats> floats_of(const Value& vector) {
    Floats floats;
    for (const Value& item : vector.items()) {
        if (item.is_null()) return std::nullopt;
        floats.push_back(static_cast<float>(item.as_double()));
    }
    return floats;
}

Value vector_of(const Floats& floats) {
    Value::List items;
    for (const float item : floats) items.emplace_back(static_cast<double>(item));
    return Value::list(std::move(items));
}

void check_dimensions(size_t a, size_t b) {
    if (a != b) fail("VECTOR_DIMENSION_MISMATCH", "The vectors must be of one length, not {} and {}.", a, b);
}

/// Whole blocks of eight are summed first.
float sum_terms(size_t count, const std::function<float(size_t)>& term) {
    constexpr size_t kBlock = 8;
    float total = 0;
    size_t i = 0;
    while (i + kBlock <= count) {
        float block = term(i++);
        while (i % kBlock != 0) block += term(i++);
        total += block;
    }
    while (i < count) total += term(i++);
    return total;
}

float inner_product(const Floats& a, const Floats& b) {
    return sum_terms(a.size(), [&](size_t i) { return a[i] * b[i]; });
}

std::optional<float> cosine_similarity(const Floats& a, const Floats& b) {
    const float lengths = std::sqrt(inner_product(a, a) * inner_product(b, b));
    return lengths < std::numeric_limits<float>::min() ? std::nullopt : std::optional(inner_product(a, b) / lengths);
}

float l2_distance(const Floats& a, const Floats& b) {
    return std::sqrt(sum_terms(a.size(), [&](size_t i) { return (a[i] - b[i]) * (a[i] - b[i]); }));
}

auto of_two_vectors(std::function<std::optional<float>(const Floats&, const Floats&)> measure) {
    return [measure = std::move(measure)](Call& call) {
        require_vector(call, 0);
        require_vector(call, 1);
        const auto run = [measure](Values in) {
            check_dimensions(in[0].items().size(), in[1].items().size());
            const auto a = floats_of(in[0]);
            const auto b = floats_of(in[1]);
            const auto result = a && b ? measure(*a, *b) : std::nullopt;
            return result ? Value(static_cast<double>(*result)) : Value();
        };
        return maybe_null(call.row_function(run, TypeKind::Float));
    };
}

float norm_of(const Floats& vector, double degree) {
    if (degree == 1) return sum_terms(vector.size(), [&](size_t i) { return std::abs(vector[i]); });
    if (degree == 2) return std::sqrt(inner_product(vector, vector));
    float greatest = 0;
    for (const float item : vector) greatest = std::max(greatest, std::abs(item));
    return greatest;
}

ExprPtr bind_norm(Call& call) {
    default_argument(call, 1, literal(2.0, TypeKind::Float));
    require_vector(call, 0);
    if (!call.type(1).is(TypeKind::Float)) call.unexpected_type(1, "\"FLOAT\"");
    const bool normalizes = call.name == "vector_normalize";
    const auto run = [normalizes](Values in) -> Value {
        const double degree = in[1].as_double();
        if (degree != 1 && degree != 2 && degree != std::numeric_limits<double>::infinity()) {
            fail("INVALID_VECTOR_NORM_DEGREE", "The degree of a norm must be 1, 2 or infinity, not {}.", degree);
        }
        auto vector = floats_of(in[0]);
        if (!vector) return {};
        const float norm = norm_of(*vector, degree);
        if (!normalizes) return static_cast<double>(norm);
        if (!vector->empty() && norm < std::numeric_limits<float>::min()) return {};
        for (float& item : *vector) item /= norm;
        return vector_of(*vector);
    };
    return maybe_null(call.row_function(run, normalizes ? Type::array(TypeKind::Float, false) : TypeKind::Float));
}

/// A vector with a NULL in it is left out.
ExprPtr bind_vector_total(Call& call) {
    require_vector(call, 0);
    const auto run = [averages = call.name == "vector_avg"](Values in) {
        std::optional<Floats> total;
        float count = 0;
        for (const Value& row : in[0].items()) {
            const auto vector = floats_of(row);
            if (!vector) continue;
            if (!total) total.emplace(vector->size());
            check_dimensions(total->size(), vector->size());
            const float weight = 1 / ++count;
            for (size_t i = 0; i < vector->size(); ++i) {
                (*total)[i] += averages ? ((*vector)[i] - (*total)[i]) * weight : (*vector)[i];
            }
        }
        return total ? vector_of(*total) : Value();
    };
    return resolved::kernel(engine::for_each_row(run), {collect(call, call[0])}, Type::array(TypeKind::Float, false));
}

}  // namespace

Family vector_family() {
    return {"vector",
            {
                {"vector_inner_product", "a, b", "The dot product of two arrays of FLOAT.",
                 "vector_inner_product(array(1F, 2F), array(3F, 4F))", of_two_vectors(inner_product)},
                {"vector_cosine_similarity", "a, b", "The cosine of the angle between two arrays of FLOAT.",
                 "vector_cosine_similarity(array(1F, 0F), array(1F, 1F))", of_two_vectors(cosine_similarity)},
                {"vector_l2_distance", "a, b", "The Euclidean distance between two arrays of FLOAT.",
                 "vector_l2_distance(array(0F, 0F), array(3F, 4F))", of_two_vectors(l2_distance)},
                {"vector_norm", "vector[, degree]", "The norm of degree 1, 2 or infinity of an array of FLOAT.",
                 "vector_norm(array(3F, 4F))", bind_norm},
                {"vector_normalize", "vector[, degree]", "An array of FLOAT divided by its norm.",
                 "vector_normalize(array(3F, 4F), 1F)", bind_norm},
                {"vector_sum", "vector", "The sum of the group's arrays of FLOAT, element by element.",
                 "vector_sum(array(1F, 2F))", bind_vector_total, Kind::Aggregate},
                {"vector_avg", "vector", "The mean of the group's arrays of FLOAT, element by element.",
                 "vector_avg(array(1F, 2F))", bind_vector_total, Kind::Aggregate},
            }};
}

}  // namespace lochan::functions
