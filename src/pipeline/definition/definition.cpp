#include "pipeline/definition/definition.h"

#include <algorithm>

namespace lochan::pipeline {

bool Spec::has_python() const {
    return std::ranges::any_of(files, [](const std::string& file) { return file.ends_with(".py"); });
}

const Dataset* Definition::find(const Name& name) const {
    const auto found = std::ranges::find(datasets, name, &Dataset::name);
    return found == datasets.end() ? nullptr : &*found;
}

}  // namespace lochan::pipeline
