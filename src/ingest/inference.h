#pragma once

#include <span>

#include "ingest/input_file.h"

namespace lochan::ingest {

using Note = std::function<void(const std::string&)>;

/// The columns of all the files, from profiles of all their records. A column is text unless its type holds every value
/// that may be meant.
Schema infer_schema(std::span<const InputFile> files, const FileFlags& flags, const Note& note);

/// How a file writes the column at `position`, to be read as `type`: by the flags, else by the column's own values,
/// else by the file's other columns, else by the other files. Fails, naming a flag, if its values need a habit that
/// nothing shows.
Habits find_habits(const InputFile& file, size_t position, const Type& type, std::span<const InputFile> files,
                   const FileFlags& flags);

/// Whether the values so far need a habit that they do not show.
bool leaves_doubt(const ColumnProfile& column, const FileFlags& flags);

}  // namespace lochan::ingest
