#include <arrow/builder.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>

#include "connect/arrow.h"
#include "connect/arrow_status.h"

namespace lochan::connect {
namespace {

using engine::Vector;

std::shared_ptr<arrow::DataType> arrow_type(const Type& type, const std::string& zone);

/// PySpark looks for a struct's repeated names under `name_0`, `name_1` ...
arrow::FieldVector struct_fields(const Schema& schema, const std::string& zone) {
    std::map<std::string, int> uses;
    std::map<std::string, int> seen;
    for (const Field& field : schema) ++uses[field.name];
    arrow::FieldVector fields;
    for (const Field& field : schema) {
        const std::string name = uses[field.name] > 1 ? fmt("{}_{}", field.name, seen[field.name]++) : field.name;
        fields.push_back(arrow::field(name, arrow_type(field.type, zone), field.nullable));
    }
    return fields;
}

std::shared_ptr<arrow::DataType> arrow_type(const Type& type, const std::string& zone) {
    switch (type.kind()) {
        case TypeKind::Null: return arrow::null();
        case TypeKind::Boolean: return arrow::boolean();
        case TypeKind::Byte: return arrow::int8();
        case TypeKind::Short: return arrow::int16();
        case TypeKind::Int: return arrow::int32();
        case TypeKind::Long: return arrow::int64();
        case TypeKind::Decimal: return arrow::decimal128(type.precision(), type.scale());
        case TypeKind::Float: return arrow::float32();
        case TypeKind::Double: return arrow::float64();
        case TypeKind::String: return arrow::utf8();
        case TypeKind::Binary: return arrow::binary();
        case TypeKind::Date: return arrow::date32();
        case TypeKind::Time: return arrow::time64(arrow::TimeUnit::NANO);
        case TypeKind::Timestamp: return arrow::timestamp(arrow::TimeUnit::MICRO, zone);
        case TypeKind::TimestampNtz: return arrow::timestamp(arrow::TimeUnit::MICRO);
        case TypeKind::YearMonthInterval: return arrow::month_interval();
        case TypeKind::DayTimeInterval: return arrow::duration(arrow::TimeUnit::MICRO);
        case TypeKind::CalendarInterval: return arrow::month_day_nano_interval();
        case TypeKind::Array:
            return arrow::list(arrow::field("element", arrow_type(type.element(), zone), type.contains_null()));
        case TypeKind::Map:
            return arrow::map(arrow_type(type.key(), zone),
                              arrow::field("value", arrow_type(type.value(), zone), type.contains_null()));
        case TypeKind::Struct: return arrow::struct_(struct_fields(type.children(), zone));
        case TypeKind::Variant: break;
    }
    return arrow::struct_(
        {arrow::field("value", arrow::binary(), false),
         arrow::field("metadata", arrow::binary(), false, arrow::key_value_metadata({"variant"}, {"true"}))});
}

/// Appends rows `[begin, begin + count)` of a vector to a builder of its Arrow type.
class RangeAppender {
public:
    RangeAppender(arrow::ArrayBuilder& builder, const Vector& vector, size_t begin, size_t count, size_t& bytes)
        : builder_(builder), vector_(vector), begin_(begin), count_(count), bytes_(bytes) {}

    void append() const {
        bytes_ += count_ * sizeof(int64_t);
        switch (vector_.type().kind()) {
            case TypeKind::Null: return check(builder_.AppendNulls(count_));
            case TypeKind::Boolean:
                return each<arrow::BooleanBuilder>(
                    [&](auto& out, size_t row) { return out.Append(vector_.data<bool>()[row]); });
            case TypeKind::Byte: return same_layout<arrow::Int8Type>();
            case TypeKind::Short: return same_layout<arrow::Int16Type>();
            case TypeKind::Int: return same_layout<arrow::Int32Type>();
            case TypeKind::Long: return same_layout<arrow::Int64Type>();
            case TypeKind::Float: return same_layout<arrow::FloatType>();
            case TypeKind::Double: return same_layout<arrow::DoubleType>();
            case TypeKind::Date: return same_layout<arrow::Date32Type>();
            case TypeKind::Timestamp:
            case TypeKind::TimestampNtz: return same_layout<arrow::TimestampType>();
            case TypeKind::YearMonthInterval: return same_layout<arrow::MonthIntervalType>();
            case TypeKind::DayTimeInterval: return same_layout<arrow::DurationType>();
            case TypeKind::Time:
                return each<arrow::Time64Builder>(
                    [&](auto& out, size_t row) { return out.Append(vector_.integer(row) * kNanosPerMicro); });
            case TypeKind::CalendarInterval:
                return each<arrow::MonthDayNanoIntervalBuilder>([&](auto& out, size_t row) {
                    const auto interval = vector_.data<CalendarInterval>()[row];
                    return out.Append({interval.months, interval.days, interval.micros * kNanosPerMicro});
                });
            case TypeKind::Decimal:
                return each<arrow::Decimal128Builder>([&](auto& out, size_t row) {
                    const Int128 unscaled = vector_.decimal(row);
                    return out.Append(reinterpret_cast<const uint8_t*>(&unscaled));
                });
            case TypeKind::String:
            case TypeKind::Binary:
                return each<arrow::BinaryBuilder>([&](auto& out, size_t row) {
                    bytes_ += vector_.string(row).size();
                    return out.Append(vector_.string(row));
                });
            case TypeKind::Array: return arrays();
            case TypeKind::Map: return maps();
            case TypeKind::Struct: return structs();
            case TypeKind::Variant: return variants();
        }
    }

private:
    template <class ArrowType>
    void same_layout() const {
        const auto* values = vector_.data<typename ArrowType::c_type>() + begin_;
        const auto* validity = reinterpret_cast<const uint8_t*>(vector_.validity());
        check(static_cast<arrow::NumericBuilder<ArrowType>&>(builder_).AppendValues(values, count_, validity, begin_));
    }

