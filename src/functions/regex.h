#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lochan::functions {

/// A regular expression in Java's syntax, compiled. Cheap to copy, safe to share between threads.
class Regex {
public:
    /// Fails with INVALID_PARAMETER_VALUE.PATTERN.
    explicit Regex(std::string_view pattern);
    /// The same, from those that this thread compiled lately. The reference lasts until its next call.
    static const Regex& recent(std::string_view pattern);

    size_t group_count() const;
    std::optional<size_t> group_number(const std::string& name) const;

    /// Steps through the matches in one text, which must be valid UTF-8. A thread uses one Matcher at a time.
    class Matcher {
    public:
        Matcher(const Regex& regex, std::string_view text) : regex_(regex), text_(text) {}

        bool find();
        size_t begin() const { return bounds_[0]; }
        size_t end() const { return bounds_[1]; }
        /// Empty if the group took no part in the match.
        std::string_view group(size_t number) const;

    private:
        const Regex& regex_;
        std::string_view text_;
        size_t next_ = 0;
        const size_t* bounds_ = nullptr;
    };

private:
    struct Compiled;
    std::shared_ptr<const Compiled> compiled_;
};

/// Splits as Spark's `split`: into at most `limit` parts if that is positive. Empty last parts stay.
std::vector<std::string_view> split_by_pattern(std::string_view text, std::string_view pattern, int limit);

}  // namespace lochan::functions
