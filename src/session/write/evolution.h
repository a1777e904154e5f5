#pragma once

#include "base/types.h"

namespace lochan::session {

/// How the data's struct fields find the table's.
enum class Matching : uint8_t { ByName, ByPosition };

struct Evolution {
    Matching matching = Matching::ByName;
    /// The write casts values, so a difference of types is left to the cast. Otherwise it is an error.
    bool casts = true;
    /// A column takes the data's type if that is a wider one.
    bool widens = false;
};

/// The table's columns, then those of `data` that it lacks, and likewise inside each. Columns go by name.
Schema evolved_schema(const Schema& table, const Schema& data, const Evolution& evolution);

/// Equal names, in any case, and types.
bool same_columns(const Schema& a, const Schema& b);

/// Whether each column of `data` is one of the table's, of its type but for the order of the fields in structs.
bool fits_by_name(const Schema& table, const Schema& data);

/// `a INT, b STRING`, for error messages.
std::string columns_text(const Schema& schema);

}  // namespace lochan::session
