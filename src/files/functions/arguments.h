#pragma once

#include "functions/registry.h"
#include "records/options.h"

/// What the CSV, JSON and XML functions share.
namespace lochan::files {

functions::Family csv_family();
functions::Family json_family();
functions::Family xml_family();

records::Settings settings_of(const functions::Call& call);

/// A constant map of strings; none if the call has no such argument.
Options options_argument(const functions::Call& call, size_t index);
/// A constant DDL string, with every part nullable.
Type schema_argument(const functions::Call& call, size_t index);
/// The constant text whose schema is asked for.
std::string sample_argument(functions::Call& call);

/// Fails for DROPMALFORMED, since a function cannot drop a row.
void require_row_keeping_mode(const functions::Call& call, records::ParseMode mode);

/// A kernel over the first argument alone, which is also all that the column's name shows.
resolved::ExprPtr over_first_argument(functions::Call& call, engine::Kernel::Run run, Type result);

}  // namespace lochan::files
