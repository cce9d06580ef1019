#include "core/prepare/LoadDataset.h"

#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/matrix/HeldRows.h"
#include "core/matrix/SourceWatch.h"
#include "core/prepare/ContentHash.h"
#include "core/prepare/FillMatrix.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/Preview.h"
#include "core/prepare/RowFilter.h"
#include "core/prepare/Selection.h"
#include "core/prepare/Spectral.h"
#include "core/prepare/Spelling.h"
#include "core/prepare/Steps.h"
#include "core/prepare/Warnings.h"

#include <algorithm>

namespace lloydscope {
namespace {

using namespace prepare;

[[noreturn]] void refuseDamagedModel() {
    throw Error("The saved columns and preparation do not fit together, so the run file is "
                "damaged. Cluster the data again to make a new one.");
}

void checkModel(const DatasetInfo& model) {
    const Preparation& preparation = model.preparation;
    std::vector<std::int32_t> columns = preparation.columns;
    std::ranges::sort(columns);
    const auto isSound = [](const std::vector<double>& values) {
        return kernels().areFinite(values.data(), std::ssize(values));
    };
    const std::vector<std::string>& names = model.source.columnNames;
    if (columns.empty() || columns.front() < 0 || columns.back() >= model.source.columns ||
        std::ranges::adjacent_find(columns) != columns.end() ||
        (!names.empty() && std::ssize(names) != model.source.columns) ||
        (!preparation.fill.empty() && preparation.fill.size() != columns.size()) ||
        !isSound(preparation.fill) || !isSound(model.shift))
        refuseDamagedModel();
}

/// What is known before any row is read. With a `model`, the preparation and the shift are the
/// model's, and `recipe` only chooses and weighs the rows.
DatasetInfo beginDataset(RowSource& source, const Recipe& recipe, const DatasetInfo* model) {
    DatasetInfo info;
    info.recipe = recipe;
    if (model != nullptr) {
        checkModel(*model);
        info.recipe = model->recipe;
        info.recipe.where = recipe.where;
        info.recipe.within = recipe.within;
        info.recipe.weights = recipe.weights;
    }
    checkSpelling(info.recipe);
    source.held.reset();
    if (info.recipe.keepsFill())
        source.keepFill();
    info.source = source.info();
    info.warnings = info.source.notes;
    if (info.source.rows <= 0 || info.source.columns <= 0)
        throw Error(info.source.title() + " is empty. Choose a dataset that holds values.");
    requireMemory(50.0 * info.source.columns, "Reading the " +
                                                  formatCount(info.source.columns, "column") +
                                                  " of " + info.source.title());
    if (model == nullptr) {
        info.preparation.columns = chosenColumns(recipe, info.source);
        info.shift.assign(info.preparation.columns.size(), 0);
        return info;
    }
    info.preparation = transferable(model->preparation);
    info.preparation.columns = matchColumns(*model, info.source, info.warnings);
    info.shift = model->shift;
    info.integerColumns = model->integerColumns;
    info.isFloat64 = model->isFloat64;
    if (PreparedRows(source, info).stage().width() != info.columns())
        refuseDamagedModel();
    return info;
}

/// Whether they differ only in the numbers that their steps have learned, and not in any columns.
bool hasSameSteps(const Preparation& one, const Preparation& other) {
    const auto shape = [](const FittedStep& step) {
        const auto offsets = step.arrays.find("offset");
        const auto kept = step.arrays.find("columns");
        return std::tuple(step.name, offsets != step.arrays.end() ? offsets->second.size() : 0,
                          kept != step.arrays.end() ? kept->second : std::vector<double>());
    };
    return one.columns == other.columns &&
           std::ranges::equal(one.steps, other.steps, {}, shape, shape);
}

/// Whether to keep a source's own rows in memory. Compressed columns are there already.
bool isWorthHolding(const RowSource& source, const Recipe& recipe, const DatasetInfo* model) {
    return source.storedValues() && !source.info().isHeldWhole() &&
           std::isinf(source.bufferBytes) &&
           canSpare(HeldRows::mostBytes(source) + memoryToLoad(source, recipe, model));
}

/// Follows any recipe, in passes over the source: it chooses the rows, fits the steps, and fills
/// the matrix. Returns the source's columns that the matrix has, or those that its first PCA had
/// along with their variances.
ColumnVariances followRecipe(RowSource& source, Dataset& dataset, const LoadMode& mode,
                             Monitor& monitor) {
    DatasetInfo& info = dataset.info;
    RowTotals totals = chooseRows(source, info, mode, monitor);
    if (mayHaveTotals(info))
        dataset.rowTotals.assign(totals.values.begin(), totals.values.end());
    // The first step can use the totals only if they are of the rows as it gets them.
    if (totals.lackFill || !mode.fits)
        totals.values = std::vector<double>();

    PreparedRows rows(source, info, mode.device);
    const double fittingShare = !mode.fits ? 0 : stepsOf(info.recipe).size() > 1 ? 0.8 : 0.3;
    Monitor fitting(monitor, 0, fittingShare);
    Monitor filling(monitor, fittingShare, 1 - fittingShare);
    std::optional<ColumnVariances> beforePca;
    if (mode.fits) {
        beforePca = fitSteps(rows, info, std::move(totals.values), fitting);
        info.shift.assign(rows.stage().width(), 0);
    }
    if (mode.fits && mode.earlier != nullptr && hasSameSteps(*mode.earlier, info.preparation))
        info.preparation.steps = mode.earlier->steps;
    fillMatrix(PreparedRows(source, info, mode.device), dataset, mode, filling);
    return beforePca.value_or(ColumnVariances{rows.stage().columns, {}});
}

/// Whether the GPU is to make the passes. It gains only where little has to come back from it: the
/// sums of sparse rows, or principal components.
bool suitsGpu(const RowSource& source, const DatasetInfo& info) {
    const std::vector<StepSpec> steps = stepsOf(info.recipe);
    const std::vector<std::int32_t>& columns = info.preparation.columns;
    const bool hasPca = std::ranges::count(steps, StepSpec::Kind::Pca, &StepSpec::kind) > 0;
    // A warp shares a row, so narrow ones would leave most of it idle.
    if (!source.accelerator || steps.empty() || columns.size() < 32 ||
        !std::ranges::is_sorted(columns) || (source.storedValues() ? !source.held : !hasPca))
        return false;
    const double values = double(info.source.rows) * double(valuesPerRow(source));
    return source.accelerator->takes(values * (!hasPca ? 1e-8 : source.held ? 1e-7 : 4e-8));
}

/// followRecipe() for a matrix that is held, on the GPU if that can.
ColumnVariances followRecipeAnywhere(RowSource& source, Dataset& dataset, LoadMode mode,
                                     Monitor& monitor) {
    if (!suitsGpu(source, dataset.info))
        return followRecipe(source, dataset, mode, monitor);
    const Dataset begun = dataset;
    const auto onHost = [&] {
        dataset = begun;
        mode.device = nullptr;
        return followRecipe(source, dataset, mode, monitor);
    };
    try {
        const std::unique_ptr<DeviceSource> device = source.accelerator->openSource(source);
        mode.device = device.get();
        return followRecipe(source, dataset, mode, monitor);
    } catch (const GpuFull&) {
        return onHost();
    } catch (const LeftToHost&) {
        return onHost();
    }
}

Dataset holdDataset(RowSource& source, const Recipe& recipe, const DatasetInfo* model,
                    Monitor& monitor, const Preparation* earlier = nullptr) {
    const SourceWatch watch(source.info());
    const bool fits = model == nullptr;
    Dataset dataset{beginDataset(source, recipe, model), {}, {}};
    dataset.accelerator = source.accelerator;
    DatasetInfo& info = dataset.info;
    ColumnVariances found{info.preparation.columns, {}};
    if (!fillPlainMatrix(source, dataset, fits, monitor)) {
        if (isWorthHolding(source, recipe, model))
            dataset.sourceRows = source.held = std::make_shared<const HeldRows>(source, monitor);
        Communicator alone;
        found = followRecipeAnywhere(
            source, dataset, {.fits = fits, .holds = true, .ranks = alone, .earlier = earlier},
            monitor);
        dataset.matrix.setWeights(readWeights(source, info, alone, monitor));
        info.contentHash = ContentHash(0).finish(dataset, monitor);
    }
    dropMeaninglessTotals(dataset);
    if (fits && info.source.subject == Subject::Table)
        warnOfDominantColumns(source, dataset, std::move(found), monitor);
    watch.confirm();
    return dataset;
}

/// The rows of a dataset, read from its source and prepared anew.
class SourceFeed final : public RowFeed {
public:
    /// The source and `info` must outlive it.
    SourceFeed(RowSource& source, const DatasetInfo& info, std::vector<float> weights)
        : m_watch(source.info()), m_prepared(source, info), m_weights(std::move(weights)) {
        const auto rowsIn = [&](double bytes) {
            return std::max<std::int64_t>(
                1, std::int64_t(bytes / elementBytes(info.centroidType()) / info.columns()));
        };
        const std::int64_t most = rowsIn(std::min(source.bufferBytes, availableMemory() / 8));
        // Whole bands of chunks, which are then inflated once.
        const std::int64_t band = std::max<std::int64_t>(1, source.blockRows());
        m_blockRows =
            band > most ? most : std::max(band, std::min(most, rowsIn(256e6)) / band * band);
    }

