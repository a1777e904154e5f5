#pragma once

#include <arrow/result.h>

#include "base/error.h"

namespace lochan::connect {

inline void check(const arrow::Status& status) {
    if (!status.ok())
        fail("ARROW_CONVERSION_FAILED", "Rows cannot be converted to or from Arrow: {}", status.message());
}

template <class T>
T check(arrow::Result<T> result) {
    check(result.status());
    return std::move(result).ValueUnsafe();
}

}  // namespace lochan::connect
