#include "core/prepare/Harmony.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/matrix/Matching.h"
#include "core/neighbours/Cells.h"
#include "core/prepare/Exponential.h"
#include "core/prepare/Kernels.h"
#include "core/prepare/Spelling.h"

#include <cmath>
#include <numeric>

namespace lloydscope::prepare {
namespace {

using Doubles = std::vector<double>;

// The defaults of Harmony 2, whose θ = 2 is the square in penaltyOf().
constexpr double softness = 0.1;
constexpr double ridge = 0.2;
constexpr int mostRounds = 10;
constexpr int balancingSweeps = 4;
constexpr int balancingBlocks = 20;

constexpr int mostBatches = 1000;
constexpr int mostHarmonyColumns = 256;

/// Each source row's place among `names`. A gap is the batch "". A name that is lacking is added if
/// `adds`, and otherwise gives -1.
std::vector<std::int32_t> readBatchNumbers(RowSource& source, const StepSpec& spec,
                                           std::vector<std::string>& names, bool adds) {
    constexpr std::int64_t block = 1 << 17;
    const SourceInfo& info = source.info();
    const int annotation = batchAnnotation(spec, info);
    std::map<std::string, int> places;
    for (const std::string& name : names)
        places.emplace(name, int(places.size()));
    std::vector<std::int32_t> numbers;
    for (std::int64_t first = 0; first < info.rows; first += block) {
        for (const std::string& name : namesFrom(
                 source.readAnnotation(annotation, first, std::min(block, info.rows - first)))) {
            if (adds && places.emplace(name, int(names.size())).second)
                names.push_back(name);
            const auto found = places.find(name);
            numbers.push_back(found == places.end() ? -1 : found->second);
        }
        if (std::ssize(names) > mostBatches) {
            throw Error(formatText("The step {} takes up to {} batches, and '{}' has more values. "
                                   "Name another annotation ⟦option prepare⟧.",
                                   spec.name, formatCount(mostBatches), spec.annotation));
        }
    }
    return numbers;
}

/// One round's part of the fitted arrays.
struct HarmonyRound {
    int columns;
    int clusters;
    const double* centroids; ///< Column by column.
    const double* penalties; ///< By batch, then cluster.
    const double* shifts;    ///< By batch, then cluster, then column.

    /// Not yet scaled to the sum 1.
    void findAffinities(const double* row, double* affinities) const {
        const double length = std::sqrt(std::inner_product(row, row + columns, row, 0.0));
        std::fill_n(affinities, clusters, 0.0);
        for (std::int64_t column = 0; column < columns && length > 0; ++column) {
            const double value = row[column] / length;
            for (int cluster = 0; cluster < clusters; ++cluster)
                affinities[cluster] += value * centroids[column * clusters + cluster];
        }
        for (int cluster = 0; cluster < clusters; ++cluster)
            affinities[cluster] = exponential((affinities[cluster] - 1) * (2 / softness));
    }

    void findShares(const double* affinities, std::int64_t batch, double* shares) const {
        for (int cluster = 0; cluster < clusters; ++cluster)
            shares[cluster] = affinities[cluster] * penalties[batch * clusters + cluster];
        const double factor = 1 / std::accumulate(shares, shares + clusters, 0.0);
        for (int cluster = 0; cluster < clusters; ++cluster)
            shares[cluster] *= factor;
    }

    void correct(const double* row, const double* shares, std::int64_t batch,
                 double* corrected) const {
        std::copy_n(row, columns, corrected);
        for (int cluster = 0; cluster < clusters; ++cluster) {
            const double* shift = shifts + (batch * clusters + cluster) * columns;
            for (int column = 0; column < columns; ++column)
                corrected[column] -= shares[cluster] * shift[column];
        }
    }
};

class HarmonyFitter {
public:
    HarmonyFitter(Doubles rows, std::vector<std::int32_t> batchOf, int batches, Monitor& monitor)
        : m_monitor(monitor),
          m_rows(std::move(rows)),
          m_batchOf(std::move(batchOf)),
          m_count(std::ssize(m_batchOf)),
          m_columns(std::ssize(m_rows) / m_count),
          m_clusters(std::clamp<std::int64_t>(m_count / 30, 1, 100)),
          m_batches(batches),
          m_corrected(m_rows),
          m_affinities(m_count * m_clusters),
          m_shares(m_count * m_clusters),
          m_batchShares(batches) {
        for (const std::int32_t batch : m_batchOf)
            m_batchShares[batch] += 1 / double(m_count);
    }

