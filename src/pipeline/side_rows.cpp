#include "pipeline/side_rows.h"

#include <utility>

#include "base/memory.h"
#include "plan/resolved_build.h"
#include "session/sources.h"

namespace lochan::pipeline {
namespace {

std::string scan_of_rows(engine::Query& query, const engine::Types& types,
                         const std::shared_ptr<const std::vector<Row>>& rows) {
    return query.scan([=] { return engine::source_of_rows(types, rows); }, types, rows->size());
}

}  // namespace

void SideRows::add(Row row) {
    const std::lock_guard lock(mutex_);
    append(std::move(row));
}

void SideRows::add_once(const files::BadRecord& record) {
    const std::lock_guard lock(mutex_);
    uint64_t& last_line = last_lines_[record.path];
    if (record.line <= last_line) return;
    last_line = record.line;
    append({repair_utf8(record.path), static_cast<int64_t>(record.line), repair_utf8(record.raw),
            repair_utf8(record.reason)});
}

void SideRows::append(Row row) {
    constexpr uint64_t kShareOfBudget = 8;
    for (size_t i = 0; i < row.size(); ++i) {
        buffered_bytes_ +=
            sizeof(Value) + (schema_[i].type.is(TypeKind::String) && !row[i].is_null() ? row[i].as_string().size() : 0);
    }
    buffer_.push_back(std::move(row));
    if (buffered_bytes_ > buffer_budget() / kShareOfBudget) move_to_engine();
}

void SideRows::move_to_engine() {
    engine::Query query;
    query.types = engine::types_of(schema_);
    const auto rows = std::make_shared<std::vector<Row>>(std::exchange(buffer_, {}));
    query.text =
        fmt("SELECT {} FROM {}", engine::column_list_sql(schema_.size()), scan_of_rows(query, query.types, rows));
    moved_.push_back(engine_.materialize(std::move(query)));
    buffered_bytes_ = 0;
}

void SideRows::clear() {
    const std::lock_guard lock(mutex_);
    moved_.clear();
    buffer_.clear();
    buffered_bytes_ = 0;
}

session::Execution::Stored SideRows::stored() {
    const std::lock_guard lock(mutex_);
    std::vector<resolved::PlanPtr> parts;
    uint64_t count = buffer_.size();
    const auto add_part = [&](std::function<std::string(engine::Query&)> scan) {
        parts.push_back(session::scan_relation(schema_, "rows set aside", std::move(scan)));
    };
    for (const auto& rows : moved_) {
        count += rows->rows();
        add_part([rows](engine::Query& query) { return query.scan(rows); });
    }
    if (!buffer_.empty()) {
        add_part([types = engine::types_of(schema_), rows = std::make_shared<std::vector<Row>>(buffer_)](
                     engine::Query& query) { return scan_of_rows(query, types, rows); });
    }
    if (parts.empty()) return {};
    return {parts.size() == 1 ? parts[0] : resolved::union_all(std::move(parts)), count};
}

}  // namespace lochan::pipeline
