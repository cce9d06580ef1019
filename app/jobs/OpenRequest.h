#pragma once

#include "core/data/ReadOptions.h"
#include "core/data/Recipe.h"

#include <functional>

namespace lloydscope {

/// What to open, and how far the window is to choose for the user.
struct OpenRequest {
    /// Several make one matrix. With none, `datasets` names an example.
    std::vector<std::string> files;
    /// Several, of one group, are combined as columns. With none, the likeliest matrix is taken, or
    /// a run file brings back its run.
    std::vector<std::string> datasets = {};
    ReadOptions reading = {};
    /// Changes the suggested recipe, or a run file's. May be empty.
    std::function<void(Recipe&)> amend = {};

    Recipe amended(Recipe recipe) const {
        if (amend)
            amend(recipe);
        return recipe;
    }
};

} // namespace lloydscope
