#pragma once

#include "connect/translator.h"

// Python functions from rows to any number of rows.
namespace lochan::connect {

/// `mapInPandas` and `mapInArrow`.
plan::RelationPtr map_batches(Translator& translator, const Message& message);

/// `applyInPandas` and `applyInArrow`, after `groupBy` and after `cogroup`.
plan::RelationPtr map_groups(Translator& translator, const Message& message);
plan::RelationPtr map_cogroups(Translator& translator, const Message& message);

}  // namespace lochan::connect
