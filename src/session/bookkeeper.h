#pragma once

#include <mutex>

#include "ledger/count.h"
#include "ledger/lineage.h"
#include "session/execution.h"

/// The row ledger for what a session writes by itself, outside any pipeline.
namespace lochan::session {

/// Some rows behind a figure, as text. They are kept because a script cannot be asked for them later.
struct KeptRows {
    std::vector<std::string> columns;
    std::vector<std::vector<std::optional<std::string>>> rows;
};

/// One write. The last to each Delta or Iceberg table is stored in its folder.
struct Account {
    ledger::Job job;
    ledger::Ledger ledger;
    ledger::Lineage lineage;
    /// By `key_of` their figure.
    std::map<std::string, KeptRows> kept_rows;

    static std::string key_of(const ledger::Figure& figure);
};

/// Nothing if the table at this location has none.
std::optional<Account> read_account(storage::Storage& storage, const std::string& location);

/// Accounts for one session's writes. Any thread may use it.
class Bookkeeper {
public:
    /// From now on `print` gets the ledger of each of the session's writes. `job` names them in their lineage.
    static void start(Session& session, std::string job, std::function<void(const std::string&)> print);

    Bookkeeper(std::string job, std::function<void(const std::string&)> print);

    /// What has been counted, and what later queries may ask of it.
    struct Entry {
        Account account;
        /// Null if the rows may be only a part of their table.
        resolved::PlanPtr definition;
    };

    /// Calls `write`, as `ledger::count_while_writing` does.
    Entry count(Execution& execution, const resolved::PlanPtr& rows, const ledger::Write& write);

    /// Prints the account and stores it. Plain files have no version, and their account lasts only as long as the
    /// session.
    void record(Execution& execution, Entry entry, const ledger::Source& target, bool is_whole);

    /// `Execution::materialize`, such that the account of a later write goes on through the stored rows.
    Execution::Stored cache(Execution& execution, const resolved::PlanPtr& rows);

private:
    struct Cached {
        std::weak_ptr<const resolved::DataSource> source;
        Entry entry;
    };

    std::optional<Entry> find_written(Execution& execution, const ledger::Source& source);
    std::optional<Entry> find_cached(const resolved::Plan& plan);

    std::string job_;
    std::function<void(const std::string&)> print_;
    std::mutex mutex_;
    /// By location.
    std::map<std::string, Entry> written_;
    std::vector<Cached> cached_;
};

/// One write, which is accounted for if the session has a bookkeeper.
class AccountedWrite {
public:
    explicit AccountedWrite(Execution& execution) : execution_(execution) {}

    /// `write` may be called again after it has failed.
    void run(const resolved::PlanPtr& rows, const ledger::Write& write);
    /// After the commit.
    void record(const Name& name, const table::Snapshot& table);
    /// `is_whole` if the rows are all that the folder now holds.
    void record(const std::string& folder, bool is_whole);

private:
    Execution& execution_;
    std::optional<Bookkeeper::Entry> entry_;
};

}  // namespace lochan::session
