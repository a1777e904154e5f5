#include "json/path.h"

#include <charconv>
#include <span>

#include "base/text.h"
#include "json/writer.h"

namespace lochan::json {
namespace {

using Step = Path::Step;
using Steps = std::span<const Step>;

struct Values {
    std::vector<std::string> texts;
    /// Under the outermost wildcard Spark writes to a buffer of its own, which escapes less.
    bool is_buffered = false;
};

/// How a match is written: a string without quotes, as JSON, or as JSON with arrays spliced into their parent.
enum class Style : uint8_t { Bare, Quoted, Flattened };

bool starts_with_wildcard(Steps steps) { return !steps.empty() && steps[0].kind == Step::Kind::AllElements; }

bool collect(const Node& node, Steps steps, Style style, Values& out);

size_t collect_elements(const Node& array, Steps steps, Style style, Values& out) {
    size_t matches = 0;
    for (const Node& element : array) matches += collect(element, steps, style, out) ? 1 : 0;
    return matches;
}

bool collect_wildcard(const Node& array, Steps rest, Style style, Values& out) {
    const bool is_double = starts_with_wildcard(rest);
    const Style inner = is_double || style == Style::Flattened ? Style::Flattened : Style::Quoted;
    Values values{.is_buffered = out.is_buffered || (!is_double && style != Style::Quoted)};
    const size_t matches = collect_elements(array, rest.subspan(is_double ? 1 : 0), inner, values);
    // The outermost wildcard gives a single match without brackets.
    if (is_double || style == Style::Quoted || matches > 1) {
        out.texts.push_back('[' + join(values.texts, ",") + ']');
    } else if (matches == 1) {
        out.texts.push_back(join(values.texts, ","));
    }
    return matches != 0;
}

bool collect(const Node& node, Steps steps, Style style, Values& out) {
    if (steps.empty()) {
        if (node.is(Kind::Array) && style == Style::Flattened) return collect_elements(node, steps, style, out) != 0;
        std::string& text = out.texts.emplace_back();
        if (node.is(Kind::String) && style == Style::Bare) {
            text = node.text;
        } else if (out.is_buffered) {
            append_node(text, node);
        } else {
            text = copied_text(node);
        }
        return true;
    }
    const Step& step = steps[0];
    const Steps rest = steps.subspan(1);
    if (!node.is(step.kind == Step::Kind::Member ? Kind::Object : Kind::Array)) return false;
    if (step.kind == Step::Kind::AllElements) return collect_wildcard(node, rest, style, out);
    size_t index = 0;
    for (const Node& inner : node) {
        if (step.kind == Step::Kind::Member) {
            if (inner.key == step.name && !inner.is(Kind::Null) && collect(inner, rest, style, out)) return true;
        } else if (index++ == step.index) {
            return collect(inner, rest, starts_with_wildcard(rest) ? Style::Quoted : style, out);
        }
    }
    return false;
}

std::optional<Step> take_step(std::string_view& text) {
    const auto take_until = [&](size_t skipped, size_t end, size_t closing) {
        const std::string_view taken = text.substr(skipped, end - skipped);
        text.remove_prefix(std::min(end, text.size() - closing) + closing);
        return taken;
    };
    const auto member = [](std::string_view name) {
        // Spark reads `.*` as a wildcard that matches nothing.
        return name.empty() || name == "*" ? std::nullopt : std::optional(Step{Step::Kind::Member, std::string(name)});
    };
    if (text.starts_with('.')) return member(take_until(1, text.find_first_of(".[", 1), 0));
    if (text.starts_with("['")) {
        const size_t end = text.find('\'', 2);
        if (end == std::string_view::npos || !text.substr(end).starts_with("']")) return std::nullopt;
        return member(take_until(2, end, 2));
    }
    if (!text.starts_with('[') || text.find(']') == std::string_view::npos) return std::nullopt;
    const std::string_view inside = trim(take_until(1, text.find(']'), 1));
    if (inside == "*") return Step{Step::Kind::AllElements};
    Step step{Step::Kind::Element};
    const auto [end, error] = std::from_chars(inside.data(), inside.data() + inside.size(), step.index);
    return error == std::errc() && end == inside.data() + inside.size() ? std::optional(step) : std::nullopt;
}

}  // namespace

std::optional<Path> Path::parse(std::string_view text) {
    if (!text.starts_with('$')) return std::nullopt;
    text.remove_prefix(1);
    Path path;
    while (!text.empty()) {
        auto step = take_step(text);
        if (!step) return std::nullopt;
        path.steps_.push_back(std::move(*step));
    }
    return path;
}

std::optional<std::string> Path::extract(const Node& root) const {
    Values values;
    if (!collect(root, steps_, Style::Bare, values)) return std::nullopt;
    return std::move(values.texts.back());
}

}  // namespace lochan::json
