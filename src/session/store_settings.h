#pragma once

#include "plan/statement.h"

namespace lochan::session {

/// Whether a setting says how to reach S3.
bool is_store_setting(std::string_view key);

/// S3's settings are the session's. As an option one would be ignored, and as a property kept for all to read.
void refuse_store_setting(std::string_view key);

/// For Options or Properties.
template <class Map>
void refuse_store_settings(const Map& options) {
    for (const auto& option : options) refuse_store_setting(option.first);
}

/// Looks at the options and properties of a statement, but not at those of its queries.
void refuse_store_settings(const plan::Statement& statement);

}  // namespace lochan::session
