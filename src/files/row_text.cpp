#include "files/row_text.h"

#include "csv/writer.h"
#include "json/writer.h"

namespace lochan::files {

std::unique_ptr<RowPrinter> csv_printer(const Schema& schema, const std::string& time_zone) {
    return std::make_unique<csv::Writer>(schema, Options{}, records::Settings(time_zone, {}), csv::Defaults::Standard);
}

std::unique_ptr<RowPrinter> json_printer(const Schema& schema, const std::string& time_zone) {
    const Options options{{"ignoreNullFields", "false"},
                          {"timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX"},
                          {"timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"}};
    return std::make_unique<json::Writer>(schema, options, records::Settings(time_zone, {}));
}

}  // namespace lochan::files
