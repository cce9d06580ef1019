#include "core/prepare/Preview.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/prepare/ColumnRoles.h"
#include "core/prepare/Selection.h"
#include "core/prepare/Spelling.h"
#include "core/prepare/Steps.h"
#include "core/prepare/Warnings.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

using namespace prepare;

using Columns = std::vector<std::int32_t>;

constexpr int usualGenes = 2000;
constexpr int usualComponents = 50;

/// Of the columns that are clustered.
struct Traits {
    std::int64_t rows = 0;
    int columns = 0; ///< Those that have a value.
    int flags = 0;   ///< Those of them that have none above 1.
    double minimum = 0;
    double maximum = 0;
    bool isWhole = true;
};

Traits traitsOf(const Overview& overview, const Columns& chosen) {
    Traits traits{.rows = overview.source.rows};
    for (const std::int32_t index : chosen) {
        const ColumnSummary& column = overview.columns[index];
        traits.columns += int(column.missing < overview.rowsSeen);
        traits.flags += int(column.missing < overview.rowsSeen && column.maximum <= 1);
        traits.minimum = std::min(traits.minimum, column.minimum);
        traits.maximum = std::max(traits.maximum, column.maximum);
        traits.isWhole &= column.isWhole;
    }
    return traits;
}

void addSentence(Suggestion& suggestion, const std::string& sentence) {
    suggestion.reason += (suggestion.reason.empty() ? "" : " ") + sentence;
}

std::string listOfColumns(const Columns& columns, const SourceInfo& source) {
    std::vector<std::string> names;
    for (const std::int32_t column : columns)
        names.push_back("'" + source.columnName(column) + "'");
    return formatList(names);
}

/// Why a source's otherFeatures are left out, up to their list.
const char* reasonForOthers(const SourceInfo& source) {
    if (source.subject == Subject::Table)
        return "A cloud is clustered by its coordinates. Its other columns are left out: ";
    if (source.subject != Subject::Spectra)
        return "Features that are no genes are left out: ";
    return source.columnName(source.otherFeatures.back()) == "alpha"
               ? "The opacity is no colour, and is left out: "
               : "Bands that the header marks as bad are left out: ";
}

/// Also without the source's otherFeatures. No source has both.
Suggestion withoutIdentifiers(const Recipe& given, const SourceInfo& source,
                              std::vector<bool> isIdentifier) {
    isIdentifier.resize(source.columns);
    for (const std::int32_t column : source.otherFeatures)
        isIdentifier[column] = true;
    Suggestion suggestion{given};
    if (parseSteps(given.prepare).empty())
        suggestion.recipe.prepare.clear();
    if (namesColumns(given) || std::ranges::count(isIdentifier, true) == 0)
        return suggestion;
    Columns identifiers = chosenColumns(given, source);
    if (std::erase_if(identifiers, [&](int column) { return !isIdentifier[column]; }) == 0 ||
        identifiers.empty())
        return suggestion;
    Columns others;
    for (int column = 0; column < source.columns; ++column) {
        if (!std::ranges::binary_search(identifiers, column))
            others.push_back(column);
    }
    suggestion.recipe.columns =
        spellColumns(others, source) + (given.columns.empty() ? "" : ',' + given.columns);
    if (!source.otherFeatures.empty()) {
        addSentence(suggestion, reasonForOthers(source) + listOfColumns(identifiers, source) + '.');
        return suggestion;
    }
    addSentence(suggestion, listOfColumns(identifiers, source) +
                                (identifiers.size() == 1
                                     ? " looks like an identifier or a label, and is left out."
                                     : " look like identifiers or labels, and are left out."));
    return suggestion;
}

/// Many columns, headed by wavelengths or the like and not by their own numbers.
bool areSpectra(const SourceInfo& source) {
    if (source.subject != Subject::Table)
        return source.subject == Subject::Spectra;
    const std::vector<double> positions = columnPositions(source);
    return positions.size() >= 16 && positions.front() != 0 && positions.front() != 1 &&
           (std::ranges::is_sorted(positions) || std::ranges::is_sorted(positions, std::greater()));
}

