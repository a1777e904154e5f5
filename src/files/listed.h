#pragma once

#include "files/listing.h"
#include "plan/resolved_plan.h"
#include "records/options.h"

namespace lochan::files {

/// What a scan of plain files reads, for an engine that reads them itself.
struct Listed {
    Format format = Format::Parquet;
    Options options;
    bool standard_defaults = false;
    records::Settings settings;
    /// The first columns of the source, which the files hold. Their partition values follow.
    Schema stored;
    std::vector<File> files;
};

/// Nothing unless `open` made the source.
std::optional<Listed> listed_files(const resolved::DataSource& source, const resolved::ScanRequest& request);

/// The file's `_metadata`, without `row_index`.
Value metadata_of(const storage::Entry& file);
Type metadata_type(bool with_row_index);

}  // namespace lochan::files
