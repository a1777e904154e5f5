#include "session/session.h"

#include <mutex>

#include "files/files.h"
#include "functions/registry.h"
#include "plan/resolved_build.h"
#include "session/bookkeeper.h"
#include "session/define/views.h"
#include "session/sources.h"
#include "session/state.h"
#include "session/statements.h"
#include "session/store_settings.h"
#include "session/write/new_table.h"
#include "sql/variables.h"

namespace lochan::session {
namespace {

void add_names(std::set<std::string>& names, const std::vector<std::string>& more) {
    names.insert(more.begin(), more.end());
}

}  // namespace

Session::Session(Config config) : state_(std::make_unique<State>(std::move(config))) {
    static std::once_flag once;
    std::call_once(once, files::register_functions);
}

Session::~Session() = default;

Result Session::sql(std::string_view text, const Parameters& parameters, uint32_t first_line) {
    const std::string whole = sql::substitute_variables(text, {.setting = [this](auto key) { return setting(key); }});
    try {
        Execution execution(*state_);
        return run(execution, *execution.parse(whole, parameters));
    } catch (Error& error) {
        error.show_in(whole, first_line);
        throw;
    }
}

plan::StatementPtr Session::parse(std::string_view text, const Parameters& parameters) {
    try {
        return Execution(*state_).parse(text, parameters);
    } catch (Error& error) {
        error.show_in(text);
        throw;
    }
}

Result Session::execute(const plan::Statement& statement) {
    Execution execution(*state_);
    return run(execution, statement);
}

Result Session::query(const plan::Relation& relation) {
    Execution execution(*state_);
    const resolved::PlanPtr plan = execution.analyze(relation);
    return {plan->schema(), execution.run(plan), true};
}

void Session::write(const Write& write) {
    refuse_store_settings(write.options);
    refuse_store_settings(write.properties);
    Execution execution(*state_);
    run(execution, write);
}

resolved::PlanPtr Session::analyze(const plan::Relation& relation) { return Execution(*state_).analyze(relation); }

Schema Session::schema_of(const plan::Relation& relation) { return analyze(relation)->schema(); }

std::string Session::explain(const plan::Relation& relation) { return analyzer::explain(analyze(relation)); }

RelationPtr Session::cache(const plan::Relation& relation) {
    Execution execution(*state_);
    const resolved::PlanPtr rows = execution.analyze(relation);
    const auto stored = state_->bookkeeper ? state_->bookkeeper->cache(execution, rows) : execution.materialize(rows);
    auto cached = plan::make_relation(plan::ResolvedRelation{stored.plan});
    return relation.plan_id ? plan::with_plan_id(cached, *relation.plan_id) : cached;
}

std::optional<std::string> Session::setting(std::string_view key) const { return state_->setting(key); }

Properties Session::settings() const { return state_->settings.all_set(); }

void Session::set(const std::string& key, const std::string& value) { state_->settings.set(key, value); }

void Session::unset(const std::string& key) { state_->settings.unset(key); }

std::string Session::time_zone() const { return *setting(kTimeZoneSetting); }

void Session::create_temporary_view(const std::string& name, RelationPtr query, bool replace, bool global) {
    using Scope = plan::CreateView::Scope;
    Execution execution(*state_);
    run(execution, plan::CreateView{.name = {name},
                                    .mode = replace ? plan::CreateMode::OrReplace : plan::CreateMode::Create,
                                    .scope = global ? Scope::GlobalTemporary : Scope::Temporary,
                                    .query = std::move(query)});
}

bool Session::drop_temporary_view(const std::string& name, bool global) {
    return (global ? state_->global_views() : state_->views).erase(name);
}

RelationPtr Session::capture_views(const RelationPtr& relation) {
    Execution execution(*state_);
    return session::capture_views(execution, relation);
}

bool Session::is_cached(const Name& name) {
    return state_->cached.find(quote_name(Execution(*state_).require(name).name)) != nullptr;
}

void Session::register_function(const std::string& name, std::shared_ptr<const functions::Function> function) {
    state_->client_functions.put(name, std::move(function));
}

void Session::cancel() { state_->engine.cancel(); }

void Session::resume() { state_->engine.resume(); }

std::vector<std::string> Session::completions() {
    std::set<std::string> names;
    add_names(names, state_->views.names());
    add_names(names, state_->variables.names());
    add_names(names, state_->sql_functions.names());
    add_names(names, state_->remembered_columns());
    for (const functions::Family& family : functions::all_families()) {
        for (const functions::Function& function : family.functions) add_names(names, split(function.names, ' '));
    }
    const Place here = Execution(*state_).locate_schema({});
    for (const std::string& schema : here.catalog->list_schemas({})) {
        names.insert(schema);
        for (const catalog::Listed& listed : here.catalog->list({schema}, catalog::Shelf::Relations)) {
            names.insert(schema + "." + listed.name);
            if (here.schema == Name{schema}) names.insert(listed.name);
        }
    }
    return {names.begin(), names.end()};
}

table::TablePtr Session::find_table(const Name& name) {
    Execution execution(*state_);
    const auto object = execution.find(name);
    return object ? execution.open_table(*object, "A transaction").table : nullptr;
}

std::unique_ptr<table::Transaction> Session::create_table(const Name& name, table::Metadata metadata,
                                                          const std::optional<std::string>& format) {
    Execution execution(*state_);
    const auto table = place_new_table(execution, name, plan::CreateMode::Create, format.value_or(""), std::nullopt);
    return begin_new_table(execution, *table, std::move(metadata));
}

Name Session::full_name(const Name& name) const { return Execution(*state_).locate(name).full_name(); }

std::string Session::resolve_path(std::string_view path) { return Execution(*state_).resolve_path(path); }

std::string Session::lake() const { return state_->lake(); }

const std::shared_ptr<storage::Storage>& Session::storage() const { return state_->storage; }

engine::Engine& Session::engine() { return state_->engine; }

}  // namespace lochan::session
