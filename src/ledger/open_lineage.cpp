// Lineage as OpenLineage's run events.

#include <chrono>
#include <nlohmann/json.hpp>

#include "functions/hash.h"
#include "ledger/lineage.h"

namespace lochan::ledger {
namespace {

using nlohmann::json;

constexpr std::string_view kProducer = "urn:lochan";
constexpr std::string_view kSpecification = "https://openlineage.io/spec";

json facet(std::string_view name, std::string_view version, json members) {
    members["_producer"] = kProducer;
    members["_schemaURL"] = fmt("{0}/facets/{1}/{2}.json#/$defs/{2}", kSpecification, version, name);
    return members;
}

/// OpenLineage names a dataset by where it is stored, so that every engine gives it the same name.
json dataset_name(const Source& source) {
    std::string path = source.location.empty() ? source.name : source.location;
    // Plain files are described as their format and their path.
    if (const size_t space = path.find(' '); source.location.empty() && space != std::string::npos) {
        const std::string_view rest = std::string_view(path).substr(space + 1);
        if (rest.starts_with('/') || rest.starts_with("s3://")) path = std::string(rest);
    }
    if (path.starts_with("s3://")) {
        const size_t slash = std::min(path.find('/', std::string_view("s3://").size()), path.size());
        return {{"namespace", path.substr(0, slash)}, {"name", path.substr(std::min(slash + 1, path.size()))}};
    }
    return {{"namespace", path.starts_with('/') ? "file" : "lochan"}, {"name", path}};
}

json dataset(const Source& source) {
    json result = dataset_name(source);
    json& facets = result["facets"] = json::object();
    if (source.version) {
        facets["version"] =
            facet("DatasetVersionDatasetFacet", "1-0-1", {{"datasetVersion", std::to_string(*source.version)}});
    }
    // Words such as "new rows of t" are no name.
    if (!source.location.empty() && source.name.find_first_of("/ ") == std::string::npos) {
        const json table = {{"namespace", "lochan"}, {"name", source.name}, {"type", "TABLE"}};
        facets["symlinks"] = facet("SymlinksDatasetFacet", "1-0-1", {{"identifiers", json::array({table})}});
    }
    return result;
}

/// `uses` are in order, so those of one column stand together.
json input_fields(const Lineage& lineage, const std::vector<ColumnUse>& uses) {
    json fields = json::array();
    const ColumnUse* last = nullptr;
    for (const ColumnUse& use : uses) {
        if (last == nullptr || last->source != use.source || last->column != use.column) {
            fields.push_back(dataset_name(lineage.sources.at(use.source)));
            fields.back()["field"] = use.column;
        }
        fields.back()["transformations"].push_back(
            {{"type", use.kind <= ColumnUse::Kind::Aggregation ? "DIRECT" : "INDIRECT"},
             {"subtype", ascii_upper(name_of(use.kind))}});
        last = &use;
    }
    return fields;
}

json output_dataset(const Job& job, const Lineage& lineage) {
    json schema = json::array();
    json fields = json::object();
    for (const ColumnLineage& column : lineage.columns) {
        schema.push_back({{"name", column.name}, {"type", column.type}});
        fields[column.name]["inputFields"] = input_fields(lineage, column.from);
    }
    json output = dataset(job.table);
    output["facets"]["schema"] = facet("SchemaDatasetFacet", "1-2-0", {{"fields", schema}});
    output["facets"]["columnLineage"] = facet("ColumnLineageDatasetFacet", "1-2-0",
                                              {{"fields", fields}, {"dataset", input_fields(lineage, lineage.rows)}});
    return output;
}

/// A version 7 UUID, which begins with its time. The rest is a hash, so that each export of a run gives the same.
std::string run_id(const Job& job) {
    const std::string key = fmt("{}\n{}\n{}\n{}", job.group, job.run, job.table.name, job.table.location);
    const uint32_t high = functions::murmur3_32(key, 1);
    const uint64_t low = uint64_t{functions::murmur3_32(key, 2)} << 32 | functions::murmur3_32(key, 3);
    const auto time = static_cast<uint64_t>(job.started_ms);
    return fmt("{:08x}-{:04x}-7{:03x}-{:04x}-{:012x}", time >> 16 & 0xffffffff, time & 0xffff, high & 0xfff,
               0x8000 | (high >> 16 & 0x3fff), low >> 16);
}

std::string event_time(int64_t ms) {
    return fmt("{:%FT%T}Z", std::chrono::sys_time<std::chrono::milliseconds>(std::chrono::milliseconds(ms)));
}

}  // namespace

json open_lineage_events(const Job& job, const Lineage& lineage) {
    json inputs = json::array();
    for (const Source& source : lineage.sources) inputs.push_back(dataset(source));
    const json start = {{"eventType", "START"},
                        {"eventTime", event_time(job.started_ms)},
                        {"producer", kProducer},
                        {"schemaURL", fmt("{}/2-0-2/OpenLineage.json#/$defs/RunEvent", kSpecification)},
                        {"run", {{"runId", run_id(job)}}},
                        {"job", {{"namespace", job.group}, {"name", job.table.name}}},
                        {"inputs", inputs},
                        {"outputs", json::array({dataset_name(job.table)})}};
    json complete = start;
    complete["eventType"] = "COMPLETE";
    complete["eventTime"] = event_time(job.ended_ms);
    json& output = complete["outputs"][0] = output_dataset(job, lineage);
    if (job.rows_written) {
        output["outputFacets"]["outputStatistics"] =
            facet("OutputStatisticsOutputDatasetFacet", "1-0-2", {{"rowCount", *job.rows_written}});
    }
    return json::array({start, complete});
}

}  // namespace lochan::ledger
