#include "cli/shell.h"

#include <histedit.h>
#include <semaphore.h>

#include <clocale>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <thread>

#include "base/secrets.h"
#include "cli/command.h"
#include "cli/script.h"
#include "sql/parser.h"

namespace lochan::cli {
namespace {

constexpr size_t kShownRows = 1000;
constexpr int kHistoryEntries = 2000;
constexpr std::string_view kKeywords =
    "ALTER AND BETWEEN CASE COLUMNS CREATE DELETE DESCRIBE DETAIL DISTINCT DROP EXCEPT EXISTS EXPLAIN FROM FUNCTIONS "
    "GROUP HAVING HISTORY INSERT INTERVAL INTO JOIN LEFT LIMIT LOCATION MATCHED MERGE NULL OPTIMIZE ORDER OVER "
    "OVERWRITE PARTITIONED QUALIFY REPLACE RESTORE SCHEMAS SELECT SHOW TABLE TABLES TBLPROPERTIES TEMPORARY THEN "
    "TIMESTAMP UNION UPDATE USING VACUUM VALUES VERSION VIEW WHEN WHERE WITH";

/// Turns Ctrl-C into `Session::cancel`, which is not safe to call from a signal handler.
class CancelOnInterrupt {
public:
    explicit CancelOnInterrupt(session::Session& session) {
        sem_init(&interrupts, 0, 0);
        watcher_ = std::jthread([&session](const std::stop_token& stop) {
            while (!stop.stop_requested()) {
                if (sem_wait(&interrupts) == 0) session.cancel();
            }
        });
        // Without SA_RESTART, so that it also ends the editor's wait for a key.
        struct sigaction action{};
        action.sa_handler = [](int) { sem_post(&interrupts); };
        sigaction(SIGINT, &action, nullptr);
    }

    ~CancelOnInterrupt() {
        watcher_.request_stop();
        sem_post(&interrupts);
    }

private:
    static inline sem_t interrupts;
    std::jthread watcher_;
};

std::string history_path() {
    const char* home = std::getenv("HOME");
    return std::filesystem::path(home == nullptr ? "." : home) / ".lochan_history";
}

class LineEditor {
public:
    explicit LineEditor(session::Session& session) : session_(session) {
        history(history_.get(), &event_, H_SETSIZE, kHistoryEntries);
        history(history_.get(), &event_, H_SETUNIQUE, 1);
        history(history_.get(), &event_, H_LOAD, history_path().c_str());
        EditLine* editor = editor_.get();
        el_set(editor, EL_CLIENTDATA, this);
        el_set(editor, EL_EDITOR, "emacs");
        el_set(editor, EL_HIST, history, history_.get());
        el_set(editor, EL_PROMPT, +[](EditLine* from) { return of(from).prompt_; });
        el_set(
            editor, EL_ADDFN, "complete", "Complete a name", +[](EditLine* from, int) { return of(from).complete(); });
        el_set(editor, EL_BIND, "^I", "complete", nullptr);
        el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    }

    /// Lines up to the end of a statement; empty after Ctrl-C; nothing at the end of the input.
    std::optional<std::string> read_statement() {
        std::string text;
        for (prompt_ = "lochan> ";; prompt_ = "      > ") {
            int count = 0;
            const char* line = el_gets(editor_.get(), &count);
            if (line == nullptr) {
                const bool interrupted = count < 0 && errno == EINTR;
                std::fputs("\n", stderr);
                return interrupted ? std::optional("") : std::nullopt;
            }
            text += line;
            const std::string word = replace_all(ascii_lower(trim(text)), ";", "");
            if (word == "exit" || word == "quit") return {};
            if (word.empty() || sql::is_complete(text)) break;
        }
        if (!trim(text).empty()) {
            history(history_.get(), &event_, H_ENTER, hide_secrets(trim(text)).c_str());
            history(history_.get(), &event_, H_SAVE, history_path().c_str());
        }
        return text;
    }

private:
    static LineEditor& of(EditLine* editor) {
        void* self = nullptr;
        el_get(editor, EL_CLIENTDATA, &self);
        return *static_cast<LineEditor*>(self);
    }

    std::set<std::string, LessIgnoreCase> names_starting(std::string_view prefix) {
        std::vector<std::string> names = split(kKeywords, ' ');
        try {
            session_.resume();
            std::ranges::move(session_.completions(), std::back_inserter(names));
        } catch (const Error& error) {
            print_warning(error.what());
        }
        std::erase_if(
            names, [&](const std::string& name) { return !equals_ignore_case(name.substr(0, prefix.size()), prefix); });
        return {names.begin(), names.end()};
    }

    /// Extends the word before the cursor as far as all its candidates agree, or else lists them.
    unsigned char complete() {
        const LineInfo& line = *el_line(editor_.get());
        const char* start = line.cursor;
        while (start > line.buffer && (std::isalnum(static_cast<unsigned char>(start[-1])) != 0 || start[-1] == '_'))
            --start;
        const std::string word(start, line.cursor);
        const auto names = names_starting(word);
        if (word.empty() || names.empty()) return CC_ERROR;

        const std::string& first = *names.begin();
        const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
        const std::string agreed(first.begin(), std::ranges::mismatch(first, *names.rbegin(), same_letter).in1);
        if (agreed.size() > word.size()) {
            el_deletestr(editor_.get(), static_cast<int>(word.size()));
            el_insertstr(editor_.get(), agreed.c_str());
            return CC_REFRESH;
        }
        std::fprintf(stderr, "\n%s\n", join(names, "  ", std::identity()).c_str());
        return CC_REDISPLAY;
    }

    session::Session& session_;
    std::unique_ptr<History, void (*)(History*)> history_{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{el_init("lochan", stdin, stderr, stderr), el_end};
    HistEvent event_{};
    const char* prompt_ = "";
};

}  // namespace

int run_shell(session::Session& session, Format format) {
    // The bundled library looks for terminals only where it was built, which the empty entry stands for.
    setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo:", 0);
    std::setlocale(LC_CTYPE, "");
    std::fprintf(stderr, "Lake: %s\nEnd a statement with ;  Tab completes, Ctrl-C cancels, Ctrl-D leaves.\n",
                 session.lake().c_str());
    const CancelOnInterrupt cancel_on_interrupt(session);
    LineEditor editor(session);
    while (const auto text = editor.read_statement()) {
        session.resume();
        run_script(session, *text, {.format = format, .max_table_rows = kShownRows, .timed = true});
    }
    return kSuccess;
}

}  // namespace lochan::cli
