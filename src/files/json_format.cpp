#include "base/error.h"
#include "files/text_format.h"
#include "json/convert.h"
#include "json/reader.h"

namespace lochan::files {
namespace {

class JsonFormat final : public TextFormat {
public:
    JsonFormat(StoragePtr storage, const Read& read, const records::Settings& settings)
        : storage_(std::move(storage)),
          options_(read.options, settings),
          on_bad_record_(read.on_bad_record),
          warn_(read.warn) {
        options_.keeps_source_text = true;
    }

    Schema infer(std::span<const File> files) const override {
        json::Shape shape;
        for (const File& file : files) shape.merge(json::infer(open(file.entry.path), file.entry.path, options_));
        const auto type = shape.type(options_);
        Schema schema = type ? type->children() : Schema();
        if (schema.size() == 1 && schema[0].name == options_.corrupt_column) {
            fail("UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN", "No record of {} is a JSON object. {} {}",
                 files[0].entry.path, first_fault(files),
                 options_.multi_line ? "Check its syntax and the option encoding."
                                     : "If a value spans lines, set the option multiLine to true.");
        }
        if (warn_ && !on_bad_record_ && find_field(schema, options_.corrupt_column)) {
            if (const std::string fault = first_fault(files); !fault.empty())
                warn_(fmt("{} Such records are in the column {}.", fault, options_.corrupt_column));
        }
        return schema;
    }

    void check(const Schema& schema) const override {
        records::find_corrupt_column(schema, options_.corrupt_column);
        for (const Field& field : schema) json::require_readable(field.type);
    }

    std::unique_ptr<engine::Source> read(const std::string& path, Projection projection) const override {
        const auto corrupt = records::find_corrupt_column(projection.schema, options_.corrupt_column);
        json::Layout layout{options_, std::move(projection.output)};
        for (size_t output = 0; output < projection.columns.size(); ++output) {
            if (projection.columns[output] == corrupt) {
                layout.corrupt_output = output;
            } else {
                layout.fields.push_back(projection.schema[projection.columns[output]]);
                layout.outputs.push_back(output);
            }
        }
        // Spark sees faults only in the columns that a query uses, and refuses a query for nothing but the faults.
        if (layout.corrupt_output && layout.fields.empty()) {
            layout.fields = projection.schema;
            layout.fields.erase(layout.fields.begin() + static_cast<ptrdiff_t>(*corrupt));
        }
        if (on_bad_record_) {
            for (const Field& field : projection.schema) {
                if (!find_field(layout.fields, field.name)) layout.fields.push_back(field);
            }
            layout.on_bad_record = [path, tell = on_bad_record_](uint64_t line, std::string raw, std::string reason) {
                tell({path, line, std::move(raw), std::move(reason)});
            };
        }
        return json::read(open(path), path, std::move(layout));
    }

private:
    records::Input open(const std::string& path) const { return {*storage_, path, options_.encoding}; }

    /// A sentence on the first record that is no JSON object; empty if there is none.
    std::string first_fault(std::span<const File> files) const {
        std::string fault;
        json::Layout layout{options_, {std::make_shared<engine::Types>()}};
        for (size_t i = 0; i < files.size() && fault.empty(); ++i) {
            const std::string& path = files[i].entry.path;
            layout.on_bad_record = [&](uint64_t line, const std::string& /*raw*/, const std::string& reason) {
                if (fault.empty()) fault = fmt("The record on line {} of {} is malformed: {}.", line, path, reason);
            };
            const auto rows = json::read(open(path), path, layout);
            while (fault.empty() && rows->next()) continue;
        }
        return fault;
    }

    StoragePtr storage_;
    json::SparkOptions options_;
    std::function<void(BadRecord)> on_bad_record_;
    std::function<void(const std::string&)> warn_;
};

}  // namespace

std::shared_ptr<const TextFormat> json_format(StoragePtr storage, const Read& read, const records::Settings& settings) {
    return std::make_shared<JsonFormat>(std::move(storage), read, settings);
}

}  // namespace lochan::files
