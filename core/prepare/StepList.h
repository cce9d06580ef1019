#pragma once

#include "core/data/Recipe.h"

#include <string>
#include <vector>

namespace lloydscope::prepare {

/// One step of a recipe's `prepare`.
struct StepSpec {
    enum class Kind { Normalize, Unit, Log1p, Log10, Top, Standardize, Clip, Pca };

    Kind kind = Kind::Unit;
    /// The N of top:N, clip:N and pca:N.
    double number = 0;
    /// Without blanks, in lower case.
    std::string name;

    /// N, or `most` if that is less.
    int countUpTo(double most) const { return int(number < most ? number : most); }
};

/// Throws Error for a list that is misspelt.
std::vector<StepSpec> parseSteps(std::string_view text);
/// Those of `prepare`, and what the metric adds.
std::vector<StepSpec> stepsOf(const Recipe& recipe);

} // namespace lloydscope::prepare
