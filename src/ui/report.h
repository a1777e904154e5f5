#pragma once

#include "pipeline/report.h"

namespace lochan::ui {

/// One HTML file that shows the first of `runs`, and counts over all of them.
std::string report_page(const std::vector<pipeline::Report>& runs);

}  // namespace lochan::ui
