#include <deque>
#include <future>

#include "base/error.h"
#include "storage/s3/bucket.h"

namespace lochan::storage::s3 {
namespace {

/// Comes with the size, and is all of a small file or the footer of a Parquet one.
constexpr size_t kTailBytes = size_t{128} << 10;
/// One connection is much slower than the network, so a long read is several requests of this size.
constexpr size_t kPieceBytes = size_t{4} << 20;
constexpr size_t kMostPiecesAhead = 8;

/// Every byte comes from the object as it was when it was opened, or the read fails.
class ObjectReader final : public Reader {
public:
    ObjectReader(Bucket& bucket, std::string key) : bucket_(bucket), key_(std::move(key)) {
        aws::Reply reply =
            bucket_.send([&](aws::Client& client) { return client.get(key_, fmt("bytes=-{}", kTailBytes), ""); });
        // An empty object has no last byte.
        if (reply.status == kRangeNotSatisfiable) return;
        if (!reply.ok) bucket_.fail_on("read", key_, reply);
        size_ = reply.objects.front().size;
        etag_ = std::move(reply.etag);
        tail_ = std::move(reply.text);
        if (tail_.size() > size_) fail_wrong_range();
    }

    uint64_t size() const override { return size_; }
    std::string version() const override { return etag_; }

    size_t read(uint64_t offset, char* buffer, size_t length) const override {
        if (offset >= size_) return 0;
        length = std::min<uint64_t>(length, size_ - offset);
        const size_t before_tail = offset < tail_start() ? std::min<uint64_t>(length, tail_start() - offset) : 0;
        if (before_tail > 0 && !read_in_order(offset, buffer, before_tail)) {
            concurrently((before_tail + kPieceBytes - 1) / kPieceBytes, [&](size_t piece) {
                const size_t start = piece * kPieceBytes;
                fetch(offset + start, std::min(kPieceBytes, before_tail - start)).copy(buffer + start, kPieceBytes);
            });
        }
        if (before_tail < length) {
            tail_.copy(buffer + before_tail, length - before_tail, offset + before_tail - tail_start());
        }
        return length;
    }

private:
    uint64_t tail_start() const { return size_ - tail_.size(); }

    std::string fetch(uint64_t offset, size_t length) const {
        const std::string range = fmt("bytes={}-{}", offset, offset + length - 1);
        aws::Reply reply = bucket_.send([&](aws::Client& client) { return client.get(key_, range, etag_); });
        if (reply.status == kPreconditionFailed || (reply.ok && reply.etag != etag_)) {
            fail("STORAGE_FAILURE", "{} changed while it was being read. Run the statement again.",
                 bucket_.path_of(key_));
        }
        if (!reply.ok) bucket_.fail_on("read", key_, reply);
        if (reply.text.size() != length) fail_wrong_range();
        return std::move(reply.text);
    }

    [[noreturn]] void fail_wrong_range() const {
        fail("STORAGE_FAILURE", "The store did not give the range of {} that was asked for.", bucket_.path_of(key_));
    }

    /// Serves whoever reads on from the start, as text is read, from pieces that are fetched ahead. False for others.
    bool read_in_order(uint64_t offset, char* buffer, size_t length) const {
        const std::scoped_lock lock(mutex_);
        if (offset == 0 && first_piece_ > 0) {
            pieces_.clear();
            first_piece_ = 0;
        }
        if (offset != 0 && offset != next_offset_) return false;
        // After a failure the pieces match no position.
        next_offset_ = 0;
        const uint64_t end = offset + length;
        while (offset < end) {
            if (offset / kPieceBytes > first_piece_) {
                pieces_.pop_front();
                ++first_piece_;
            }
            // A look at the first lines fetches one piece. The more has been read, the more is likely to be.
            fetch_ahead(std::min<uint64_t>(kMostPiecesAhead, 1 + 2 * (end - 1) / kPieceBytes));
            const size_t copied = pieces_.front().get().copy(buffer, end - offset, offset % kPieceBytes);
            buffer += copied;
            offset += copied;
        }
        next_offset_ = end;
        return true;
    }

    void fetch_ahead(size_t count) const {
        while (pieces_.size() < count) {
            const uint64_t start = (first_piece_ + pieces_.size()) * kPieceBytes;
            if (start >= tail_start()) return;
            pieces_.emplace_back(std::async(std::launch::async, &ObjectReader::fetch, this, start,
                                            std::min<uint64_t>(kPieceBytes, tail_start() - start)));
        }
    }

    Bucket& bucket_;
    std::string key_;
    uint64_t size_ = 0;
    std::string etag_;
    std::string tail_;

    mutable std::mutex mutex_;
    mutable uint64_t next_offset_ = 0;
    mutable uint64_t first_piece_ = 0;
    /// Last, so that their threads end before the rest goes.
    mutable std::deque<std::shared_future<std::string>> pieces_;
};

}  // namespace

std::unique_ptr<Reader> open_object(Bucket& bucket, std::string key) {
    return std::make_unique<ObjectReader>(bucket, std::move(key));
}

}  // namespace lochan::storage::s3
