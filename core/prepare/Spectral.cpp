#include "core/prepare/Spectral.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/matrix/RowMap.h"
#include "core/neighbours/Spectrum.h"
#include "core/prepare/ContentHash.h"
#include "core/prepare/Steps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lloydscope::prepare {
namespace {

/// As many as the default map has.
int graphNeighbours(std::int64_t others) {
    return int(std::min<std::int64_t>(MapOptions().neighbours - 1, others));
}

[[noreturn]] void refuseSpectralStep() {
    throw Error("The saved preparation step 'spectral' is damaged. Cluster the data again to make "
                "a new run file.");
}

const std::vector<double>& storedArray(const DatasetInfo& info, const char* name) {
    const std::vector<FittedStep>& steps = info.preparation.steps;
    if (steps.empty() || !steps.back().arrays.contains(name))
        refuseSpectralStep();
    return steps.back().arrays.at(name);
}

/// The rows of a dataset that ends in the step.
Matrix storedVectors(const DatasetInfo& info) {
    const std::vector<double>& values = storedArray(info, "vectors");
    if (std::ssize(values) != info.rows() * info.columns() ||
        std::ranges::any_of(values, [](double value) { return !(std::abs(value) <= 1); }))
        refuseSpectralStep();
    return {values.data(), info.rows(), info.columns()};
}

/// Rounds to float32 too, so that the step stores just what is clustered.
void scaleToLengthOne(std::span<double> row) {
    const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    for (double& value : row)
        value = length > 0 ? float(value / length) : 0;
}

/// `vectors` has a row for each of the dataset's.
Dataset withVectors(Dataset dataset, const std::string& steps, const Matrix& vectors) {
    DatasetInfo& info = dataset.info;
    info.recipe.prepare = steps;
    info.preparation.steps.push_back(
        {parseSteps(steps).back().name,
         {{"vectors", vectors.toDoubles()},
          {"shift", std::exchange(info.shift, std::vector<double>(vectors.columns))},
          {"integer_columns", {info.integerColumns.begin(), info.integerColumns.end()}},
          {"float64", {std::exchange(info.isFloat64, false) ? 1.0 : 0.0}}}});
    info.integerColumns.clear();
    info.columnNames.clear();
    for (int column = 1; column <= vectors.columns; ++column)
        info.columnNames.push_back(formatText("Eigenvector {}", column));
    const std::span weights = dataset.matrix.view().allWeights();
    HostMatrix matrix(vectors, ElementType::Float32);
    matrix.setWeights({weights.begin(), weights.end()});
    dataset.matrix = std::move(matrix);
    info.contentHash = ContentHash::following(info.contentHash, dataset.matrix);
    return dataset;
}

/// New rows always get values among the known ones', so only their neighbours tell that they are
/// unlike those.
void warnIfFar(DatasetInfo& fresh, const Neighbours& near, const Dataset& known, Monitor& monitor) {
    const auto meanSquare = [](const Neighbours& found) {
        return std::accumulate(found.squares.begin(), found.squares.end(), 0.0) /
               double(found.squares.size());
    };
    const HostMatrix sample = known.matrix.view().copyRows(sampleRows(known.matrix.rows(), 200));
    const Matrix own = sample;
    const double usual = meanSquare(findNeighbours(known.matrix, &own, near.count, {}, monitor));
    if (usual > 0 && meanSquare(near) >= 16 * usual) {
        fresh.warnings.push_back(formatText(
            "These rows lie {} times as far from their neighbours as the saved run's rows did, so "
            "their labels may mean little. Check that they are in the same units as {}.",
            formatCount(std::llround(std::min(std::sqrt(meanSquare(near) / usual), 1e18))),
            known.info.source.title()));
    }
}

} // namespace

bool endsInSpectral(const Recipe& recipe) {
    const std::vector<StepSpec> steps = parseSteps(recipe.prepare);
    return !steps.empty() && steps.back().kind == StepSpec::Kind::Spectral;
}

Recipe beforeSpectral(Recipe recipe) {
    const std::vector<StepSpec> steps = parseSteps(std::exchange(recipe.prepare, {}));
    for (const StepSpec& step : std::span(steps).first(steps.size() - 1))
        recipe.prepare += (recipe.prepare.empty() ? "" : ",") + step.name;
    return recipe;
}

