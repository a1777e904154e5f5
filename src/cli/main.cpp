#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "cli/command.h"
#include "cli/completion.h"
#include "session/paths.h"

namespace lochan::cli {
namespace {

void add_option(CLI::App& app, const Option& option) {
    if (option.takes == Option::Takes::Nothing) {
        app.add_flag_callback(option.names, [&] { option.store(""); }, option.help);
        return;
    }
    if (option.takes == Option::Takes::OneOrNothing) {
        const auto store = [&](const CLI::results_t& values) {
            std::ranges::for_each(values, option.store);
            return true;
        };
        app.add_option(option.names, store, option.help)->type_name("[TEXT]")->expected(0, 1)->take_all();
        return;
    }
    CLI::Option* added = app.add_option(option.names, CLI::callback_t(), option.help)->type_name("TEXT");
    added->each(option.store)->required(option.required);
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));

    if (option.takes != Option::Takes::Many) return;
    // Stored as they are met, so that `-f a -e b -f c` keeps its order.
    added->take_all()->allow_extra_args(added->get_positional())->trigger_on_parse(!added->get_positional());
}

void set_memory_limit(const std::string& size) {
    try {
        parse_memory_limit(size);
    } catch (const Error& error) {
        throw CLI::ValidationError(error.message());
    }
    setenv(kMemoryLimitVariable, size.c_str(), 1);
}

int run(int argc, char** argv) {
    std::vector<Command> commands = {sql_command(), ingest_command(), check_command(),  diff_command(),
                                     ui_command(),  serve_command(),  submit_command(), init_command(),
                                     run_command(), status_command(), undo_command(),   ledger_command()};
    std::string lake;
    const std::vector<Option> common_options = {
        {"--lake", "The lake's folder or s3://bucket/path (else LOCHAN_LAKE, else ./lake)", Option::Takes::One,
         [&](const std::string& path) { lake = path; }},
        {"--memory-limit", "Such as 4GB (else LOCHAN_MEMORY_LIMIT, else 75% of the memory)", Option::Takes::One,
         set_memory_limit}};
    commands.push_back(completion_command(commands, common_options));

    CLI::App app("Lochan runs Spark SQL and PySpark on Delta Lake and Iceberg tables, on one machine.", "lochan");
    app.set_version_flag("--version", "lochan " LOCHAN_VERSION);
    app.require_subcommand(1);
    const auto add_common_options = [&](CLI::App& to) {
        for (const Option& option : common_options) add_option(to, option);
    };
    add_common_options(app);
    for (const Command& command : commands) {
        CLI::App& subcommand = *app.add_subcommand(command.name, command.help);
        subcommand.prefix_command(command.passes_on_arguments);
        for (const Option& option : command.options) add_option(subcommand, option);
        add_common_options(subcommand);
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? kSuccess : kWrongUsage;
    }

    if (const char* named = std::getenv("LOCHAN_LAKE"); named != nullptr && lake.empty()) lake = named;
    const CLI::App& chosen = *app.get_subcommands().at(0);
    const Invocation invocation{session::absolute_path(lake.empty() ? "lake" : lake), !lake.empty(),
                                chosen.remaining()};
    return std::ranges::find(commands, chosen.get_name(), &Command::name)->run(invocation);
}

}  // namespace
}  // namespace lochan::cli

int main(int argc, char** argv) {
    lochan::raise_process_limits();
    int status = lochan::cli::kFailure;
    try {
        status = lochan::cli::run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
    }
    if (std::fflush(stdout) != 0) {
        std::perror("Could not write the output");
        status = lochan::cli::kFailure;
    }
    // Background threads may still be running, so statics must not be destroyed under them.
    std::quick_exit(status);
}
