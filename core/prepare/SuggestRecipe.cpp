#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/prepare/ColumnChoice.h"
#include "core/prepare/TakeOverview.h"

#include <algorithm>

namespace lloydscope {
namespace {

/// Of the columns that have values and are no identifiers.
struct Traits {
    std::int64_t rows = 0;
    int columns = 0;
    double minimum = 0;
    double maximum = 0;
    bool isWhole = true;
};

void addSentence(Suggestion& suggestion, const std::string& sentence) {
    suggestion.reason += (suggestion.reason.empty() ? "" : " ") + sentence;
}

void addSteps(Suggestion& suggestion, const std::string& steps) {
    suggestion.recipe.prepare += (suggestion.recipe.prepare.empty() ? "" : ",") + steps;
}

void suggestForCounts(Suggestion& suggestion, const Traits& traits) {
    constexpr int usualColumns = 2000;
    constexpr int usualComponents = 50;
    // The logarithm of a count stays far below this.
    constexpr double largestLogarithm = 30;
    if (traits.minimum < 0) {
        if (traits.columns <= 2 * usualComponents || traits.rows < 10)
            return;
        addSentence(suggestion, "The values are already scaled. Principal components keep their "
                                "structure and drop much of their noise.");
    } else if (traits.isWhole || traits.maximum > largestLogarithm) {
        addSteps(suggestion, "normalize,log1p");
        addSentence(suggestion, "The values look like raw counts, which would cluster by each "
                                "row's total (its sequencing depth) and by the largest columns.");
    } else {
        addSentence(suggestion, "The values look like logarithms of counts. They are scaled so "
                                "that the largest columns do not decide alone.");
    }
    if (traits.minimum >= 0) {
        if (traits.columns > usualColumns)
            addSteps(suggestion, formatText("top:{}", usualColumns));
        addSteps(suggestion, "standardize,clip:10");
    }
    const auto components =
        std::min<std::int64_t>({usualComponents, traits.columns / 2, traits.rows / 2});
    if (components >= 5)
        addSteps(suggestion, formatText("pca:{}", components));
}

void suggestForSpectra(Suggestion& suggestion, const Traits& traits) {
    // With negative values a row's sum may be near 0, but its length is not.
    addSteps(suggestion, traits.minimum >= 0 ? "normalize" : "unit");
    addSentence(suggestion, "Raw spectra would cluster by brightness. Scaled to one size, they "
                            "cluster by shape.");
}

/// Many columns, headed by wavelengths or the like and not by their own numbers.
bool isTableOfSpectra(const SourceInfo& source) {
    const std::vector<double> positions = prepare::columnPositions(source);
    return positions.size() >= 16 && positions.front() != 0 && positions.front() != 1 &&
           (std::ranges::is_sorted(positions) || std::ranges::is_sorted(positions, std::greater()));
}

void suggestSteps(Suggestion& suggestion, const Overview& overview, const Traits& traits) {
    const Subject subject = overview.source.subject;
    // A narrow table of flags and small numbers is no count matrix.
    const bool areCounts = traits.isWhole && traits.minimum >= 0 && overview.density <= 0.5 &&
                           traits.columns >= (subject == Subject::Table ? 100 : 20);
    if (subject == Subject::Spectra ||
        (subject == Subject::Table && isTableOfSpectra(overview.source))) {
        if (traits.columns >= 3)
            suggestForSpectra(suggestion, traits);
    } else if (subject == Subject::Cells || areCounts) {
        if (traits.columns >= 3)
            suggestForCounts(suggestion, traits);
    } else if (subject == Subject::Table && traits.columns >= 2) {
        addSteps(suggestion, "standardize");
        addSentence(suggestion, "A table's columns are standardized, or the one with the largest "
                                "numbers would decide alone.");
    }
}

} // namespace

Suggestion suggestRecipe(const Overview& overview) {
    const SourceInfo& source = overview.source;
    Traits traits{.rows = source.rows};
    std::vector<std::int32_t> measurements;
    std::vector<std::string> identifiers;
    for (int index = 0; index < std::ssize(overview.columns); ++index) {
        const ColumnSummary& column = overview.columns[index];
        if (column.isIdentifier) {
            identifiers.push_back("'" + source.columnName(index) + "'");
            continue;
        }
        measurements.push_back(index);
        traits.columns += int(column.missing < overview.rowsSeen);
        traits.minimum = std::min(traits.minimum, column.minimum);
        traits.maximum = std::max(traits.maximum, column.maximum);
        traits.isWhole &= column.isWhole;
    }

    Suggestion suggestion;
    if (!identifiers.empty() && traits.columns > 0) {
        suggestion.recipe.columns = spellColumns(measurements, source);
        addSentence(suggestion,
                    formatList(identifiers) + (identifiers.size() == 1
                                                   ? " looks like an identifier and is left out."
                                                   : " look like identifiers and are left out."));
    }
    suggestSteps(suggestion, overview, traits);
    // A row without any value is no data, and its columns' means would not make it so.
    if (2 * overview.rowsWithGaps > overview.rowsSeen + overview.emptyRows) {
        suggestion.recipe.missing = "mean";
        addSentence(suggestion,
                    "Most rows have gaps, so these are filled with their column's mean.");
    }
    return suggestion;
}

} // namespace lloydscope
