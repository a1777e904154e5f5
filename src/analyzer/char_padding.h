#pragma once

#include "analyzer/analysis.h"

namespace lochan::analyzer {

/// A CHAR(n) column is stored padded, so Spark pads what it is compared with. If `call` compares such a column with
/// constants or with another, this pads its arguments to one length.
void pad_char_comparison(const Analysis& analysis, const Scope& scope, functions::Call& call);

}  // namespace lochan::analyzer
