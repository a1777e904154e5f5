#include "pipeline/records.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <ranges>

#include "pipeline/json_form.h"
#include "session/state.h"

namespace lochan::pipeline {
namespace {

constexpr size_t kRecordsKept = 1000;
constexpr auto kWriteInterval = std::chrono::milliseconds(200);
constexpr int64_t kHeartbeatMs = 2000;
/// A run on another machine that has been silent for this long counts as interrupted.
constexpr int64_t kSilenceMs = 60'000;

constexpr auto kRecordTables = std::to_array<std::string_view>({
    "CREATE SCHEMA IF NOT EXISTS lochan COMMENT 'The records of pipeline runs'",

    R"(CREATE TABLE IF NOT EXISTS lochan.run_reports (
         pipeline STRING, run BIGINT, kind STRING, undone_run BIGINT, executor STRING, state STRING,
         started_ms BIGINT, updated_ms BIGINT, error STRING,
         tables ARRAY<STRUCT<name: STRING, kind: STRING, state: STRING, method: STRING, reason: STRING,
           update: STRUCT<run: BIGINT, started_ms: BIGINT, ended_ms: BIGINT, version: BIGINT, rows_written: BIGINT,
             rows_removed: BIGINT, rows_quarantined: BIGINT, rows: BIGINT,
             rules: ARRAY<STRUCT<name: STRING, action: STRING, violations: BIGINT>>,
             flows: ARRAY<STRUCT<name: STRING, ledger: STRUCT<steps: ARRAY<STRUCT<kind: STRING, text: STRING,
               rows_in: BIGINT, rows_out: BIGINT,
               figures: ARRAY<STRUCT<cause: STRING, text: STRING, sign: INT, rows: BIGINT>>>>>>>>>>,
         checks ARRAY<STRUCT<name: STRING, state: STRING>>,
         warnings ARRAY<STRUCT<kind: STRING, table: STRING, message: STRING>>)
       USING json OPTIONS (recursiveFileLookup true))",

    R"(CREATE VIEW IF NOT EXISTS lochan.runs AS
       SELECT pipeline, run, kind, state, timestamp_millis(started_ms) AS started,
              updated_ms - started_ms AS duration_ms, executor, undone_run, nullif(error, '') AS error
       FROM lochan.run_reports)",

    R"(CREATE VIEW IF NOT EXISTS lochan.run_tables AS
       SELECT pipeline, run, t.name AS table_name, t.kind, t.state, t.method, t.reason, u.version, u.rows_written,
              u.rows_removed, u.rows_quarantined, u.rows AS rows_in_table, u.ended_ms - u.started_ms AS duration_ms
       FROM (SELECT pipeline, run, t, if(t.update.run = run, t.update, NULL) AS u
             FROM lochan.run_reports LATERAL VIEW explode(tables) AS t))",

    R"(CREATE VIEW IF NOT EXISTS lochan.run_ledger AS
       SELECT pipeline, run, t.name AS table_name, f.name AS flow, position + 1 AS step, s.kind AS step_kind,
              s.text AS step_text, s.rows_in, s.rows_out, g.cause, g.text AS cause_text, g.sign, g.rows AS row_count
       FROM lochan.run_reports LATERAL VIEW explode(tables) AS t LATERAL VIEW explode(t.update.flows) AS f
            LATERAL VIEW posexplode(f.ledger.steps) AS position, s LATERAL VIEW OUTER explode(s.figures) AS g
       WHERE t.update.run = run)",

    R"(CREATE VIEW IF NOT EXISTS lochan.run_rules AS
       SELECT pipeline, run, t.name AS table_name, r.name AS rule, r.action, r.violations
       FROM lochan.run_reports LATERAL VIEW explode(tables) AS t LATERAL VIEW explode(t.update.rules) AS r
       WHERE t.update.run = run)",

    R"(CREATE VIEW IF NOT EXISTS lochan.run_warnings AS
       SELECT pipeline, run, nullif(w.table, '') AS table_name, w.kind, w.message
       FROM lochan.run_reports LATERAL VIEW explode(warnings) AS w)",
});

void define_record_tables(const Home& home) {
    session::Session session({.lake = home.session.lake(), .storage = home.session.storage()});
    session::Execution execution(session.state());
    if (execution.find({"lochan", "run_reports"}) && execution.find({"lochan", "run_warnings"})) return;
    for (const std::string_view statement : kRecordTables) session.sql(statement);
}

