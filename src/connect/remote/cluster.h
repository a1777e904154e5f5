#pragma once

#include "connect/remote/channel.h"
#include "session/session.h"

namespace lochan::connect {

/// Files for Spark to read.
struct SparkRead {
    std::string format;
    std::vector<std::string> paths;
    Schema schema;
    Options options;
    /// Spark SQL over the files' columns and `_metadata`: the columns of the result.
    std::vector<std::string> items;
};

/// Parquet files for Spark to write, from a query that gives c0, c1 ...
struct SparkWrite {
    std::string query;
    /// Stored under their stored names and ids.
    Schema columns;
    /// Spark SQL over the query's columns. Rows for which one differs go to separate files.
    std::vector<std::string> keys;
};

/// What a write left in the scratch folder. No file is empty.
struct ScratchFiles {
    std::vector<std::string> paths;
    uint64_t rows = 0;
};

/// Spark, for one run: a session there that has the settings of ours, and a scratch folder in the lake that both
/// can reach. Dropping it removes that folder.
class Cluster {
public:
    Cluster(std::string_view address, session::Session& session);
    Cluster(const Cluster&) = delete;
    Cluster& operator=(const Cluster&) = delete;
    ~Cluster();

    session::Session& session() const { return session_; }
    storage::Storage& storage() const { return *storage_; }

    /// Has Spark analyze a query, and fails as it does.
    void check(const std::string& query);
    std::vector<Row> collect(const std::string& query, const engine::Types& types);
    /// The same for a query whose answer cannot change during the run, which is asked only once.
    const std::vector<Row>& collect_once(const std::string& query, const engine::Types& types);
    /// The name of a view of the files.
    std::string view_of(const SparkRead& read);
    ScratchFiles write(const SparkWrite& write);
    /// A path in the scratch folder that is not taken.
    std::string scratch_path();

    /// For Spark's session alone, from the next call on.
    Properties own_settings;

private:
    void call(std::string_view method, const Builder& request,
              const std::function<void(const Message&)>& on_response = {});
    void send_settings();

    Channel channel_;
    session::Session& session_;
    std::shared_ptr<storage::Storage> storage_;
    /// Empty until it is needed.
    std::string scratch_;
    size_t scratch_count_ = 0;
    Properties sent_settings_;
    /// By a text that says all that was asked for.
    std::map<std::string, std::string> views_;
    std::map<std::string, std::vector<Row>> answers_;
};

}  // namespace lochan::connect
