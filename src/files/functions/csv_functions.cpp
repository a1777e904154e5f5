#include "csv/spark_inference.h"
#include "csv/writer.h"
#include "files/functions/arguments.h"
#include "plan/build.h"

namespace lochan::files {
namespace {

using functions::Call;
using resolved::ExprPtr;

/// A text is one record, whatever line breaks it has.
csv::SparkOptions options_of(const Call& call, size_t index) {
    csv::SparkOptions options(options_argument(call, index), settings_of(call));
    options.dialect.line_end = '\xFF';
    options.dialect.multi_line = true;
    return options;
}

/// Calls `use` with the text's fields; an empty text has none.
template <class Use>
auto with_cells(std::string_view text, const csv::Dialect& dialect, Use use) {
    csv::Tokenizer tokenizer(dialect, records::Block::copy_of(text));
    csv::Batch batch;
    return use(tokenizer.next(batch, 1) ? batch.cells_of(batch.records[0]) : std::span<const csv::Cell>());
}

class RecordParser {
public:
    RecordParser(const Schema& fields, csv::SparkOptions options)
        : options_(std::move(options)), corrupt_(records::find_corrupt_column(fields, options_.corrupt_column)) {
        for (size_t i = 0; i < fields.size(); ++i) {
            if (fields[i].type.is_nested())
                fail("UNSUPPORTED_DATATYPE", "CSV cannot hold {}.", fields[i].type.to_sql());
            if (i != corrupt_) spellings_.push_back(options_.spelling_of(fields[i]));
        }
    }

    Value operator()(std::span<const Value> arguments) const {
        const std::string& text = arguments[0].as_string();
        return with_cells(text, options_.dialect, [&](std::span<const csv::Cell> cells) {
            bool is_bad = cells.size() != spellings_.size();
            Value::List values(spellings_.size());
            for (size_t i = 0; i < std::min(cells.size(), values.size()); ++i) {
                auto value = spellings_[i].read(cells[i]);
                is_bad = is_bad || !value;
                if (value) values[i] = std::move(*value);
            }
            if (is_bad && options_.mode == records::ParseMode::FailFast) {
                records::fail_malformed(text, "its fields do not fit the schema");
            }
            if (corrupt_)
                values.insert(values.begin() + static_cast<ptrdiff_t>(*corrupt_),
                              is_bad && !text.empty() ? text : Value());
            return Value::list(std::move(values));
        });
    }

private:
    csv::SparkOptions options_;
    std::optional<size_t> corrupt_;
    std::vector<csv::Spelling> spellings_;
};

ExprPtr bind_from_csv(Call& call) {
    const Type type = schema_argument(call, 1);
    if (!type.is(TypeKind::Struct)) {
        fail("INVALID_SCHEMA.NON_STRUCT_TYPE", "The schema of from_csv must list fields, not be {}.", type.to_sql());
    }
    const csv::SparkOptions options = options_of(call, 2);
    require_row_keeping_mode(call, options.mode);
    call.coerce(0, TypeKind::String);
    const ExprPtr parsed =
        over_first_argument(call, engine::for_each_row(RecordParser(type.children(), options)), type);
    return resolved::with_nullable(parsed, call[0]->nullable);
}

ExprPtr bind_schema_of_csv(Call& call) {
    const csv::SparkOptions options = options_of(call, 1);
    Schema fields = with_cells(sample_argument(call), options.dialect, [&](std::span<const csv::Cell> cells) {
        engine::Types types(cells.size());
        csv::widen_types(types, cells, options);
        Schema found;
        for (const Type& type : types) {
            found.push_back({fmt("_c{}", found.size()), type.is(TypeKind::Null) ? TypeKind::String : type});
        }
        return found;
    });
    return resolved::constant(Type::structure(std::move(fields)).to_sql(), TypeKind::String);
}

ExprPtr bind_to_csv(Call& call) {
    const Options options = options_argument(call, 1);
    const Type& type = call.type(0);
    if (!type.is(TypeKind::Struct) || type.contains(TypeKind::Variant)) {
        call.mismatch("UNSUPPORTED_INPUT_TYPE", "it takes a struct without VARIANT fields");
    }
    const auto writer = std::make_shared<const csv::Writer>(type.children(), options, settings_of(call));
    const auto run = [writer](std::span<const engine::Vector> in, engine::Vector& out, size_t rows) {
        std::vector<engine::Vector> fields;
        for (size_t i = 0; i < in[0].type().children().size(); ++i) fields.push_back(in[0].child(i));
        std::string text;
        for (size_t row = 0; row < rows; ++row) {
            text.clear();
            if (!in[0].is_null(row)) writer->print_row(fields, row, text);
            in[0].is_null(row) ? out.set_null(row) : out.set_string(row, text);
        }
    };
    return over_first_argument(call, run, TypeKind::String);
}

}  // namespace

functions::Family csv_family() {
    return {"csv",
            {
                {"from_csv", "csvStr, schema[, options]", "Reads one CSV record into a struct of the given fields.",
                 "from_csv('7,pen', 'id INT, item STRING')", bind_from_csv},
                {"schema_of_csv", "csv[, options]", "The struct type inferred for a constant CSV record.",
                 "schema_of_csv('7,pen,2.5')", bind_schema_of_csv},
                {"to_csv", "expr[, options]", "Writes a struct's fields as one CSV record.",
                 "to_csv(named_struct('id', 7, 'item', 'pen, blue'))", bind_to_csv},
            }};
}

}  // namespace lochan::files
