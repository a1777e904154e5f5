#pragma once

#include "pipeline/home.h"
#include "pipeline/run.h"

namespace lochan::pipeline {

/// A pipeline's spec, and a session on its lake that has its configuration.
struct OpenedSite {
    explicit OpenedSite(const Site& site);

    /// Without the setting that names a lake.
    Spec spec;
    session::Session session;
    Home home;
};

/// As `run`. `watched` gets what the run read, with the marks that it saw.
Report run_watching(const Site& site, const RunOptions& options, Inputs& watched);

}  // namespace lochan::pipeline
