#pragma once

#include <functional>

#include "pipeline/definition/definition.h"
#include "session/session.h"

/// Reads a pipeline's files. Nothing is written, and every error names its file and line.
namespace lochan::pipeline {

class Declarations;

/// `path` is the spec itself, or a folder at or below the one that holds it.
Spec read_spec(const std::string& path);

/// Changes when the spec or the text of any of its files does.
std::string fingerprint_of_files(const Spec& spec);

/// Runs the pipeline's Python files, after its SQL files have been read. Only lochan-server has one.
using ReadPython = std::function<void(const Spec& spec, Declarations& declarations)>;

/// Gives the session the spec's configuration, and its catalog and database as the current ones, whether or not that
/// database exists yet. Then reads every file. The plans may hold on to the session.
Definition load_definition(Spec spec, session::Session& session, const ReadPython& read_python = {});

}  // namespace lochan::pipeline
