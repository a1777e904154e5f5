#pragma once

#include "ingest/load_marks.h"
#include "ingest/profile.h"
#include "ingest/spelling.h"

namespace lochan::ingest {

/// One file of a load, and what is known of it so far.
struct InputFile {
    storage::Entry entry;
    FileShape shape;
    /// What the table has of it already. With `bytes` 0, the file is loaded from its start.
    LoadMark mark;
    FileProfile profile;
    /// For each of the table's columns, its position in this file.
    std::vector<std::optional<size_t>> positions;
};

/// Runs `step`, and puts the file's name, and the flag that may help, into what it throws.
void about_file(const std::string& path, const FileFlags& flags, const std::function<void()>& step);

}  // namespace lochan::ingest
