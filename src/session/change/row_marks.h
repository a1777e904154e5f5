#pragma once

#include <array>
#include <vector>

#include "session/sources.h"

namespace lochan::session {

/// What a statement does to each row of some files, in a few bits a row.
class RowMarks {
public:
    enum Mark : uint8_t {
        /// It has met a clause.
        kMet,
        kDeleted,
        /// Whether or not a value changes.
        kUpdated,
        /// It leaves its file: deleted, or updated to other values.
        kRemoved,
        kMarkCount,
    };

    explicit RowMarks(size_t files) : files_(files) {}

    /// False if it was set already.
    bool set(size_t file, uint64_t position, Mark mark);
    bool has(size_t file, uint64_t position, Mark mark) const {
        const std::vector<bool>& bits = files_[file].bits[mark];
        return position < bits.size() && bits[position];
    }
    uint64_t count(size_t file, Mark mark) const { return files_[file].counts[mark]; }
    std::vector<uint64_t> positions(size_t file, Mark mark) const;
    /// The files in which any row has one of these.
    std::vector<size_t> files_with(std::initializer_list<Mark> marks) const;

private:
    struct File {
        std::array<std::vector<bool>, kMarkCount> bits;
        std::array<uint64_t, kMarkCount> counts{};
    };
    std::vector<File> files_;
};

/// A scan of some of the marked files.
class MarkedScan {
public:
    /// `chosen` are positions in `files`.
    MarkedScan(const table::SnapshotPtr& snapshot, const table::Files& files, std::vector<size_t> chosen,
               std::shared_ptr<const RowMarks> marks);

    const FileScan& scan() const { return scan_; }
    resolved::ExprPtr has(RowMarks::Mark mark) const;
    /// A row's file, by its position among all the marked files.
    resolved::ExprPtr file() const;

private:
    std::vector<size_t> chosen_;
    std::shared_ptr<const RowMarks> marks_;
    FileScan scan_;
};

}  // namespace lochan::session
