#pragma once

#include "core/data/Preparation.h"
#include "core/data/SourceInfo.h"
#include "core/prepare/Slice.h"

#include <functional>

namespace lloydscope::prepare {

/// The columns between two steps.
struct Stage {
    const SourceInfo* source = nullptr;
    /// The source's columns or, after a PCA, the numbers of its components.
    std::vector<std::int32_t> columns;
    bool areComponents = false;
    /// What the values that a sparse slice leaves out have become.
    std::vector<double> background;
    /// The steps so far, as a recipe spells them.
    std::string steps;

    int width() const { return int(columns.size()); }
    std::string name(int column) const;
    /// "'mass' of /X in a.h5, after log1p,", for messages.
    std::string place(int column) const;
};

/// Changes each row by itself. It may run on several threads at once, and throws Error for a value
/// outside its domain.
using Step = std::function<void(Slice&)>;

/// Moves `stage` on past the step. Throws Error if the step's arrays do not suit the stage.
Step makeStep(const FittedStep& fitted, Stage& stage);

} // namespace lloydscope::prepare
