#include "ui/api.h"

#include "diff/diff.h"
#include "explore/catalog.h"
#include "explore/loading.h"
#include "explore/profile.h"
#include "explore/saved_queries.h"
#include "explore/script.h"
#include "explore/volume.h"
#include "ui/guard.h"

namespace lochan::ui {
namespace {

Name name_in(const Json& arguments) {
    Name name = arguments.at("name").get<Name>();
    if (name.empty()) fail("INVALID_REQUEST", "A name has at least one part.");
    return name;
}

std::string text_in(const Json& arguments, const char* key) { return arguments.at(key).get<std::string>(); }

Json script_error_json(const std::optional<explore::ScriptError>& failure) {
    if (!failure) return nullptr;
    Json error = explore::error_json(failure->error);
    error["begin"] = failure->begin;
    error["end"] = failure->end;
    return error;
}

Json column_changes_json(const std::vector<diff::ColumnPair>& columns) {
    const auto side = [](const std::optional<Field>& field) {
        return field ? explore::columns_json({*field})[0] : Json();
    };
    Json changes = Json::array();
    for (const diff::ColumnPair& column : columns) {
        if (column.is_shared() && !column.is_renamed() && !column.is_retyped()) continue;
        changes.push_back({{"before", side(column.before)}, {"after", side(column.after)}});
    }
    return changes;
}

}  // namespace

Api::Api(std::string lake) : lake_(std::move(lake)), browser_({.lake = lake_, .warn = [](const std::string&) {}}) {
    add_catalog_calls();
    add_sql_calls();
    add_job_calls();
}

void Api::add_catalog_calls() {
    add("lake", [this](const Json&) { return Json{{"path", lake_}, {"schemas", explore::list_schemas(browser_)}}; });
    add("schema", [this](const Json& in) { return explore::summarize_schema(browser_, name_in(in)); });
    add("relation", [this](const Json& in) { return explore::describe_relation(browser_, name_in(in)); });
    add("data-files", [this](const Json& in) { return explore::list_data_files(browser_, name_in(in)); });
    add("history", [this](const Json& in) { return explore::list_history(browser_, name_in(in)); });
    add_job("profile", [](Job& job, const Json& in) { return explore::profile(job.session(), name_in(in)); });
    add_job("diff", [this](Job& job, const Json& in) {
        const diff::Difference difference = diff::compare(
            job.session(), {name_in(in), text_in(in, "before"), text_in(in, "after"), in.at("key").get<Name>()});
        return Json{{"columns", column_changes_json(difference.columns)},
                    {"key", difference.key},
                    {"added", difference.added},
                    {"removed", difference.removed},
                    {"changed", difference.changed},
                    {"rows", keep(std::make_shared<explore::StoredRows>(job.session(), difference.rows))}};
    });

    add("volume",
        [this](const Json& in) { return explore::Volume(browser_, name_in(in)).list(text_in(in, "folder")); });
    add("delete-file", [this](const Json& in) {
        explore::Volume(browser_, name_in(in)).remove(text_in(in, "path"));
        return Json();
    });
    add_job("preview-load", [](Job& job, const Json& in) {
        return explore::preview_load(job.session(), in, std::bind_front(&Job::report, &job));
    });
    add_job("load", [](Job& job, const Json& in) {
        return explore::load(job.session(), in, std::bind_front(&Job::report, &job));
    });
}

void Api::add_sql_calls() {
    add("functions", [](const Json&) { return explore::list_functions(); });
    add("check", [this](const Json& in) {
        return script_error_json(explore::check_script(desk_for(in)->session(), text_in(in, "sql")));
    });
    add_job("sql", [this](Job& job, const Json& in) {
        job.desk().take_warnings();
        const explore::ScriptOutcome outcome =
            explore::run_script(job.session(), text_in(in, "sql"), in.value("onlyQueries", false));
        return Json{{"statements", outcome.statements},
                    {"rows", outcome.rows ? keep(outcome.rows) : Json()},
                    {"failure", script_error_json(outcome.failure)},
                    {"warnings", job.desk().take_warnings()}};
    });
    add("rows", [this](const Json& in) {
        std::optional<explore::StoredRows::Order> order;
        if (in.contains("sortBy")) order = {in["sortBy"].get<size_t>(), in.value("descending", false)};
        return find_rows(text_in(in, "id"))->read(in.at("offset").get<int64_t>(), in.at("count").get<int64_t>(), order);
    });
    add("forget-rows", [this](const Json& in) {
        results_.forget(text_in(in, "id"));
        return Json();
    });

    add("saved-queries", [this](const Json&) { return explore::list_saved_queries(browser_); });
    add("save-query", [this](const Json& in) { return Json(explore::save_query(browser_, in)); });
    add("delete-query", [this](const Json& in) {
        explore::delete_saved_query(browser_, text_in(in, "id"));
        return Json();
    });
}

void Api::add_job_calls() {
    add("watch", [this](const Json& in) {
        const auto job = jobs_.find(text_in(in, "job"));
        if (!job) fail("RESULT_EXPIRED", "The server no longer knows of this work.");
        return job->watch();
    });
    add("cancel", [this](const Json& in) {
        if (const auto job = jobs_.find(text_in(in, "job"))) job->cancel();
        return Json();
    });
}

Json Api::call(const std::string& name, const Json& arguments) {
    const auto found = calls_.find(name);
    if (found == calls_.end()) fail("INVALID_REQUEST", "There is no call named '{}'.", name);
    return found->second(arguments);
}

void Api::upload(const Request& request) {
    const auto length = lookup(request.headers, "Content-Length");
    if (!length || request.headers.contains("Transfer-Encoding") || request.headers.contains("Content-Encoding")) {
        fail("INVALID_REQUEST", "An upload must state its length, and be sent as it is.");
    }
    const Json arguments = Json::parse(request.parameter("arguments"));
    const auto content = [&](const std::function<void(std::string_view)>& write) {
        const bool is_whole = request.read_body([&](std::string_view bytes) {
            write(bytes);
            return true;
        });
        if (!is_whole) fail("UPLOAD_INTERRUPTED", "The file did not arrive whole, and none of it was kept.");
    };
    explore::Volume(browser_, name_in(arguments))
        .upload(text_in(arguments, "path"), parse_int_option("Content-Length", *length),
                arguments.value("replace", false), content);
}

Response Api::download(const std::string& file) {
    const auto rows = find_rows(file.substr(0, file.find('.')));
    // Without a name here, the browser takes the one that the page gives.
    const Properties headers{{"Content-Disposition", "attachment"}};
    if (file.ends_with(".parquet")) {
        return {.type = "application/vnd.apache.parquet", .body = rows->to_parquet(), .headers = headers};
    }
    return {.type = "text/csv; charset=utf-8", .headers = headers, .stream = [rows](const Sink& sink) {
                rows->write_csv(sink);
            }};
}

void Api::add(const std::string& name, Call call) { calls_.emplace(name, std::move(call)); }

void Api::add_job(const std::string& name, LongCall call) {
    add(name, [this, call = std::move(call)](const Json& in) {
        const std::string id = random_secret();
        jobs_.keep(id, Job::start(desk_for(in), [call, in](Job& job) { return call(job, in); }));
        return Json(id);
    });
}

Json Api::keep(std::shared_ptr<explore::StoredRows> rows) {
    const std::string id = random_secret();
    Json description = results_.keep(id, std::move(rows))->describe();
    description["id"] = id;
    return description;
}

std::shared_ptr<Desk> Api::desk_for(const Json& arguments) {
    if (!arguments.contains("editor")) return std::make_shared<Desk>(lake_);
    const std::string id = text_in(arguments, "editor");
    const auto desk = editors_.find(id);
    return desk ? desk : editors_.keep(id, std::make_shared<Desk>(lake_));
}

std::shared_ptr<explore::StoredRows> Api::find_rows(const std::string& id) {
    auto rows = results_.find(id);
    if (!rows) fail("RESULT_EXPIRED", "Newer results have taken the place of these rows. Run the query again.");
    return rows;
}

}  // namespace lochan::ui
