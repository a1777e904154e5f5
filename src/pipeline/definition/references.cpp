#include "pipeline/definition/references.h"

#include <set>

namespace lochan::pipeline {
namespace {

using CommonNames = std::set<std::string, LessIgnoreCase>;

plan::RelationPtr rewrite_within(const plan::RelationPtr& query, const CommonNames& common,
                                 const ReplaceSource& replace) {
    return plan::rewrite(query, [&](const plan::RelationPtr& node) -> plan::RelationPtr {
        if (const auto* table = node->as<plan::TableName>())
            return table->name.size() == 1 && common.contains(table->name[0]) ? node : replace(node);
        if (node->as<plan::Read>() != nullptr || node->as<plan::TableFunction>() != nullptr) return replace(node);
        if (node->as<plan::With>() == nullptr) return nullptr;
        return altered<plan::With>(*node, [&](plan::With& with) {
            CommonNames inner = common;
            for (plan::CommonTable& table : with.tables) {
                if (with.recursive) inner.insert(table.name);
                table.query = rewrite_within(table.query, inner, replace);
                inner.insert(table.name);
            }
            with.input = rewrite_within(with.input, inner, replace);
        });
    });
}

}  // namespace

plan::RelationPtr rewrite_sources(const plan::RelationPtr& query, const ReplaceSource& replace) {
    return rewrite_within(query, {}, replace);
}

bool is_stream(const plan::Relation& relation) {
    if (const auto* table = relation.as<plan::TableName>()) return table->streaming;
    if (const auto* function = relation.as<plan::TableFunction>()) return function->streaming;
    const auto* read = relation.as<plan::Read>();
    return read != nullptr && read->streaming;
}

plan::RelationPtr as_batch(const plan::RelationPtr& source, const std::string& folder) {
    const auto from_folder = [&](const std::string& path) {
        const bool has_scheme = path.find(":/") != std::string::npos || path.starts_with("file:");
        return path.starts_with('/') || has_scheme ? path : folder + "/" + path;
    };
    if (source->as<plan::TableName>() != nullptr)
        return altered<plan::TableName>(*source, [](plan::TableName& table) { table.streaming = false; });
    if (source->as<plan::Read>() != nullptr) {
        return altered<plan::Read>(*source, [&](plan::Read& read) {
            read.streaming = false;
            for (std::string& path : read.paths) path = from_folder(path);
        });
    }
    return altered<plan::TableFunction>(*source, [&](plan::TableFunction& function) {
        function.streaming = false;
        if (!equals_ignore_case(function.name.back(), "read_files") || function.arguments.empty()) return;
        const auto* path = function.arguments[0]->as<plan::Literal>();
        if (path != nullptr && path->type.is(TypeKind::String) && !path->value.is_null())
            function.arguments[0] = plan::string_literal(from_folder(path->value.as_string()));
    });
}

plan::Read without_auto_loader(plan::Read read) {
    if (!equals_ignore_case(read.format, "cloudFiles")) return read;
    const auto format = lookup(read.options, "cloudFiles.format");
    if (!format) fail("ILLEGAL_ARGUMENT", "cloudFiles needs the option cloudFiles.format.");
    if (read.options.contains("cloudFiles.schemaHints")) refuse("cloudFiles.schemaHints (give the whole schema)");
    if (!lookup_bool(read.options, "cloudFiles.includeExistingFiles", true))
        refuse("cloudFiles.includeExistingFiles = false");
    read.format = *format;
    // Auto Loader infers names from the header, and types only when asked to.
    const bool infers_types = lookup_bool(read.options, "cloudFiles.inferColumnTypes", false);
    if (!read.schema && equals_ignore_case(*format, "csv")) {
        read.options.emplace("header", "true");
        read.options.emplace("inferSchema", infers_types ? "true" : "false");
    }
    if (!read.schema && equals_ignore_case(*format, "json") && !infers_types)
        read.options.emplace("primitivesAsString", "true");
    std::erase_if(read.options,
                  [](const auto& option) { return ascii_lower(option.first).starts_with("cloudfiles."); });
    return read;
}

}  // namespace lochan::pipeline
