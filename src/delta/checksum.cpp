#include <nlohmann/json.hpp>

#include "delta/action_rows.h"
#include "delta/checkpoint.h"
#include "delta/json_text.h"
#include "table/damage.h"

namespace lochan::delta {
namespace {

uint64_t total_size(const State& state) {
    uint64_t total = 0;
    for (const LiveFilePtr& file : state.files) total += file->size;
    return total;
}

}  // namespace

void verify_checksum(const Site& site, int64_t version, uint64_t files, uint64_t bytes) {
    const std::string path = log_file_path(site, version, "crc");
    if (!site.storage().stat(path)) return;
    const auto json = nlohmann::json::parse(site.storage().read_all(path), nullptr, false);
    // The file is optional, so one that cannot be read proves nothing.
    if (!json.contains("numFiles") || !json.contains("tableSizeBytes")) return;
    if (!json["numFiles"].is_number() || !json["tableSizeBytes"].is_number()) return;
    if (json["numFiles"] == files && json["tableSizeBytes"] == bytes) return;
    fail("DELTA_TXN_LOG_FAILED_INTEGRITY",
         "The log gives version {} of the table {} files of {} bytes, but {} records {} files of {} bytes. {}", version,
         files, bytes, path, json["numFiles"].dump(), json["tableSizeBytes"].dump(), table::kSeeCheck);
}

void verify_checksum(const Site& site, const State& state) {
    verify_checksum(site, state.version, state.files.size(), total_size(state));
}

void write_checksum(const Site& site, const Snapshot& snapshot) {
    const State& state = snapshot.state();
    Value::List transactions;
    for (const auto& entry : state.transactions) transactions.push_back(to_value(entry.second));
    Value::List domains;
    for (const auto& [name, configuration] : state.domains) domains.push_back(to_value(Domain{name, configuration}));

    const Type type = Type::structure({{"tableSizeBytes", TypeKind::Long},
                                       {"numFiles", TypeKind::Long},
                                       {"numMetadata", TypeKind::Long},
                                       {"numProtocol", TypeKind::Long},
                                       {"inCommitTimestampOpt", TypeKind::Long},
                                       {"setTransactions", Type::array(action_field(ActionKind::Transaction).type)},
                                       {"domainMetadata", Type::array(action_field(ActionKind::Domain).type)},
                                       {"metadata", action_field(ActionKind::Metadata).type},
                                       {"protocol", action_field(ActionKind::Protocol).type}});
    const Definition& definition = snapshot.definition();
    std::string text;
    append_json(text,
                Value::list({static_cast<int64_t>(total_size(state)), std::ssize(state.files), 1, 1,
                             definition.timestamps_since() ? Value(snapshot.timestamp_ms()) : Value(),
                             Value::list(std::move(transactions)), Value::list(std::move(domains)),
                             to_value(definition.action), to_value(definition.protocol)}),
                type);
    site.storage().create_if_absent(log_file_path(site, state.version, "crc"), text + '\n');
}

}  // namespace lochan::delta
