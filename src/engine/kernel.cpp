#include "engine/kernel.h"

namespace lochan::engine {

Kernel::Run for_each_row(RowFunction function, OnNull on_null) {
    return [function = std::move(function), on_null](std::span<const Vector> arguments, Vector& result, size_t rows) {
        Row values(arguments.size());
        for (size_t row = 0; row < rows; ++row) {
            const auto is_null = [row](const Vector& argument) { return argument.is_null(row); };
            if (on_null == OnNull::ReturnNull && std::ranges::any_of(arguments, is_null)) {
                result.set_null(row);
                continue;
            }
            for (size_t i = 0; i < arguments.size(); ++i) values[i] = arguments[i].get(row);
            result.set(row, function(values));
        }
    };
}

}  // namespace lochan::engine
