#pragma once

#include "connect/translator.h"

// `describe`, `summary` and `DataFrame.stat`.
namespace lochan::connect {

plan::RelationPtr describe(Translator& translator, const Message& message);
plan::RelationPtr summary(Translator& translator, const Message& message);
plan::RelationPtr crosstab(Translator& translator, const Message& message);
plan::RelationPtr covariance(Translator& translator, const Message& message);
plan::RelationPtr correlation(Translator& translator, const Message& message);
plan::RelationPtr approximate_quantiles(Translator& translator, const Message& message);
plan::RelationPtr frequent_items(Translator& translator, const Message& message);
plan::RelationPtr sample_by(Translator& translator, const Message& message);

}  // namespace lochan::connect
