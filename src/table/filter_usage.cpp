#include "table/filter_usage.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace lochan::table {
namespace {

using Json = nlohmann::json;
using Weights = std::map<Name, double>;

constexpr int kFileVersion = 1;
/// Each query makes the earlier ones count this much, so that the keys follow a change of habits.
constexpr double kDecay = 0.99;
/// Each further key weakens the others, so one is taken only if it is used at least this often beside the first.
constexpr double kLeastShare = 0.25;
constexpr size_t kMostKeys = 4;

std::string usage_path(const Table& table) { return table.location() + "/_lochan/filter_usage.json"; }

Weights read_weights(Table& table) {
    if (!table.storage().stat(usage_path(table))) return {};
    try {
        const Json json = Json::parse(table.storage().read_all(usage_path(table)));
        return json.at("version") == kFileVersion ? json.at("columns").get<Weights>() : Weights();
    } catch (const Json::exception&) {
        return {};
    }
}

bool can_be_key(const Type& type) {
    return type.is_numeric() || type.is_timestamp() || type.is(TypeKind::Date) || type.is(TypeKind::String);
}

}  // namespace

bool clusters_automatically(const Metadata& metadata) {
    return lookup_bool(metadata.properties, kClusterByAuto, false);
}

void note_filter(Table& table, const Snapshot& snapshot, const Predicate& filter) try {
    if (!clusters_automatically(snapshot.metadata())) return;
    const std::vector<ColumnPath> columns = filter.columns();
    if (columns.empty()) return;
    Weights weights = read_weights(table);
    for (auto& entry : weights) entry.second *= kDecay;
    for (const ColumnPath& column : columns) weights[name_of(snapshot.schema(), column)] += 1;
    table.storage().replace(usage_path(table), Json{{"version", kFileVersion}, {"columns", weights}}.dump());
} catch (const Error&) {
    return;
}

std::vector<Name> most_filtered_columns(Table& table, const Snapshot& snapshot) {
    std::vector<std::pair<double, Name>> ranked;
    for (const auto& [name, weight] : read_weights(table)) {
        const auto path = find_path(snapshot.schema(), name);
        if (path && can_be_key(field_at(snapshot.schema(), *path).type)) ranked.emplace_back(weight, name);
    }
    std::ranges::sort(ranked, std::greater());
    std::vector<Name> keys;
    for (const auto& [weight, name] : ranked) {
        if (keys.size() < kMostKeys && weight >= kLeastShare * ranked[0].first) keys.push_back(name);
    }
    // In order of name, so that two columns trading places does not make OPTIMIZE start again.
    std::ranges::sort(keys);
    return keys;
}

}  // namespace lochan::table
