#pragma once

#include <map>
#include <set>

#include "csv/convert.h"
#include "ingest/ingest.h"
#include "ingest/load_marks.h"

namespace lochan::ingest {

/// The bad records of one load.
///
/// It commits before the table does, so no record is lost between the two commits. If a load is killed there, the
/// quarantine's count of a file's loads is ahead of the table's; the next try then leaves out the records that it has.
class Quarantine {
public:
    Quarantine(session::Session& session, const Name& table, std::string_view format);

    /// `load` is the number that this load of the file will have in the table.
    void begin_file(const std::string& path, int64_t load);
    void add(csv::BadRecord record);
    void commit();

private:
    void find_earlier_records();
    void flush();

    session::Session& session_;
    std::unique_ptr<table::Transaction> transaction_;
    std::string path_;
    int64_t load_ = 0;
    /// The line, and a hash of the text, of each record that an unfinished load left here.
    std::set<std::pair<int64_t, size_t>> earlier_;
    std::vector<Row> rows_;
    size_t buffered_bytes_ = 0;
    std::map<std::string, int64_t> loads_with_records_;
};

/// Commits a transaction that has added files, with the metrics that history shows for an append.
void commit_append(table::Transaction& transaction);

}  // namespace lochan::ingest
