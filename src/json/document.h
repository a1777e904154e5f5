#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace lochan::json {

/// What is accepted beyond the standard. The defaults are Spark's.
struct Leniency {
    bool single_quotes = true;
    /// NaN, Infinity, INF and their signed forms.
    bool non_numbers = true;
    bool comments = false;
    bool unquoted_names = false;
    bool leading_zeros = false;
    bool any_escape = false;
    bool control_characters = false;
};

enum class Kind : uint8_t { Null, False, True, Integer, Fraction, String, Array, Object };

/// One value of a Document. The values inside it follow it in memory.
struct Node {
    Kind kind = Kind::Null;
    /// This node and all inside it.
    uint32_t size = 1;
    /// Its name, if it is in an object.
    std::string_view key;
    /// A string's content; any other value as written.
    std::string_view text;

    class Iterator {
    public:
        explicit Iterator(const Node* node) : node_(node) {}
        const Node& operator*() const { return *node_; }
        void operator++() { node_ += node_->size; }
        bool operator==(const Iterator&) const = default;

    private:
        const Node* node_;
    };
    /// Over an array's elements or an object's members.
    Iterator begin() const { return Iterator(this + 1); }
    Iterator end() const { return Iterator(this + size); }

    bool is(Kind wanted) const { return kind == wanted; }
    bool is_number() const { return kind == Kind::Integer || kind == Kind::Fraction; }
};

/// Parses JSON as Spark does, which no strict parser can: with its leniencies, with numbers kept as written, and
/// ignoring what follows the first value. Reuse one for many texts.
class Document {
public:
    explicit Document(Leniency leniency = {}) : leniency_(leniency) {}

    /// The first value in `text`, which must be UTF-8; it lasts as long as the text, and until the next call.
    /// Null if there is no value or a malformed one.
    const Node* parse(std::string_view text);
    /// Why `parse` gave null; empty if the text was blank.
    std::string_view error() const { return error_; }
    /// The bytes that `parse` read.
    size_t consumed() const { return at_; }

private:
    bool read_value(std::string_view key, int depth);
    bool read_members(char closing, int depth);
    bool read_key(std::string_view& key);
    bool read_string(std::string_view& text);
    bool read_escape(std::string& out);
    bool read_scalar(Kind& kind);
    bool read_number(Kind& kind);
    bool skip_space();
    bool take(char wanted);
    char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
    bool reject(std::string_view why);

    Leniency leniency_;
    std::string_view text_;
    size_t at_ = 0;
    std::string_view error_;
    std::vector<Node> nodes_;
    std::deque<std::string> unescaped_;
};

}  // namespace lochan::json
