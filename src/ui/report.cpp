#include "ui/report.h"

#include "explore/runs.h"
#include "ui/assets.h"

namespace lochan::ui {

std::string report_page(const std::vector<pipeline::Report>& runs) {
    const std::string json = explore::dump({{"report", runs.at(0)}, {"runs", explore::summarize_runs(runs)}});
    std::string page(assets::kReportPage);
    // Without a `<`, no text can end the element that holds it.
    return page.replace(page.find(assets::kReportSlot), assets::kReportSlot.size(), replace_all(json, "<", "\\u003c"));
}

}  // namespace lochan::ui
