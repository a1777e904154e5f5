#pragma once

#include <string>
#include <string_view>

namespace lochan::pipeline {

/// A short text that tells apart sequences of texts, and is the same in every process and version.
class Digest {
public:
    Digest& add(std::string_view part);
    std::string text() const;

private:
    std::string parts_;
};

}  // namespace lochan::pipeline
