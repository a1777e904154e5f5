#include "catalog/catalog.h"

namespace lochan::catalog {

Shelf shelf_of(Kind kind) {
    if (kind == Kind::Function) return Shelf::Functions;
    return kind == Kind::Volume ? Shelf::Volumes : Shelf::Relations;
}

std::shared_ptr<table::Format> find_format(const Formats& formats, std::string_view name) {
    for (const auto& format : formats) {
        if (equals_ignore_case(format->name(), name)) return format;
    }
    return nullptr;
}

std::optional<Entry> detect_table(const Formats& formats, const std::string& location) {
    for (const auto& format : formats) {
        if (format->is_table(location)) {
            return Entry{.format = std::string(format->name()), .location = location, .table = format->open(location)};
        }
    }
    return std::nullopt;
}

}  // namespace lochan::catalog
