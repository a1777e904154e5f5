#pragma once

#include <memory>
#include <span>

#include "files/listing.h"
#include "records/options.h"
#include "records/output.h"

namespace lochan::files {

/// What one scan wants of a file.
struct Projection {
    /// All the columns that the files hold.
    Schema schema;
    /// Positions in `schema`, which become the first columns of the output.
    std::vector<size_t> columns;
    records::Output output;
};

/// A format that Lochan parses itself, with the options of one read. Any thread may use it.
class TextFormat {
public:
    virtual ~TextFormat() = default;
    virtual Schema infer(std::span<const File> files) const = 0;
    /// Fails if the format cannot be read with this schema.
    virtual void check(const Schema& schema) const = 0;
    virtual std::unique_ptr<engine::Source> read(const std::string& path, Projection projection) const = 0;
};

using StoragePtr = std::shared_ptr<storage::Storage>;

std::shared_ptr<const TextFormat> csv_format(StoragePtr storage, const Read& read, const records::Settings& settings);
std::shared_ptr<const TextFormat> json_format(StoragePtr storage, const Read& read, const records::Settings& settings);
std::shared_ptr<const TextFormat> xml_format(StoragePtr storage, const Read& read, const records::Settings& settings);
std::shared_ptr<const TextFormat> lines_format(StoragePtr storage, const Read& read);

/// Fails unless the schema is one STRING column, as the format `text` needs.
void require_one_string(const Schema& schema);

}  // namespace lochan::files
