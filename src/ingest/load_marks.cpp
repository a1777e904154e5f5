#include "ingest/load_marks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"

namespace lochan::ingest {
namespace {

constexpr std::string_view kFormatKey = "lochan.ingest.format";
constexpr int64_t kFormatVersion = 1;

std::string key_of(std::string_view part, const std::string& path) { return fmt("lochan.ingest.{}:{}", part, path); }

}  // namespace

LoadMark read_mark(const table::Snapshot* table, const std::string& path) {
    if (table == nullptr) return {};
    if (table->transaction_id(kFormatKey).value_or(kFormatVersion) != kFormatVersion) {
        fail("UNSUPPORTED_INGEST_FORMAT", "A newer Lochan has loaded files into the table at {}. Upgrade to load more.",
             table->location());
    }
    const auto part = [&](std::string_view name) { return table->transaction_id(key_of(name, path)).value_or(0); };
    return {part("loads"), part("bytes"), part("hash")};
}

void write_mark(table::Transaction& transaction, const std::string& path, const LoadMark& mark) {
    // Written once only, since loads that write one id conflict.
    if (!transaction.base() || !transaction.base()->transaction_id(kFormatKey)) {
        transaction.set_transaction_id(std::string(kFormatKey), kFormatVersion);
    }
    transaction.set_transaction_id(key_of("loads", path), mark.loads);
    transaction.set_transaction_id(key_of("bytes", path), mark.bytes);
    transaction.set_transaction_id(key_of("hash", path), mark.hash);
}

struct TextHash::State {
    XXH3_state_t hash{};
    int64_t bytes = 0;
};

TextHash::TextHash(records::Input& input) : state_(std::make_shared<State>()) {
    XXH3_64bits_reset(&state_->hash);
    input.observer = [state = state_](std::string_view text) {
        XXH3_64bits_update(&state->hash, text.data(), text.size());
        state->bytes += static_cast<int64_t>(text.size());
    };
}

int64_t TextHash::bytes() const { return state_->bytes; }

int64_t TextHash::hash() const { return static_cast<int64_t>(XXH3_64bits_digest(&state_->hash) >> 1); }

Resumed skip_loaded_text(records::Input& input, const TextHash& hash, const LoadMark& mark) {
    uint64_t line = 1;
    char last = '\n';
    while (hash.bytes() < mark.bytes) {
        const std::string_view text = input.peek(std::min<size_t>(records::kBlockBytes, mark.bytes - hash.bytes()));
        if (text.empty()) return {Change::Other, line};
        line += records::count_lines(text) - (last == '\r' && text[0] == '\n' ? 1 : 0);
        last = text.back();
        input.skip(text.size());
    }
    if (hash.hash() != mark.hash) return {Change::Other, line};
    const std::string_view next = input.peek(1);
    if (next.empty()) return {Change::None, line};
    if (last == '\r' && next == "\n") --line;
    // Text that goes on from an unfinished line changes a record that is loaded already.
    const bool is_between_lines = last == '\n' || last == '\r' || next == "\n" || next == "\r";
    return {is_between_lines ? Change::Grown : Change::Other, line};
}

}  // namespace lochan::ingest
