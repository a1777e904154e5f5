#include "catalog/rest_catalog.h"

#include "iceberg/rest/tables.h"

namespace lochan::catalog {
namespace {

namespace rest = iceberg::rest;

class RestCatalog final : public Catalog {
public:
    RestCatalog(table::Context context, Properties options)
        : context_(std::move(context)), client_(std::make_shared<rest::Client>(std::move(options))) {}

    std::optional<std::string> only_format() const override { return "iceberg"; }

    std::vector<std::string> list_schemas(const Name& parent) override {
        std::vector<std::string> names;
        for (const auto& schema : client_->list(
                 parent.empty() ? "namespaces" : "namespaces?parent=" + rest::encode_namespace(parent), "namespaces")) {
            if (schema.size() == parent.size() + 1) names.push_back(schema.back());
        }
        std::ranges::sort(names);
        return names;
    }

    std::optional<SchemaInfo> find_schema(const Name& schema) override {
        if (schema.empty()) return SchemaInfo();
        const rest::Reply reply = client_->call("GET", path_of(schema));
        if (reply.status == rest::kNotFound) return std::nullopt;
        const nlohmann::json stored = reply.require().value("properties", nlohmann::json());
        Properties properties = stored.is_object() ? stored.get<Properties>() : Properties();
        SchemaInfo info{lookup(properties, "location").value_or(""), lookup(properties, "comment")};
        properties.erase("location");
        properties.erase("comment");
        info.properties = std::move(properties);
        return info;
    }

    bool create_schema(const Name& schema, const SchemaInfo& info) override {
        return unless_taken(
            client_->call("POST", "namespaces", {{"namespace", schema}, {"properties", properties_of(info)}}));
    }

    void alter_schema(const Name& schema, const SchemaInfo& info) override {
        const Properties wanted = properties_of(info);
        std::vector<std::string> removals;
        for (const auto& [key, value] : properties_of(find_schema(schema).value_or(SchemaInfo()))) {
            if (!wanted.contains(key)) removals.push_back(key);
        }
        client_->call("POST", path_of(schema) + "/properties", {{"removals", removals}, {"updates", wanted}}).require();
    }

    void drop_schema(const Name& schema) override { client_->call("DELETE", path_of(schema)).require(); }

    std::vector<Listed> list(const Name& schema, Shelf shelf) override {
        std::vector<Listed> tables;
        if (shelf != Shelf::Relations || schema.empty()) return tables;
        for (const auto& table : client_->list(path_of(schema) + "/tables", "identifiers"))
            tables.push_back({table.at("name"), Kind::Table});
        std::ranges::sort(tables, {}, &Listed::name);
        return tables;
    }

    std::optional<Entry> find(const Name& schema, const std::string& name, Shelf shelf) override {
        const table::TablePtr table =
            shelf == Shelf::Relations && !schema.empty() ? rest::open_table(context_, client_, schema, name) : nullptr;
        if (!table) return std::nullopt;
        return Entry{.format = "iceberg", .location = table->location(), .table = table};
    }

    std::unique_ptr<table::Transaction> create_table(const Name& schema, const std::string& name,
                                                     const std::string& /*format*/, table::Metadata metadata) override {
        return rest::create_table(context_, client_, schema, name, metadata);
    }

    bool add(const Name& schema, const std::string& name, const Entry& entry) override {
        if (entry.kind != Kind::Table || entry.external) refuse_others();
        return unless_taken(client_->call("POST", path_of(schema) + "/register",
                                          {{"name", name}, {"metadata-location", entry.location}}));
    }

    void replace(const Name& /*schema*/, const std::string& /*name*/, const Entry& /*entry*/) override {
        refuse_others();
    }

    /// The files stay, as with Spark: other names may stand for them.
    void drop(const Name& schema, const std::string& name, Shelf shelf) override {
        if (shelf != Shelf::Relations || schema.empty()) return;
        const auto reply = client_->call("DELETE", rest::table_path(schema, name) + "?purgeRequested=false");
        if (reply.status != rest::kNotFound) reply.require();
    }

    void rename(const Name& schema, const std::string& name, const Name& new_schema,
                const std::string& new_name) override {
        const nlohmann::json source{{"namespace", schema}, {"name", name}};
        const nlohmann::json destination{{"namespace", new_schema}, {"name", new_name}};
        client_->call("POST", "tables/rename", {{"source", source}, {"destination", destination}}).require();
    }

private:
    static std::string path_of(const Name& schema) { return "namespaces/" + rest::encode_namespace(schema); }

    static bool unless_taken(const rest::Reply& reply) {
        if (reply.status == rest::kConflict) return false;
        reply.require();
        return true;
    }

    static Properties properties_of(const SchemaInfo& info) {
        Properties properties = info.properties;
        if (!info.location.empty()) properties["location"] = info.location;
        if (info.comment) properties["comment"] = *info.comment;
        return properties;
    }

    [[noreturn]] static void refuse_others() {
        refuse("views, functions, volumes and tables with a LOCATION in a REST catalog");
    }

    table::Context context_;
    std::shared_ptr<rest::Client> client_;
};

}  // namespace

CatalogPtr open_rest(table::Context context, Properties options) {
    return std::make_shared<RestCatalog>(std::move(context), std::move(options));
}

}  // namespace lochan::catalog
