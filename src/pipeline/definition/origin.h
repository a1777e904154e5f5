#pragma once

#include <memory>
#include <string>

#include "base/error.h"

namespace lochan::pipeline {

/// Where something was written.
struct Origin {
    /// Relative to the pipeline's folder.
    std::string file;
    uint32_t line = 1;
    /// The SQL statement that starts on that line, which the spans of its plans count in. Null for Python and YAML.
    std::shared_ptr<const std::string> text;

    /// "transformations/silver.sql:12": the line of `span`, if there is one.
    std::string where(Span span = {}) const;
    /// The same error, with the file and line before its message and the spot shown after it.
    Error locate(const Error& error) const;

    /// Gives what `run` gives, and locates its errors here.
    template <class Run>
    auto guard(Run run) const {
        try {
            return run();
        } catch (const Error& error) {
            throw locate(error);
        }
    }
};

}  // namespace lochan::pipeline
