#pragma once

#include "connect/translator.h"

namespace lochan::connect {

plan::RelationPtr as_of_join(Translator& translator, const Message& message);
plan::RelationPtr nearest_by_join(Translator& translator, const Message& message);

}  // namespace lochan::connect
