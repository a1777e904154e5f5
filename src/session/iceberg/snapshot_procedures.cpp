#include "iceberg/changes.h"
#include "iceberg/commit.h"
#include "iceberg/definition.h"
#include "session/iceberg/procedure.h"
#include "session/sources.h"
#include "session/state.h"

namespace lochan::session {
namespace {

/// Moves a branch to the snapshot that `choose` picks, and gives its heads before and after.
Row move_head(const ProcedureCall& call, const std::string& branch,
              const std::function<int64_t(const iceberg::TableMetadata&)>& choose) {
    Row heads;
    iceberg::commit_edit(*call.table()->site(), [&](iceberg::TableMetadata& table, auto& /*written*/) {
        const iceberg::RecordPtr before = table.head(branch);
        heads = {before ? Value(before->id) : Value(), table.snapshot(choose(table))->id};
        table.move_branch(branch, heads[1].as_int());
    });
    return heads;
}

Result move_main(const ProcedureCall& call, const std::function<int64_t(const iceberg::TableMetadata&)>& choose) {
    return rows_result({{"previous_snapshot_id", TypeKind::Long}, {"current_snapshot_id", TypeKind::Long}},
                       {move_head(call, iceberg::kMainBranch, choose)});
}

int64_t head_id(const iceberg::TableMetadata& table, const std::string& ref) {
    const iceberg::RecordPtr head = table.head(ref);
    if (!head) fail("ICEBERG_INVALID_REF", "The table has no branch or tag {}.", quote_name(ref));
    return head->id;
}

/// The snapshots of a changelog, oldest first. Its start is not among them.
std::vector<iceberg::RecordPtr> changelog_snapshots(const iceberg::TableMetadata& table, const Options& options) {
    const int64_t start_id = lookup_int(options, "start-snapshot-id", -1);
    const int64_t end_id = lookup_int(options, "end-snapshot-id", -1);
    std::vector<iceberg::RecordPtr> records = table.lineage(end_id == -1 ? table.head() : table.snapshot(end_id));
    const auto start = std::ranges::find(records, start_id, &iceberg::SnapshotRecord::id);
    if (start_id != -1 && start == records.end() && (records.empty() || records.back()->parent_id != start_id)) {
        fail("ICEBERG_SNAPSHOT_NOT_FOUND", "The snapshot {} is no ancestor of the one at which the changes end.",
             start_id);
    }
    records.erase(start, records.end());
    std::erase_if(records, [&](const iceberg::RecordPtr& record) {
        return record->operation == "replace" ||
               record->timestamp_ms <= lookup_int(options, "start-timestamp", INT64_MIN) ||
               record->timestamp_ms > lookup_int(options, "end-timestamp", INT64_MAX);
    });
    std::ranges::reverse(records);
    return records;
}

/// The columns by which a delete and an insert of one commit pair up as an update; none if they are not to.
std::vector<size_t> update_keys(const ProcedureCall& call, const iceberg::Columns& columns) {
    const Value& given = call.value("identifier_columns");
    if (call.value("compute_updates").is_null() ? given.is_null() : !call.flag("compute_updates")) return {};
    std::vector<std::string> names;
    if (given.is_null()) {
        for (const int32_t id : columns.identifier_ids) names.push_back(join(iceberg::column_name(columns, id), "."));
    } else {
        for (const Value& name : given.items()) names.push_back(name.is_null() ? "" : name.as_string());
    }
    if (names.empty())
        fail("REQUIRED_PARAMETER_NOT_FOUND",
             "compute_updates needs identifier_columns, or a table with identifier fields.");
    std::vector<size_t> keys;
    for (const std::string& name : names) {
        const auto position = find_field(columns.fields, name);
        if (!position) fail("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "The table has no column {}.", quote_name(name));
        keys.push_back(*position);
    }
    return keys;
}

}  // namespace

Result rollback_to_snapshot(const ProcedureCall& call) {
    return move_main(call, [id = call.value("snapshot_id").as_int()](const iceberg::TableMetadata& table) {
        if (!table.descends_from(table.head(), table.snapshot(id)->id)) {
            fail("ICEBERG_SNAPSHOT_NOT_FOUND",
                 "The snapshot {} is no ancestor of the current one. Use set_current_snapshot.", id);
        }
        return id;
    });
}

Result rollback_to_timestamp(const ProcedureCall& call) {
    return move_main(call, [&](const iceberg::TableMetadata& table) {
        for (const iceberg::RecordPtr& record : table.lineage(table.head())) {
            if (record->timestamp_ms < call.time_ms("timestamp")) return record->id;
        }
        fail("ICEBERG_SNAPSHOT_NOT_FOUND",
             "The table has no snapshot older than that. Its table `history` lists them.");
    });
}

Result set_current_snapshot(const ProcedureCall& call) {
    const auto id = call.number("snapshot_id");
    const auto ref = call.text("ref");
    if (id.has_value() == ref.has_value())
        fail("REQUIRED_PARAMETER_NOT_FOUND", "set_current_snapshot needs snapshot_id or ref, and not both.");
    return move_main(call,
                     [&](const iceberg::TableMetadata& table) { return id ? *id : head_id(table, ref.value_or("")); });
}

Result fast_forward(const ProcedureCall& call) {
    const std::string& branch = call.value("branch").as_string();
    const std::string& target = call.value("to").as_string();
    const Row heads = move_head(call, branch, [&](const iceberg::TableMetadata& table) {
        const int64_t id = head_id(table, target);
        if (const iceberg::RecordPtr head = table.head(branch);
            head && !table.descends_from(table.snapshot(id), head->id)) {
            fail("ICEBERG_INVALID_REF", "{} has commits that {} lacks, so it cannot just move forward.",
                 quote_name(branch), quote_name(target));
        }
        return id;
    });
    return rows_result(
        {{"branch_updated", TypeKind::String}, {"previous_ref", TypeKind::Long}, {"updated_ref", TypeKind::Long}},
        {{branch, heads[0], heads[1]}});
}

Result register_table(const ProcedureCall& call) {
    Execution& execution = call.execution();
    const Place place = execution.locate(call.table_name());
    if (!place.catalog->only_format()) place.require_schema();
    const std::string file = execution.resolve_path(call.value("metadata_file").as_string());
    if (place.catalog->find(place.schema, place.name, catalog::Shelf::Relations) ||
        !place.catalog->add(place.schema, place.name, {.format = "iceberg", .location = file})) {
        fail("TABLE_OR_VIEW_ALREADY_EXISTS", "There is a table or view {} already.", quote_name(place.full_name()));
    }
    const iceberg::RecordPtr head = call.table()->head()->record();
    const auto total = [&](const char* key) {
        return head && head->summary.contains(key) ? Value(lookup_int(head->summary, key, 0)) : Value();
    };
    return rows_result({{"current_snapshot_id", TypeKind::Long},
                        {"total_records_count", TypeKind::Long},
                        {"total_data_files_count", TypeKind::Long}},
                       {{head ? Value(head->id) : Value(), total("total-records"), total("total-data-files")}});
}

Result create_changelog_view(const ProcedureCall& call) {
    call.refuse_any({"net_changes"});
    const auto table = call.table();
    const iceberg::SnapshotPtr head = table->head();
    table::ChangeFeed feed = iceberg::read_changelog(
        table->site(), *head, changelog_snapshots(*head->table(), call.options()), update_keys(call, *head->columns()));
    const std::string name = call.text("changelog_view").value_or(call.table_name().back() + "_changes");
    const auto rows = [feed, name] { return scan_relation(feed.schema, "changelog " + name, feed.scan_sql); };
    TemporaryView view{{.kind = catalog::Kind::View, .schema = feed.schema},
                       plan::make_relation(plan::ResolvedRelation{.make = rows}),
                       std::make_shared<Bindings>()};
    call.execution().state().views.put(name, std::make_shared<TemporaryView>(std::move(view)));
    return rows_result(string_columns({"changelog_view"}), {{call.text("changelog_view").value_or(quote_name(name))}});
}

}  // namespace lochan::session
