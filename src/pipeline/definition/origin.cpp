#include "pipeline/definition/origin.h"

#include <algorithm>

namespace lochan::pipeline {

std::string Origin::where(Span span) const {
    const bool is_inside = text && span.begin <= text->size();
    return fmt("{}:{}", file, line + (is_inside ? std::count(text->begin(), text->begin() + span.begin, '\n') : 0));
}

Error Origin::locate(const Error& error) const {
    if (error.message().starts_with(file + ":")) return error;
    // An error that shows a spot already has it in another text, such as that of a view.
    const std::string plain = Error(error.error_class(), error.message()).what();
    const std::string_view spot = std::string_view(error.what()).substr(plain.size());
    if (!spot.empty()) return {error.error_class(), fmt("{}: {}{}", where(), error.message(), spot)};

    Error located(error.error_class(), fmt("{}: {}", where(error.span()), error.message()), error.span());
    if (text) located.show_in(*text, line);
    return located;
}

}  // namespace lochan::pipeline
