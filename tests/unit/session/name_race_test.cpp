// A table takes its name by its first commit, and a view by a record of the catalog.

#include "fault_trial.h"
#include "scratch_folder.h"

namespace lochan::testing {
namespace {

/// Lets another writer go first, just before this one writes its first file.
class OvertakenStorage final : public storage::Storage {
public:
    explicit OvertakenStorage(std::function<void()> other) : other_(std::move(other)) {}

    bool create_if_absent(const std::string& path, std::string_view bytes) override {
        if (other_) std::exchange(other_, nullptr)();
        return disk_->create_if_absent(path, bytes);
    }

    std::optional<storage::Entry> stat(const std::string& path) override { return disk_->stat(path); }
    std::vector<storage::Entry> list(const std::string& folder) override { return disk_->list(folder); }
    std::unique_ptr<storage::Reader> open(const std::string& path) override { return disk_->open(path); }
    std::unique_ptr<storage::Writer> create(const std::string& path) override {
        if (other_) std::exchange(other_, nullptr)();
        return disk_->create(path);
    }
    void replace(const std::string& path, std::string_view bytes) override { disk_->replace(path, bytes); }
    void remove(const std::string& path) override { disk_->remove(path); }
    void rename(const std::string& from, const std::string& to) override { disk_->rename(from, to); }
    std::string engine_path(const std::string& path) override { return disk_->engine_path(path); }

private:
    std::shared_ptr<storage::Storage> disk_ = storage::local_storage();
    std::function<void()> other_;
};

TEST(NameRace, OnlyOneOfATableAndAViewSucceeds) {
    const std::array<std::string, 3> makers{"CREATE VIEW t", "CREATE TABLE t USING delta",
                                            "CREATE TABLE t USING iceberg"};
    for (const auto& [first, second] : {std::pair(0, 1), {0, 2}, {1, 0}, {2, 0}, {1, 2}, {2, 1}}) {
        SCOPED_TRACE(makers.at(first) + " before " + makers.at(second));
        const ScratchFolder folder;
        session::Session winner({.lake = folder.path()});
        const auto win = [&, maker = makers.at(first)] {
            run_statements(winner, maker + " AS SELECT 'winner' AS who");
        };
        session::Session loser({.lake = folder.path(), .storage = std::make_shared<OvertakenStorage>(win)});
        EXPECT_EQ(answer(loser, makers.at(second) + " AS SELECT 'loser' AS who"), "TABLE_OR_VIEW_ALREADY_EXISTS\n");
        EXPECT_TRUE(answer(winner, "SELECT * FROM t").ends_with(": winner\n"));
    }
}

}  // namespace
}  // namespace lochan::testing
