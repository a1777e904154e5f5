#include "json/spark_options.h"

#include "base/error.h"

namespace lochan::json {

SparkOptions::SparkOptions(const Options& options, const records::Settings& settings)
    : ReadOptions(options, settings),
      leniency{.single_quotes = lookup_bool(options, "allowSingleQuotes", true),
               .non_numbers = lookup_bool(options, "allowNonNumericNumbers", true),
               .comments = lookup_bool(options, "allowComments", false),
               .unquoted_names = lookup_bool(options, "allowUnquotedFieldNames", false),
               .leading_zeros = lookup_bool(options, "allowNumericLeadingZeros", false),
               .any_escape = lookup_bool(options, "allowBackslashEscapingAnyCharacter", false),
               .control_characters = lookup_bool(options, "allowUnquotedControlChars", false)},
      times(options, settings, functions::DatetimePattern::Use::Parse),
      multi_line(lookup_bool(options, "multiLine", false)),
      primitives_as_string(lookup_bool(options, "primitivesAsString", false)),
      prefers_decimal(lookup_bool(options, "prefersDecimal", false)),
      drops_all_null_fields(lookup_bool(options, "dropFieldIfAllNull", false)),
      infers_timestamp(lookup_bool(options, "inferTimestamp", false)),
      infers_ntz(settings.infers_ntz) {
    if (options.contains("singleVariantColumn")) refuse("the JSON option singleVariantColumn");
}

}  // namespace lochan::json
