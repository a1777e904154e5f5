#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "lochan/arrow_abi.h"

// Lochan's public C++ API: open a lake, run Spark SQL, and read the result as an Arrow stream. It needs C++17.
#pragma GCC visibility push(default)
namespace lochan {

/// A failed statement. `what()` starts with the class in brackets, and names the cause and the way out.
class LakeError : public std::runtime_error {
public:
    LakeError(std::string error_class, const std::string& text)
        : std::runtime_error(text), class_(std::move(error_class)) {}

    /// Spark's, where it has one, such as "TABLE_OR_VIEW_NOT_FOUND".
    const std::string& error_class() const { return class_; }

private:
    std::string class_;
};

/// Owns a statement's result. It may outlive its Lake.
class Rows {
public:
    explicit Rows(ArrowArrayStream stream) : stream_(stream) {}
    Rows(Rows&& other) noexcept : stream_(std::exchange(other.stream_, {})) {}
    Rows& operator=(Rows&& other) noexcept {
        std::swap(stream_, other.stream_);
        return *this;
    }
    ~Rows() {
        if (stream_.release != nullptr) stream_.release(&stream_);
    }

    /// For an Arrow library to take over, or to read by its callbacks. A query runs as it is read, so that may fail.
    ArrowArrayStream* stream() { return &stream_; }

private:
    ArrowArrayStream stream_;
};

/// NULL, a BOOLEAN, a BIGINT, a DOUBLE or a STRING.
using Argument = std::variant<std::nullptr_t, bool, int64_t, double, std::string>;

/// A session on a lake, with its own settings and temporary views. Any thread may call, and copies share the session.
class Lake {
public:
    /// A folder or `s3://bucket/path`, which is made when it is first written to.
    explicit Lake(const std::string& path);

    /// Runs one statement, with values for its `:name` parameters. One that is not a query is done when this returns.
    /// Throws LakeError.
    Rows sql(std::string_view statement, const std::map<std::string, Argument>& arguments = {});

private:
    std::shared_ptr<void> session_;
};

}  // namespace lochan
#pragma GCC visibility pop
