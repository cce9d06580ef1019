#pragma once

#include "core/data/RowChoice.h"

#include <span>
#include <string>
#include <vector>

namespace lloydscope {

/// How a source becomes the matrix to cluster, spelled as on the command line. recipeTable()
/// describes each member. The default takes every row and column as it is.
struct Recipe {
    std::string columns;
    std::string range;
    std::string where;
    std::string missing = "drop";
    std::string prepare;
    std::string metric = "euclidean";
    std::string weights;
    /// Has no spelling, and so is not in the table.
    RowChoice within = {};

    bool isCosine() const { return metric == "cosine"; }
    bool keepsFill() const { return missing == "keep-fill"; }
    bool operator==(const Recipe&) const = default;
};

/// One part of a recipe, for the command line, the window and the run file alike.
struct RecipePart {
    std::string name;  ///< "where": the flag without its dashes.
    std::string label; ///< The caption in the window.
    std::string help;
    std::string example;              ///< Empty if there are choices.
    std::vector<std::string> choices; ///< Empty for free text.
    std::string Recipe::* member;
};

std::span<const RecipePart> recipeTable();

} // namespace lloydscope
