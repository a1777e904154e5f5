#pragma once

#include "ledger/outline.h"

namespace lochan::ledger {

/// A counting plan under construction.
struct Flow : Carried {
    /// Columns that are not computed yet, so that a row which a filter drops is spared them, as in the plain query.
    std::vector<resolved::Definitions> pending;

    /// Computes the pending columns that are among `needed`, and those that they read.
    void compute(ColumnIds needed);
    void compute_all();
    /// Whether `expr` needs a pending column that is more than another's new name.
    bool awaits(const ExprPtr& expr) const;

    /// Keeps the rows for which a counting kernel is true. As a column of its own, it stays where it is.
    void keep(const ExprPtr& kernel);
    /// `expr`, reading copies of this flow's columns from which the engine can derive no filter for the scan.
    ExprPtr screened(const ExprPtr& expr, const ExprPtr& number);
};

}  // namespace lochan::ledger
