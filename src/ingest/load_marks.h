#pragma once

#include <memory>
#include <string>

#include "records/input.h"
#include "table/transaction.h"

namespace lochan::ingest {

/// How much of a file a table has. It is kept in the table's transaction ids, so it commits with the rows.
struct LoadMark {
    /// How often the file has been loaded.
    int64_t loads = 0;
    /// The length and the hash of the text that was loaded: unpacked, in UTF-8, without a byte order mark.
    int64_t bytes = 0;
    int64_t hash = 0;
};

/// All zero if `table` is null, or has not seen the file.
LoadMark read_mark(const table::Snapshot* table, const std::string& path);
void write_mark(table::Transaction& transaction, const std::string& path, const LoadMark& mark);

/// Hashes all that is taken from an input.
class TextHash {
public:
    explicit TextHash(records::Input& input);

    int64_t bytes() const;
    int64_t hash() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

enum class Change : uint8_t { None, Grown, Other };

struct Resumed {
    Change change;
    /// The number of the line on which the input stands.
    uint64_t line;
};

/// Takes the text that was loaded before from a fresh input, and says whether it is still the same.
Resumed skip_loaded_text(records::Input& input, const TextHash& hash, const LoadMark& mark);

}  // namespace lochan::ingest
