#pragma once

#include "functions/registry.h"

namespace lochan::functions {

/// Checks the number of a call's arguments against `Function::parameters`, puts named ones in their places and adds
/// the defaults that it declares.
void arrange_arguments(const Function& function, Call& call);

}  // namespace lochan::functions
