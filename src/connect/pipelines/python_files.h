#pragma once

#include "pipeline/definition/load.h"

namespace lochan::connect {

/// A pipeline::ReadPython. It serves Spark Connect, on the pipeline's own session, to a Python process that runs the
/// files, and returns when that has ended.
void read_python_files(const pipeline::Spec& spec, pipeline::Declarations& declarations);

}  // namespace lochan::connect
