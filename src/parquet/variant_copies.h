#pragma once

#include "engine/query.h"
#include "parquet/footer.h"

/// The engine decodes a column that is marked as a VARIANT itself, and loses the difference between a variant's null
/// and SQL's NULL. It cannot be told not to, so it is given copies of such files without the mark.
namespace lochan::parquet {

/// Turns marked groups into plain ones; false if there was none.
bool unmark_variants(Element& element);

/// The local paths of copies that last as long as `query`.
std::vector<std::string> copy_unmarked(engine::Query& query, storage::Storage& storage,
                                       const std::vector<std::string>& paths);

}  // namespace lochan::parquet
