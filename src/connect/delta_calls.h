#pragma once

#include "connect/translator.h"

// `DeltaTable`. Its messages travel as extensions; each of these takes the google.protobuf.Any.
namespace lochan::connect {

/// A table's rows, history or detail.
plan::RelationPtr delta_relation(Translator& translator, const Message& extension);

/// The client sends changes as relations, too. Carries one out and gives its metrics, or else is `delta_relation`.
plan::RelationPtr run_delta_relation(Translator& translator, const Message& extension);

void run_delta_command(session::Session& session, const Message& extension);

}  // namespace lochan::connect
