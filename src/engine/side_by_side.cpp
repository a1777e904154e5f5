#include "engine/side_by_side.h"

#include <duckdb.h>

namespace lochan::engine {

Chunk side_by_side(Chunk left, Chunk right) {
    Types types = left.types();
    types.insert(types.end(), right.types().begin(), right.types().end());
    Chunk both(std::make_shared<const Types>(std::move(types)));
    both.set_rows(left.rows());
    size_t column = 0;
    for (Chunk* part : {&left, &right}) {
        for (size_t i = 0; i < part->types().size(); ++i) {
            duckdb_vector_reference_vector(
                duckdb_data_chunk_get_vector(static_cast<duckdb_data_chunk>(both.handle()), column++),
                duckdb_data_chunk_get_vector(static_cast<duckdb_data_chunk>(part->handle()), i));
        }
        if (part->holds_buffers()) both.hold(std::make_shared<Chunk>(std::move(*part)));
    }
    return both;
}

}  // namespace lochan::engine
