#pragma once

#include "core/data/Recipe.h"

namespace lloydscope {

/// A change to a recipe that often helps with such data, but is the user's to make.
struct RecipeOffer {
    std::string label;  ///< "Standardize".
    std::string reason; ///< A whole sentence.
    std::string Recipe::* part;
    std::string value;
};

struct Suggestion {
    Recipe recipe;
    /// Whole sentences on what was added to the given recipe, and why. Empty if nothing was.
    std::string reason = {};
    std::vector<RecipeOffer> offers = {};
};

} // namespace lloydscope
