#include "sql/print.h"

namespace lochan::sql {

std::string quote_string(std::string_view text) {
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

}  // namespace lochan::sql
