#pragma once

#include "core/prepare/Steps.h"

// Harmony (Korsunsky et al. 2019) removes what sets batches apart within soft clusters, which it
// pushes to hold all batches. The step keeps each round's clusters and corrections, so that it
// treats each row by itself like any other. These throw Cancelled or Error.
namespace lloydscope::prepare {

/// Of more rows, it is fitted to a fixed sample.
constexpr std::int64_t harmonyRows = 1 << 16;

/// The place of the annotation that the step names.
int batchAnnotation(const StepSpec& spec, const SourceInfo& source);

decltype(FittedStep::arrays) fitHarmony(const StepSpec& spec, const PreparedRows& rows,
                                        Monitor& monitor);

/// For dense batches. Empty if the arrays do not suit the stage.
PrepareStep harmonyStep(const StepSpec& spec, const FittedStep& fitted, const Stage& stage);

} // namespace lloydscope::prepare
