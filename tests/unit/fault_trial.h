#pragma once

#include <gtest/gtest.h>

#include "faulty_storage.h"
#include "functions/to_text.h"
#include "session/session.h"

namespace lochan::testing {

/// The rows of a statement as sorted lines under its columns, or the class of its error.
inline std::string answer(session::Session& session, const std::string& statement) try {
    const session::Result result = session.sql(statement);
    std::vector<std::string> lines;
    for (const Row& row : engine::collect_rows(*result.rows)) {
        std::string& line = lines.emplace_back();
        for (size_t i = 0; i < row.size(); ++i) {
            line +=
                (i == 0 ? "" : " ") + (row[i].is_null() ? "NULL" : functions::to_text(row[i], result.schema[i].type));
        }
    }
    std::ranges::sort(lines);
    return fmt("{}: {}\n", Type::structure(result.schema).to_sql(), join(lines, ", "));
} catch (const Error& error) {
    return error.error_class() + '\n';
}

inline void run_statements(session::Session& session, std::string_view script) {
    for (const std::string& statement : split(script, ';')) {
        if (!trim(statement).empty()) engine::collect_rows(*session.sql(statement).rows);
    }
}

/// Some work on a lake, to be broken at each of its steps.
struct Trial {
    using Work = std::function<void(session::Session&)>;

    /// It holds the lake and all else that the work changes, in the state from which the work starts.
    std::string folder;
    Work work;
    /// All that a user can see of what the work changes.
    std::function<std::string(session::Session&)> look;
    /// Whether any error but COMMIT_STATE_UNKNOWN promises that nothing has changed.
    bool errors_change_nothing = true;
    /// For work of several commits: whether a state between the first and the last may be seen.
    std::function<bool(const std::string& seen)> may_pass_through;

    /// The short form takes every so many steps that write, and fewer of all calls.
    int stride = 5;

    session::Session::Config config(std::shared_ptr<storage::Storage> storage = nullptr) const {
        return {.lake = folder + "/lake", .storage = std::move(storage)};
    }
};

/// Runs a trial's work once for each step and each kind of fault. The lake must then be as before the work or as after
/// it, as after it if the work reported success, and else the work must succeed when it is tried again.
///
/// That is thousands of runs, so it takes only every few steps unless LOCHAN_EVERY_FAULT is set.
class FaultRuns {
public:
    explicit FaultRuns(Trial trial) : trial_(std::move(trial)) {
        std::filesystem::copy(trial_.folder, saved_, std::filesystem::copy_options::recursive);
        before_ = look();
        session::Session session(trial_.config());
        trial_.work(session);
        after_ = look();
    }
    FaultRuns(const FaultRuns&) = delete;
    FaultRuns& operator=(const FaultRuns&) = delete;
    ~FaultRuns() { std::filesystem::remove_all(saved_); }

    const std::string& before() const { return before_; }
    const std::string& after() const { return after_; }

    void run_all() {
        const bool takes_all = std::getenv("LOCHAN_EVERY_FAULT") != nullptr;
        // Each test starts at another step, so that together they still meet every step of a commit.
        const size_t seed = std::hash<std::string>()(::testing::UnitTest::GetInstance()->current_test_info()->name());
        int faults = 0;
        for (const Fault fault : kFaults) {
            const int stride = takes_all ? 1 : (fault == Fault::Error ? 3 * trial_.stride + 2 : trial_.stride);
            int step = static_cast<int>((seed + static_cast<size_t>(fault)) % static_cast<size_t>(stride));
            for (; !::testing::Test::HasFailure() && run(fault, step); step += stride) ++faults;
        }
        ::testing::Test::RecordProperty("faults", faults);
    }

private:
    std::string look() const {
        session::Session session(trial_.config());
        return trial_.look(session);
    }

    void reset_folder() const {
        std::filesystem::remove_all(trial_.folder);
        std::filesystem::copy(saved_, trial_.folder, std::filesystem::copy_options::recursive);
    }

    /// False if the work has fewer steps.
    bool run(Fault fault, int step) {
        if (is_changed_) reset_folder();
        const auto storage = std::make_shared<FaultyStorage>();
        auto session = std::make_unique<session::Session>(trial_.config(storage));
        storage->arm(fault, step);
        std::optional<Error> error;
        try {
            trial_.work(*session);
        } catch (const Error& thrown) {
            error = thrown;
        }
        if (fault == Fault::PowerLoss) session = std::make_unique<session::Session>(trial_.config());
        storage->recover();

        SCOPED_TRACE(fmt("{} at step {} ({}): {}", fault_name(fault), step, storage->struck(),
                         error ? error->what() : "success"));
        is_changed_ = storage->has_written() || !error;
        if (error) EXPECT_NE(std::string_view(error->what()).find(fault_name(fault)), std::string_view::npos);
        if (is_changed_) judge(*session, error);
        return !storage->struck().empty();
    }

    /// The session that met the fault goes on, since what it remembers must be right too.
    void judge(session::Session& session, const std::optional<Error>& error) const {
        const std::string seen = look();
        if (!error) {
            EXPECT_EQ(seen, after_) << "an acknowledged change must survive";
            return;
        }
        if (seen != before_ && trial_.errors_change_nothing) EXPECT_EQ(error->error_class(), "COMMIT_STATE_UNKNOWN");
        if (seen == before_ || (trial_.may_pass_through && trial_.may_pass_through(seen))) {
            EXPECT_NO_THROW(trial_.work(session));
        } else {
            EXPECT_EQ(seen, after_) << "it is not as before either:\n" << before_;
        }
        EXPECT_EQ(trial_.look(session), after_);
    }

    Trial trial_;
    std::string saved_ = trial_.folder + "-saved";
    std::string before_;
    std::string after_;
    bool is_changed_ = true;
};

}  // namespace lochan::testing