    template <class ArrowBuilder, class AppendRow>
    void each(AppendRow append_row) const {
        auto& out = static_cast<ArrowBuilder&>(builder_);
        for (size_t row = begin_; row < begin_ + count_; ++row) {
            check(vector_.is_null(row) ? out.AppendNull() : append_row(out, row));
        }
    }

    void append_list(arrow::ArrayBuilder& out, const Vector& items, size_t row) const {
        const auto slot = vector_.data<engine::ListSlot>()[row];
        if (slot.length != 0) RangeAppender(out, items, slot.offset, slot.length, bytes_).append();
    }

    void arrays() const {
        const Vector elements = vector_.child(0);
        each<arrow::ListBuilder>([&](auto& out, size_t row) {
            auto status = out.Append();
            append_list(*out.value_builder(), elements, row);
            return status;
        });
    }

    void maps() const {
        const Vector keys = vector_.child(0);
        const Vector values = vector_.child(1);
        each<arrow::MapBuilder>([&](auto& out, size_t row) {
            auto status = out.Append();
            append_list(*out.key_builder(), keys, row);
            append_list(*out.item_builder(), values, row);
            return status;
        });
    }

    void structs() const {
        std::vector<Vector> fields;
        for (size_t i = 0; i < vector_.type().children().size(); ++i) fields.push_back(vector_.child(i));
        each<arrow::StructBuilder>([&](auto& out, size_t row) {
            for (size_t i = 0; i < fields.size(); ++i) {
                RangeAppender(*out.field_builder(i), fields[i], row, 1, bytes_).append();
            }
            return out.Append();
        });
    }

    void variants() const {
        each<arrow::StructBuilder>([&](auto& out, size_t row) {
            const Value variant = vector_.get(row);
            for (int i = 0; i < 2; ++i) {
                const std::string& part = variant.items()[i].as_string();
                bytes_ += part.size();
                check(static_cast<arrow::BinaryBuilder*>(out.field_builder(i))->Append(part));
            }
            return out.Append();
        });
    }

    arrow::ArrayBuilder& builder_;
    const Vector& vector_;
    size_t begin_;
    size_t count_;
    size_t& bytes_;
};

}  // namespace

struct ArrowWriter::State {
    std::shared_ptr<arrow::Schema> schema;
    std::vector<std::unique_ptr<arrow::ArrayBuilder>> builders;
    size_t rows = 0;
    size_t bytes = 0;
};

ArrowWriter::ArrowWriter(const Schema& schema, const std::string& time_zone) : state_(std::make_unique<State>()) {
    arrow::FieldVector fields;
    for (const Field& field : schema) {
        fields.push_back(arrow::field(field.name, arrow_type(field.type, time_zone), field.nullable));
        state_->builders.push_back(check(arrow::MakeBuilder(fields.back()->type())));
    }
    state_->schema = arrow::schema(std::move(fields));
}

ArrowWriter::~ArrowWriter() = default;

void ArrowWriter::append(std::span<const Vector> columns, size_t rows) {
    for (size_t i = 0; i < state_->builders.size(); ++i) {
        RangeAppender(*state_->builders[i], columns[i], 0, rows, state_->bytes).append();
    }
    state_->rows += rows;
}

void ArrowWriter::append(const engine::Chunk& chunk) {
    std::vector<Vector> columns;
    for (size_t i = 0; i < state_->builders.size(); ++i) columns.push_back(chunk.column(i));
    append(columns, chunk.rows());
}

size_t ArrowWriter::rows() const { return state_->rows; }
size_t ArrowWriter::bytes() const { return state_->bytes; }

std::string ArrowWriter::finish() {
    arrow::ArrayVector columns;
    for (const auto& builder : state_->builders) columns.push_back(check(builder->Finish()));
    const auto batch = arrow::RecordBatch::Make(state_->schema, std::exchange(state_->rows, 0), std::move(columns));
    const auto sink = check(arrow::io::BufferOutputStream::Create(std::exchange(state_->bytes, 0)));
    const auto writer = check(arrow::ipc::MakeStreamWriter(sink, state_->schema));
    check(writer->WriteRecordBatch(*batch));
    check(writer->Close());
    return check(sink->Finish())->ToString();
}

}  // namespace lochan::connect
