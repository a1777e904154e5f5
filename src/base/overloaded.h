#pragma once

namespace lochan {

/// Builds one visitor for `std::visit` from several lambdas.
template <class... Visitors>
struct Overloaded : Visitors... {
    using Visitors::operator()...;
};

}  // namespace lochan
