#include <algorithm>
#include <cstring>

#include "functions/decimal.h"
#include "functions/families/operators.h"
#include "functions/families/support.h"
#include "functions/to_text.h"

namespace lochan::functions {
namespace {

using engine::Vector;

/// The engine keeps decimals of 10 to 18 digits in 64 bits.
constexpr int kMaxIntDigits = 9;
constexpr int kMaxLongDigits = 18;

/// The digits that an exact result needs, which may be more than a decimal has.
struct ExactSize {
    int precision;
    int scale;
};

ExactSize exact_digits(Operator op, const Type& a, const Type& b) {
    const int whole_a = a.precision() - a.scale();
    const int whole_b = b.precision() - b.scale();
    const int scale = std::max(a.scale(), b.scale());
    switch (op) {
        case Operator::Add:
        case Operator::Subtract: return {std::max(whole_a, whole_b) + scale + 1, scale};
        case Operator::Multiply: return {a.precision() + b.precision() + 1, a.scale() + b.scale()};
        case Operator::Divide: {
            const int fraction = std::max(6, a.scale() + b.precision() + 1);
            return {whole_a + b.scale() + fraction, fraction};
        }
        case Operator::IntegralDivide: return {std::max(1, whole_a + b.scale()), 0};
        default: return {std::min(whole_a, whole_b) + scale, scale};
    }
}

Type result_type(const Context& context, Operator op, ExactSize digits) {
    if (!context.is_set_to("spark.sql.decimalOperations.allowPrecisionLoss", "false"))
        return adjusted_decimal(digits.precision, digits.scale);
    if (op != Operator::Divide) return bounded_decimal(digits.precision, digits.scale);
    const int whole = std::min(digits.precision - digits.scale, kMaxDecimalPrecision);
    const int scale = std::min(digits.scale, kMaxDecimalPrecision);
    const int excess = whole + scale - kMaxDecimalPrecision;
    return excess > 0 ? Type::decimal(kMaxDecimalPrecision, scale - excess / 2 - 1)
                      : Type::decimal(whole + scale, scale);
}

/// One operator on decimals of any size.
struct Operation {
    Operator op;
    OnError mode;
    int left_scale;
    int right_scale;
    Type result;

    std::optional<Int128> operator()(Int128 left, Int128 right) const {
        if (divides(op) && right == 0) return zero_divisor(op, mode);
        const auto answer = compute({left, left_scale}, {right, right_scale});
        if (answer || mode != OnError::Fail) return answer;
        std::string operands = "The result for ";
        append_decimal(operands, left, left_scale);
        operands += " and ";
        append_decimal(operands, right, right_scale);
        fail_decimal_range(operands, result);
    }

