#pragma once

#include "pipeline/definition/definition.h"

namespace lochan::pipeline {

/// Whether a query reads a stream, itself or through the pipeline's temporary views.
bool reads_stream(const Definition& definition, const Query& query);

/// Fails on flows or rules that do not suit their dataset.
void validate_definition(const Definition& definition);

}  // namespace lochan::pipeline
