#include <deque>
#include <future>
#include <utility>

#include "base/error.h"
#include "storage/s3/bucket.h"

namespace lochan::storage::s3 {
namespace {

/// A file of up to one part is one request. A longer one goes up in parts while it is still being written.
class ObjectWriter final : public Writer {
public:
    ObjectWriter(Bucket& bucket, std::string key) : bucket_(bucket), key_(std::move(key)) {}

    ~ObjectWriter() override {
        sending_.clear();
        // If this fails too, only the bucket's lifecycle rules can remove the parts.
        if (!upload_.empty()) bucket_.send([&](aws::Client& client) { return client.abort_upload(key_, upload_); });
    }

    void append(std::string_view bytes) override {
        while (part_.size() + bytes.size() > part_bytes()) {
            const size_t taken = part_bytes() - part_.size();
            part_ += bytes.substr(0, taken);
            bytes.remove_prefix(taken);
            send_part();
        }
        part_ += bytes;
    }

    void finish() override {
        if (upload_.empty()) {
            bucket_.require("write", key_, [&](aws::Client& client) { return client.put(key_, part_, mark_, false); });
            part_ = std::string();
            return;
        }
        send_part();
        while (!sending_.empty()) await_part();
        const aws::Reply reply =
            bucket_.send([&](aws::Client& client) { return client.finish_upload(key_, upload_, etags_); });
        // The upload is also gone if an earlier try finished it.
        if (!reply.ok && !(reply.code == "NoSuchUpload" && bucket_.mark_of(key_) == mark_)) {
            bucket_.fail_on("write", key_, reply);
        }
        upload_.clear();
    }

private:
    int parts() const { return static_cast<int>(etags_.size() + sending_.size()); }

    /// S3 takes 10,000 parts of up to 5 GB, so they grow.
    size_t part_bytes() const { return std::min(bucket_.options().part_bytes << (parts() / 1000), size_t{1} << 30); }

    void send_part() {
        constexpr size_t kMostPartsAtOnce = 6;
        if (upload_.empty()) {
            upload_ =
                bucket_.require("write", key_, [&](aws::Client& client) { return client.start_upload(key_, mark_); })
                    .text;
        }
        if (sending_.size() == kMostPartsAtOnce) await_part();
        auto send = [this, number = parts() + 1, part = std::exchange(part_, {})] {
            const auto put = [&](aws::Client& client) { return client.put_part(key_, upload_, number, part); };
            return bucket_.require("write", key_, put).etag;
        };
        sending_.emplace_back(std::async(std::launch::async, std::move(send)));
    }

    /// A part that failed stays in line, so that the file can never be finished without it.
    void await_part() {
        etags_.push_back(sending_.front().get());
        sending_.pop_front();
    }

    Bucket& bucket_;
    std::string key_;
    std::string mark_ = random_uuid();
    std::string part_;
    std::string upload_;
    std::vector<std::string> etags_;
    std::deque<std::shared_future<std::string>> sending_;
};

}  // namespace

std::unique_ptr<Writer> create_object(Bucket& bucket, std::string key) {
    bucket.require_writable(key);
    return std::make_unique<ObjectWriter>(bucket, std::move(key));
}

}  // namespace lochan::storage::s3
