#pragma once

#include <memory>
#include <string>

#include "engine/chunk.h"

namespace lochan::files {

/// Prints rows as lines of text, each ending in a line break.
class RowPrinter {
public:
    virtual ~RowPrinter() = default;
    /// Appends what stands before the first row, if anything does.
    virtual void print_header(std::string& out) const = 0;
    virtual void print(const engine::Chunk& chunk, std::string& out) const = 0;
};

/// RFC 4180 with a header. Values are as `CAST(value AS STRING)` gives them; NULL is empty, and an empty string `""`.
std::unique_ptr<RowPrinter> csv_printer(const Schema& schema, const std::string& time_zone);

/// One object for each row, as `to_json` gives it, but with NULL fields kept.
std::unique_ptr<RowPrinter> json_printer(const Schema& schema, const std::string& time_zone);

}  // namespace lochan::files
