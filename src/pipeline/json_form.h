#pragma once

#include <nlohmann/json.hpp>
#include <optional>

/// An absent value is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(nlohmann::json& json, const std::optional<T>& value) {
        json = value ? nlohmann::json(*value) : nlohmann::json();
    }
    static void from_json(const nlohmann::json& json, std::optional<T>& value) {
        value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
    }
};

/// Defines `to_json` and `from_json` for these members. One that the JSON lacks takes its default.
#define LOCHAN_JSON_FORM(Type, ...)                                                             \
    void to_json(nlohmann::json& nlohmann_json_j, const Type& nlohmann_json_t) {                \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                \
    }                                                                                           \
    void from_json(const nlohmann::json& nlohmann_json_j, Type& nlohmann_json_t) {              \
        const Type nlohmann_json_default_obj{};                                                 \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM_WITH_DEFAULT, __VA_ARGS__)) \
    }

namespace lochan::pipeline {

/// With U+FFFD for bytes that are not UTF-8, as a file's name may have.
inline std::string json_text(const nlohmann::json& json, int indent = -1) {
    return json.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace lochan::pipeline
