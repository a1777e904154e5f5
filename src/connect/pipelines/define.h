#pragma once

#include "connect/translator.h"

namespace lochan::connect {

/// Adds to the client's graph what a PipelineCommand defines: an output, a flow or a SQL file.
void define_in_graph(Client& client, const Message& command);

/// Runs a Command of a client that has a graph. It may define things and ask, but change nothing.
void run_during_definition(Translator& translator, const Message& command, const Builder& response);
/// The same check for a Relation whose rows the client asks for.
void note_action_during_definition(Client& client, const Message& relation);

}  // namespace lochan::connect
