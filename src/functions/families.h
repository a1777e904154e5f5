#pragma once

#include "functions/registry.h"

/// Each is defined in the file of its name under families/. To split a family, declare another maker here that gives
/// the same `Family::name`, and list it in registry.cpp.
namespace lochan::functions {

Family arithmetic_family();
Family math_family();
Family rounding_family();
Family predicate_family();
Family conditional_family();
Family conversion_family();
Family datetime_field_family();
Family datetime_arithmetic_family();
Family datetime_conversion_family();
Family datetime_text_family();
Family interval_family();
Family bitwise_family();
Family time_of_day_family();
Family number_format_family();
Family random_family();
Family misc_family();
Family bitmap_family();
Family aes_family();
Family variant_family();

Family string_family();
Family string_search_family();
Family string_encoding_family();
Family string_format_family();
Family regex_family();
Family url_family();
Family hash_family();
Family array_family();
Family array_sequence_family();
Family map_family();
Family struct_family();
Family collection_family();
Family lambda_family();
Family generator_family();
Family aggregate_family();
Family aggregate_sum_family();
Family aggregate_statistics_family();
Family aggregate_percentile_family();
Family aggregate_sketch_family();
Family window_family();
Family vector_family();

Family hll_family();
Family theta_family();
Family tuple_family();
Family kll_family();
Family count_min_family();

}  // namespace lochan::functions