/// A narrow table of flags and small numbers is no count matrix.
int leastColumnsOfCounts(Subject subject) {
    return subject == Subject::Cells ? 3 : subject == Subject::Table ? 100 : 20;
}

bool areCounts(const Overview& overview, const Traits& traits) {
    const Subject subject = overview.source.subject;
    if (areSpectra(overview.source) || traits.minimum < 0 ||
        traits.columns < leastColumnsOfCounts(subject))
        return false;
    // Joined axes are those of images, and a table of flags has categories.
    if (overview.source.reading.featureAxis.find(':') != std::string::npos ||
        (subject == Subject::Table && 10 * traits.flags > 9 * traits.columns))
        return false;
    const bool isSparse = overview.density <= 0.5;
    // Counts of cells are also estimated or given per million, and so not whole.
    return subject == Subject::Cells
               ? traits.isWhole || (isSparse && traits.maximum > largestLogarithm)
               : traits.isWhole && isSparse;
}

std::string pcaStep(const Traits& traits) {
    const auto components =
        std::min<std::int64_t>({usualComponents, traits.columns / 2, traits.rows / 2});
    return components >= 5 ? formatText("pca:{}", components) : "";
}

std::string stepsAfterLogarithm(const Traits& traits) {
    const std::string pca = pcaStep(traits);
    return (traits.columns > usualGenes ? formatText("hvg:{},", usualGenes) : "") +
           "standardize,clip:10" + (pca.empty() ? "" : ',' + pca);
}

/// The few columns that hold nearly all of a table's variance only because of their unit; or none.
Columns columnsInOtherUnits(const Overview& overview, const Columns& chosen) {
    const SourceInfo& source = overview.source;
    if (source.subject != Subject::Table || source.columnNames.empty() || areSpectra(source))
        return {};
    ColumnVariances all{chosen, {}};
    for (const std::int32_t column : chosen)
        all.variances.push_back(overview.columns[column].variance);
    const ColumnVariances ranked = rankedByVariance(all);
    const std::size_t few = countDominant(ranked);
    // Groups in the data seldom spread one column ten times as far as a usual one.
    if (few == 0 ||
        ranked.variances[few - 1] < 100 * ranked.variances[(few + ranked.columns.size()) / 2])
        return {};
    std::vector<std::string> names;
    names.reserve(ranked.columns.size());
    for (const std::int32_t column : ranked.columns)
        names.push_back(source.columnNames[column]);
    if (haveOneUnit(std::span(names).first(few), std::span(names).subspan(few)))
        return {};
    return {ranked.columns.begin(), ranked.columns.begin() + std::ptrdiff_t(few)};
}

/// The least total of a cell, if most rows are droplets without one. Cells hold most of the counts,
/// so the limit is the emptiest stretch of totals below those of the rows that do.
std::optional<double> leastTotalOfCells(std::span<const RowQuality> rows) {
    constexpr float mostGenesOfDroplets = 500;
    std::vector<double> totals;
    std::int64_t poorRows = 0;
    for (const RowQuality& row : rows) {
        totals.push_back(row[std::size_t(QualityFigure::Total)]);
        poorRows += int(row[std::size_t(QualityFigure::Detected)] < mostGenesOfDroplets);
    }
    if (2 * poorRows <= std::ssize(rows))
        return std::nullopt;
    std::ranges::sort(totals);
    auto usual = totals.end() - 1;
    for (double rest = std::accumulate(totals.begin(), totals.end(), 0.0) / 4; rest > *usual;)
        rest -= *usual--;
    const auto rowsBelow = [&](double total) {
        return std::ranges::lower_bound(totals, total) - totals.begin();
    };
    if (*usual < 500 || 2 * rowsBelow(*usual / 20) <= std::ssize(totals))
        return std::nullopt;
    std::pair<std::int64_t, double> emptiest{INT64_MAX, 0};
    for (const double share : {0.03, 0.04, 0.055, 0.075, 0.1, 0.14, 0.2, 0.27}) {
        const double limit = std::round(*usual * share / 10) * 10;
        emptiest = std::min(emptiest, {rowsBelow(limit * 1.3) - rowsBelow(limit / 1.3), limit});
    }
    return emptiest.second;
}

