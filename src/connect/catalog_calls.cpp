#include "connect/catalog_calls.h"

#include "base/type_json.h"
#include "connect/frames.h"
#include "connect/types.h"
#include "sql/parser.h"

namespace lochan::connect {
namespace {

using plan::RelationPtr;
using session::Session;
using ShowKind = plan::Show::Kind;
using DescribeKind = plan::Describe::Kind;
using CacheAction = plan::Cache::Action;

const Field kNamespace{"namespace", Type::array(TypeKind::String)};
const Field kIsTemporary{"isTemporary", TypeKind::Boolean};

Field text(std::string name) { return {std::move(name), TypeKind::String}; }
Field flag(std::string name) { return {std::move(name), TypeKind::Boolean}; }

template <class Statement>
std::vector<Row> rows_of(Session& session, Statement statement) {
    return engine::collect_rows(*run(session, std::move(statement)).rows);
}

template <class Statement>
RelationPtr answer(Session& session, Statement statement) {
    return result_rows(run(session, std::move(statement)));
}

Name name_in(const Message& call, std::string_view field) {
    return call.text(field).empty() ? Name() : sql::parse_name(call.text(field));
}

/// For calls that take a database beside the name.
Name qualified_name(const Message& call, std::string_view field) {
    if (!call.has("db_name")) return name_in(call, field);
    Name name = name_in(call, "db_name");
    name.push_back(call.text(field));
    return name;
}

/// The second column of the last row whose first is `label`; NULL if there is none or it is empty.
Value labelled(const std::vector<Row>& rows, std::string_view label) {
    Value found;
    for (const Row& row : rows) {
        if (row[0] == Value(label)) found = row[1];
    }
    return found == Value("") ? Value() : found;
}

RelationPtr succeeds(const std::function<void()>& look_up) {
    try {
        look_up();
        return single_value(true, TypeKind::Boolean);
    } catch (const Error& error) {
        const std::string& error_class = error.error_class();
        if (!error_class.ends_with("_NOT_FOUND") && error_class != "UNRESOLVED_ROUTINE") throw;
        return single_value(false, TypeKind::Boolean);
    }
}

// Catalogs and databases.

RelationPtr current(Session& session, size_t column) {
    return single_value(rows_of(session, plan::Show{ShowKind::CurrentSchema}).at(0).at(column), TypeKind::String);
}

RelationPtr list_catalogs(Session& session, const Message& call) {
    auto rows = rows_of(session, plan::Show{ShowKind::Catalogs, {}, call.optional_text("pattern")});
    for (Row& row : rows) row.emplace_back();
    return local_rows({text("name"), text("description")}, std::move(rows));
}

RelationPtr databases(Session& session, const std::vector<Name>& names) {
    std::vector<Row> rows;
    for (const Name& name : names) {
        const auto facts = rows_of(session, plan::Describe{DescribeKind::Schema, name});
        const Value comment = labelled(facts, "Comment");
        const Value schema = labelled(facts, "Namespace Name");
        const Value uncommented = schema == Value("default") ? "default database" : "";
        rows.push_back({schema, labelled(facts, "Catalog Name"), comment.is_null() ? uncommented : comment,
                        labelled(facts, "Location")});
    }
    return local_rows({text("name"), text("catalog"), text("description"), text("locationUri")}, std::move(rows));
}

RelationPtr list_databases(Session& session, const Message& call) {
    std::vector<Name> names;
    for (const Row& row : rows_of(session, plan::Show{ShowKind::Schemas, {}, call.optional_text("pattern")})) {
        names.push_back(sql::parse_name(row[0].as_string()));
    }
    return databases(session, names);
}

// Tables and views.

bool is_temporary(Session& session, const Name& name) {
    if (name.size() > 1) return equals_ignore_case(name[0], "global_temp");
    return std::ranges::any_of(rows_of(session, plan::Show{ShowKind::Views}), [&](const Row& view) {
        return view[2].as_bool() && equals_ignore_case(view[1].as_string(), name[0]);
    });
}

Row table_row(Session& session, const Name& name, bool temporary) {
    if (temporary) {
        return {name.back(), {}, Value::list({name.begin(), name.end() - 1}), {}, "TEMPORARY", true};
    }
    const auto facts = rows_of(session, plan::Describe{DescribeKind::Table, name, true});
    const Name full = session.full_name(name);
    return {full.back(),
            full.front(),
            Value::list({full.begin() + 1, full.end() - 1}),
            labelled(facts, "Comment"),
            labelled(facts, "Type"),
            false};
}

RelationPtr tables(std::vector<Row> rows) {
    return local_rows({text("name"), text("catalog"), kNamespace, text("description"), text("tableType"), kIsTemporary},
                      std::move(rows));
}

RelationPtr list_tables(Session& session, const Message& call, ShowKind kind) {
    const Name schema = name_in(call, "db_name");
    std::vector<Row> rows;
    for (const Row& shown : rows_of(session, plan::Show{kind, schema, call.optional_text("pattern")})) {
        const bool temporary = shown[2].as_bool();
        Name name = temporary && shown[0].as_string().empty() ? Name() : schema;
        name.push_back(shown[1].as_string());
        rows.push_back(table_row(session, name, temporary));
    }
    return tables(std::move(rows));
}

RelationPtr get_table(Session& session, const Message& call) {
    const Name name = qualified_name(call, "table_name");
    session.schema_of(*plan::table(name));
    return tables({table_row(session, name, is_temporary(session, name))});
}

/// The column names that DESCRIBE lists under a heading.
std::set<Value> names_under(const std::vector<Row>& facts, std::string_view heading) {
    std::set<Value> names;
    bool inside = false;
    for (const Row& row : facts) {
        const std::string& label = row[0].as_string();
        if (label.empty() || label.starts_with('#')) {
            inside = label == heading || (inside && label == "# col_name");
        } else if (inside) {
            names.insert(label.starts_with("Part ") ? row[1] : row[0]);
        }
    }
    return names;
}

RelationPtr list_columns(Session& session, const Message& call) {
    const Name name = qualified_name(call, "table_name");
    const auto facts = rows_of(session, plan::Describe{DescribeKind::Table, name});
    const auto partitioning = names_under(facts, "# Partition Information");
    const auto clustering = names_under(facts, "# Clustering Information");
    std::vector<Row> rows;
    for (const Field& field : session.schema_of(*plan::table(name))) {
        const auto comment = metadata_text(field, "comment");
        rows.push_back({field.name, comment ? Value(*comment) : Value(), field.type.to_string(), field.nullable,
                        partitioning.contains(field.name), false, clustering.contains(field.name)});
    }
    return local_rows({text("name"), text("description"), text("dataType"), flag("nullable"), flag("isPartition"),
                       flag("isBucket"), flag("isCluster")},
                      std::move(rows));
}

RelationPtr create_table(Session& session, const Message& call) {
    plan::TableDefinition definition{.format = call.text("source"), .options = call.properties("options")};
    definition.location = call.has("path") ? call.text("path") : lookup(definition.options, "path");
    definition.options.erase("path");
    definition.comment = call.optional_text("description");
    if (call.has("schema")) {
        const Type schema = read_type(call["schema"]);
        for (const Field& field : schema.children()) definition.columns.push_back({field});
    }
    return answer(session, plan::CreateTable{.name = name_in(call, "table_name"), .definition = definition});
}

// Functions.

Row function_row(Session& session, const Name& name) {
    Value usage;
    for (const Row& row : rows_of(session, plan::Describe{DescribeKind::Function, name})) {
        if (row[0].as_string().starts_with("Usage: ")) usage = row[0].as_string().substr(std::strlen("Usage: "));
    }
    if (name.size() == 1) return {name[0], {}, {}, usage, {}, true};
    const Name full = session.full_name(name);
    return {full.back(), full.front(), Value::list({full.begin() + 1, full.end() - 1}), usage, {}, false};
}

RelationPtr functions(std::vector<Row> rows) {
    return local_rows({text("name"), text("catalog"), kNamespace, text("description"), text("className"), kIsTemporary},
                      std::move(rows));
}

RelationPtr list_functions(Session& session, const Message& call) {
    std::vector<Row> rows;
    const plan::Show show{ShowKind::Functions, name_in(call, "db_name"), call.optional_text("pattern")};
    for (const Row& shown : rows_of(session, show))
        rows.push_back(function_row(session, split(shown[0].as_string(), '.')));
    return functions(std::move(rows));
}

RelationPtr call_about_databases(Session& session, std::string_view kind, const Message& call) {
    if (kind == "current_catalog") return current(session, 0);
    if (kind == "current_database") return current(session, 1);
    if (kind == "list_catalogs") return list_catalogs(session, call);
    if (kind == "list_databases") return list_databases(session, call);
    if (kind == "set_current_catalog")
        return answer(session, plan::Use{plan::Use::Kind::Catalog, {call.text("catalog_name")}});

    const Name name = name_in(call, "db_name");
    if (kind == "set_current_database") return answer(session, plan::Use{plan::Use::Kind::Schema, name});
    if (kind == "get_database") return databases(session, {name});
    if (kind == "database_exists") return succeeds([&] { databases(session, {name}); });
    if (kind == "create_database") {
        return answer(session, plan::CreateNamespace{.name = name,
                                                     .if_not_exists = call.flag("if_not_exists"),
                                                     .properties = call.properties("properties")});
    }
    return answer(session, plan::Drop{plan::ObjectKind::Schema, name, call.flag("if_exists"), call.flag("cascade")});
}

RelationPtr call_about_functions(Session& session, std::string_view kind, const Message& call) {
    if (kind == "list_functions") return list_functions(session, call);
    const Name name = qualified_name(call, "function_name");
    if (kind == "get_function") return functions({function_row(session, name)});
    return succeeds([&] { function_row(session, name); });
}

RelationPtr call_about_views(Session& session, std::string_view kind, const Message& call) {
    if (kind == "list_views") return list_tables(session, call, ShowKind::Views);
    if (kind == "drop_view") {
        return answer(session, plan::Drop{plan::ObjectKind::View, name_in(call, "view_name"), call.flag("if_exists")});
    }
    const bool is_global = kind == "drop_global_temp_view";
    return single_value(session.drop_temporary_view(call.text("view_name"), is_global), TypeKind::Boolean);
}

RelationPtr call_about_tables(Session& session, std::string_view kind, const Message& call) {
    if (kind == "list_tables") return list_tables(session, call, ShowKind::Tables);
    if (kind == "list_columns") return list_columns(session, call);
    if (kind == "get_table") return get_table(session, call);
    if (kind == "table_exists")
        return succeeds([&] { session.schema_of(*plan::table(qualified_name(call, "table_name"))); });
    if (kind == "create_table") return create_table(session, call);
    if (kind == "clear_cache") return answer(session, plan::Cache{CacheAction::Clear});
    if (kind == "refresh_by_path") return answer(session, plan::Cache{CacheAction::RefreshPath, {call.text("path")}});

    const Name name = name_in(call, "table_name");
    if (kind == "is_cached") return single_value(session.is_cached(name), TypeKind::Boolean);
    if (kind == "cache_table") return answer(session, plan::Cache{CacheAction::Cache, name});
    if (kind == "uncache_table") return answer(session, plan::Cache{CacheAction::Uncache, name});
    if (kind == "refresh_table") return answer(session, plan::Cache{CacheAction::RefreshTable, name});
    if (kind == "recover_partitions") return answer(session, plan::RepairTable{name});
    if (kind == "list_partitions") return answer(session, plan::Show{ShowKind::Partitions, name});
    if (kind == "get_table_properties") return answer(session, plan::Show{ShowKind::Properties, name});
    if (kind == "get_create_table_string") return answer(session, plan::Show{ShowKind::CreateTable, name});
    if (kind == "truncate_table") return answer(session, plan::Truncate{name});
    if (kind == "analyze_table") return answer(session, plan::Analyze{.name = name, .no_scan = call.flag("no_scan")});
    if (kind == "drop_table") {
        return answer(session,
                      plan::Drop{plan::ObjectKind::Table, name, call.flag("if_exists"), false, call.flag("purge")});
    }
    refuse(fmt("the catalog call '{}'", kind));
}

}  // namespace

RelationPtr call_catalog(Session& session, const Message& catalog) {
    const std::string_view kind = catalog.which("cat_type");
    if (kind.empty()) fail("CONNECT_INVALID_PLAN", "A catalog call is empty.");
    const auto is_about = [&](std::string_view word) { return kind.find(word) != kind.npos; };
    if (is_about("database") || is_about("catalog")) return call_about_databases(session, kind, catalog[kind]);
    if (is_about("function")) return call_about_functions(session, kind, catalog[kind]);
    if (is_about("view")) return call_about_views(session, kind, catalog[kind]);
    return call_about_tables(session, kind, catalog[kind]);
}

RelationPtr catalog_relation(const Message& catalog) {
    if (!catalog.has("create_table")) fail("CONNECT_INVALID_PLAN", "A catalog call cannot be part of a query.");
    return plan::table(name_in(catalog["create_table"], "table_name"));
}

}  // namespace lochan::connect
