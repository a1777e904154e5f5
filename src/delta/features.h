#pragma once

#include "delta/actions.h"

namespace lochan::delta {

enum class Support : uint8_t { None, Read, ReadAndWrite };

struct Feature {
    std::string_view name;
    /// Whether readers must know it, and not only writers.
    bool affects_readers = false;
    /// The writer version that implied it before features had names; 0 if none did.
    int32_t legacy_writer_version = 0;
    /// Whether a table with this metadata needs it; nullptr if only a request turns it on.
    bool (*is_needed)(const table::Metadata&) = nullptr;
    std::string_view prerequisite;
    Support support = Support::ReadAndWrite;
};

/// Every feature that Lochan has heard of. One that is not here has no support.
std::span<const Feature> all_features();

/// Named, or implied by an older version.
FeatureNames features_of(const Protocol& protocol);
/// Also under its "-preview" name.
bool has_feature(const Protocol& protocol, std::string_view name);

/// Refuse, by name, what the protocol demands and Lochan lacks.
void require_readable(const Protocol& protocol, const std::string& location);
void require_writable(const Protocol& protocol, const std::string& location);

/// The lowest protocol that covers `current` (nothing for a new table) and what `metadata` needs. Takes the properties
/// that ask for versions and features out of `metadata`.
Protocol upgraded_protocol(const std::optional<Protocol>& current, table::Metadata& metadata);
Protocol merged_protocol(const Protocol& a, const Protocol& b);

}  // namespace lochan::delta
