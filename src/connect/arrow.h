#pragma once

#include <memory>
#include <span>
#include <string>

#include "engine/chunk.h"

// Between the engine's chunks and Arrow's IPC stream format, with Spark's mapping of types.
namespace lochan::connect {

/// Arrow and Spark Connect count a time of day in nanoseconds.
inline constexpr int64_t kNanosPerMicro = 1000;

/// Gathers rows into record batches.
class ArrowWriter {
public:
    /// `time_zone` labels TIMESTAMP columns.
    ArrowWriter(const Schema& schema, const std::string& time_zone);
    ~ArrowWriter();

    void append(std::span<const engine::Vector> columns, size_t rows);
    void append(const engine::Chunk& chunk);
    /// What has been appended since the last `finish`. The bytes are an estimate.
    size_t rows() const;
    size_t bytes() const;
    /// A whole stream: the schema and one batch, which may be empty.
    std::string finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The rows of Arrow streams that have one schema. Immutable and cheap to copy.
class ArrowRows {
public:
    explicit ArrowRows(std::vector<std::string> streams);

    const Schema& schema() const;
    uint64_t rows() const;
    /// Reads the rows as these types, which may differ from the schema's in ways that Arrow does not record.
    std::unique_ptr<engine::Source> open(engine::Types types) const;
    /// Whether `open` and `copy_to` can read a column as `type`.
    bool readable_as(size_t column, const Type& type) const;
    /// Fills a vector from a column of at most one chunk's rows.
    void copy_to(size_t column, engine::Vector& target) const;

private:
    struct Data;
    class Reader;
    std::shared_ptr<const Data> data_;
};

}  // namespace lochan::connect
