#pragma once

#include "connect/translator.h"

namespace lochan::connect {

/// `spark.read.json(frame)`, and likewise for CSV and XML. It takes the whole Relation message.
plan::RelationPtr parse_texts(Translator& translator, const Message& relation);

}  // namespace lochan::connect