/// Tells apart the places in which a process id means one thing.
std::string process_scope() {
    std::array<char, 256> host{};
    std::array<char, 64> ids{};
    gethostname(host.data(), host.size() - 1);
    const ssize_t length = readlink("/proc/self/ns/pid", ids.data(), ids.size());
    return fmt("{} {}", host.data(), std::string_view(ids.data(), std::max<ssize_t>(length, 0)));
}

/// Also if its parent has not collected it yet.
bool is_gone(int64_t process) { return access(fmt("/proc/{}/exe", process).c_str(), F_OK) != 0 && errno == ENOENT; }

std::string encode_record(const Report& report) {
    nlohmann::json json = report;
    if (!report.has_ended()) json["process"] = {{"scope", process_scope()}, {"id", getpid()}};
    // So that two runs never take one file for their own.
    json["writer"] = random_uuid();
    return encode_own_file(std::move(json));
}

struct Record {
    Report report;
    /// The file still says that it is running.
    bool is_outdated = false;
};

std::optional<Record> read_record(storage::Storage& storage, const std::string& path) try {
    const auto json = read_own_file(storage, path);
    if (!json) return std::nullopt;
    Record record{*json};
    if (record.report.has_ended()) return record;
    const nlohmann::json& process = json->at("process");
    const bool has_exited = process.at("scope") == process_scope() && is_gone(process.at("id"));
    if (!has_exited && clock_ms() - record.report.updated_ms < kSilenceMs) return record;
    record.is_outdated = true;
    record.report.state = RunState::Interrupted;
    for (TableReport& table : record.report.tables) {
        if (table.state == TableState::Running || table.state == TableState::Waiting)
            table.state = TableState::NotUpdated;
    }
    return record;
} catch (const nlohmann::json::exception&) {
    fail_damaged(path);
}

}  // namespace

Recorder::Recorder(Home home, Report& report, int64_t after) : home_(std::move(home)) {
    storage::Storage& storage = home_.storage();
    const std::string folder = home_.records_folder();
    const std::vector<int64_t> numbers = numbers_in(storage, folder);
    if (numbers.empty() || !report.has_ended()) define_record_tables(home_);
    report.run = std::max(after, numbers.empty() ? 0 : numbers.back());
    do {
        path_ = numbered_file(folder, ++report.run);
    } while (!claim_file(storage, path_, encode_record(report)));

    for (const int64_t number : std::views::reverse(numbers)) {
        const auto record = read_record(storage, numbered_file(folder, number));
        if (!record || (record->report.has_ended() && !record->is_outdated)) break;
        if (record->is_outdated) storage.replace(numbered_file(folder, number), encode_record(record->report));
    }
    for (size_t i = 0; i + kRecordsKept <= numbers.size(); ++i) storage.remove(numbered_file(folder, numbers[i]));
    latest_ = report;
    if (!report.has_ended()) writer_ = std::jthread([this](const std::stop_token& stop) { keep_writing(stop); });
}

void Recorder::update(const Report& report) {
    const std::lock_guard lock(mutex_);
    latest_ = report;
    has_changed_ = true;
}

void Recorder::keep_writing(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!woken_.wait_for(lock, stop, kWriteInterval, [&] { return stop.stop_requested(); })) {
        if (!std::exchange(has_changed_, false) && clock_ms() - latest_.updated_ms < kHeartbeatMs) continue;
        latest_.updated_ms = clock_ms();
        const std::string bytes = encode_record(latest_);
        lock.unlock();
        try {
            home_.storage().replace(path_, bytes);
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a later write makes up for it
        }
        lock.lock();
    }
}

void Recorder::finish(const Report& report) {
    writer_ = {};
    home_.storage().replace(path_, encode_record(report));
}

std::vector<Report> read_records(const Home& home, size_t limit) {
    std::vector<Report> reports;
    const std::vector<int64_t> numbers = numbers_in(home.storage(), home.records_folder());
    for (const int64_t number : std::views::reverse(numbers)) {
        if (reports.size() == limit) break;
        if (auto record = read_record(home.storage(), numbered_file(home.records_folder(), number))) {
            reports.push_back(std::move(record->report));
        }
    }
    return reports;
}

}  // namespace lochan::pipeline