    std::int64_t rows() const override { return m_prepared.rows(); }
    int columns() const override { return m_prepared.info().columns(); }
    ElementType type() const override { return matrixType(m_prepared.source(), m_prepared.info()); }
    std::span<const float> weights() const override { return m_weights; }
    std::int64_t blockRows() const override { return m_blockRows; }
    std::int64_t leastRows() const override {
        return std::max(m_prepared.source().blockRows(), 8192 / valuesPerRow(m_prepared.source()));
    }

    void read(RowRange range, HostMatrix& target, std::int64_t first, Monitor& monitor) override {
        const RowRange held{std::clamp(m_heldRange.first, range.first, range.end),
                            std::clamp(m_heldRange.end, range.first, range.end)};
        fetch({range.first, held.first}, target, first, monitor);
        if (held.size() > 0) {
            target.setRows(first + held.first - range.first,
                           m_held.slice(held.first - m_heldRange.first, held.size()));
        }
        fetch({held.end, range.end}, target, first + held.end - range.first, monitor);
    }

    /// Reads these rows for the last time, and keeps them.
    Matrix hold(RowRange range, Monitor& monitor) {
        m_held = load(range, monitor);
        m_heldRange = range;
        return m_held.view();
    }

private:
    void fetch(RowRange range, HostMatrix& target, std::int64_t first, Monitor& monitor) {
        if (range.size() == 0)
            return;
        const bool wereFinite = readMatrixRows(m_prepared, range, target, first, monitor);
        m_watch.confirm();
        // The watch does not follow links to other files.
        if (!wereFinite) {
            throw Error(m_prepared.info().source.title() +
                        " has changed while it was being read. Try again when no other program "
                        "writes to it.");
        }
    }

