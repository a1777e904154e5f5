#pragma once

#include <memory>
#include <string>

#include "records/printer.h"

namespace lochan::files {

using RowPrinter = records::Printer;

/// RFC 4180 with a header. Values are as `CAST(value AS STRING)` gives them; NULL is empty, and an empty string `""`.
std::unique_ptr<RowPrinter> csv_printer(const Schema& schema, const std::string& time_zone);

/// One object for each row, as `to_json` gives it, but with NULL fields kept and times to the microsecond.
std::unique_ptr<RowPrinter> json_printer(const Schema& schema, const std::string& time_zone);

}  // namespace lochan::files
