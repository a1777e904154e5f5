#pragma once

#include "connect/remote/cluster.h"
#include "files/listed.h"

namespace lochan::connect {

/// The records of CSV files as `read_files` has them, for FROM: `file`, as Spark names it; `raw` and `reason`, which
/// are NULL for a good record; and c0, c1 ... for `columns`, the positions in `listed.stored` that are to be checked.
///
/// Spark's own reader knows neither headers by name nor an end to a broken quote, so patterns find the records, and
/// `from_csv` reads their values.
std::string csv_records(Cluster& cluster, const files::Listed& listed, const std::vector<size_t>& columns);

/// Refuses the options that `csv_records` cannot follow.
void admit_csv_records(const files::Listed& listed);

/// Without the options that choose files, since Spark is given exactly those to read.
Options reading_options(const files::Listed& listed);

}  // namespace lochan::connect
