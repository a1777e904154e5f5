#pragma once

#include "engine/chunk.h"
#include "table/predicate.h"

namespace lochan::iceberg {

/// A function from a column's values to partition values or sort keys.
class Transform {
public:
    Transform() = default;
    Transform(table::Transform kind, int32_t parameter);
    /// From metadata: "day", "bucket[16]". One that we do not know gives no values and prunes nothing.
    explicit Transform(std::string text);

    const std::string& text() const { return text_; }
    bool is_known() const { return is_known_; }
    table::Transform kind() const { return kind_; }
    int32_t parameter() const { return parameter_; }
    bool is(table::Transform kind) const { return is_known_ && kind_ == kind; }
    bool is_of_time() const { return kind_ >= table::Transform::Year && kind_ <= table::Transform::Hour; }

    bool accepts(const Type& source) const;
    Type result_type(const Type& source) const;
    Value apply(const Value& value, const Type& source) const;
    void apply(const engine::Vector& source, engine::Vector& result, size_t rows) const;

    /// A predicate on the partition value at `position` that passes wherever some source value passes `leaf`.
    table::Predicate project(const table::Predicate& leaf, const Type& source, size_t position) const;
    /// What a partition value says of its source values.
    table::ColumnRange source_range(const Value& partition, const Type& source) const;
    /// "2024-11" for a month.
    std::string to_human_text(const Value& partition, const Type& result) const;

    bool operator==(const Transform& other) const { return text_ == other.text_; }

private:
    int64_t of_time(int64_t value, bool is_date) const;
    Value truncate(const Value& value, const Type& source) const;

    std::string text_ = "identity";
    table::Transform kind_ = table::Transform::Identity;
    int32_t parameter_ = 0;
    bool is_known_ = true;
};

}  // namespace lochan::iceberg
