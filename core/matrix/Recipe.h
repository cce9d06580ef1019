#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lloydscope {

/// The source rows that a recipe is confined to, such as one cluster of an earlier run. The default
/// stands for all rows. A copy is cheap.
struct RowChoice {
    /// Ascending, and at least one; or null.
    std::shared_ptr<const std::vector<std::int64_t>> rows;
    /// For people: "cluster 3 of Run 1".
    std::string title = {};
    /// In a list of runs, the number of the one that the rows were taken from; else 0.
    int parent = 0;
    /// If they are just one cluster of that run's last iteration, which; else -1.
    int cluster = -1;

    explicit operator bool() const { return rows != nullptr; }
    bool operator==(const RowChoice& other) const {
        return parent == other.parent && cluster == other.cluster && title == other.title &&
               (rows == other.rows || (rows && other.rows && *rows == *other.rows));
    }
};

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
    bool offersToTurn = false;
};

} // namespace lloydscope
