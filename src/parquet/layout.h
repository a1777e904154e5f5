#pragma once

#include "base/types.h"
#include "parquet/footer.h"

namespace lochan::parquet {

/// A column that holds values, and the way down to it.
struct Leaf {
    struct Step {
        /// The position among the columns, or among the children of the step before.
        size_t index;
        bool optional;
    };
    std::vector<Step> steps;
    /// The path in the file's schema.
    std::vector<std::string> names;
    /// The path as the user knows it.
    std::string display;
    Type type;
    Physical physical;
    /// The bytes of a wide decimal.
    int32_t length = 0;
    uint8_t max_definition = 0;
    uint8_t max_repetition = 0;
};

/// How a schema is stored.
struct Layout {
    explicit Layout(const Schema& schema);

    Element root;
    std::vector<Leaf> leaves;
    /// Set if Spark could not tell the types from `root` alone.
    std::string spark_schema;
};

}  // namespace lochan::parquet