    SourceWatch m_watch;
    PreparedRows m_prepared;
    std::vector<float> m_weights;
    std::int64_t m_blockRows = 1;
    RowRange m_heldRange;
    HostMatrix m_held;
};

} // namespace

void checkSpelling(const Recipe& recipe) {
    checkColumnSpelling(recipe);
    checkWhere(recipe.where, nullptr);
    parseSteps(recipe.prepare);
    for (const RecipePart& part : recipeTable()) {
        const std::string& value = recipe.*part.member;
        if (!part.choices.empty() && std::ranges::count(part.choices, value) == 0) {
            throw Error(part.label + optionHint({part.name}) + " cannot be '" + value + "'. " +
                        offerNames(value, part.choices));
        }
    }
}

Dataset loadDataset(RowSource& source, const Recipe& recipe, Monitor& monitor,
                    const Preparation* earlier) {
    if (!endsInSpectral(recipe))
        return holdDataset(source, recipe, nullptr, monitor, earlier);
    return fitSpectral(holdDataset(source, beforeSpectral(recipe), nullptr, monitor), recipe,
                       monitor);
}

Dataset replayDataset(RowSource& source, const DatasetInfo& model, const std::string& where,
                      Monitor& monitor, const RowChoice& within) {
    Recipe recipe;
    recipe.where = where;
    recipe.within = within;
    return holdDataset(source, recipe, &model, monitor);
}

Dataset repeatDataset(RowSource& source, const DatasetInfo& earlier, Monitor& monitor) {
    if (endsInSpectral(earlier.recipe))
        return repeatSpectral(repeatDataset(source, beforeSpectral(earlier), monitor), earlier);
    Dataset dataset = holdDataset(source, earlier.recipe, &earlier, monitor);
    // These are the rows that the steps were fitted to, so all that was found then holds.
    dataset.info.preparation.steps = earlier.preparation.steps;
    return dataset;
}

ScannedDataset scanDataset(RowSource& source, const Recipe& recipe, const DatasetInfo* model,
                           Communicator& ranks, double holdBytes, Monitor& monitor,
                           const Preparation* earlier) {
    const SourceWatch watch(source.info());
    const auto dataset = std::make_shared<Dataset>();
    DatasetInfo& info = dataset->info;
    info = beginDataset(source, recipe, model);
    // The passes below may take hours, and even a row that is left out takes this much.
    const std::int64_t ownRows = ranks.ownShare(info.source.rows).size();
    requireMemory(double(ownRows) * sizeof(std::int32_t),
                  "Labelling " + formatCount(ownRows, "row") + " of " + info.source.title());
    followRecipe(source, *dataset,
                 {.fits = model == nullptr, .holds = false, .ranks = ranks, .earlier = earlier},
                 monitor);
    auto feed =
        std::make_unique<SourceFeed>(source, info, readWeights(source, info, ranks, monitor));
    watch.confirm();
    const RowRange own = ranks.ownShare(info.rows());
    const bool holds =
        double(own.size()) * info.columns() * elementBytes(feed->type()) <= holdBytes;
    const Matrix held = holds ? feed->hold(own, monitor) : Matrix();
    info.contentHash = ContentHash::of(*feed, info, ranks, monitor);
    return {dataset, std::move(feed), held};
}

std::unique_ptr<RowFeed> openFeed(RowSource& source, const DatasetInfo& info,
                                  std::vector<float> weights) {
    return std::make_unique<SourceFeed>(source, info, std::move(weights));
}

void limitMemory(RowSource& source, std::int64_t bytes) {
    // Two blocks, one being read for them, and what an engine derives from one.
    if (bytes > 0)
        source.bufferBytes = double(bytes) / 6;
}

double roomForRows(const RowSource& source, int sharers) {
    // The cpu engine takes up to as much again, unless it finds that memory is short.
    return std::min(availableMemory() / sharers / 1.25, 3 * source.bufferBytes);
}

double memoryToLoad(const RowSource& source, const Recipe& recipe, const DatasetInfo* model) {
    const SourceInfo& info = source.info();
    if (model != nullptr && endsInSpectral(model->recipe)) {
        // New rows take the model's own too, and both have the columns that went into the step.
        const DatasetInfo before = beforeSpectral(*model);
        return memoryToLoad(source, before.recipe, &before) +
               4.0 * double(before.rows()) * before.columns() +
               12.0 * double(info.rows) * model->columns();
    }
    if (model != nullptr)
        return double(info.rows) *
               (double(elementBytes(matrixType(source, *model))) * model->columns() + 16);
    Overview overview;
    overview.source = info;
    overview.isExactInFloat = source.isExactInFloat();
    overview.narrowType = source.narrowType();
    if (const std::optional<std::int64_t> stored = source.storedValues())
        overview.density = double(*stored) / std::max(1.0, double(info.rows) * info.columns);
    return memoryNeeded(overview, recipe);
}

Preparation prepare::transferable(Preparation preparation) {
    for (FittedStep& step : preparation.steps)
        step.arrays.erase("total_variance");
    return preparation;
}

} // namespace lloydscope
