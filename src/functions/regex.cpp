#include "functions/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "base/error.h"
#include "functions/java_pattern.h"
#include "functions/utf8.h"

namespace lochan::functions {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

std::string error_text(int code) {
    std::array<PCRE2_UCHAR, 256> text{};
    pcre2_get_error_message(code, text.data(), text.size());
    return reinterpret_cast<const char*>(text.data());
}

/// The memory that one thread matches in.
class Workspace {
public:
    Workspace() { pcre2_jit_stack_assign(context_.get(), nullptr, stack_.get()); }

    pcre2_match_context* context() const { return context_.get(); }
    pcre2_match_data* data(uint32_t groups) {
        if (pcre2_get_ovector_count(data_.get()) <= groups) data_.reset(pcre2_match_data_create(groups + 1, nullptr));
        return data_.get();
    }

private:
    static constexpr size_t kFirstStackBytes = 32 << 10;
    static constexpr size_t kMostStackBytes = 64 << 20;

    Owned<pcre2_jit_stack> stack_{pcre2_jit_stack_create(kFirstStackBytes, kMostStackBytes, nullptr),
                                  pcre2_jit_stack_free};
    Owned<pcre2_match_context> context_{pcre2_match_context_create(nullptr), pcre2_match_context_free};
    Owned<pcre2_match_data> data_{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
};

}  // namespace

struct Regex::Compiled {
    Owned<pcre2_code> code{nullptr, pcre2_code_free};
    uint32_t groups = 0;
};

Regex::Regex(std::string_view pattern) {
    const auto invalid = [&](std::string_view reason) {
        fail("INVALID_PARAMETER_VALUE.PATTERN", "'{}' is not a valid regular expression: {}.", pattern, reason);
    };
    const std::optional<std::string> translated = translate_java_pattern(pattern);
    if (!translated) invalid("check its brackets, and put a backslash before special characters");

    auto compiled = std::make_shared<Compiled>();
    int error = 0;
    PCRE2_SIZE error_offset = 0;
    compiled->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(translated->c_str()), translated->size(), PCRE2_UTF,
                                       &error, &error_offset, nullptr));
    if (error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH) refuse("a look-behind of unlimited length");
    if (!compiled->code) invalid(error_text(error));
    // Where machine code cannot be made, matching falls back to the interpreter.
    pcre2_jit_compile(compiled->code.get(), PCRE2_JIT_COMPLETE);
    pcre2_pattern_info(compiled->code.get(), PCRE2_INFO_CAPTURECOUNT, &compiled->groups);
    compiled_ = std::move(compiled);
}

const Regex& Regex::recent(std::string_view pattern) {
    constexpr size_t kRemembered = 64;
    thread_local std::map<std::string, Regex, std::less<>> known;
    const auto found = known.find(pattern);
    if (found != known.end()) return found->second;
    if (known.size() == kRemembered) known.clear();
    return known.emplace(pattern, Regex(pattern)).first->second;
}

size_t Regex::group_count() const { return compiled_->groups; }

std::optional<size_t> Regex::group_number(const std::string& name) const {
    const int number =
        pcre2_substring_number_from_name(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(name.c_str()));
    return number < 0 ? std::nullopt : std::optional<size_t>(number);
}

bool Regex::Matcher::find() {
    if (next_ > text_.size()) return false;
    thread_local Workspace workspace;
    pcre2_match_data* data = workspace.data(regex_.compiled_->groups);
    const auto* subject = reinterpret_cast<PCRE2_SPTR>(text_.empty() ? "" : text_.data());
    const int status = pcre2_match(regex_.compiled_->code.get(), subject, text_.size(), next_, PCRE2_NO_UTF_CHECK, data,
                                   workspace.context());
    if (status == PCRE2_ERROR_NOMATCH) return false;
    if (status < 0) {
        fail("INVALID_PARAMETER_VALUE.PATTERN", "A regular expression backtracks too much ({}). Simplify it.",
             error_text(status));
    }
    bounds_ = pcre2_get_ovector_pointer(data);
    next_ = end();
    if (begin() == end()) next_ += end() < text_.size() ? utf8::width(text_[end()]) : 1;
    return true;
}

std::string_view Regex::Matcher::group(size_t number) const {
    const size_t first = bounds_[2 * number];
    return first == PCRE2_UNSET ? std::string_view() : text_.substr(first, bounds_[2 * number + 1] - first);
}

std::vector<std::string_view> split_by_pattern(std::string_view text, std::string_view pattern, int limit) {
    std::vector<std::string_view> parts;
    size_t start = 0;
    Regex::Matcher matcher(Regex::recent(pattern), text);
    while ((limit <= 0 || std::ssize(parts) < limit - 1) && matcher.find()) {
        // An empty match makes no part at the start; nor does the empty pattern at the end.
        if (matcher.end() == 0 || (pattern.empty() && matcher.end() == text.size())) continue;
        parts.push_back(text.substr(start, matcher.begin() - start));
        start = matcher.end();
    }
    parts.push_back(text.substr(start));
    return parts;
}

}  // namespace lochan::functions
