#pragma once

#include "connect/translator.h"

// `DataFrame.na`.
namespace lochan::connect {

plan::RelationPtr fill_missing(Translator& translator, const Message& message);
plan::RelationPtr drop_missing(Translator& translator, const Message& message);
plan::RelationPtr replace_values(Translator& translator, const Message& message);

}  // namespace lochan::connect
