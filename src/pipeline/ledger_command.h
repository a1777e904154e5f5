#pragma once

#include "pipeline/definition/load.h"

/// The body of `lochan ledger`, which lochan-server shares for pipelines that need Python.
namespace lochan::pipeline {

struct LedgerCommand {
    std::string lake;
    /// As SQL names it. If empty, every table of the lake's pipelines.
    std::string table;
    /// Needed with `show` if the table has several.
    std::string flow;
    /// At most one of these three is set.
    std::string show;
    std::string trace;
    bool lineage = false;
    /// "text", "csv", "json" or "openlineage".
    std::string format = "text";
};

/// To hand a command to another program.
std::string encode(const LedgerCommand& command);
LedgerCommand decode_ledger_command(const std::string& text);

/// Whether it replays a pipeline that has Python files.
bool needs_python(const LedgerCommand& command);

/// Prints to standard output, and throws what goes wrong.
void ledger_command(const LedgerCommand& command, const ReadPython& read_python = {});

}  // namespace lochan::pipeline
