#pragma once

#include <string_view>

/// What web/build.ts made, built into the program.
namespace lochan::ui::assets {

extern const std::string_view kPage;
extern const std::string_view kLockedPage;
extern const std::string_view kScript;
extern const std::string_view kStyles;
extern const std::string_view kLicences;
/// A whole page, with kReportSlot where the report's JSON goes.
extern const std::string_view kReportPage;
inline constexpr std::string_view kReportSlot = "REPORT_JSON";

}  // namespace lochan::ui::assets
