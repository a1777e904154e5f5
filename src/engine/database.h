#pragma once

#include <duckdb.h>

#include <string>

namespace lochan::engine {

/// A connection to the process's one database, borrowed from a pool. The first one opens the database.
class Connection {
public:
    Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection();

    duckdb_connection handle() const { return handle_; }

private:
    duckdb_connection handle_;
};

}  // namespace lochan::engine
