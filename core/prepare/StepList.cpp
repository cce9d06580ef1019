#include "core/prepare/StepList.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/prepare/Spelling.h"

#include <algorithm>

namespace lloydscope::prepare {
namespace {

StepSpec parseStep(std::string_view text) {
    using enum StepSpec::Kind;
    // In the order of the kinds.
    static const std::vector<std::string> names{"normalize", "unit",        "log1p", "log10",
                                                "top",       "standardize", "clip",  "pca"};
    const std::size_t colon = text.find(':');
    const bool hasNumber = colon != std::string_view::npos;
    StepSpec step;
    step.name = lowerCase(trimmed(text.substr(0, colon)));
    const auto known = std::ranges::find(names, step.name);
    if (known == names.end()) {
        throw Error(formatText("There is no preparation step '{}'. {}", step.name,
                               offerNames(step.name, names)));
    }
    step.kind = StepSpec::Kind(known - names.begin());
    if (step.kind != Top && step.kind != Clip && step.kind != Pca) {
        if (hasNumber)
            throw Error(formatText("The step '{}' takes no number. Write '{}'.", text, step.name));
        return step;
    }
    const std::string_view number = hasNumber ? trimmed(text.substr(colon + 1)) : "";
    step.number = parseNumber<double>(number).value_or(0);
    const bool isCount = step.kind != Clip;
    if (step.number <= 0 || std::isinf(step.number) ||
        (isCount && step.number != std::floor(step.number))) {
        throw Error(formatText("The step '{}' needs a {}number above 0, as in {}:{}.", text,
                               isCount ? "whole " : "", step.name, step.kind == Top ? 2000 : 10));
    }
    step.name += ':' + lowerCase(number);
    return step;
}

} // namespace

std::vector<StepSpec> parseSteps(std::string_view text) {
    std::vector<StepSpec> steps;
    if (lowerCase(trimmed(text)) == "none")
        return steps;
    while (!text.empty()) {
        const std::string_view item = text.substr(0, text.find(','));
        if (!trimmed(item).empty())
            steps.push_back(parseStep(trimmed(item)));
        text.remove_prefix(std::min(text.size(), item.size() + 1));
    }
    return steps;
}

std::vector<StepSpec> stepsOf(const Recipe& recipe) {
    std::vector<StepSpec> steps = parseSteps(recipe.prepare);
    if (recipe.isCosine() && (steps.empty() || steps.back().kind != StepSpec::Kind::Unit))
        steps.push_back(parseStep("unit"));
    return steps;
}

} // namespace lloydscope::prepare