DatasetInfo beforeSpectral(DatasetInfo info) {
    storedVectors(info);
    info.shift = storedArray(info, "shift");
    info.isFloat64 = storedArray(info, "float64") == std::vector{1.0};
    for (const double column : storedArray(info, "integer_columns")) {
        const int least = info.integerColumns.empty() ? 0 : info.integerColumns.back() + 1;
        if (!(column >= least && column < info.columns()) ||
            std::abs(info.shift[std::size_t(column)]) > 0x1p64)
            refuseSpectralStep();
        info.integerColumns.push_back(std::int32_t(column));
    }
    info.recipe = beforeSpectral(std::move(info.recipe));
    info.preparation.steps.pop_back();
    info.columnNames.clear();
    info.contentHash.clear();
    return info;
}

Dataset fitSpectral(Dataset rows, const Recipe& recipe, Monitor& monitor) {
    const std::int64_t rowCount = rows.matrix.rows();
    const StepSpec spec = parseSteps(recipe.prepare).back();
    if (double(rowCount) < spec.number) {
        throw Error(formatText("The step {} needs at least as many rows, and has {}. Lower its "
                               "number ⟦option prepare⟧.",
                               spec.name, formatCount(rowCount)));
    }
    const int count = int(spec.number);
    const Neighbours near = findGraphNeighbours(rows.matrix, nullptr, graphNeighbours(rowCount - 1),
                                                monitor, rows.accelerator.get());
    Graph graph(near, monitor);
    graph.weakenBridges(near, monitor);
    auto [vectors, haveConverged] = leadingEigenvectors(graph, count, monitor);
    for (std::int64_t row = 0; row < rowCount; ++row) {
        const std::span own = std::span(vectors).subspan(row * count, count);
        // Equal rows have unequal edges, but must stay equal.
        if (const std::int64_t nearest = near.rowsOf(row).front();
            near.squaresOf(row).front() == 0 && nearest < row)
            std::copy_n(&vectors[nearest * count], count, own.begin());
        else
            scaleToLengthOne(own);
    }

    std::vector<std::string>& warnings = rows.info.warnings;
    if (!hasExactGraph(rowCount, rows.matrix.columns()))
        warnings.emplace_back(
            "The step spectral uses approximate neighbours, as the rows are many.");
    if (const std::int64_t pieces = graph.pieces(); pieces > count) {
        warnings.push_back(
            formatText("The rows form {} that no neighbours join, so {} merges some "
                       "of them by chance. Raise its number ⟦option prepare⟧, and K.",
                       formatCount(pieces, "group"), spec.name));
    } else if (!haveConverged) {
        warnings.push_back(formatText("The eigenvectors of {} have not settled, as many more are "
                                      "nearly as good. The rows may have no such groups.",
                                      spec.name));
    }
    return withVectors(std::move(rows), recipe.prepare, {vectors.data(), rowCount, count});
}

Dataset repeatSpectral(Dataset rows, const DatasetInfo& earlier) {
    if (rows.info.rows() != earlier.rows())
        return rows;
    return withVectors(std::move(rows), earlier.recipe.prepare, storedVectors(earlier));
}

bool isInputOf(const Dataset& known, const DatasetInfo& model) {
    return ContentHash::following(known.info.contentHash,
                                  HostMatrix(storedVectors(model), ElementType::Float32)) ==
           model.contentHash;
}

Dataset replaySpectral(Dataset fresh, const Dataset& known, const DatasetInfo& model,
                       Monitor& monitor) {
    const Matrix theirs = storedVectors(model);
    const Matrix queries = fresh.matrix;
    const Neighbours near = findGraphNeighbours(
        known.matrix, &queries, graphNeighbours(theirs.rows), monitor, known.accelerator.get());
    warnIfFar(fresh.info, near, known, monitor);
    const int count = theirs.columns;
    std::vector<double> vectors(queries.rows * count);
    std::vector<float> weights(near.count);
    for (std::int64_t query = 0; query < queries.rows; ++query) {
        monitor.throwIfCancelled();
        const std::span own = std::span(vectors).subspan(query * count, count);
        // One of the model's own rows keeps its values, and so its label.
        if (near.squaresOf(query).front() == 0) {
            std::copy_n(theirs.row<double>(near.rowsOf(query).front()), count, own.begin());
            continue;
        }
        weighNeighbours(near.squaresOf(query), weights);
        for (int rank = 0; const std::int32_t row : near.rowsOf(query)) {
            const double weight = weights[rank++];
            for (int column = 0; column < count; ++column)
                own[column] += weight * theirs.row<double>(row)[column];
        }
        scaleToLengthOne(own);
    }
    return withVectors(std::move(fresh), model.recipe.prepare,
                       {vectors.data(), queries.rows, count});
}

} // namespace lloydscope::prepare
