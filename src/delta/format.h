#pragma once

#include "table/table.h"

namespace lochan::delta {

std::shared_ptr<table::Format> make_format(table::Context context);

}  // namespace lochan::delta