    decltype(FittedStep::arrays) fit() {
        decltype(FittedStep::arrays) arrays{{"clusters", {double(m_clusters)}}};
        Workers workers(0);
        const Doubles units = directions();
        Doubles centres =
            cellCentroids(HostMatrix({units.data(), m_count, int(m_columns)}, ElementType::Float32),
                          int(m_clusters), workers, m_monitor)
                .view()
                .toDoubles();
        for (int round = 0; round < mostRounds; ++round) {
            m_monitor.report(Phase::Preparing, double(round) / mostRounds);
            takeCentroids(centres);
            balance();
            findShifts();
            for (const auto& [name, values] : {std::pair{"centroids", &m_centroids},
                                               {"penalties", &m_penalties},
                                               {"shifts", &m_shifts}})
                arrays[name].insert(arrays[name].end(), values->begin(), values->end());
            if (correct())
                break;
            centres = weightedSums(directions(), false);
        }
        return arrays;
    }

private:
    HarmonyRound now() const {
        return {int(m_columns), int(m_clusters), m_centroids.data(), m_penalties.data(),
                m_shifts.data()};
    }

    void forEachRow(const std::function<void(std::int64_t)>& work) const {
        constexpr std::int64_t grain = 512;
        parallelFor((m_count + grain - 1) / grain, [&](std::int64_t part) {
            m_monitor.throwIfCancelled();
            for (std::int64_t row = part * grain; row < std::min(m_count, (part + 1) * grain);
                 ++row)
                work(row);
        });
    }

    Doubles atLengthOne(Doubles rows) const {
        for (auto row = rows.begin(); row != rows.end(); row += m_columns) {
            const double length = std::sqrt(std::inner_product(row, row + m_columns, row, 0.0));
            std::for_each_n(row, m_columns,
                            [&](double& value) { value /= length > 0 ? length : 1; });
        }
        return rows;
    }
    Doubles directions() const { return atLengthOne(m_corrected); }

    void takeCentroids(const Doubles& centres) {
        const Doubles units = atLengthOne(centres);
        m_centroids.resize(units.size());
        for (std::int64_t index = 0; index < std::ssize(units); ++index)
            m_centroids[index % m_columns * m_clusters + index / m_columns] = units[index];
        m_penalties.assign(m_batches * m_clusters, 1);
        forEachRow([&](std::int64_t row) {
            now().findAffinities(&m_corrected[row * m_columns], &m_affinities[row * m_clusters]);
            share(row);
        });
    }

    void share(std::int64_t row) {
        now().findShares(&m_affinities[row * m_clusters], m_batchOf[row],
                         &m_shares[row * m_clusters]);
    }

    /// Adds every `step`-th row's shares, times `sign`, to what its batch has of each cluster.
    void observe(std::int64_t first, std::int64_t step, double sign) {
        for (std::int64_t row = first; row < m_count; row += step) {
            for (std::int64_t cluster = 0; cluster < m_clusters; ++cluster)
                m_observed[m_batchOf[row] * m_clusters + cluster] +=
                    sign * m_shares[row * m_clusters + cluster];
        }
    }

    void observeAll() {
        m_observed.assign(m_batches * m_clusters, 0);
        observe(0, 1, 1);
    }

    /// What each batch would have of each cluster, if they were mixed.
    Doubles expected() const {
        Doubles sizes(m_clusters);
        for (std::int64_t index = 0; index < std::ssize(m_observed); ++index)
            sizes[index % m_clusters] += m_observed[index];
        Doubles all(m_observed.size());
        for (std::int64_t index = 0; index < std::ssize(all); ++index)
            all[index] = sizes[index % m_clusters] * m_batchShares[index / m_clusters];
        return all;
    }

    static double penaltyOf(double observed, double expected) {
        const double ratio = (2 * expected + 1) / (observed + expected + 1);
        return ratio * ratio;
    }

