#pragma once

#include "functions/call.h"
#include "functions/convert.h"

/// The arithmetic operators, by the types of their operands.
namespace lochan::functions {

enum class Operator : uint8_t { Add, Subtract, Multiply, Divide, IntegralDivide, Remainder, PositiveRemainder };

constexpr bool divides(Operator op) { return op >= Operator::Divide; }

/// Both operands are decimals.
ExprPtr bind_decimal_operator(const Call& call, Operator op, OnError mode);

/// `+` or `-` with a date, a time or a timestamp, or `*` or `/` of an interval by a number; else nullptr.
ExprPtr bind_datetime_operator(Call& call, Operator op, OnError mode);
ExprPtr bind_interval_scaling(Call& call, Operator op, OnError mode);

/// Casts both operands to one type, or fails with DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES.
Type unify_operands(Call& call);

/// With ANSI on, throws DIVIDE_BY_ZERO or REMAINDER_BY_ZERO.
std::nullopt_t zero_divisor(Operator op, OnError mode);

/// Throws ARITHMETIC_OVERFLOW, or the class that Spark has for this type.
[[noreturn]] void fail_overflow(const Type& type, std::string_view operation);

}  // namespace lochan::functions