    std::optional<Int128> compute(Decimal a, Decimal b) const {
        switch (op) {
            case Operator::Add: return add_decimals(a, b, result);
            case Operator::Subtract: return add_decimals(a, {-b.unscaled, b.scale}, result);
            case Operator::Multiply: return multiply_decimals(a, b, result);
            case Operator::Divide: return divide_decimals(a, b, result);
            case Operator::IntegralDivide: return divide_decimals(a, b, result, Rounding::Down);
            case Operator::Remainder: return decimal_remainder(a, b, result);
            default: {
                const auto remainder = decimal_remainder(a, b, Type::decimal(kMaxDecimalPrecision, result.scale()));
                if (!remainder) return std::nullopt;
                const Decimal rest{*remainder, result.scale()};
                return rest.unscaled < 0 && b.unscaled > 0 ? add_decimals(rest, b, result) : rescale(rest, result);
            }
        }
    }
};

template <class T>
T read(const Vector& vector, size_t row) {
    T value;
    std::memcpy(&value, vector.data<char>() + row * sizeof value, sizeof value);
    return value;
}

constexpr bool fits_long(Int128 value) { return value == static_cast<int64_t>(value); }

/// A sum or product that needs no rounding and has more than 18 digits. Values are mostly far smaller than their types
/// allow, and one machine multiplication of 64-bit values then gives a result that surely fits 128 bits.
template <class Left, class Right>
engine::Kernel::Run wide_loop(const Operation& operation) {
    const bool multiplies = operation.op == Operator::Multiply;
    const int scale = operation.result.scale();
    const auto left_factor = static_cast<int64_t>(multiplies ? 1 : kPowersOfTen[scale - operation.left_scale]);
    const auto right_factor = static_cast<int64_t>(multiplies ? 1 : kPowersOfTen[scale - operation.right_scale]) *
                              (operation.op == Operator::Subtract ? -1 : 1);
    return [=](std::span<const Vector> in, Vector& out, size_t rows) {
        const Vector left = in[0];
        const Vector right = in[1];
        char* const results = out.data<char>();
        const bool has_nulls = left.validity() != nullptr || right.validity() != nullptr;
        for (size_t row = 0; row < rows; ++row) {
            if (has_nulls && (left.is_null(row) || right.is_null(row))) {
                out.set_null(row);
                continue;
            }
            const auto a = read<Left>(left, row);
            const auto b = read<Right>(right, row);
            if (fits_long(a) && fits_long(b)) [[likely]] {
                const Int128 small_a = static_cast<int64_t>(a);
                const Int128 small_b = static_cast<int64_t>(b);
                const Int128 result = multiplies ? small_a * small_b : small_a * left_factor + small_b * right_factor;
                std::memcpy(results + row * sizeof result, &result, sizeof result);
            } else {
                detail::store(out, row, operation(a, b));
            }
        }
    };
}

ExprPtr bind_wide(const Call& call, const Operation& operation) {
    Exprs operands;
    for (const ExprPtr& operand : call.arguments) {
        const Type& type = operand->type;
        operands.push_back(
            cast(call.context, operand, Type::decimal(std::max(type.precision(), kMaxIntDigits + 1), type.scale())));
    }
    const bool wide_left = call.type(0).precision() > kMaxLongDigits;
    const bool wide_right = call.type(1).precision() > kMaxLongDigits;
    const auto make = wide_left ? (wide_right ? wide_loop<Int128, Int128> : wide_loop<Int128, int64_t>)
                                : (wide_right ? wide_loop<int64_t, Int128> : wide_loop<int64_t, int64_t>);
    return resolved::kernel(make(operation), std::move(operands), operation.result);
}

ExprPtr bind_exact(const Call& call, const Operation& operation) {
    const Type& result = operation.result;
    const bool multiplies = operation.op == Operator::Multiply;
    if (result.precision() <= kMaxLongDigits) {
        const char symbol = multiplies ? '*' : operation.op == Operator::Add ? '+' : '-';
        return native_or_kernel(call, fmt("CAST($0 {} $1 AS $T)", symbol), loop<Int128, Int128>(operation), result);
    }
    if (multiplies || std::abs(operation.left_scale - operation.right_scale) <= kMaxLongDigits)
        return bind_wide(call, operation);
    return call.kernel(loop<Int128, Int128>(operation), result);
}

}  // namespace

ExprPtr bind_decimal_operator(const Call& call, Operator op, OnError mode) {
    const ExactSize digits = exact_digits(op, call.type(0), call.type(1));
    const Operation operation{op, mode, call.type(0).scale(), call.type(1).scale(),
                              result_type(call.context, op, digits)};
    if (op == Operator::IntegralDivide) {
        const auto quotient = [operation](Int128 a, Int128 b) {
            const auto whole = operation(a, b);
            return whole ? std::optional(static_cast<int64_t>(*whole)) : std::nullopt;
        };
        return maybe_null(fallible(call.kernel(loop<Int128, Int128>(quotient), TypeKind::Long), mode));
    }
    if (divides(op)) return maybe_null(fallible(call.kernel(loop<Int128, Int128>(operation), operation.result), mode));

    const ExprPtr result = operation.result.scale() == digits.scale
                               ? bind_exact(call, operation)
                               : call.kernel(loop<Int128, Int128>(operation), operation.result);
    const bool may_overflow = operation.result.precision() == kMaxDecimalPrecision;
    return may_overflow || mode != OnError::Fail ? fallible(result, mode) : result;
}

}  // namespace lochan::functions
