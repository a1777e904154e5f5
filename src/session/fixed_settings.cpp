#include "session/fixed_settings.h"

#include <utility>

#include "base/error.h"

namespace lochan::session {
namespace {

/// Each after `spark.sql.`, with the value by which Spark works if it is not set.
constexpr std::pair<std::string_view, std::string_view> kOnlyValues[] = {
    {"analyzer.lowerEmptyGroupingSetToGlobalAggregate.enabled", "true"},
    {"ansi.relationPrecedence", "false"},
    {"binaryOutputStyle", "HEX_DISCRETE"},
    {"function.concatBinaryAsString", "false"},
    {"function.eltOutputAsString", "false"},
    {"legacy.allowNegativeScaleOfDecimal", "false"},
    {"legacy.allowParameterlessCount", "false"},
    {"legacy.allowUdfParameterToShadowParameterlessFunction", "false"},
    {"legacy.bangEqualsNot", "false"},
    {"legacy.castComplexTypesToString.enabled", "false"},
    {"legacy.charVarcharAsString", "false"},
    {"legacy.codingErrorAction", "false"},
    {"legacy.consecutiveStringLiterals.enabled", "false"},
    {"legacy.createEmptyCollectionUsingStringType", "false"},
    {"legacy.ctePrecedencePolicy", "CORRECTED"},
    {"legacy.decimal.retainFractionDigitsOnTruncate", "false"},
    {"legacy.disableMapKeyNormalization", "false"},
    {"legacy.followThreeValuedLogicInArrayExists", "true"},
    {"legacy.fromDayTimeString.enabled", "false"},
    {"legacy.groupingIdWithAppendedUserGroupBy", "false"},
    {"legacy.histogramNumericPropagateInputType", "true"},
    {"legacy.identifierClause", "false"},
    {"legacy.inSubqueryNullability", "false"},
    {"legacy.integerGroupingId", "false"},
    {"legacy.javaCharsets", "false"},
    {"legacy.json.allowEmptyString.enabled", "false"},
    {"legacy.keepPartitionSpecAsStringLiteral", "false"},
    {"legacy.literal.pickMinimumPrecision", "true"},
    {"legacy.lpadRpadAlwaysReturnString", "false"},
    {"legacy.negativeIndexInArrayInsert", "false"},
    {"legacy.noCharPaddingInPredicate", "false"},
    {"legacy.nullInEmptyListBehavior", "false"},
    {"legacy.nullValueWrittenAsQuotedEmptyStringCsv", "false"},
    {"legacy.parquet.nanosAsLong", "false"},
    {"legacy.parseNullPartitionSpecAsStringLiteral", "false"},
    {"legacy.parseQueryWithoutEof", "false"},
    {"legacy.parser.havingWithoutGroupByAsWhere", "false"},
    {"legacy.percentileDiscCalculation", "false"},
    {"legacy.scalarSubqueryCountBugBehavior", "false"},
    {"legacy.statisticalAggregate", "false"},
    {"legacy.truncateForEmptyRegexSplit", "false"},
    {"legacy.typeCoercion.datetimeToString.enabled", "false"},
    {"legacy.useCurrentConfigsForView", "false"},
    {"legacy.viewSchemaBindingMode", "true"},
    {"legacy.viewSchemaCompensation", "true"},
    {"optimizer.decorrelateExistsSubqueryLegacyIncorrectCountHandling.enabled", "false"},
    {"optimizer.decorrelateSubqueryLegacyIncorrectCountHandling.enabled", "false"},
    {"preserveCharVarcharTypeInfo", "false"},
    {"stableDerivedColumnAlias.enabled", "false"},
};

}  // namespace

void require_supported_setting(std::string_view key, std::string_view value) {
    constexpr std::string_view kPrefix = "spark.sql.";
    if (!key.starts_with(kPrefix)) return;
    for (const auto& [name, only] : kOnlyValues) {
        if (key.substr(kPrefix.size()) == name && !equals_ignore_case(trim(value), only)) {
            refuse(fmt("the setting {} = {} (only {})", key, value, only));
        }
    }
}

}  // namespace lochan::session
