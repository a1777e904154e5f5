#include "functions/letter_case.h"

#include <utf8proc.h>

#include <array>

#include "base/text.h"
#include "functions/utf8.h"

namespace lochan::functions {
namespace {

constexpr char32_t kSubscriptIota = 0x345;

bool is_cased(char32_t code) {
    const auto category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LL || category == UTF8PROC_CATEGORY_LT;
}

bool is_case_ignorable(char32_t code) {
    switch (utf8proc_category(code)) {
        case UTF8PROC_CATEGORY_MN:
        case UTF8PROC_CATEGORY_ME:
        case UTF8PROC_CATEGORY_CF:
        case UTF8PROC_CATEGORY_LM:
        case UTF8PROC_CATEGORY_SK: return true;
        default: return std::u32string_view(U"'.:·‘’").find(code) != std::u32string_view::npos;
    }
}

template <class Iterator>
bool leads_to_cased(Iterator first, Iterator last) {
    first = std::find_if_not(first, last, is_case_ignorable);
    return first != last && is_cased(*first);
}

/// The letters of a character whose capital is several, such as "ss" for "ß"; else nothing. Case folding lists them.
std::u32string expansion(char32_t code) {
    if (utf8proc_category(code) == UTF8PROC_CATEGORY_LU) return {};
    std::array<utf8proc_int32_t, 4> folded{};
    const auto count = utf8proc_decompose_char(code, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
    return count > 1 ? std::u32string(folded.begin(), folded.begin() + count) : std::u32string();
}

void append_lower(std::string& out, std::u32string_view codes, size_t index) {
    const char32_t code = codes[index];
    if (code == U'İ') {
        out += "i\u0307";
    } else if (code == U'Σ' && leads_to_cased(codes.rend() - index, codes.rend()) &&
               !leads_to_cased(codes.begin() + index + 1, codes.end())) {
        out += "ς";
    } else {
        utf8::append(out, utf8proc_tolower(code));
    }
}

void append_title(std::string& out, char32_t code) {
    const char32_t simple = utf8proc_totitle(code);
    std::u32string letters = expansion(code);
    if (letters.empty() || utf8proc_category(simple) == UTF8PROC_CATEGORY_LT) return utf8::append(out, simple);
    char32_t& first = *std::ranges::find_if(letters, is_cased);
    first = utf8proc_totitle(first);
    if (letters.back() == U'ι') letters.back() = kSubscriptIota;
    for (const char32_t letter : letters) utf8::append(out, letter);
}

}  // namespace

std::string to_upper(std::string_view text) {
    if (utf8::is_ascii(text)) return ascii_upper(text);
    std::string out;
    for (const char32_t code : utf8::decode(text)) {
        const std::u32string letters = expansion(code);
        if (letters.empty()) utf8::append(out, utf8proc_toupper(code));
        for (const char32_t letter : letters) utf8::append(out, utf8proc_toupper(letter));
    }
    return out;
}

std::string to_lower(std::string_view text) {
    if (utf8::is_ascii(text)) return ascii_lower(text);
    const std::u32string codes = utf8::decode(text);
    std::string out;
    for (size_t i = 0; i < codes.size(); ++i) append_lower(out, codes, i);
    return out;
}

std::string to_title(std::string_view text) {
    const std::u32string codes = utf8::decode(text);
    std::string out;
    for (size_t i = 0; i < codes.size(); ++i) {
        i == 0 || codes[i - 1] == ' ' ? append_title(out, codes[i]) : append_lower(out, codes, i);
    }
    return out;
}

}  // namespace lochan::functions
