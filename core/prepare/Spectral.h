#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/Dataset.h"

// The step spectral, which replaces the rows with the leading eigenvectors of their neighbour
// graph. It needs all rows at once, so it comes last, and works on the dataset that the other steps
// have made. The fitted step keeps each row's values. These throw Cancelled or Error.
namespace lloydscope::prepare {

bool endsInSpectral(const Recipe& recipe);

/// For one that ends in the step: the same without it. The info has no content hash.
Recipe beforeSpectral(Recipe recipe);
DatasetInfo beforeSpectral(DatasetInfo info);

/// `rows` have their matrix, and were made by beforeSpectral() of `recipe`.
Dataset fitSpectral(Dataset rows, const Recipe& recipe, Monitor& monitor);

/// With the values of an `earlier` dataset, whose source has given `rows` again. Those need no
/// matrix. If they have changed, so has the content hash.
Dataset repeatSpectral(Dataset rows, const DatasetInfo& earlier);

/// Whether these are the rows that went into the model's step.
bool isInputOf(const Dataset& known, const DatasetInfo& model);

/// For `fresh` rows, which take after their neighbours among the model's own. Those are `known`.
/// Both have their matrices, and were made by beforeSpectral() of the model.
Dataset replaySpectral(Dataset fresh, const Dataset& known, const DatasetInfo& model,
                       Monitor& monitor);

} // namespace lloydscope::prepare
