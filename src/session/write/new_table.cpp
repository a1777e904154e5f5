#include "session/write/new_table.h"

#include "session/file_tables.h"
#include "session/paths.h"
#include "session/state.h"

namespace lochan::session {
namespace {

using plan::CreateMode;

bool is_path(Execution& execution, const Name& name) {
    return name.size() == 2 && name.back().find('/') != std::string::npos &&
           catalog::find_format(execution.state().formats, name.front());
}

std::string choose_format(Execution& execution, const NewTable& table, const std::string& asked) {
    const auto only = table.place ? table.place->catalog->only_format() : table.name.front();
    if (only && !asked.empty() && !equals_ignore_case(asked, *only)) {
        fail("UNSUPPORTED_FEATURE.TABLE_OPERATION", "{} can only be a table of the format {}, and not {}.",
             quote_name(table.name), *only, asked);
    }
    if (only || !asked.empty()) return only.value_or(ascii_lower(asked));
    if (table.existing) return table.existing->entry.format;
    const auto found =
        table.location ? catalog::detect_table(execution.state().formats, *table.location) : std::nullopt;
    return found ? found->format : ascii_lower(*execution.setting(kDefaultFormatSetting));
}

void require_replaceable(const NewTable& table) {
    const catalog::Entry& old = table.existing->entry;
    if (old.kind == catalog::Kind::View) {
        fail("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "{} is a view, which a table cannot replace. Drop it first.",
             quote_name(table.name));
    }
    if (old.format != table.format) {
        fail("UNSUPPORTED_FEATURE.TABLE_OPERATION", "{} is a {} table, which a {} table cannot replace. Drop it first.",
             quote_name(table.name), old.format, table.format);
    }
    if (table.location && *table.location != old.location) {
        fail("DELTA_TABLE_LOCATION_MISMATCH", "{} is at {}, so what replaces it cannot be at {}. Drop it first.",
             quote_name(table.name), old.location, *table.location);
    }
}

}  // namespace

void fail_exists(const Name& name) {
    fail("TABLE_OR_VIEW_ALREADY_EXISTS", "{} exists. Use another name, or add OR REPLACE or IF NOT EXISTS.",
         quote_name(name));
}

std::optional<NewTable> place_new_table(Execution& execution, const Name& name, CreateMode mode,
                                        const std::string& format, const std::optional<std::string>& location) {
    NewTable table{.may_replace = mode == CreateMode::OrReplace || mode == CreateMode::Replace};
    if (location) table.location = execution.resolve_path(*location);
    if (is_path(execution, name)) {
        const std::string path = execution.resolve_path(name.back());
        if (table.location && *table.location != path) {
            fail("DELTA_AMBIGUOUS_PATHS_IN_CREATE_TABLE", "The table is named by {}, but its LOCATION is {}.", path,
                 *table.location);
        }
        table.name = {ascii_lower(name.front()), path};
        table.location = path;
        table.existing = execution.find(table.name);
    } else {
        table.place = execution.locate(name);
        table.name = table.place->full_name();
        if (!table.place->catalog->only_format()) table.place->require_schema();
        if (auto entry =
                table.place->catalog->find(table.place->schema, table.place->name, catalog::Shelf::Relations)) {
            table.existing = Object{table.name, std::move(*entry), table.place};
        }
    }

    if (table.existing && mode == CreateMode::IfNotExists) return std::nullopt;
    if (table.existing && mode == CreateMode::Create) fail_exists(table.name);
    if (!table.existing && mode == CreateMode::Replace) {
        fail("TABLE_OR_VIEW_NOT_FOUND", "There is no table {} to replace. Use CREATE OR REPLACE TABLE.",
             quote_name(table.name));
    }
    table.format = choose_format(execution, table, format);
    if (table.existing) require_replaceable(table);
    if (!catalog::find_format(execution.state().formats, table.format)) {
        table.format = files::format_name(require_file_format(table.format));
    }
    return table;
}

std::unique_ptr<table::Transaction> begin_new_table(Execution& execution, const NewTable& table,
                                                    table::Metadata metadata) {
    const auto format = catalog::find_format(execution.state().formats, table.format);
    if (!format) {
        fail("UNSUPPORTED_FEATURE.TABLE_OPERATION", "{} must be a Delta or an Iceberg table, and not plain {} files.",
             quote_name(table.name), table.format);
    }
    table::TablePtr replaced = table.existing ? table.existing->entry.table : nullptr;
    if (!replaced && table.location && format->is_table(*table.location)) {
        if (!table.may_replace) {
            fail("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
                 "The folder {} holds a table. Use CREATE OR REPLACE, or name it by CREATE TABLE with only LOCATION.",
                 *table.location);
        }
        replaced = format->open(*table.location);
    }
    if (replaced) {
        auto transaction = replaced->begin(execution.snapshot_of(replaced));
        transaction->replace(std::move(metadata));
        return transaction;
    }
    if (table.location) return format->create(*table.location, std::move(metadata));
    return table.place->catalog->create_table(table.place->schema, table.place->name, table.format,
                                              std::move(metadata));
}

void require_empty_location(Execution& execution, const NewTable& table, bool has_columns) {
    if (!table.location || table.existing) return;
    if (catalog::find_format(execution.state().formats, table.format)->is_table(*table.location)) return;
    const auto files = execution.storage().list_recursively(*table.location);
    if (!has_columns && !files.empty()) {
        fail("DELTA_CREATE_EXTERNAL_TABLE_WITHOUT_TXN_LOG", "The folder {} holds no {} table, so {} needs columns.",
             *table.location, table.format, quote_name(table.name));
    }
    if (!files.empty()) {
        fail("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
             "The folder {} holds files and no {} table. Choose another{}.", *table.location, table.format,
             table.format == "delta" ? ", or use CONVERT TO DELTA" : "");
    }
}

void require_name_kept(const Place& place) {
    std::optional<catalog::Entry> found;
    try {
        found = place.catalog->find(place.schema, place.name, catalog::Shelf::Relations);
    } catch (const Error&) {
        return;  // The commit stands, so a failure to look must not be reported as the statement's.
    }
    if (!found || (found->kind == catalog::Kind::Table && (!found->external || place.catalog->only_format()))) return;
    fail("TABLE_OR_VIEW_ALREADY_EXISTS",
         "Another writer gave the name {} to something else meanwhile. Rename or drop that to reach this table.",
         quote_name(place.full_name()));
}

void name_new_table(const NewTable& table) {
    if (!table.place || table.existing) return;
    if (!table.location) return require_name_kept(*table.place);
    catalog::Catalog& catalog = *table.place->catalog;
    // LOCATION may name the very folder in which the catalog looks.
    const auto found = catalog.find(table.place->schema, table.place->name, catalog::Shelf::Relations);
    const catalog::Entry entry{.format = table.format, .location = *table.location, .external = true};
    if (found && found->location == *table.location) {
        catalog.replace(table.place->schema, table.place->name, entry);
    } else if (!catalog.add(table.place->schema, table.place->name, entry)) {
        fail_exists(table.name);
    }
}

}  // namespace lochan::session
