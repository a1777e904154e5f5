#include "session/iceberg/branches.h"

#include "iceberg/table.h"

namespace lochan::session {
namespace {

template <class Iceberg, class Any>
std::string location_and_branch(const Any& any) {
    const auto* own = dynamic_cast<const Iceberg*>(&any);
    return own == nullptr || own->branch() == iceberg::kMainBranch ? any.location()
                                                                   : any.location() + '\n' + own->branch();
}

}  // namespace

std::optional<Object> on_branch(Object table, const std::string& branch) {
    const auto whole = std::dynamic_pointer_cast<iceberg::Table>(table.entry.table);
    if (!whole) return std::nullopt;
    table.name.push_back("branch_" + branch);
    table.entry.table = std::make_shared<iceberg::Table>(whole->site(), branch);
    // Dropping or renaming this name must not reach the table.
    table.place.reset();
    table.entry.external = true;
    return table;
}

std::string table_key(const table::Table& table) { return location_and_branch<iceberg::Table>(table); }

std::string table_key(const table::Snapshot& snapshot) { return location_and_branch<iceberg::Snapshot>(snapshot); }

}  // namespace lochan::session
