#include "engine/gatherer.h"

#include <numeric>

#include "engine/logical_type.h"

namespace lochan::engine {
namespace {

constexpr size_t kSmallRows = kChunkRows / 4;
/// A few are not worth the copy.
constexpr size_t kSmallChunksPassed = 16;

}  // namespace

void append_rows(Chunk& to, std::span<const Vector> columns, size_t rows) {
    const Owned<duckdb_selection_vector,
                [](duckdb_selection_vector* handle) { duckdb_destroy_selection_vector(*handle); }>
        all(duckdb_create_selection_vector(rows));
    sel_t* positions = duckdb_selection_vector_get_data_ptr(all.get());
    std::iota(positions, positions + rows, 0);
    for (size_t i = 0; i < columns.size(); ++i) {
        duckdb_vector_copy_sel(static_cast<duckdb_vector>(columns[i].handle()),
                               static_cast<duckdb_vector>(to.column(i).handle()), all.get(), rows, 0, to.rows());
    }
    to.set_rows(to.rows() + rows);
}

void Gatherer::add(Chunk chunk) {
    if (chunk.rows() > kSmallRows || ++small_chunks_ <= kSmallChunksPassed) {
        flush();
        return pass_on_(std::move(chunk));
    }
    if (gathered_ && gathered_->rows() + chunk.rows() > kChunkRows) flush();
    if (!gathered_) gathered_.emplace(std::make_shared<const Types>(chunk.types()));
    std::vector<Vector> columns;
    columns.reserve(chunk.types().size());
    for (size_t i = 0; i < chunk.types().size(); ++i) columns.push_back(chunk.column(i));
    append_rows(*gathered_, columns, chunk.rows());
}

void Gatherer::flush() {
    if (gathered_) pass_on_(*std::exchange(gathered_, std::nullopt));
}

}  // namespace lochan::engine
