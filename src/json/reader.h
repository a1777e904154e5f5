#pragma once

#include <functional>
#include <memory>

#include "json/inference.h"
#include "records/input.h"
#include "records/output.h"

namespace lochan::json {

/// All that it takes to turn a file's records into chunks.
struct Layout {
    SparkOptions options;
    records::Output output;
    /// The members to read, and the column of the chunk for each. Those beyond `outputs` are only checked.
    Schema fields;
    std::vector<size_t> outputs;
    /// The column that takes a bad record's text.
    std::optional<size_t> corrupt_output;
    /// Told of each bad record, in the file's order. May be empty.
    std::function<void(uint64_t line, std::string raw, std::string reason)> on_bad_record;
};

/// Streams a file's records in order, parsing ahead on all cores. An array at the top gives a row for each element.
/// `path` is for messages.
std::unique_ptr<engine::Source> read(records::Input input, std::string path, Layout layout);

/// The shape of all of a file's records.
Shape infer(records::Input input, const std::string& path, const SparkOptions& options);

}  // namespace lochan::json
