#include "core/prepare/ColumnChoice.h"
#include "core/prepare/LoadDataset.h"
#include "core/prepare/Parallel.h"
#include "core/prepare/RowFilter.h"
#include "core/prepare/StepList.h"
#include "core/prepare/TakeOverview.h"

#include <algorithm>

namespace lloydscope {

double memoryNeeded(const Overview& overview, const Recipe& recipe) {
    using namespace prepare;
    checkSpelling(recipe);
    const SourceInfo& source = overview.source;
    const std::vector<std::int32_t> chosen = chosenColumns(recipe, source);
    const RowFilter checked(recipe.where, source);

    // How many rows `where` keeps is not known, so all count.
    const auto rows = double(recipe.within ? std::ssize(*recipe.within.rows) : source.rows);
    auto columns = double(chosen.size());
    double valuesPerRow = overview.density * source.columns;
    double fitting = 0;
    const std::vector<StepSpec> steps = stepsOf(recipe);
    bool zerosMoved = false;
    for (const StepSpec& step : steps) {
        using enum StepSpec::Kind;
        if (step.kind == Top) {
            // The most variable columns tend to be the fullest.
            const double kept = step.countUpTo(columns);
            valuesPerRow *= std::min(1.0, 4 * kept / columns);
            columns = kept;
        } else if (step.kind == Pca) {
            const double components = step.countUpTo(std::min(columns, rows));
            const double values =
                rows *
                (columns > 200 && 3 * valuesPerRow < columns ? 8.5 * valuesPerRow : 4 * columns);
            fitting = std::max(fitting, values + 8 * (components + 16) *
                                                     (7 * columns + std::min(rows, 8192.0)));
            valuesPerRow = columns = components;
        } else if (step.kind == Standardize) {
            zerosMoved = true;
        } else if (zerosMoved && (step.kind == Normalize || step.kind == Unit)) {
            valuesPerRow = columns;
        }
    }
    const double matrix = rows * columns * sizeof(float);
    const double block =
        std::min(double(source.rows) * source.columns, threadCount() * 0x1p21) * sizeof(double);
    // A matrix that is stored by columns is held whole, to give its rows.
    const double held = source.layout.ends_with("CSC")
                            ? double(source.rows) * source.columns * overview.density *
                                  (overview.isExactInFloat ? 8 : 12)
                            : 0;
    const bool isPlain = steps.empty() && recipe.where.empty() && !recipe.within &&
                         recipe.missing != "mean" && std::ssize(chosen) == source.columns;
    if (isPlain)
        return held + matrix + (overview.isExactInFloat ? 0 : std::min(block, matrix / 6));
    return held + std::max(matrix, fitting) + block + double(source.rows) * 16;
}

} // namespace lloydscope
