#include "functions/registry.h"

#include <algorithm>
#include <unordered_map>

#include "functions/families.h"

namespace lochan::functions {
namespace {

using MakeFamily = Family (*)();

constexpr MakeFamily kFamilies[] = {
    arithmetic_family,
    math_family,
    rounding_family,
    predicate_family,
    conditional_family,
    conversion_family,
    datetime_field_family,
    datetime_arithmetic_family,
    datetime_conversion_family,
    interval_family,
    bitwise_family,
    datetime_text_family,
    time_of_day_family,
    number_format_family,
    random_family,
    misc_family,
    bitmap_family,
    aes_family,
    variant_family,
    string_family,
    string_search_family,
    string_encoding_family,
    string_format_family,
    regex_family,
    url_family,
    hash_family,
    array_family,
    array_sequence_family,
    map_family,
    struct_family,
    collection_family,
    lambda_family,
    generator_family,
    aggregate_family,
    aggregate_sum_family,
    aggregate_statistics_family,
    aggregate_percentile_family,
    aggregate_sketch_family,
    window_family,
    vector_family,
    hll_family,
    theta_family,
    tuple_family,
    kll_family,
    count_min_family,
};

/// Spark's functions that no family here defines; some are another part's business in some places of a query.
constexpr std::string_view kOtherNames =
    "collate collations current_path from_avro from_protobuf input_file_block_length input_file_block_start "
    "input_file_name java_method measure python_worker_logs reflect schema_of_avro session_window sql_keywords to_avro "
    "to_protobuf try_reflect unwrap_udt window window_time";

constexpr std::string_view kOtherPrefixes[] = {"approx_top_k", "st_"};

template <class Visit>
void for_each_name(std::string_view names, Visit visit) {
    while (!names.empty()) {
        const size_t end = std::min(names.find(' '), names.size());
        visit(names.substr(0, end));
        names.remove_prefix(std::min(end + 1, names.size()));
    }
}

struct Registry {
    Registry() {
        by_name.reserve(1024);
        for (const MakeFamily make : kFamilies) add(make);
    }

    void add(MakeFamily make) {
        if (std::ranges::find(makers, make) != makers.end()) return;
        makers.push_back(make);
        // Moving a family keeps its functions where they are.
        for (const Function& function : families.emplace_back(make()).functions) {
            for_each_name(function.names, [&](std::string_view name) {
                if (!by_name.emplace(name, &function).second) ensure(false, fmt("one function named {}", name));
            });
        }
    }

    std::vector<MakeFamily> makers;
    std::vector<Family> families;
    std::unordered_map<std::string_view, const Function*> by_name;
};

Registry& registry() {
    static Registry instance;
    return instance;
}

}  // namespace

std::span<const Family> all_families() { return registry().families; }

void add_family(Family (*make)()) { registry().add(make); }

const Function* find_function(std::string_view name) {
    const auto found = registry().by_name.find(ascii_lower(name));
    return found == registry().by_name.end() ? nullptr : found->second;
}

void fail_unknown_function(std::string_view name) {
    const std::string wanted = ascii_lower(name);
    bool spark_has_it =
        std::ranges::any_of(kOtherPrefixes, [&](std::string_view prefix) { return wanted.starts_with(prefix); });
    for_each_name(kOtherNames, [&](std::string_view other) { spark_has_it = spark_has_it || other == wanted; });
    if (spark_has_it) refuse(fmt("the function {}", wanted));

    std::vector<std::string> known;
    for (const auto& entry : registry().by_name) known.emplace_back(entry.first);
    std::ranges::sort(known);
    const auto quote = [](const std::string& near) { return quote_name(near); };
    fail("UNRESOLVED_ROUTINE", "There is no function {}. The nearest names are {}.", quote_name(name),
         join(nearest_names(wanted, std::move(known), 3), ", ", quote));
}

}  // namespace lochan::functions
