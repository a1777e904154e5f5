#pragma once

#include <duckdb.h>

#include <deque>
#include <exception>
#include <mutex>

#include "engine/query.h"

namespace lochan::engine {

/// The kernels and sources of one query. Its text names each by a number that the engine's callbacks look up.
class QueryObjects {
public:
    QueryObjects() = default;
    QueryObjects(const QueryObjects&) = delete;
    QueryObjects& operator=(const QueryObjects&) = delete;
    ~QueryObjects();

    std::string call(std::shared_ptr<const Kernel> kernel, std::span<const std::string> arguments);
    std::string scan(OpenSource open, Types types, std::optional<uint64_t> estimated_rows);
    /// What opens the rows of `sql`, if that only selects all of one of our sources; else null.
    OpenSource plain_source(std::string_view sql) const;
    void hold(std::shared_ptr<const Materialized> rows) { materialized_.push_back(std::move(rows)); }

    /// Keeps the exception being handled, and gives the text that stands for it while it crosses the engine.
    std::string keep_current_exception();
    /// Throws the exception that the engine's error message stands for, if there is one.
    void rethrow_if_kept(std::string_view message);

private:
    struct KeptException {
        std::string token;
        std::exception_ptr exception;
    };

    std::map<const Kernel*, int64_t> kernel_ids_;
    std::vector<int64_t> ids_;
    std::vector<std::shared_ptr<const Materialized>> materialized_;
    std::mutex mutex_;
    std::deque<KeptException> exceptions_;
    uint64_t exception_count_ = 0;
};

void register_source_function(duckdb_connection connection);

}  // namespace lochan::engine
