#include "delta/features.h"

#include <algorithm>
#include <array>

#include "delta/properties.h"
#include "delta/schema.h"

namespace lochan::delta {
namespace {

using table::Metadata;

constexpr int32_t kLastLegacyWriter = 6;
constexpr int32_t kReaderWithColumnMapping = 2;
constexpr std::string_view kPreview = "-preview";

bool uses_type(const Metadata& table, TypeKind kind) { return Type::structure(table.schema).contains(kind); }

bool uses_field_metadata(const Metadata& table, std::string_view key) {
    return any_field(table.schema, [&](const Field& field) { return field.metadata.contains(key); });
}

bool has_invariants(const Metadata& table) {
    return uses_field_metadata(table, "delta.invariants") ||
           std::ranges::any_of(table.schema, [](const Field& field) { return !field.nullable; });
}

constexpr auto kFeatures = std::to_array<Feature>({
    {"appendOnly", false, 2, [](const Metadata& t) { return is_on(t.properties, property::kAppendOnly); }},
    {"invariants", false, 2, has_invariants},
    {"checkConstraints", false, 3, [](const Metadata& t) { return !t.constraints.empty(); }},
    {"changeDataFeed", false, 4, [](const Metadata& t) { return is_on(t.properties, property::kChangeFeed); }},
    {"generatedColumns", false, 4,
     [](const Metadata& t) { return uses_field_metadata(t, "delta.generationExpression"); }},
    {"columnMapping", true, 5, [](const Metadata& t) { return mapping_of(t.properties) != Mapping::None; }},
    {"identityColumns", false, 6, [](const Metadata& t) { return uses_field_metadata(t, "delta.identity.start"); }},
    {"allowColumnDefaults"},
    {"deletionVectors", true, 0, [](const Metadata& t) { return is_on(t.properties, property::kDeletionVectors); }},
    {"timestampNtz", true, 0, [](const Metadata& t) { return uses_type(t, TypeKind::TimestampNtz); }},
    {"domainMetadata"},
    {"rowTracking", false, 0, [](const Metadata& t) { return is_on(t.properties, property::kRowTracking); },
     "domainMetadata"},
    {"clustering", false, 0, [](const Metadata& t) { return !t.clustering.empty(); }, "domainMetadata"},
    {"v2Checkpoint", true, 0,
     [](const Metadata& t) {
         return equals_ignore_case(lookup(t.properties, property::kCheckpointPolicy).value_or(""), "v2");
     }},
    {"vacuumProtocolCheck", true},
    {"inCommitTimestamp", false, 0, [](const Metadata& t) { return is_on(t.properties, property::kTimestamps); }},
    {"typeWidening", true, 0, [](const Metadata& t) { return is_on(t.properties, property::kTypeWidening); }},
    {"variantType", true, 0, [](const Metadata& t) { return uses_type(t, TypeKind::Variant); }},
    {"variantShredding", true, 0, [](const Metadata& t) { return is_on(t.properties, property::kVariantShredding); },
     "variantType"},
    {"materializePartitionColumns"},
    {"checkpointProtection"},
    {"icebergCompatV1", false, 0, [](const Metadata& t) { return is_on(t.properties, "delta.enableIcebergCompatV1"); },
     "", Support::Read},
    {"icebergCompatV2", false, 0, [](const Metadata& t) { return is_on(t.properties, "delta.enableIcebergCompatV2"); },
     "", Support::Read},
    {"catalogManaged", true, 0, nullptr, "", Support::None},
});

const Feature* find_feature(std::string_view name) {
    if (name.ends_with(kPreview)) name.remove_suffix(kPreview.size());
    const auto* found =
        std::ranges::find_if(kFeatures, [&](const Feature& f) { return equals_ignore_case(f.name, name); });
    return found == kFeatures.end() ? nullptr : found;
}

bool contains_feature(const FeatureNames& names, std::string_view name) {
    return names.contains(name) || names.contains(std::string(name).append(kPreview));
}

FeatureNames legacy_features(int32_t reader_version, int32_t writer_version) {
    FeatureNames names;
    for (const Feature& feature : kFeatures) {
        if (feature.legacy_writer_version == 0 || feature.legacy_writer_version > writer_version) continue;
        if (!feature.affects_readers || reader_version >= kReaderWithColumnMapping) names.emplace(feature.name);
    }
    return names;
}

std::vector<std::string> lacking(const FeatureNames& names, Support needed) {
    std::vector<std::string> missing;
    for (const std::string& name : names) {
        const Feature* feature = find_feature(name);
        if (feature == nullptr || feature->support < needed) missing.push_back(name);
    }
    return missing;
}

/// Uses the versions from before table features where they mean exactly these.
Protocol protocol_with(const FeatureNames& names) {
    Protocol protocol{.writer_version = kWriterWithFeatures, .writer_features = names};
    for (const std::string& name : names) {
        const Feature* feature = find_feature(name);
        if (feature == nullptr || !feature->affects_readers) continue;
        protocol.reader_features.insert(name);
        const int32_t version = feature->legacy_writer_version != 0 ? kReaderWithColumnMapping : kReaderWithFeatures;
        protocol.reader_version = std::max(protocol.reader_version, version);
    }
    if (protocol.reader_version == kReaderWithFeatures) return protocol;
    protocol.reader_features.clear();
    for (int32_t writer = 1; writer <= kLastLegacyWriter; ++writer) {
        if (legacy_features(protocol.reader_version, writer) == names) return {protocol.reader_version, writer};
    }
    return protocol;
}

std::optional<int32_t> take_version(Properties& properties, const char* key) {
    const auto entry = properties.extract(key);
    if (entry.empty()) return std::nullopt;
    return static_cast<int32_t>(parse_int_option(key, entry.mapped()));
}

FeatureNames take_requested_features(Properties& properties) {
    FeatureNames names;
    std::erase_if(properties, [&](const auto& entry) {
        if (!ascii_lower(entry.first).starts_with(property::kFeaturePrefix)) return false;
        const std::string name = entry.first.substr(property::kFeaturePrefix.size());
        const Feature* feature = find_feature(name);
        if (feature == nullptr) {
            fail("DELTA_UNSUPPORTED_FEATURES_IN_CONFIG", "Lochan does not know the table feature {}.", name);
        }
        if (!equals_ignore_case(entry.second, "supported") && !equals_ignore_case(entry.second, "enabled")) {
            fail("DELTA_UNSUPPORTED_FEATURE_STATUS", "Set {} to 'supported', not to '{}'.", entry.first, entry.second);
        }
        names.insert(fmt("{}{}", feature->name, name.ends_with(kPreview) ? kPreview : ""));
        return true;
    });
    return names;
}

}  // namespace

std::span<const Feature> all_features() { return kFeatures; }

FeatureNames features_of(const Protocol& protocol) {
    if (protocol.writer_version >= kWriterWithFeatures) return protocol.writer_features;
    return legacy_features(protocol.reader_version, protocol.writer_version);
}

bool has_feature(const Protocol& protocol, std::string_view name) {
    return contains_feature(features_of(protocol), name);
}

void require_readable(const Protocol& protocol, const std::string& location) {
    if (protocol.reader_version > kReaderWithFeatures) {
        fail("DELTA_INVALID_PROTOCOL_VERSION",
             "The table {} needs reader version {}, and Lochan reads up to version {}.", location,
             protocol.reader_version, kReaderWithFeatures);
    }
    if (const auto missing = lacking(protocol.reader_features, Support::Read); !missing.empty()) {
        fail("DELTA_UNSUPPORTED_FEATURES_FOR_READ", "Lochan cannot read the table {}, which uses the table feature {}.",
             location, join(missing, ", "));
    }
}

void require_writable(const Protocol& protocol, const std::string& location) {
    if (protocol.writer_version > kWriterWithFeatures) {
        fail("DELTA_INVALID_PROTOCOL_VERSION",
             "The table {} needs writer version {}, and Lochan writes up to version {}.", location,
             protocol.writer_version, kWriterWithFeatures);
    }
    if (const auto missing = lacking(protocol.writer_features, Support::ReadAndWrite); !missing.empty()) {
        fail("DELTA_UNSUPPORTED_FEATURES_FOR_WRITE", "Lochan cannot write the table {} with the table feature {}.",
             location, join(missing, ", "));
    }
}

Protocol upgraded_protocol(const std::optional<Protocol>& current, Metadata& metadata) {
    const FeatureNames before = current ? features_of(*current) : FeatureNames();
    FeatureNames names = take_requested_features(metadata.properties);
    names.insert(before.begin(), before.end());

    const auto reader = take_version(metadata.properties, property::kReaderVersion);
    const auto writer = take_version(metadata.properties, property::kWriterVersion);
    if (writer ? *writer <= kLastLegacyWriter : !current) {
        names.merge(legacy_features(reader.value_or(current ? current->reader_version : 1), writer.value_or(2)));
    }
    for (const Feature& feature : kFeatures) {
        if (feature.is_needed != nullptr && !contains_feature(names, feature.name) && feature.is_needed(metadata)) {
            names.emplace(feature.name);
        }
        const bool is_new = contains_feature(names, feature.name) && !contains_feature(before, feature.name);
        if (is_new && !feature.prerequisite.empty() && !contains_feature(names, feature.prerequisite)) {
            names.emplace(feature.prerequisite);
        }
    }
    if (uses_field_metadata(metadata, "CURRENT_DEFAULT") && !names.contains("allowColumnDefaults")) {
        fail("WRONG_COLUMN_DEFAULTS_FOR_DELTA_FEATURE_NOT_ENABLED",
             "A column DEFAULT needs the table property 'delta.feature.allowColumnDefaults' = 'supported'.");
    }
    return current && names == before ? *current : protocol_with(names);
}

Protocol merged_protocol(const Protocol& a, const Protocol& b) {
    FeatureNames names = features_of(a);
    names.merge(features_of(b));
    return names == features_of(a) ? a : protocol_with(names);
}

}  // namespace lochan::delta
