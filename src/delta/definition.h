#pragma once

#include "delta/actions.h"
#include "delta/schema.h"

namespace lochan::delta {

inline constexpr const char* kClusteringDomain = "delta.clustering";

/// What a table is at some version: its protocol and metadata, as logged and as understood.
struct Definition {
    /// `clustering` is the configuration of that domain, if the table has it.
    Definition(Protocol protocol, MetadataAction action, std::optional<std::string> clustering);

    Protocol protocol;
    MetadataAction action;
    std::optional<std::string> clustering;

    Mapping mapping;
    table::Metadata metadata;
    /// Positions in the schema.
    std::vector<size_t> partition_columns;

    const Schema& schema() const { return metadata.schema; }
    const Properties& properties() const { return metadata.properties; }
    /// Whether the protocol has a feature and a property turns it on.
    bool is_active(std::string_view feature, std::string_view property) const;
    bool has_change_feed() const;
    bool tracks_rows() const;
    /// The first version whose commit holds its own timestamp, if commits do now.
    std::optional<int64_t> timestamps_since() const;

    /// Columns as a Parquet scan must look for them.
    Schema scanned_columns(std::span<const size_t> positions) const;
    bool same_partitioning(const Definition& other) const;
};

using DefinitionPtr = std::shared_ptr<const Definition>;

/// The configuration of the clustering domain for `metadata.clustering`.
std::string clustering_configuration(const table::Metadata& metadata);

}  // namespace lochan::delta
