#pragma once

#include "pipeline/definition/definition.h"

namespace lochan::pipeline {

/// The dataset of this name, or the one whose quarantine table it is; else null.
const Dataset* owner_of(const Definition& definition, const Name& name);

/// Each after those that it reads or has a foreign key to, and otherwise as written. Fails on a cycle, with the file
/// and line of each of its steps.
std::vector<const Dataset*> in_dependency_order(const Definition& definition);

}  // namespace lochan::pipeline
