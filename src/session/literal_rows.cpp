#include "session/literal_rows.h"

#include "functions/cast.h"

namespace lochan::session {
namespace {

class LiteralTable {
public:
    explicit LiteralTable(const functions::Context& context) : context_(context) {}

    bool read(const resolved::Plan& plan) {
        if (const auto* compute = plan.as<resolved::Compute>()) {
            for (const resolved::Definition& definition : compute->columns) defined_[definition.id] = definition.value;
            return read(*plan.inputs.front());
        }
        values_ = plan.as<resolved::Values>();
        for (size_t i = 0; values_ != nullptr && i < plan.output.size(); ++i) listed_[plan.output[i].id] = i;
        return values_ != nullptr;
    }

    size_t rows() const { return values_->rows.size(); }

    std::optional<Value> column(resolved::ColumnId id, size_t row) const {
        if (const auto found = defined_.find(id); found != defined_.end()) return value(*found->second, row);
        const auto found = listed_.find(id);
        return found == listed_.end() ? std::nullopt : value(*values_->rows[row][found->second], row);
    }

private:
    std::optional<Value> value(const resolved::Expr& expr, size_t row) const {
        if (const auto* literal = expr.as<resolved::Literal>()) return literal->value;
        if (const auto* read = expr.as<resolved::Column>()) return column(read->id, row);
        // A cast that the engine itself may make does not depend on a mode or a time zone.
        if (expr.op != resolved::Op::Cast || expr.as<resolved::Native>() == nullptr) return std::nullopt;
        const resolved::Expr& inner = *expr.children.front();
        const auto before = inner.type.is_numeric() && expr.type.is_numeric() ? value(inner, row) : std::nullopt;
        if (!before) return std::nullopt;
        return functions::cast_value(context_, *before, inner.type, expr.type);
    }

    const functions::Context& context_;
    const resolved::Values* values_ = nullptr;
    std::map<resolved::ColumnId, resolved::ExprPtr> defined_;
    std::map<resolved::ColumnId, size_t> listed_;
};

}  // namespace

std::optional<std::vector<Row>> literal_rows(const resolved::Plan& plan, const functions::Context& context) {
    LiteralTable table(context);
    if (plan.output.empty() || !table.read(plan)) return std::nullopt;
    std::vector<Row> rows(table.rows());
    for (size_t row = 0; row < rows.size(); ++row) {
        for (const resolved::Attribute& attribute : plan.output) {
            std::optional<Value> value = table.column(attribute.id, row);
            if (!value) return std::nullopt;
            rows[row].push_back(std::move(*value));
        }
    }
    return rows;
}

}  // namespace lochan::session
