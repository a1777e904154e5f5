#include "explore/loading.h"

#include "explore/volume.h"
#include "ingest/ingest.h"
#include "sql/parser.h"

namespace lochan::explore {
namespace {

template <class T>
std::optional<T> given(const Json& form, const char* key) {
    return form.contains(key) ? std::optional(form[key].get<T>()) : std::nullopt;
}

ingest::FileFlags flags_from(const Json& form) {
    ingest::FileFlags flags{.encoding = form.value("encoding", "UTF-8"),
                            .delimiter = given<std::string>(form, "delimiter"),
                            .skip_lines = given<uint32_t>(form, "skip"),
                            .has_header = given<bool>(form, "header"),
                            .trims = form.value("trim", false)};
    if (flags.delimiter &&
        (flags.delimiter->empty() || flags.delimiter->find_first_of("\"\r\n") != std::string::npos)) {
        fail("INVALID_REQUEST", "A delimiter cannot be empty, or hold a quote or a line break.");
    }
    if (const auto mark = given<std::string>(form, "decimal")) flags.decimal_mark = *mark == "comma" ? ',' : '.';
    if (const auto order = given<std::string>(form, "dateOrder")) {
        flags.date_order = *order == "dmy" ? ingest::DateOrder::DayFirst : ingest::DateOrder::MonthFirst;
    }
    return flags;
}

ingest::Request request_from(session::Session& session, const Json& form) {
    ingest::Request request{.table = form.at("table").get<Name>(),
                            .format = given<std::string>(form, "format"),
                            .flags = flags_from(form),
                            .adds_metadata = form.value("metadata", false),
                            .reload = form.value("reload", false)};
    const Volume volume(session, form.at("volume").get<Name>());
    for (const Json& path : form.at("files")) request.paths.push_back(volume.locate(path.get<std::string>()));
    if (const auto schema = given<std::string>(form, "schema")) request.schema = sql::parse_schema(*schema);
    return request;
}

ingest::Listener listener_for(const ReportProgress& report, Json& notes) {
    return {.note = [&](const std::string& note) { notes.push_back(note); },
            .progress = [&](std::string_view step, uint64_t done,
                            uint64_t total) { report({{"step", step}, {"done", done}, {"total", total}}); }};
}

Json counts_json(const ingest::Counts& counts) {
    return {{"read", counts.read}, {"loaded", counts.loaded}, {"quarantined", counts.quarantined}};
}

}  // namespace

Json preview_load(session::Session& session, const Json& form, const ReportProgress& report) {
    Json notes = Json::array();
    const ingest::Preview preview = ingest::preview(session, request_from(session, form), listener_for(report, notes));
    Json rejects = Json::array();
    for (const ingest::Preview::Reject& reject : preview.rejects) {
        rejects.push_back(
            {{"line", reject.line}, {"raw", cell_json(reject.raw, TypeKind::String, {})}, {"reason", reject.reason}});
    }
    return {{"columns", columns_json(preview.schema)},
            {"rows", rows_json(preview.rows, preview.schema, functions::TimeZone::of(session.time_zone()))},
            {"rejects", std::move(rejects)},
            {"delimiter", preview.delimiter},
            {"counts", counts_json(preview.counts)},
            {"whole", preview.is_whole},
            {"notes", std::move(notes)}};
}

Json load(session::Session& session, const Json& form, const ReportProgress& report) {
    Json notes = Json::array();
    const ingest::Request request = request_from(session, form);
    const ingest::Counts counts = ingest::ingest(session, request, listener_for(report, notes));
    return {{"counts", counts_json(counts)},
            {"quarantine", ingest::quarantine_name(request.table)},
            {"notes", std::move(notes)}};
}

}  // namespace lochan::explore
