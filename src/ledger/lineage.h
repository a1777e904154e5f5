#pragma once

#include "ledger/request.h"

/// Which input columns each output column comes from. In JSON every member has its name here.
namespace lochan::ledger {

/// An input column, and how it is used. These are OpenLineage's subtypes.
struct ColumnUse {
    enum class Kind : uint8_t { Identity, Transformation, Aggregation, Filter, Join, GroupBy, Sort, Window };
    /// A position in `Lineage::sources`.
    size_t source = 0;
    std::string column;
    Kind kind = Kind::Identity;

    auto operator<=>(const ColumnUse&) const = default;
};

struct ColumnLineage {
    std::string name;
    /// As `simpleString` gives it.
    std::string type;
    std::vector<ColumnUse> from;
};

struct Lineage {
    std::vector<Source> sources;
    std::vector<ColumnLineage> columns;
    /// The columns that decide which rows there are, and their order.
    std::vector<ColumnUse> rows;
};

/// Runs nothing. Labels name sources, as they do for the ledger.
Lineage lineage_of(const Request& request);

/// As JSON spells it: "group_by".
std::string_view name_of(ColumnUse::Kind kind);

/// A line for each column.
std::string to_text(const Lineage& lineage, const std::string& indent = "  ");
void to_json(nlohmann::json& json, const Lineage& lineage);
void from_json(const nlohmann::json& json, Lineage& lineage);

/// One write of one table.
struct Job {
    /// The pipeline's name, or the script's.
    std::string group;
    /// Any text that tells this write from the table's others.
    std::string run;
    /// Milliseconds since 1970.
    int64_t started_ms = 0;
    int64_t ended_ms = 0;
    Source table;
    std::optional<int64_t> rows_written;
};

/// OpenLineage's START and COMPLETE events, as an array.
nlohmann::json open_lineage_events(const Job& job, const Lineage& lineage);

}  // namespace lochan::ledger
