#pragma once

#include "core/data/Recipe.h"
#include "core/kmeans/Options.h"

namespace lloydscope {

/// `options` with what follows from the recipe of the matrix that they are to cluster.
inline Options underRecipe(Options options, const Recipe& recipe) {
    options.spherical = recipe.isCosine();
    return options;
}

} // namespace lloydscope
