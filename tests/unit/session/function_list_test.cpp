#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "functions/registry.h"
#include "scratch_folder.h"
#include "session/session.h"

namespace lochan::session {
namespace {

using functions::Function;

constexpr std::string_view kListMarker =
    "<!-- The rest is generated from the registry: run test_session with LOCHAN_UPDATE_DOCS=1. -->\n";

std::string row_of(const Function& function) {
    const std::vector<std::string> names = split(function.names, ' ');
    const auto code = [](const std::string& text) { return "`" + text + "`"; };
    const bool is_word = names[0][0] >= 'a' && names[0][0] <= 'z';
    std::string heading = code(is_word ? fmt("{}({})", names[0], function.parameters) : names[0]);
    if (names.size() > 1) heading += ", also " + join(std::span(names).subspan(1), ", ", code);
    const std::string cells[] = {heading, std::string(function.description), code(std::string(function.example))};
    return fmt("| {} |\n", join(cells, " | ", [](const std::string& cell) { return replace_all(cell, "|", "\\|"); }));
}

std::string function_list() {
    std::map<std::string_view, std::map<std::string_view, std::string>> rows;
    for (const functions::Family& family : functions::all_families()) {
        for (const Function& function : family.functions) rows[family.name][function.names] = row_of(function);
    }
    std::string text;
    for (const auto& [family, members] : rows) {
        text += fmt("\n### {}\n\n| Function | Gives | Example |\n|---|---|---|\n", family);
        for (const auto& member : members) text += member.second;
    }
    return text;
}

// A session adds the families of the higher parts to the registry.
class FunctionList : public ::testing::Test {
protected:
    lochan::testing::ScratchFolder folder_;
    Session session_{{.lake = folder_.path()}};
};

TEST_F(FunctionList, EveryExampleRuns) {
    for (const functions::Family& family : functions::all_families()) {
        for (const Function& function : family.functions) {
            SCOPED_TRACE(function.example);
            const bool is_window =
                function.kind == functions::Kind::Window && function.example.find("OVER") == std::string_view::npos;
            try {
                const Result result =
                    session_.sql(fmt("SELECT {}{}", function.example, is_window ? " OVER (ORDER BY 1)" : ""));
                EXPECT_FALSE(engine::collect_rows(*result.rows).empty());
            } catch (const Error& error) {
                ADD_FAILURE() << error.what();
            }
        }
    }
}

TEST_F(FunctionList, TheManualMatchesTheRegistry) {
    const std::string path = LOCHAN_SOURCE_DIR "/docs/functions.md";
    std::ostringstream read;
    read << std::ifstream(path).rdbuf();
    const std::string page = read.str();
    const size_t marker = page.find(kListMarker);
    ASSERT_NE(marker, std::string::npos);
    const std::string expected = page.substr(0, marker + kListMarker.size()) + function_list();
    if (std::getenv("LOCHAN_UPDATE_DOCS") != nullptr) {
        std::ofstream(path) << expected;
    } else {
        EXPECT_TRUE(page == expected) << "docs/functions.md is out of date. " << kListMarker;
    }
}

}  // namespace
}  // namespace lochan::session
