#include "engine/arrow_export.h"

#include "base/error.h"
#include "engine/database.h"
#include "engine/logical_type.h"

namespace lochan::engine {

void export_chunk(const Chunk& chunk, ArrowArray& array) {
    const Connection connection;
    duckdb_arrow_options given = nullptr;
    duckdb_connection_get_arrow_options(connection.handle(), &given);
    const Owned<duckdb_arrow_options, duckdb_destroy_arrow_options> options(given);
    const Owned<duckdb_error_data, duckdb_destroy_error_data> error(
        duckdb_data_chunk_to_arrow(options.get(), static_cast<duckdb_data_chunk>(chunk.handle()), &array));
    if (error.get() != nullptr) {
        fail("INTERNAL_ERROR", "The rows could not be given to Arrow: {}",
             std::string_view(duckdb_error_data_message(error.get())));
    }
}

}  // namespace lochan::engine
