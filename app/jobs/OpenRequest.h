#pragma once

#include "core/data/ReadOptions.h"
#include "core/data/Recipe.h"

namespace lloydscope {

/// What to open, and how far the window is to choose for the user.
struct OpenRequest {
    /// Several make one matrix. With none, `datasets` names an example.
    std::vector<std::string> files;
    /// Several, of one group, are combined as columns. With none, the likeliest matrix is taken, or
    /// a run file brings back its run.
    std::vector<std::string> datasets = {};
    ReadOptions reading = {};
    /// The parts of a recipe that are given. They replace those of the suggested one or a run
    /// file's.
    std::vector<std::pair<std::string Recipe::*, std::string>> recipeParts = {};

    Recipe amended(Recipe recipe) const {
        for (const auto& [part, value] : recipeParts)
            recipe.*part = part == &Recipe::prepare && value == "none" ? "" : value;
        return recipe;
    }

    /// As suggestRecipe() takes them, where an empty part would be left open.
    Recipe givenRecipe() const {
        Recipe recipe;
        for (const auto& [part, value] : recipeParts) {
            recipe.*part = !value.empty()             ? value
                           : part == &Recipe::prepare ? "none"
                           : part == &Recipe::columns ? ":"
                                                      : "";
        }
        return recipe;
    }
};

} // namespace lloydscope
