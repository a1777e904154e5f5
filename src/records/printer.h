#pragma once

#include <string>

#include "engine/chunk.h"

namespace lochan::records {

/// Prints rows as lines of text, each with its line end. Any thread may use it.
class Printer {
public:
    virtual ~Printer() = default;
    /// Appends what stands before the first row, if anything does.
    virtual void print_header(std::string& /*out*/) const {}
    /// The chunk may have more columns than the printer's schema; those are left out.
    virtual void print(const engine::Chunk& chunk, std::string& out) const = 0;
    /// Appends what stands after the last row, if anything does.
    virtual void print_footer(std::string& /*out*/) const {}
};

}  // namespace lochan::records
