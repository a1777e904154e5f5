#include "catalog/folder_catalog.h"
#include "session/define/columns.h"
#include "session/define/views.h"
#include "session/state.h"
#include "session/statements.h"
#include "session/variables.h"

namespace lochan::session {
namespace {

using catalog::Shelf;
using plan::ObjectKind;

void drop_schema(const Place& place, bool cascade) {
    if (const auto inner = place.catalog->list_schemas(place.schema); !inner.empty()) {
        fail("SCHEMA_NOT_EMPTY", "The schema {} holds the schema {}. Drop that first.", quote_name(place.full_name()),
             quote_name(inner.front()));
    }
    for (const Shelf shelf : {Shelf::Relations, Shelf::Functions, Shelf::Volumes}) {
        for (const catalog::Listed& listed : place.catalog->list(place.schema, shelf)) {
            if (!cascade) {
                fail("SCHEMA_NOT_EMPTY", "The schema {} holds {}. Add CASCADE to drop all that it holds.",
                     quote_name(place.full_name()), quote_name(listed.name));
            }
            place.catalog->drop(place.schema, listed.name, shelf);
        }
    }
    place.catalog->drop_schema(place.schema);
}

void drop_schema(Execution& execution, const plan::Drop& drop) {
    const Place place = execution.locate_schema(drop.name);
    if (drop.if_exists && !place.catalog->find_schema(place.schema)) return;
    place.require_schema();
    if (place.schema.empty() || (!place.catalog->only_format() && place.schema.front() == catalog::kDefaultSchema)) {
        fail("UNSUPPORTED_FEATURE.DROP_DATABASE",
             "A catalog's default schema cannot be dropped. Drop its tables instead.");
    }
    drop_schema(place, drop.cascade);
}

void drop_catalog(Execution& execution, const plan::Drop& drop) {
    const auto made = execution.state().made_catalogs();
    const std::string name = execution.state().canonical_catalog_name(drop.name.back());
    if (name == catalog::kDefaultSchema || !made->find_schema({name})) {
        if (drop.if_exists && !execution.state().find_catalog(name)) return;
        fail("CATALOG_NOT_FOUND", "CREATE CATALOG has made no catalog {}.", quote_name(name));
    }
    const auto catalog = execution.state().find_catalog(name);
    for (const std::string& schema : catalog->list_schemas({})) drop_schema({catalog, name, {schema}}, drop.cascade);
    made->drop_schema({name});
    if (execution.scope().front() == name) execution.state().set_scope({});
}

/// On S3 an interrupted DROP leaves the name hidden and some of its files, which the catalog removes when asked again.
void finish_drop(Execution& execution, const Name& name) {
    if (name.back().find('/') != std::string::npos) return;
    const Place place = execution.locate(name);
    place.catalog->drop(place.schema, place.name, Shelf::Relations);
}

void drop_relation(Execution& execution, const plan::Drop& drop) {
    if (drop_temporary_view(execution, drop.name)) return;
    if (drop.if_exists && !execution.find(drop.name)) {
        if (drop.kind == ObjectKind::Table) finish_drop(execution, drop.name);
        return;
    }
    const Object object = execution.require(drop.name);
    if (drop.kind == ObjectKind::View && object.entry.kind != catalog::Kind::View) {
        fail("WRONG_COMMAND_FOR_OBJECT_TYPE", "{} is a table. Use DROP TABLE.", quote_name(object.name));
    }
    // A path has no name to drop, and its files are not the catalog's.
    if (object.place) object.place->catalog->drop(object.place->schema, object.place->name, Shelf::Relations);
}

/// False if there is none.
bool drop_from_shelf(Execution& execution, const Name& name, Shelf shelf) {
    const Place place = execution.locate(name);
    const bool found = place.catalog->find(place.schema, place.name, shelf).has_value();
    place.catalog->drop(place.schema, place.name, shelf);
    return found;
}

void drop_function(Execution& execution, const plan::Drop& drop) {
    State& state = execution.state();
    const std::string& name = drop.name.back();
    const bool dropped = drop.temporary ? state.sql_functions.erase(name) || state.client_functions.erase(name)
                                        : drop_from_shelf(execution, drop.name, Shelf::Functions);
    if (!dropped && !drop.if_exists) {
        fail("ROUTINE_NOT_FOUND", "There is no {} function {}. SHOW USER FUNCTIONS lists them.",
             drop.temporary ? "temporary" : "permanent", quote_name(drop.name));
    }
}

[[noreturn]] void fail_no_volume(const Name& name) {
    fail("VOLUME_NOT_FOUND", "There is no volume {}. SHOW VOLUMES lists them.", quote_name(name));
}

}  // namespace

Result run(Execution& execution, const plan::CreateNamespace& create) {
    const Place place = execution.locate_schema(create.name);
    if (place.schema == Name{std::string(kGlobalViewSchema)}) {
        fail("SCHEMA_ALREADY_EXISTS", "The name {} is kept for global temporary views.", kGlobalViewSchema);
    }
    const catalog::SchemaInfo info{create.location ? execution.resolve_path(*create.location) : "", create.comment,
                                   create.properties};
    if (!place.catalog->create_schema(place.schema, info) && !create.if_not_exists) {
        fail("SCHEMA_ALREADY_EXISTS", "The schema {} exists. Use another name, or add IF NOT EXISTS.",
             quote_name(place.full_name()));
    }
    return no_result();
}

Result run(Execution& execution, const plan::AlterNamespace& alter) {
    const Place place = execution.locate_schema(alter.name);
    catalog::SchemaInfo info = place.require_schema();
    if (alter.location) {
        if (!place.catalog->list(place.schema, Shelf::Relations).empty()) refuse("moving a schema that holds tables");
        info.location = execution.resolve_path(*alter.location);
    }
    for (const auto& [key, value] : alter.set) info.properties[key] = value;
    for (const std::string& key : alter.unset) info.properties.erase(key);
    place.catalog->alter_schema(place.schema, info);
    return no_result();
}

Result run(Execution& execution, const plan::CreateCatalog& create) {
    const bool is_made = !execution.state().find_catalog(create.name) &&
                         execution.state().made_catalogs()->create_schema({create.name}, {});
    if (!is_made && !create.if_not_exists) {
        fail("CATALOG_ALREADY_EXISTS", "The catalog {} exists. Use another name, or add IF NOT EXISTS.",
             quote_name(create.name));
    }
    return no_result();
}

Result run(Execution& execution, const plan::CreateVolume& create) {
    const Place place = execution.locate(create.name);
    place.require_schema();
    const catalog::Entry entry{.kind = catalog::Kind::Volume,
                               .location = create.location ? execution.resolve_path(*create.location) : "",
                               .external = create.location.has_value(),
                               .comment = create.comment};
    if (!place.catalog->add(place.schema, place.name, entry) && !create.if_not_exists) {
        fail("VOLUME_ALREADY_EXISTS", "The volume {} exists. Use another name, or add IF NOT EXISTS.",
             quote_name(place.full_name()));
    }
    return no_result();
}

Result run(Execution& execution, const plan::Drop& drop) {
    switch (drop.kind) {
        case ObjectKind::Catalog: drop_catalog(execution, drop); break;
        case ObjectKind::Schema: drop_schema(execution, drop); break;
        case ObjectKind::Table:
        case ObjectKind::View: drop_relation(execution, drop); break;
        case ObjectKind::Function: drop_function(execution, drop); break;
        case ObjectKind::Volume:
            if (!drop_from_shelf(execution, drop.name, Shelf::Volumes) && !drop.if_exists) fail_no_volume(drop.name);
            break;
        case ObjectKind::Variable:
            if (!execution.state().variables.erase(variable_name(drop.name)) && !drop.if_exists) {
                fail("VARIABLE_NOT_FOUND", "There is no variable {}.", quote_name(drop.name));
            }
            break;
        case ObjectKind::Column: ensure(false, "a column is dropped by ALTER TABLE");
    }
    return no_result();
}

Result run(Execution& execution, const plan::CommentOn& comment) {
    if (comment.kind == ObjectKind::Schema) {
        const Place place = execution.locate_schema(comment.name);
        catalog::SchemaInfo info = place.require_schema();
        info.comment = comment.comment;
        place.catalog->alter_schema(place.schema, info);
    } else if (comment.kind == ObjectKind::Volume) {
        const Place place = execution.locate(comment.name);
        auto volume = place.catalog->find(place.schema, place.name, Shelf::Volumes);
        if (!volume) fail_no_volume(comment.name);
        volume->comment = comment.comment;
        place.catalog->replace(place.schema, place.name, *volume);
    } else if (comment.kind == ObjectKind::Table || comment.kind == ObjectKind::View) {
        const plan::SetProperties change{{{"comment", comment.comment.value_or("")}}};
        return run(execution, plan::AlterTable{comment.name, {change}, comment.kind == ObjectKind::View});
    } else {
        refuse("a comment on anything but a schema, table, view, column or volume");
    }
    return no_result();
}

Result run(Execution& execution, const plan::Cache& cache) {
    using Action = plan::Cache::Action;
    if (cache.query) {
        run(execution, plan::CreateView{.name = cache.name,
                                        .scope = plan::CreateView::Scope::Temporary,
                                        .query = cache.query,
                                        .text = cache.text});
    }
    // Spark's cache follows every write, so to read the table each time gives the same answers.
    if (cache.action == Action::Cache) {
        execution.state().cached.put(quote_name(execution.require(cache.name).name), std::make_shared<bool>());
    } else if (cache.action == Action::Uncache && (!cache.if_exists || execution.find(cache.name))) {
        execution.state().cached.erase(quote_name(execution.require(cache.name).name));
    } else if (cache.action == Action::Clear) {
        for (const std::string& name : execution.state().cached.names()) execution.state().cached.erase(name);
    } else if (cache.action == Action::RefreshTable) {
        refresh_view(execution, execution.require(cache.name));
    } else if (cache.action == Action::RefreshPath) {
        for (const std::string& view : execution.state().views.names())
            refresh_view(execution, execution.require({view}));
    }
    return no_result();
}

// Files are listed, and their statistics read, by each query, so these two have nothing to bring up to date.

Result run(Execution& execution, const plan::Analyze& analyze) {
    if (analyze.all_tables) {
        execution.locate_schema(analyze.name).require_schema();
    } else {
        const Schema schema = metadata_of(execution, execution.require(analyze.name)).schema;
        for (const std::string& column : analyze.columns) require_path(schema, {column});
    }
    return no_result();
}

Result run(Execution& execution, const plan::RepairTable& repair) {
    execution.require(repair.table);
    return no_result();
}

}  // namespace lochan::session
