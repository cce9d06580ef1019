#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/prepare/Slice.h"
#include "core/prepare/StepList.h"

#include <functional>

namespace lloydscope {

/// The steps of a dataset that treat each row by itself, carried over to all columns of its source.
/// They give the values that clusters are tested and coloured by. They end before the first
/// standardize or pca, after which a value no longer is an amount of its column.
///
/// A row is scaled as it was for clustering, so a column that was left out does not count in its
/// sum or length. Gaps stay gaps, also where they were filled.
class RowSteps {
public:
    /// None, which leaves any source's values as they are.
    RowSteps() = default;
    /// Throws Error for a damaged preparation.
    explicit RowSteps(const DatasetInfo& info);

    /// "normalize, log1p"; empty without steps.
    const std::string& names() const { return m_names; }
    /// The columns, ascending, that keep the source's values because a logarithm is not defined for
    /// all of them. Only one that was left out can be among them.
    const std::vector<std::int32_t>& exempt() const { return m_exempt; }

    /// Hands all columns of the dataset's rows to `collect`, in order. What a sparse slice leaves
    /// out is 0. Returns false if it has found more exempt columns, whose values were then wrong: a
    /// second pass gets them right. Throws Cancelled or Error.
    [[nodiscard]] bool read(RowSource& source, const DatasetInfo& info, Monitor& monitor,
                            const std::function<void(prepare::Slice&)>& collect);

private:
    struct Entry {
        prepare::StepSpec spec;
        /// The sum or length that a row is scaled to.
        double target = 1;
        /// For each source column, whether the step met it.
        std::vector<char> counts;
    };

    /// Returns the columns that had a value outside a step's domain, perhaps more than once.
    std::vector<std::int32_t> apply(prepare::Slice& slice) const;

    std::vector<Entry> m_steps;
    std::string m_names;
    /// By source column; empty unless gaps were filled.
    std::vector<double> m_fill;
    std::vector<std::int32_t> m_exempt;
};

} // namespace lloydscope