    /// Draws rows to the clusters that lack their batch, a block at a time so that they do not all
    /// rush there. The penalties that stay are the mean of the last sweep's.
    void balance() {
        observeAll();
        Doubles mean(m_penalties.size());
        for (int turn = 0; turn < balancingSweeps * balancingBlocks; ++turn) {
            m_monitor.throwIfCancelled();
            const int block = turn % balancingBlocks;
            observe(block, balancingBlocks, -1);
            std::ranges::transform(m_observed, expected(), m_penalties.begin(), penaltyOf);
            for (std::int64_t row = block; row < m_count; row += balancingBlocks)
                share(row);
            observe(block, balancingBlocks, 1);
            for (std::size_t index = 0; index < mean.size(); ++index)
                mean[index] = (block == 0 ? 0 : mean[index]) + m_penalties[index] / balancingBlocks;
        }
        m_penalties = std::move(mean);
        forEachRow([&](std::int64_t row) { share(row); });
        observeAll();
    }

    /// Of each cluster, or of each batch's part of it.
    Doubles weightedSums(const Doubles& rows, bool byBatch) const {
        Doubles sums((byBatch ? m_batches : 1) * m_clusters * m_columns);
        parallelFor(m_clusters, [&](std::int64_t cluster) {
            m_monitor.throwIfCancelled();
            for (std::int64_t row = 0; row < m_count; ++row) {
                const double weight = m_shares[row * m_clusters + cluster];
                double* sum =
                    &sums[((byBatch ? m_batchOf[row] : 0) * m_clusters + cluster) * m_columns];
                for (std::int64_t column = 0; column < m_columns && weight > 1e-9; ++column)
                    sum[column] += weight * rows[row * m_columns + column];
            }
        });
        return sums;
    }

    /// A ridge regression on the batch within each cluster, whose intercept is free and stays.
    void findShifts() {
        m_shifts = weightedSums(m_rows, true);
        Doubles ridges = expected();
        for (double& each : ridges)
            each = ridge * each + 1e-9;
        for (std::int64_t cluster = 0; cluster < m_clusters; ++cluster) {
            Doubles intercept(m_columns);
            double weight = 1e-30;
            for (std::int64_t at = cluster; at < std::ssize(ridges); at += m_clusters) {
                const double factor = ridges[at] / (m_observed[at] + ridges[at]);
                weight += factor * m_observed[at];
                for (std::int64_t column = 0; column < m_columns; ++column)
                    intercept[column] += factor * m_shifts[at * m_columns + column];
            }
            for (std::int64_t at = cluster; at < std::ssize(ridges); at += m_clusters) {
                for (std::int64_t column = 0; column < m_columns; ++column) {
                    double& shift = m_shifts[at * m_columns + column];
                    shift = (shift - m_observed[at] * intercept[column] / weight) /
                            (m_observed[at] + ridges[at]);
                }
            }
        }
    }

    /// Returns whether the rows have moved by less than a hundredth of their length.
    bool correct() {
        const Doubles before = m_corrected;
        forEachRow([&](std::int64_t row) {
            now().correct(&m_rows[row * m_columns], &m_shares[row * m_clusters], m_batchOf[row],
                          &m_corrected[row * m_columns]);
        });
        double moves = 0;
        double squares = 0;
        for (std::size_t index = 0; index < before.size(); ++index) {
            moves += (m_corrected[index] - before[index]) * (m_corrected[index] - before[index]);
            squares += before[index] * before[index];
        }
        return moves <= 1e-4 * squares;
    }

