#pragma once

#include "core/kmeans/Options.h"
#include "core/matrix/Matrix.h"

#include <lloydscope/KMeans.h>

namespace lloydscope::api {

/// A caller's rows as the engines take them, wherever its pointers lead.
class CallerRows {
public:
    /// Waits for the GPUs that hold any of `view`, and may change this thread's current one. Throws
    /// Error.
    CallerRows(const RowView& view, Options options);

    Matrix matrix() const;
    /// For rows in a GPU's memory, they name that GPU.
    const Options& options() const { return m_options; }

private:
    Matrix m_matrix;
    Options m_options;
    /// Those of the view, if it has them in a GPU's memory.
    std::vector<float> m_fetchedWeights;
};

} // namespace lloydscope::api
