#include "core/export/ModelMatch.h"

#include "core/data/Text.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {

void warnIfUnlikeModel(Run& labelled, const Result& model) {
    // With fewer rows a cluster, centroids follow their own rows too closely to judge by.
    constexpr std::int64_t leastRowsPerCluster = 4;
    constexpr double farAway = 4;
    const double usual =
        model.run->history.step(model.shown.iteration).inertia / double(model.info.rows());
    // A weighted inertia says nothing of a usual row.
    if (usual <= 0 || !model.info.recipe.weights.empty() ||
        model.info.rows() < leastRowsPerCluster * model.shown.k())
        return;
    const double ratio =
        std::sqrt(labelled.inertia() / double(labelled.last.labels.size()) / usual);
    if (ratio >= farAway) {
        labelled.warnings.push_back(
            "These rows lie " + formatCount(std::llround(std::min(ratio, 1e18))) +
            " times as far from their centroids as the saved run's rows did, so their labels may "
            "mean little. Check that they are in the same units as " +
            model.info.source.title() + ".");
    }
}

} // namespace lloydscope
