#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

/// The account of the rows that one query read and wrote, as plain data. In JSON every member has its name here, and
/// an enumerator is written in snake case.
namespace lochan::ledger {

enum class Cause : uint8_t {
    // Rows are lost.
    /// Records that could not be parsed.
    Unreadable,
    Filter,
    /// No match in an inner or semi join, or in INTERSECT.
    NoMatch,
    /// A match in an anti join, or in EXCEPT.
    Excluded,
    Duplicate,
    Expectation,
    Folded,
    Limit,
    /// Nothing to explode.
    Empty,

    // Rows are added.
    /// A row's second and later matches.
    Multiplied,
    Exploded,
    Union,
    /// The second input's rows without a match, which a right or full join keeps.
    KeptUnmatched,
    /// The further rows of ROLLUP, CUBE and GROUPING SETS, and the one row of a total over no rows.
    Subtotals,

    // Neither.
    /// The first input's rows without a match, which a left or full join keeps.
    Padded,
    /// The second input's rows without a match, which the join leaves out.
    Unused,
    /// Rows that fail an expectation that only warns.
    Warned,
};

/// -1 if the cause loses rows, 1 if it adds some, else 0.
int sign_of(Cause cause);

struct Figure {
    /// From 1, through the whole ledger; 0 in a trace.
    int number = 0;
    Cause cause = Cause::Filter;
    /// What is true of these rows: "failed qty > 0", "no match in countries on country = code".
    std::string text;
    /// Never negative.
    int64_t rows = 0;
};

/// What a step reads.
struct Source {
    /// A table's schema and name, files, or words such as "inline rows".
    std::string name;
    /// Set for a Delta or Iceberg table.
    std::string location;
    std::optional<int64_t> version;
};

struct Step {
    enum class Kind : uint8_t { Read, Filter, Join, Deduplicate, Group, Limit, Explode, Union };
    Kind kind = Kind::Read;
    /// A short title: the source's name, "join countries", "group by country".
    std::string text;
    /// Positions of earlier steps. The first one's rows are this step's `rows_in`. Empty for a Read.
    std::vector<size_t> inputs;
    int64_t rows_in = 0;
    /// In the order in which they apply. Those of 0 rows are listed too.
    std::vector<Figure> figures;
    /// Counted by itself, and not computed from the figures.
    int64_t rows_out = 0;
    /// For a Read.
    Source source;
};

/// The values of a column that a join has written into several rows.
struct Repeat {
    std::string column;
    /// Each join that repeated it: "order_items with payments on order_id".
    std::vector<std::string> joins;
    /// Values that are not NULL: with each counted once, and as repeated.
    int64_t count_before = 0;
    int64_t count_after = 0;
    /// Their sums, as plain decimal numbers; empty unless the column is numeric.
    std::string sum_before;
    std::string sum_after;
    /// If the figures were taken in a table upstream: that table, and the column's name there.
    std::string upstream;
    std::string upstream_column;
};

struct Warning {
    /// "sum", "avg" or "count".
    std::string function;
    Repeat repeat;
    /// All of that, in sentences.
    std::string message;
};

struct Ledger {
    /// A tree, inputs first; the last step gives the table's rows.
    std::vector<Step> steps;
    /// As the writer counted them.
    int64_t rows_written = 0;
    std::vector<Warning> warnings;
    /// The written columns that hold repeated values, for the queries that will read them.
    std::vector<Repeat> repeats;
};

/// Each place where the counts disagree: within a step, between two steps, or with the rows written. Empty if the
/// ledger balances.
std::vector<std::string> imbalances(const Ledger& ledger);

/// The positions of the steps from the first source to the table, each the first input of the next.
std::vector<size_t> main_line(const Ledger& ledger);

/// Adds the records that a reader set aside to the Read step whose source has this name, if there is one.
void add_unreadable(Ledger& ledger, const std::string& source, int64_t rows, std::string text);

/// The ledger of `second`, in which the Read step whose source is named `link` read what `first` wrote. Just
/// `second` if it has no such step.
Ledger chain(const Ledger& first, const Ledger& second, const std::string& link);

/// For a table that is appended to: adds the repeats of more rows to those of the rows that it had.
void merge_repeats(std::vector<Repeat>& total, const std::vector<Repeat>& more);

/// Numbers the figures in the order in which `to_text` lists them.
void number_figures(Ledger& ledger);

/// The figure with this number, or the only one whose text or cause has these words. Fails, listing the figures.
const Figure& find_figure(const Ledger& ledger, const std::string& wanted);

/// One line: "201 read - 1 duplicate - 1 filtered out - 1 without a match = 198 written".
std::string equation(const Ledger& ledger);
/// A line for each source and figure, the rows written, then any imbalance; each starts with `indent`. The warnings are
/// not among them.
std::string to_text(const Ledger& ledger, const std::string& indent = "  ");

/// As JSON spells it: "no_match".
std::string_view name_of(Cause cause);

/// Adds "balanced" to the ledger, and "sign" to each figure.
void to_json(nlohmann::json& json, const Ledger& ledger);
void from_json(const nlohmann::json& json, Ledger& ledger);
void to_json(nlohmann::json& json, const Repeat& repeat);
void from_json(const nlohmann::json& json, Repeat& repeat);

}  // namespace lochan::ledger
