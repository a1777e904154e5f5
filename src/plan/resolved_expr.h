#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/types.h"
#include "base/value.h"

namespace lochan::engine {
struct Kernel;
}

/// Plans after analysis: every name is a column id, every type is known, every cast is written out.
namespace lochan::resolved {

struct Expr;
struct Plan;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;
using PlanPtr = std::shared_ptr<const Plan>;

/// Tells columns, and lambda parameters, apart even if their names are equal. Unique in the process.
using ColumnId = uint64_t;
ColumnId new_column_id();

struct SortKey {
    ExprPtr value;
    bool descending = false;
    bool nulls_first = true;
};

struct FrameBound {
    enum class Kind : uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
    Kind kind = Kind::CurrentRow;
    ExprPtr offset;
};

struct Frame {
    bool by_rows = false;
    FrameBound start;
    FrameBound end;
};

struct Window {
    Exprs partition_by;
    std::vector<SortKey> order_by;
    std::optional<Frame> frame;
};

struct Literal {
    Value value;
};

/// A column of the input or of an outer query, or a lambda's parameter.
struct Column {
    ColumnId id;
};

/// Engine SQL, written by us, in which `$0`, `$1` ... stand for the children, `$*` for all of them with commas between,
/// and `$T` for the result's type. It must give exactly that type. Users' text goes in as children, never as SQL.
struct Native {
    std::string pattern;
};

struct KernelCall {
    std::shared_ptr<const engine::Kernel> kernel;
};

/// One of the engine's own aggregate or window functions, by name, over the children. Its result is cast to the
/// expression's type. Spark's functions are expressions over one or more of these.
struct Aggregate {
    std::string function;
    bool distinct = false;
    bool ignore_nulls = false;  // for window functions only
    ExprPtr filter;
    std::vector<SortKey> order_by;
    /// Set if it is computed over a window and not over a group.
    std::shared_ptr<const Window> window;
};

/// An argument of one of the engine's list functions. Its one child is the body.
struct Lambda {
    std::vector<ColumnId> parameters;
};

/// For In, the children are the values looked for.
struct Subquery {
    enum class Kind : uint8_t { Scalar, Exists, In };
    Kind kind;
    PlanPtr plan;
};

/// What an expression does with its children, where file skipping or join planning can use that.
enum class Op : uint8_t {
    Other,
    And,
    Or,
    Not,
    Equal,
    NullSafeEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    IsNull,
    IsNotNull,
    StartsWith,
    Cast,
    /// A field of the struct that is its child; see `Expr::field_index`.
    GetField,
};

struct Expr {
    using Node = std::variant<Literal, Column, Native, KernelCall, Aggregate, Lambda, Subquery>;

    Node node;
    Exprs children;
    Type type;
    bool nullable = true;
    /// False if this node itself, whatever its children do, may differ between two evaluations.
    bool deterministic = true;
    /// Set if this node fails on values that people test for first, such as a zero divisor. AND and OR then guard it.
    bool can_fail = false;
    Op op = Op::Other;
    uint32_t field_index = 0;
    /// Spark's text for it, which names an unaliased column: `sum((a + 1))`. Implicit casts do not show.
    std::string display;
    /// Equal for expressions that must give equal values, which is how SELECT finds its GROUP BY expressions.
    /// Empty, and equal to nothing, for the inner parts of a function.
    std::string fingerprint;

    template <class T>
    const T* as() const {
        return std::get_if<T>(&node);
    }
};

}  // namespace lochan::resolved
