#include "cli/completion.h"

#include <cstdio>

#include "base/text.h"

namespace lochan::cli {
namespace {

bool is_named(const Option& option) { return option.names.starts_with('-'); }
bool takes_value(const Option& option) {
    return option.takes == Option::Takes::One || option.takes == Option::Takes::Many;
}
std::string spaced_names(const Option& option) { return replace_all(option.names, ",", " "); }

/// In single quotes, as bash and zsh read them.
std::string shell_quoted(std::string_view text) { return fmt("'{}'", replace_all(text, "'", "'\\''")); }

/// The lines of a `case` on "COMMAND PREVIOUS-WORD". Where no words are offered, bash completes file names.
std::string bash_cases(const Command& command) {
    std::string cases;
    std::string flags;
    std::string positional;
    for (const Option& option : command.options) {
        if (!is_named(option)) {
            positional += join(option.choices, " ");
            continue;
        }
        flags += spaced_names(option) + ' ';
        if (!takes_value(option)) continue;
        const auto pattern = [&](const std::string& name) { return shell_quoted(fmt("{} {}", command.name, name)); };
        cases +=
            fmt("        {}) words='{}' ;;\n", join(split(option.names, ','), "|", pattern), join(option.choices, " "));
    }
    return cases + fmt("        '{} '*) [[ $2 == -* ]] && words='{}' || words='{}' ;;\n", command.name, trim(flags),
                       positional);
}

std::string bash_script(const std::vector<Command>& commands, std::vector<Option> before_command) {
    const std::string names = join(commands, " ", [](const Command& command) { return command.name; });
    before_command.push_back({.names = "command", .choices = {names}});
    return fmt(R"(_lochan() {{
    local command= word words
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        if [[ ' {} ' == *" $word "* ]]; then command=$word; break; fi
    done
    case "$command $3" in
{}{}    esac
    COMPREPLY=($(compgen -W "$words" -- "$2"))
}}
complete -o default -F _lochan lochan
)",
               names, join(commands, "", bash_cases), bash_cases({.options = std::move(before_command)}));
}

std::string zsh_arguments(const std::vector<Option>& options) {
    std::string text;
    for (const Option& option : options) {
        const std::string action = option.choices.empty() ? "_files" : fmt("({})", join(option.choices, " "));
        const std::string_view repeats = option.takes == Option::Takes::Many ? "*" : "";
        if (!is_named(option)) {
            text += " \\\n        " + shell_quoted(fmt("{}:{}:{}", repeats, option.names, action));
            continue;
        }
        const std::string help = replace_all(replace_all(option.help, "[", "\\["), "]", "\\]");
        const std::string value = takes_value(option) ? ":value:" + action : "";
        for (const std::string& name : split(option.names, ',')) {
            text += " \\\n        " + shell_quoted(fmt("{}{}[{}]{}", repeats, name, help, value));
        }
    }
    return text;
}

std::string zsh_script(const std::vector<Command>& commands, const std::vector<Option>& before_command) {
    const auto described = [](const Command& command) {
        return shell_quoted(fmt("{}:{}", command.name, command.help));
    };
    const auto arguments = [](const Command& command) {
        return fmt("    {}) _arguments{}{} ;;\n", command.name, zsh_arguments(command.options),
                   command.passes_on_arguments ? " '*:argument:_files'" : "");
    };
    return fmt(R"(#compdef lochan
_lochan() {{
    local state line commands=({})
    _arguments{} ':command:->command' '*::argument:->argument'
    [[ $state == command ]] && _describe command commands
    [[ $state == argument ]] || return
    case $words[1] in
{}    esac
}}
compdef _lochan lochan
)",
               join(commands, " ", described), zsh_arguments(before_command), join(commands, "", arguments));
}

std::string fish_quoted(std::string_view text) {
    return fmt("'{}'", replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'"));
}

std::string fish_options(std::string_view condition, const std::vector<Option>& options) {
    std::string text;
    for (const Option& option : options) {
        if (!is_named(option) && option.choices.empty()) continue;
        text += fmt("complete -c lochan -n '{}'", condition);
        if (is_named(option)) {
            for (const std::string& name : split(option.names, ',')) {
                text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
            }
            if (takes_value(option)) text += " -r";
        }
        if (!option.choices.empty()) text += fmt(" -f -a '{}'", join(option.choices, " "));
        text += fmt(" -d {}\n", fish_quoted(option.help));
    }
    return text;
}

std::string fish_script(const std::vector<Command>& commands, const std::vector<Option>& before_command) {
    const std::string has_none = fmt("not __fish_seen_subcommand_from {}",
                                     join(commands, " ", [](const Command& command) { return command.name; }));
    std::string text = fish_options(has_none, before_command);
    for (const Command& command : commands) {
        text += fish_options(has_none, {{.names = "command", .help = command.help, .choices = {command.name}}});
        text += fish_options("__fish_seen_subcommand_from " + command.name, command.options);
    }
    return text;
}

}  // namespace

Command completion_command(const std::vector<Command>& commands, const std::vector<Option>& common_options) {
    const auto shell = std::make_shared<std::string>();
    const auto run = [&, shell](const Invocation&) {
        std::vector<Option> common = common_options;
        common.push_back({"-h,--help", "Print the help", Option::Takes::Nothing});
        std::vector<Command> whole = commands;
        for (Command& command : whole) command.options.insert(command.options.end(), common.begin(), common.end());
        common.push_back({"--version", "Print the version", Option::Takes::Nothing});
        const std::string script = *shell == "bash"  ? bash_script(whole, common)
                                   : *shell == "zsh" ? zsh_script(whole, common)
                                                     : fish_script(whole, common);
        std::fputs(script.c_str(), stdout);
        return kSuccess;
    };
    const auto choose = [shell](const std::string& name) { *shell = name; };
    return {"completion",
            "Print a script that makes a shell complete commands and options",
            {{"shell", "The shell", Option::Takes::One, choose, true, {"bash", "zsh", "fish"}}},
            run};
}

}  // namespace lochan::cli
