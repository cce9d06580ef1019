#include "core/data/Error.h"
#include "core/prepare/ColumnChoice.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/RowFilter.h"
#include "core/prepare/StepList.h"

#include <algorithm>

namespace lloydscope {

void checkSpelling(const Recipe& recipe) {
    prepare::checkColumnSpelling(recipe);
    prepare::parseWhere(recipe.where);
    prepare::parseSteps(recipe.prepare);
    for (const RecipePart& part : recipeTable()) {
        const std::string& value = recipe.*part.member;
        if (!part.choices.empty() && std::ranges::count(part.choices, value) == 0) {
            throw Error(part.label + " (--" + part.name + ") cannot be '" + value + "'. " +
                        prepare::offerNames(value, part.choices));
        }
    }
}

} // namespace lloydscope