void suggestSteps(Suggestion& suggestion, const Overview& overview, const Columns& chosen) {
    if (const Traits traits = traitsOf(overview, chosen); areCounts(overview, traits)) {
        suggestion.recipe.prepare = "normalize,log1p," + stepsAfterLogarithm(traits);
        addSentence(suggestion, "The values look like raw counts, which would cluster by each "
                                "row's total (its sequencing depth) and by the largest columns.");
        Recipe& recipe = suggestion.recipe;
        const auto says = [&](const char* words) {
            return lowerCase(recipe.where).find(words) != std::string::npos;
        };
        const auto least = says("total>") || says("total >") || says("detected") || recipe.within
                               ? std::nullopt
                               : leastTotalOfCells(overview.quality);
        const std::string limit = "total>=" + formatNumber(least.value_or(0));
        if (least && says(" or ")) {
            addSentence(suggestion, "Most rows look like empty droplets. To leave them out, add " +
                                        limit + " to each side of the 'or'.");
        } else if (least) {
            recipe.where = recipe.where.empty() ? limit : limit + " and " + recipe.where;
            addSentence(suggestion, "Most rows look like empty droplets, and are left out.");
        }
    } else if (const Columns few = columnsInOtherUnits(overview, chosen); !few.empty()) {
        suggestion.recipe.prepare = "standardize";
        addSentence(suggestion, "The columns are standardized, as " +
                                    listOfColumns(few, overview.source) +
                                    " would otherwise decide alone, with far larger numbers.");
    }
}

std::optional<RecipeOffer> stepsToOffer(const Overview& overview, const Traits& traits) {
    const Subject subject = overview.source.subject;
    const auto offer = [](const char* label, const char* reason, std::string steps) {
        return RecipeOffer{label, reason, &Recipe::prepare, std::move(steps)};
    };
    if (areCounts(overview, traits))
        return std::nullopt;
    if (areSpectra(overview.source) && traits.columns >= 3) {
        // With negative values a row's sum may be near 0, but its length is not.
        return offer("Ignore brightness", "Scaled to one size, spectra cluster by their shape.",
                     traits.minimum >= 0 ? "normalize" : "unit");
    }
    if (subject == Subject::Cells && traits.minimum >= 0 && traits.maximum <= largestLogarithm &&
        traits.columns >= 3) {
        return offer("Scale and reduce",
                     "The values look like logarithms of counts. Scaled, the largest columns do "
                     "not decide alone.",
                     stepsAfterLogarithm(traits));
    }
    if (subject == Subject::Cells && traits.minimum < 0 && traits.columns > 2 * usualComponents &&
        !pcaStep(traits).empty()) {
        return offer("Reduce",
                     "Principal components keep the structure of scaled values, and drop much of "
                     "their noise.",
                     pcaStep(traits));
    }
    if ((subject == Subject::Table || subject == Subject::Cells) && traits.columns >= 2 &&
        !overview.hasUnitRows)
        return offer("Standardize", "Each column then counts the same.", "standardize");
    return std::nullopt;
}

std::vector<RecipeOffer> recipeOffers(const Overview& overview, const Traits& traits) {
    std::vector<RecipeOffer> offers;
    if (std::optional<RecipeOffer> steps = stepsToOffer(overview, traits))
        offers.push_back(std::move(*steps));
    if (overview.hasUnitRows && traits.columns >= 2) {
        offers.push_back({"Use the cosine",
                          "Every row has the length 1, so only its direction counts.",
                          &Recipe::metric, "cosine"});
    }
    // A row without any value is no data, and its columns' means would not make it so.
    if (10 * (overview.rowsWithGaps - overview.emptyRows) > overview.rowsSeen) {
        offers.push_back(
            {"Fill the gaps",
             "Many rows have a gap, and are left out unless that becomes its column's mean.",
             &Recipe::missing, "mean"});
    }
    return offers;
}

