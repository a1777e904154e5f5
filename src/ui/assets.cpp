#include "ui/assets.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

namespace lochan::ui::assets {
namespace {

template <size_t Size>
std::string_view text_of(const unsigned char (&bytes)[Size]) {
    return {reinterpret_cast<const char*>(bytes), Size};
}

const unsigned char kPageBytes[] = {
#embed "index.html"
};
const unsigned char kLockedPageBytes[] = {
#embed "locked.html"
};
const unsigned char kScriptBytes[] = {
#embed "app.js"
};
const unsigned char kStylesBytes[] = {
#embed "app.css"
};
const unsigned char kLicencesBytes[] = {
#embed "licences.txt"
};
const unsigned char kReportPageBytes[] = {
#embed "report.html"
};

}  // namespace

const std::string_view kPage = text_of(kPageBytes);
const std::string_view kLockedPage = text_of(kLockedPageBytes);
const std::string_view kScript = text_of(kScriptBytes);
const std::string_view kStyles = text_of(kStylesBytes);
const std::string_view kLicences = text_of(kLicencesBytes);
const std::string_view kReportPage = text_of(kReportPageBytes);

}  // namespace lochan::ui::assets
