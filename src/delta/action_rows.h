#pragma once

#include "delta/actions.h"

/// Actions as typed values, from which both a commit's JSON and a checkpoint's Parquet are made.
namespace lochan::delta {

/// The first ones are, in this order, the columns of a checkpoint.
enum class ActionKind : uint8_t { Transaction, Add, Remove, Metadata, Protocol, Domain, ChangeFile, Info };

/// The action's name in the log, and its struct type.
const Field& action_field(ActionKind kind);

Value to_value(const AppTransaction& transaction);
Value to_value(const MetadataAction& metadata);
Value to_value(const Protocol& protocol);
Value to_value(const Domain& domain);
/// `kind` is Add, Remove or ChangeFile.
Value to_value(const FileAction& file, ActionKind kind);

/// The text of a commit file.
std::string to_json_lines(const Actions& actions);

}  // namespace lochan::delta
