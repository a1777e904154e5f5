#include "engine/engine_error.h"

namespace lochan::engine {
namespace {

/// Without the engine's "Binder Error: " in front, and its own SQL behind.
std::string_view bare(std::string_view message) {
    constexpr std::string_view kLabel = "Error: ";
    if (const size_t label = message.find(kLabel); label != std::string_view::npos) {
        message.remove_prefix(label + kLabel.size());
    }
    for (const std::string_view tail : {"\n\nLINE ", "\n\nStack Trace", " when casting from source column"}) {
        message = message.substr(0, message.find(tail));
    }
    return message;
}

}  // namespace

duckdb_error_type error_type_of(std::string_view message) {
    constexpr std::pair<std::string_view, duckdb_error_type> kLabels[] = {
        {"Out of Memory Error", DUCKDB_ERROR_OUT_OF_MEMORY},
        {"Out of Range Error", DUCKDB_ERROR_OUT_OF_RANGE},
        {"Conversion Error", DUCKDB_ERROR_CONVERSION},
        {"IO Error", DUCKDB_ERROR_IO},
        {"HTTP Error", DUCKDB_ERROR_HTTP},
        {"Not implemented Error", DUCKDB_ERROR_NOT_IMPLEMENTED}};
    for (const auto& [label, type] : kLabels) {
        if (message.starts_with(label)) return type;
    }
    return DUCKDB_ERROR_INVALID;
}

Error cancelled_error() { return {"OPERATION_CANCELED", "The operation was cancelled."}; }

// The engine's error types are too coarse to tell these apart, so some go by their text.
Error translate_error(duckdb_error_type type, std::string_view message) {
    const std::string text(bare(message));
    const auto mentions = [&](std::string_view part) { return text.find(part) != std::string::npos; };

    if (const size_t end = text.find("] "); text.starts_with('[') && end != std::string::npos) {
        return {text.substr(1, end - 1), text.substr(end + 2)};
    }
    if (type == DUCKDB_ERROR_INTERRUPT) return cancelled_error();
    if (type == DUCKDB_ERROR_OUT_OF_MEMORY) {
        return {"UNABLE_TO_ACQUIRE_MEMORY", fmt("Out of memory: {}. Raise --memory-limit, or free disk space in "
                                                "TMPDIR.",
                                                text.substr(0, text.find('\n')))};
    }
    if (type == DUCKDB_ERROR_OUT_OF_RANGE || type == DUCKDB_ERROR_CONVERSION) {
        if (mentions("DECIMAL")) {
            return {"NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
                    fmt("A value does not fit its decimal type: {} Use a wider type, or a try_ function to get NULL.",
                        text)};
        }
        return {type == DUCKDB_ERROR_CONVERSION ? "CAST_OVERFLOW" : "ARITHMETIC_OVERFLOW",
                fmt("{} Use a wider type, or a try_ function to get NULL.", text)};
    }
    if (mentions("More than one row returned by a subquery")) {
        return {"SCALAR_SUBQUERY_TOO_MANY_ROWS", "A subquery used as a value gave more than one row. Aggregate it."};
    }
    if (mentions("Map keys must be unique")) return {"DUPLICATED_MAP_KEY", "A map has the same key twice. Remove one."};
    if (mentions("Map keys can not be NULL")) return {"NULL_MAP_KEY", "A map's key is NULL. Filter it out first."};
    if (type == DUCKDB_ERROR_IO || mentions("Parquet") || mentions("parquet") || mentions("TProtocolException")) {
        return {"FAILED_READ_FILE.NO_HINT", fmt("A file could not be read: {}", text)};
    }
    if (type == DUCKDB_ERROR_NOT_IMPLEMENTED || mentions("not supported")) {
        return {"NOT_IMPLEMENTED", fmt("Lochan cannot run this query: {}", text)};
    }
    return {"INTERNAL_ERROR", fmt("The engine failed: {}", text)};
}

}  // namespace lochan::engine
