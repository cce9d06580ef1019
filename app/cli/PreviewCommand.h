#pragma once

#include "app/cli/Arguments.h"
#include "app/cli/Console.h"
#include "core/prepare/SuggestRecipe.h"
#include "core/prepare/TakeOverview.h"

namespace lloydscope::cli {

struct PreviewOutcome {
    Overview overview;
    Suggestion suggestion;
    double bytesNeeded = 0; ///< With the suggested recipe.
    double bytesFree = 0;
};

/// Throws Error.
PreviewOutcome runPreview(const PreviewRequest& request, Console& console);

} // namespace lloydscope::cli
