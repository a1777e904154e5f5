#include "cli/script.h"

#include <chrono>
#include <cstdio>

#include "sql/parser.h"

namespace lochan::cli {
namespace {

bool run_statement(session::Session& session, const sql::ScriptStatement& statement, const ScriptOptions& options) {
    try {
        print_result(session, session.sql(statement.text, {}, statement.first_line), options.format,
                     options.max_table_rows);
        return true;
    } catch (Error& error) {
        error.show_in(statement.text, statement.first_line);
        print_error(error, options.format);
    } catch (const std::exception& error) {
        print_error(Error("INTERNAL_ERROR", error.what()), options.format);
    }
    return false;
}

}  // namespace

bool run_script(session::Session& session, std::string_view script, const ScriptOptions& options) {
    bool all_ran = true;
    for (const sql::ScriptStatement& statement : sql::split_statements(script)) {
        const auto start = std::chrono::steady_clock::now();
        const bool ran = run_statement(session, statement, options);
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        if (options.timed && ran) std::fprintf(stderr, "Time: %.3f s\n", took.count());
        all_ran = all_ran && ran;
        if (!ran && !options.keep_going) break;
    }
    return all_ran;
}

}  // namespace lochan::cli
