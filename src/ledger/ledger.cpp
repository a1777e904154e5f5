#include "ledger/ledger.h"

#include <algorithm>

#include "base/error.h"
#include "ledger/wording.h"

namespace lochan::ledger {
namespace {

void number_from(Ledger& ledger, size_t position, int& last) {
    Step& step = ledger.steps[position];
    for (const size_t input : step.inputs) number_from(ledger, input, last);
    for (Figure& figure : step.figures) figure.number = ++last;
}

auto reads(const std::string& source) {
    return [&source](const Step& step) { return step.kind == Step::Kind::Read && step.source.name == source; };
}

}  // namespace

int sign_of(Cause cause) {
    if (cause <= Cause::Empty) return -1;
    return cause <= Cause::Subtotals ? 1 : 0;
}

std::vector<std::string> imbalances(const Ledger& ledger) {
    std::vector<std::string> found;
    for (const Step& step : ledger.steps) {
        int64_t expected = step.rows_in;
        for (const Figure& figure : step.figures) {
            expected += sign_of(figure.cause) * figure.rows;
            if (figure.rows < 0) found.push_back(fmt("{}: {} rows {}", step.text, figure.rows, figure.text));
        }
        if (expected != step.rows_out) {
            found.push_back(fmt("{}: the figures give {} rows, but {} came out", step.text, expected, step.rows_out));
        }
        if (step.inputs.empty()) continue;
        if (const int64_t given = ledger.steps.at(step.inputs[0]).rows_out; given != step.rows_in) {
            found.push_back(fmt("{}: {} rows were sent, but {} came in", step.text, given, step.rows_in));
        }
    }
    const int64_t result = ledger.steps.empty() ? 0 : ledger.steps.back().rows_out;
    if (result != ledger.rows_written) {
        found.push_back(fmt("{} rows came out, but {} were written", result, ledger.rows_written));
    }
    return found;
}

std::vector<size_t> main_line(const Ledger& ledger) {
    if (ledger.steps.empty()) return {};
    std::vector<size_t> line{ledger.steps.size() - 1};
    while (!ledger.steps[line.back()].inputs.empty()) line.push_back(ledger.steps[line.back()].inputs[0]);
    std::ranges::reverse(line);
    return line;
}

void add_unreadable(Ledger& ledger, const std::string& source, int64_t rows, std::string text) {
    const auto step = std::ranges::find_if(ledger.steps, reads(source));
    if (step == ledger.steps.end()) return;
    step->rows_in += rows;
    step->figures.push_back({0, Cause::Unreadable, std::move(text), rows});
    number_figures(ledger);
}

Ledger chain(const Ledger& first, const Ledger& second, const std::string& link) {
    const auto linked = std::ranges::find_if(second.steps, reads(link));
    if (linked == second.steps.end()) return second;
    Ledger whole = first;
    std::vector<size_t> moved;
    for (auto step = second.steps.begin(); step != second.steps.end(); ++step) {
        if (step == linked) {
            moved.push_back(first.steps.size() - 1);
            continue;
        }
        moved.push_back(whole.steps.size());
        whole.steps.push_back(*step);
        for (size_t& input : whole.steps.back().inputs) input = moved[input];
    }
    whole.rows_written = second.rows_written;
    whole.warnings.insert(whole.warnings.end(), second.warnings.begin(), second.warnings.end());
    whole.repeats = second.repeats;
    number_figures(whole);
    return whole;
}

void merge_repeats(std::vector<Repeat>& total, const std::vector<Repeat>& more) {
    for (const Repeat& repeat : more) {
        const auto known = std::ranges::find(total, repeat.column, &Repeat::column);
        if (known == total.end()) {
            total.push_back(repeat);
        } else if (!repeat.upstream.empty()) {
            // Its figures are of the whole upstream table already.
            *known = repeat;
        } else {
            for (const std::string& join : repeat.joins) {
                if (std::ranges::count(known->joins, join) == 0) known->joins.push_back(join);
            }
            known->count_before += repeat.count_before;
            known->count_after += repeat.count_after;
            known->sum_before = added_totals(known->sum_before, repeat.sum_before);
            known->sum_after = added_totals(known->sum_after, repeat.sum_after);
        }
    }
}

void number_figures(Ledger& ledger) {
    int last = 0;
    if (!ledger.steps.empty()) number_from(ledger, ledger.steps.size() - 1, last);
}

const Figure& find_figure(const Ledger& ledger, const std::string& wanted) {
    const std::string words = ascii_lower(trim(wanted));
    const bool is_number = words.find_first_not_of("0123456789") == std::string::npos;
    std::vector<const Figure*> all;
    std::vector<const Figure*> matches;
    for (const Step& step : ledger.steps) {
        for (const Figure& figure : step.figures) {
            all.push_back(&figure);
            const bool has_words =
                ascii_lower(figure.text).find(words) != std::string::npos || name_of(figure.cause) == words;
            if (is_number ? std::to_string(figure.number) == words : has_words) matches.push_back(&figure);
        }
    }
    const auto has_rows = [](const Figure* figure) { return figure->rows != 0; };
    if (std::ranges::any_of(matches, has_rows)) std::erase_if(matches, std::not_fn(has_rows));
    if (matches.size() == 1) return *matches[0];

    if (all.empty()) fail("LEDGER_FIGURE_NOT_FOUND", "This ledger has no figures: no step loses or adds rows.");
    const auto line = [](const Figure* figure) { return fmt("\n  [{}] {}", figure->number, figure->text); };
    if (matches.empty()) {
        fail("LEDGER_FIGURE_NOT_FOUND", "No figure is '{}'. Give the number or some words of one of these:{}\n", wanted,
             join(all, "", line));
    }
    fail("AMBIGUOUS_LEDGER_FIGURE", "Several figures match '{}'. Give the number of one:{}\n", wanted,
         join(matches, "", line));
}

}  // namespace lochan::ledger
