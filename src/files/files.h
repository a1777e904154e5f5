#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/chunk.h"
#include "storage/storage.h"

namespace lochan::resolved {
class DataSource;
}

namespace lochan::files {

enum class Format : uint8_t { Csv, Json, Parquet, Text, Xml };

/// By the name that USING takes, in any case.
std::optional<Format> find_format(std::string_view name);
std::string_view format_name(Format format);

struct File;

/// A record of a CSV or JSON file that does not fit the schema.
struct BadRecord {
    std::string path;
    uint64_t line = 0;
    std::string raw;
    std::string reason;
};

/// Plain files to read as one relation.
struct Read {
    /// Only `read_files` may leave it out: then the option "format" decides, or else the files' extension.
    std::optional<Format> format;
    /// Absolute paths of files or folders, or globs.
    std::vector<std::string> paths;
    /// Inferred from the files if absent. It may include partition columns.
    std::optional<Schema> schema;
    /// Spark's options for the format.
    Options options;
    /// For `read_files`: a CSV file follows RFC 4180, has a header, is matched by name, and has its types inferred.
    bool standard_defaults = false;
    /// For a catalog table: its folder may be missing or empty, and these columns of `schema` come from folder names.
    bool is_table = false;
    std::vector<std::string> partition_columns;
    /// Some of what `list_files` gave, to be read in this order. If null, the paths are listed.
    std::shared_ptr<const std::vector<File>> chosen;
    /// Told of each record that the mode DROPMALFORMED leaves out, at each scan, from any thread. With it, every column
    /// is checked, whichever a query uses.
    std::function<void(BadRecord)> on_bad_record;

    std::string time_zone = "UTC";
    /// Any other setting of the session, by Spark's key. May be empty, and is called only during `open`.
    std::function<std::optional<std::string>(std::string_view key)> setting;
    /// Told when Spark's defaults misread a file. May be empty. Any thread may call it, for as long as scans run.
    std::function<void(const std::string& message)> warn;
};

/// Lists the files and settles the schema: the files' columns, then the partition columns, with `_metadata` hidden.
/// Fails with PATH_NOT_FOUND or UNABLE_TO_INFER_SCHEMA as Spark does.
std::shared_ptr<const resolved::DataSource> open(std::shared_ptr<storage::Storage> storage, Read read);

/// Adds `from_json`, `to_csv` and their kin to the function registry; see `functions::add_family`.
void register_functions();

enum class WriteMode : uint8_t {
    Append,
    /// Replaces all that is in the folder, or under `Write::static_partition`.
    Overwrite,
    /// Replaces only the partitions that receive rows.
    OverwritePartitions,
};

struct Write {
    Format format = Format::Parquet;
    std::string folder;
    /// One field for each column of the rows, partition columns included.
    Schema schema;
    std::vector<std::string> partition_columns;
    WriteMode mode = WriteMode::Append;
    /// For `INSERT OVERWRITE ... PARTITION (a = 1)`: the values of the first partition columns.
    Row static_partition;
    Options options;
    std::string time_zone = "UTC";
};

struct Written {
    uint64_t rows = 0;
    uint64_t files = 0;
};

/// Writes the rows as Spark lays them out. New files stay hidden until all are whole and durable, and old ones are
/// removed only after that, so `rows` may read the folder that it replaces.
Written write(storage::Storage& storage, engine::Source& rows, const Write& write);

}  // namespace lochan::files