    Monitor& m_monitor;
    Doubles m_rows;
    std::vector<std::int32_t> m_batchOf;
    std::int64_t m_count;
    std::int64_t m_columns;
    std::int64_t m_clusters;
    std::int64_t m_batches;
    Doubles m_corrected;
    Doubles m_affinities; ///< This and the shares are by row, then cluster.
    Doubles m_shares;
    Doubles m_batchShares;
    Doubles m_observed; ///< By batch, then cluster.
    Doubles m_centroids;
    Doubles m_penalties;
    Doubles m_shifts;
};

} // namespace

int batchAnnotation(const StepSpec& spec, const SourceInfo& source) {
    std::vector<std::string> names;
    for (const AnnotationInfo& annotation : source.annotations) {
        if (annotation.name == spec.annotation)
            return int(names.size());
        names.push_back(annotation.name);
    }
    throw Error(formatText("{} has no annotation '{}' to take the batches from. {}", source.title(),
                           spec.annotation,
                           names.empty() ? "Add a table that has it ⟦option annotations⟧."
                                         : offerNames(spec.annotation, names)));
}

decltype(FittedStep::arrays) fitHarmony(const StepSpec& spec, const PreparedRows& rows,
                                        Monitor& monitor) {
    const Stage& stage = rows.stage();
    if (stage.width() > mostHarmonyColumns) {
        throw Error(formatText("The step {} takes up to {} columns, and gets {}. Put pca:50 before "
                               "it ⟦option prepare⟧.",
                               spec.name, mostHarmonyColumns, formatCount(stage.width())));
    }
    std::vector<std::string> names;
    const std::vector<std::int32_t> numbers = readBatchNumbers(rows.source(), spec, names, true);
    std::vector<std::int64_t> sample = sampleRows(rows.rows(), harmonyRows);
    for (std::int64_t& row : sample)
        row = rows.info().sourceRow(row);
    Doubles values;
    std::vector<std::int32_t> batchOf;
    const auto take = [&](RowBatch& batch) {
        batch.makeDense(stage.background);
        values.insert(values.end(), batch.values.begin(), batch.values.end());
        for (const std::int64_t row : batch.sourceRows)
            batchOf.push_back(numbers[row]);
    };
    Monitor reading(monitor, 0, 0.3);
    Monitor fitting(monitor, 0.3, 0.7);
    rows.read({.rows = rows.all(), .chosen = sample, .collect = take}, reading);
    auto arrays =
        HarmonyFitter(std::move(values), std::move(batchOf), int(names.size()), fitting).fit();
    for (Doubles& bytes = arrays["batches"]; const std::string& name : names) {
        for (const char letter : name)
            bytes.push_back(std::uint8_t(letter));
        bytes.push_back(-1);
    }
    return arrays;
}

PrepareStep harmonyStep(const StepSpec& spec, const FittedStep& fitted, const Stage& stage) {
    const auto arrays = std::make_shared<decltype(FittedStep::arrays)>(fitted.arrays);
    for (const char* name : {"batches", "clusters", "centroids", "penalties", "shifts"}) {
        const Doubles& values = (*arrays)[name];
        if (values.empty() || !kernels().areFinite(values.data(), std::ssize(values)))
            return {};
    }
    std::vector<std::string> names(1);
    for (const double byte : arrays->at("batches")) {
        if (byte < 0)
            names.emplace_back();
        else
            names.back() += char(int(std::min(byte, 255.0)));
    }
    names.pop_back();
    const int columns = stage.width();
    const int clusters = int(std::clamp(arrays->at("clusters")[0], 1.0, 1e4));
    const std::size_t centroids = std::size_t(columns) * clusters;
    const std::size_t rounds = arrays->at("centroids").size() / centroids;
    if (arrays->at("penalties").size() != rounds * names.size() * clusters ||
        arrays->at("shifts").size() != rounds * names.size() * centroids ||
        std::ranges::min(arrays->at("penalties")) <= 0)
        return {};
    const auto numbers = std::make_shared<const std::vector<std::int32_t>>(
        readBatchNumbers(*stage.rows, spec, names, false));
    return [=, batches = names.size(), title = stage.source->title()](RowBatch& batch) {
        Doubles shares(clusters);
        Doubles corrected(columns);
        for (std::int64_t index = 0; index < batch.rows(); ++index) {
            const std::int32_t number = (*numbers)[batch.sourceRows[index]];
            if (number < 0) {
                throw Error(formatText("Row {} of {} has a '{}' that the run has not seen, so {} "
                                       "cannot correct it. Cluster all batches together.",
                                       batch.sourceRows[index], title, spec.annotation, spec.name));
            }
            const std::span<double> row = batch.row(index);
            std::ranges::copy(row, corrected.begin());
            for (std::size_t place = 0; place < rounds; ++place) {
                const HarmonyRound round{columns, clusters,
                                         &arrays->at("centroids")[place * centroids],
                                         &arrays->at("penalties")[place * batches * clusters],
                                         &arrays->at("shifts")[place * batches * centroids]};
                round.findAffinities(corrected.data(), shares.data());
                round.findShares(shares.data(), number, shares.data());
                round.correct(row.data(), shares.data(), number, corrected.data());
            }
            std::ranges::copy(corrected, row.begin());
        }
    };
}

} // namespace lloydscope::prepare
