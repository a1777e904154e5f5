#pragma once

#include "parquet/file_column.h"
#include "parquet/scan.h"

namespace lochan::parquet {

/// As `find_child`, but in a file without ids only under the names that `Scan::names` gives.
std::optional<size_t> find_mapped(const FileColumn& parent, const Field& wanted, const std::optional<NamesById>& names);

/// Writes the engine SQL that turns what one layout of file holds into a scan's columns.
class Conversion {
public:
    Conversion(engine::Query& query, const Scan& scan, const std::string& path)
        : query_(query), scan_(scan), path_(path) {}

    /// `wanted`, taken from among the children of `parent`; `child_sql` gives the engine's expression for one of those.
    std::string field_sql(const FileColumn& parent, const Field& wanted,
                          const std::function<std::string(size_t child)>& child_sql);

private:
    std::string value_sql(const std::string& sql, const FileColumn& stored, const Field& wanted);
    std::string struct_sql(const std::string& sql, const FileColumn& stored, const Schema& fields);
    std::string leaf_sql(const std::string& sql, const FileColumn& stored, const Field& wanted);
    [[noreturn]] void mismatch(const FileColumn& stored, const Field& wanted) const;

    engine::Query& query_;
    const Scan& scan_;
    const std::string& path_;
    int lambda_count_ = 0;
};

}  // namespace lochan::parquet
