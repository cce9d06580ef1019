#include "app/cli/PreviewCommand.h"

#include "app/cli/ChooseDataset.h"
#include "core/data/Memory.h"

namespace lloydscope::cli {

PreviewOutcome runPreview(const PreviewRequest& request, Console& console) {
    Monitor monitor;
    PreviewOutcome outcome;
    outcome.overview =
        takeOverview(*openRequested(request.source, monitor), request.headRows, monitor);
    outcome.suggestion = suggestRecipe(outcome.overview);
    outcome.bytesNeeded = memoryNeeded(outcome.overview, outcome.suggestion.recipe);
    outcome.bytesFree = availableMemory();
    console.warn(outcome.overview.source.notes);
    return outcome;
}

} // namespace lloydscope::cli
