#include "pipeline/definition/sql_file.h"

#include <algorithm>

#include "pipeline/definition/digest.h"
#include "pipeline/definition/syntax.h"
#include "session/execution.h"
#include "session/settings.h"
#include "sql/variables.h"

namespace lochan::pipeline {
namespace {

/// The same for statements that differ only in white space and comments.
std::string digest_of_tokens(std::string_view text) {
    Digest digest;
    for (const sql::Token& token : sql::tokenize(text)) digest.add(token.text);
    return digest.text();
}

class SqlFileReader {
public:
    SqlFileReader(std::string file, Declarations& declarations)
        : file_(std::move(file)), declarations_(declarations), execution_(declarations.session().state()) {
        options_.setting = [this](std::string_view key) { return setting(key); };
    }

    void read(const sql::ScriptStatement& statement) {
        Origin origin{file_, statement.first_line, std::make_shared<std::string>(statement.text)};
        origin.text = std::make_shared<std::string>(origin.guard([&] { return with_variables(statement.text); }));
        origin.guard([&] {
            sql::Cursor in(*origin.text, options_);
            if (in.at_any({"SET", "USE"})) return configure(*sql::parse_statement(*origin.text, options_));
            const Span first = in.peek().span;
            auto declaration = try_declaration({in, options_, origin});
            if (!declaration) {
                fail_at(
                    first, "PIPELINE_UNSUPPORTED_STATEMENT",
                    "A pipeline's SQL may CREATE a MATERIALIZED VIEW, STREAMING TABLE, VIEW, FLOW or CHECK, and use "
                    "AUTO CDC, COPY INTO, SET and USE. Run other statements with `lochan sql`.");
            }
            in.expect_end();
            declare(std::move(*declaration), {scope_, digest_of_tokens(*origin.text)});
        });
    }

private:
    std::optional<std::string> setting(std::string_view key) const {
        const auto own = lookup(settings_, key);
        return own ? own : execution_.setting(key);
    }

    /// Spark would put nothing in place of a `${key}` without a value, which in a path or a filter does harm unseen.
    std::string with_variables(std::string_view text) const {
        const std::vector<sql::Token> tokens = sql::tokenize(text);
        sql::ParseOptions strict;
        strict.setting = [&](std::string_view key) {
            auto value = setting(key);
            const std::string use = fmt("${{{}}}", key);
            for (size_t at = text.find(use); !value && at != std::string_view::npos; at = text.find(use, at + 1)) {
                const auto holds = [&](const sql::Token& token) {
                    return token.span.begin <= at && at < token.span.end;
                };
                if (std::ranges::none_of(tokens, holds)) continue;  // it is in a comment
                fail_at({static_cast<uint32_t>(at), static_cast<uint32_t>(at + use.size())}, "SQL_CONF_NOT_FOUND",
                        "{} has no value. Give it one under `configuration` in spark-pipeline.yml, or with SET.",
                        quote_name(key));
            }
            return value;
        };
        return sql::substitute_variables(text, strict);
    }

    void configure(const plan::Statement& statement) {
        const auto* option = statement.as<plan::SetOption>();
        const auto* zone = statement.as<plan::SetTimeZone>();
        if (const auto* use = statement.as<plan::Use>()) {
            scope_ = declarations_.scope_after(scope_, *use);
        } else if (option != nullptr && option->value) {
            set(*option->key, *option->value);
        } else if (zone != nullptr && zone->zone) {
            set(std::string(session::kTimeZoneSetting), *zone->zone);
        } else {
            fail_at(statement.span, "PIPELINE_UNSUPPORTED_STATEMENT", "In a pipeline, write SET key = value.");
        }
    }

    void set(const std::string& key, const std::string& value) {
        session::Settings().set(key, value);  // rejects a bad value
        settings_[key] = value;
    }

    void declare(Declaration declaration, const Declarations::Context& context) {
        if (declaration.dataset) declarations_.add(std::move(*declaration.dataset), context);
        if (declaration.flow) {
            declaration.flow->query.settings = settings_;
            declarations_.add(std::move(*declaration.flow), {declaration.target, declaration.by_position}, context);
        }
        if (declaration.check) {
            declaration.check->query.settings = settings_;
            declarations_.add(std::move(*declaration.check), context);
        }
    }

    std::string file_;
    Declarations& declarations_;
    session::Execution execution_;
    sql::ParseOptions options_ = execution_.parse_options();
    Name scope_;
    Properties settings_;
};

}  // namespace

void read_sql_file(const std::string& file, std::string_view text, Declarations& declarations) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    if (!is_valid_utf8(text))
        throw Origin{file}.locate({"INVALID_UTF8_STRING", "The file is not UTF-8. Save it as such."});
    SqlFileReader reader(file, declarations);
    for (const sql::ScriptStatement& statement : sql::split_statements(text)) reader.read(statement);
}

}  // namespace lochan::pipeline
