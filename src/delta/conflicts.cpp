#include <algorithm>

#include "delta/commit.h"
#include "delta/paths.h"
#include "delta/properties.h"

namespace lochan::delta {
namespace {

struct Clash {
    std::string_view error_class;
    std::string deed;
};

std::optional<Clash> clash_of_added_files(const Site& site, const Proposal& proposal, const Actions& winner) {
    const bool is_blind = winner.info && winner.info->entry.is_blind_append.value_or(false);
    const std::string level = proposal.isolation_level();
    const bool changes_metadata = proposal.actions.metadata.has_value();
    if (proposal.filters.empty() || level == "SnapshotIsolation") return std::nullopt;
    if (is_blind && !changes_metadata && equals_ignore_case(level, "WriteSerializable")) return std::nullopt;
    for (const FileAction& action : winner.adds) {
        if (!action.changes_data) continue;
        const LiveFilePtr file = make_live_file(site, proposal.base->definition(), action);
        // After a change of schema, the filters' positions may not be those of the base.
        const auto may_pass = [&](const table::Predicate& filter) {
            return changes_metadata || proposal.base->match(*file, filter) != table::Match::NoRow;
        };
        if (std::ranges::any_of(proposal.filters, may_pass)) {
            return Clash{"DELTA_CONCURRENT_APPEND",
                         fmt("added rows that this statement should have read, in {}", action.path)};
        }
    }
    return std::nullopt;
}

/// By path alone, so that a new deletion vector on a file clashes with its rewrite.
std::optional<Clash> clash_of_removed_files(const Site& site, const Proposal& proposal, const Actions& winner) {
    if (winner.removes.empty()) return std::nullopt;
    std::unordered_set<std::string> touched;
    for (const auto* actions : {&proposal.actions.removes, &proposal.actions.adds}) {
        for (const FileAction& action : *actions) touched.insert(resolve_path(site.location, action.path));
    }
    for (const FileAction& action : winner.removes) {
        const std::string path = resolve_path(site.location, action.path);
        if (proposal.read_paths.contains(path)) {
            return Clash{"DELTA_CONCURRENT_DELETE_READ", fmt("changed {}, which this statement read", action.path)};
        }
        if (touched.contains(path)) {
            return Clash{"DELTA_CONCURRENT_DELETE_DELETE",
                         fmt("changed {}, which this statement changes too", action.path)};
        }
    }
    return std::nullopt;
}

std::optional<Clash> find_clash(const Site& site, const Proposal& proposal, const Actions& winner) {
    if (winner.protocol) return Clash{"DELTA_PROTOCOL_CHANGED", "changed the table's protocol"};
    if (winner.metadata) return Clash{"DELTA_METADATA_CHANGED", "changed the table's schema or properties"};
    for (const AppTransaction& own : proposal.actions.transactions) {
        if (std::ranges::count(winner.transactions, own.application, &AppTransaction::application) != 0) {
            return Clash{"DELTA_CONCURRENT_TRANSACTION",
                         fmt("wrote under the same application id, {}", own.application)};
        }
    }
    for (const Domain& own : proposal.actions.domains) {
        if (std::ranges::count(winner.domains, own.name, &Domain::name) != 0) {
            return Clash{"DELTA_METADATA_CHANGED", fmt("changed the metadata domain {}", own.name)};
        }
    }
    if (auto clash = clash_of_added_files(site, proposal, winner)) return clash;
    return clash_of_removed_files(site, proposal, winner);
}

}  // namespace

std::string Proposal::isolation_level() const {
    if (base && !changes_rows && !actions.metadata) return "SnapshotIsolation";
    return lookup(definition->properties(), property::kIsolationLevel).value_or("Serializable");
}

std::optional<Error> find_conflict(const Site& site, const Proposal& proposal, int64_t version, const Actions& winner) {
    const auto clash = find_clash(site, proposal, winner);
    if (!clash) return std::nullopt;
    return Error(clash->error_class,
                 fmt("Another writer {} (version {} of {}, {}). Nothing was changed; run the statement again.",
                     clash->deed, version, site.location, winner.info ? winner.info->entry.operation : "unnamed"));
}

}  // namespace lochan::delta
