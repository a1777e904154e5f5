#include "session/change/row_marks.h"

#include <algorithm>

#include "plan/build.h"

namespace lochan::session {

bool RowMarks::set(size_t file, uint64_t position, Mark mark) {
    std::vector<bool>& bits = files_[file].bits[mark];
    if (position >= bits.size()) bits.resize(position + position / 2 + 1);
    if (bits[position]) return false;
    bits[position] = true;
    ++files_[file].counts[mark];
    return true;
}

std::vector<uint64_t> RowMarks::positions(size_t file, Mark mark) const {
    const std::vector<bool>& bits = files_[file].bits[mark];
    std::vector<uint64_t> found;
    for (size_t position = 0; position < bits.size(); ++position) {
        if (bits[position]) found.push_back(position);
    }
    return found;
}

std::vector<size_t> RowMarks::files_with(std::initializer_list<Mark> marks) const {
    std::vector<size_t> found;
    for (size_t file = 0; file < files_.size(); ++file) {
        if (std::ranges::any_of(marks, [&](Mark mark) { return count(file, mark) != 0; })) found.push_back(file);
    }
    return found;
}

MarkedScan::MarkedScan(const table::SnapshotPtr& snapshot, const table::Files& files, std::vector<size_t> chosen,
                       std::shared_ptr<const RowMarks> marks)
    : chosen_(std::move(chosen)), marks_(std::move(marks)) {
    table::Files scanned;
    for (const size_t file : chosen_) scanned.push_back(files[file]);
    scan_ = scan_files(snapshot, std::move(scanned));
}

// These kernels do not call themselves deterministic, lest the engine try them on made-up values.

resolved::ExprPtr MarkedScan::has(RowMarks::Mark mark) const {
    const auto test = [chosen = chosen_, marks = marks_, mark](std::span<const engine::Vector> arguments,
                                                               engine::Vector& result, size_t rows) {
        const int64_t* files = arguments[0].data<int64_t>();
        const int64_t* positions = arguments[1].data<int64_t>();
        for (size_t i = 0; i < rows; ++i) result.data<bool>()[i] = marks->has(chosen[files[i]], positions[i], mark);
    };
    return resolved::kernel(test, {scan_.file, scan_.position}, TypeKind::Boolean, false);
}

resolved::ExprPtr MarkedScan::file() const {
    const auto look_up = [chosen = chosen_](std::span<const engine::Vector> arguments, engine::Vector& result,
                                            size_t rows) {
        const int64_t* files = arguments[0].data<int64_t>();
        for (size_t i = 0; i < rows; ++i) result.data<int64_t>()[i] = static_cast<int64_t>(chosen[files[i]]);
    };
    return resolved::kernel(look_up, {scan_.file}, TypeKind::Long, false);
}

}  // namespace lochan::session
