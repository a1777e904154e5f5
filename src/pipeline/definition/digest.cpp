#include "pipeline/definition/digest.h"

#include "base/text.h"
#include "functions/hash.h"

namespace lochan::pipeline {

Digest& Digest::add(std::string_view part) {
    parts_ += fmt("{}:{}", part.size(), part);
    return *this;
}

std::string Digest::text() const {
    std::string result;
    for (const uint32_t seed : {1U, 2U, 3U, 4U}) result += fmt("{:08x}", functions::murmur3_32(parts_, seed));
    return result;
}

}  // namespace lochan::pipeline
