#pragma once

#include "connect/remote/cluster.h"
#include "files/listed.h"

/// Plain files as relations in Spark SQL, for FROM, with columns c0, c1 ...
namespace lochan::connect {

/// `columns` are positions in `schema`, which has the source's columns and then its `_metadata`.
std::string file_relation(Cluster& cluster, const files::Listed& listed, const Schema& schema,
                          const std::vector<size_t>& columns);

/// Every record of CSV or JSON files, with all the columns of `schema`, and then the file's path, the record's text
/// and what is wrong with it. The last two are NULL for a good record.
std::string checked_file_relation(Cluster& cluster, const files::Listed& listed, const Schema& schema);

/// Refuses what Spark could not read as Lochan does.
void admit_files(const files::Listed& listed);

}  // namespace lochan::connect