/// A bare matrix gets steps only if it is counts, which its first row can rule out.
bool mayGetSteps(RowSource& source, const Recipe& given) {
    const SourceInfo& info = source.info();
    if (!given.prepare.empty() || areSpectra(info) || info.rows == 0)
        return false;
    if (info.subject != Subject::Matrix)
        return true;
    if (info.columns < leastColumnsOfCounts(info.subject))
        return false;
    if (source.storedValues())
        return true;
    requireMemory(200.0 * info.columns, "The overview of " + info.title());
    std::vector<double> row(info.columns);
    source.read(0, 1, row.data());
    return std::ranges::none_of(chosenColumns(given, info), [&](int column) {
        const double value = row[column];
        return std::isfinite(value) && (value < 0 || value != std::floor(value));
    });
}

} // namespace

bool hasGenesInRows(RowSource& source) {
    const SourceInfo& info = source.info();
    if (info.subject != Subject::Table || !info.rowNames || !info.reading.featureAxis.empty() ||
        info.rows < 100 || info.columns < 20)
        return false;
    std::vector<double> head(std::size_t(20) * info.columns);
    source.read(0, 20, head.data());
    const auto isCount = [](double value) { return value >= 0 && value == std::floor(value); };
    return std::ranges::all_of(head, isCount) &&
           namesGenes(
               source.readAnnotation(*info.rowNames, 0, std::min<std::int64_t>(info.rows, 70'000))
                   .categories);
}

Suggestion suggestRecipe(const Overview& overview, const Recipe& given) {
    std::vector<bool> isIdentifier;
    isIdentifier.reserve(overview.columns.size());
    for (const ColumnSummary& column : overview.columns)
        isIdentifier.push_back(column.isIdentifier);
    Suggestion suggestion = withoutIdentifiers(given, overview.source, isIdentifier);
    const Columns chosen = chosenColumns(suggestion.recipe, overview.source);
    if (given.prepare.empty())
        suggestSteps(suggestion, overview, chosen);
    if (overview.hasGenesInRows) {
        suggestion.offersToTurn = true;
        addSentence(suggestion, "The rows look like genes. To cluster the cells, turn the table.");
    }
    suggestion.offers = recipeOffers(overview, traitsOf(overview, chosen));
    std::erase_if(suggestion.offers, [&](const RecipeOffer& offer) {
        return suggestion.recipe.*offer.part == offer.value;
    });
    return suggestion;
}

Suggestion suggestRecipe(RowSource& source, const Recipe& given, Monitor& monitor) {
    if (mayGetSteps(source, given))
        return suggestRecipe(takeOverview(source, 0, monitor), given);
    const bool mayHaveAny = source.info().subject == Subject::Table && !namesColumns(given);
    return withoutIdentifiers(given, source.info(),
                              mayHaveAny ? findIdentifiers(source, monitor) : std::vector<bool>());
}

Recipe spelledOut(Recipe recipe, const SourceInfo& source, const Overview* overview) {
    if (recipe.prepare.empty())
        recipe.prepare = "none";
    const auto mayBeIdentifier = [&](int column) {
        return overview == nullptr || overview->columns[column].isIdentifier;
    };
    const auto isOther = [&](int column) {
        return (source.subject == Subject::Table && mayBeIdentifier(column)) ||
               std::ranges::binary_search(source.otherFeatures, column);
    };
    if ((source.subject == Subject::Table || !source.otherFeatures.empty()) &&
        !namesColumns(recipe) && std::ranges::any_of(chosenColumns(recipe, source), isOther))
        recipe.columns.insert(0, recipe.columns.empty() ? ":" : ":,");
    return recipe;
}

} // namespace lloydscope
