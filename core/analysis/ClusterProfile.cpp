#include "core/analysis/ClusterProfile.h"

#include "core/analysis/Statistics.h"
#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/matrix/BatchPass.h"
#include "core/matrix/HeldRows.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

namespace lloydscope {
namespace {

/// The sums of each cluster's rows, in Lanes.
class MeanSums {
public:
    /// The lanes may take four times their usual memory, as preparation is over by now. Sums that
    /// `areExact` do not depend on the lanes, so they take at most one for each thread.
    MeanSums(std::int64_t rows, int k, std::int64_t columns, bool areExact = false)
        : m_columns(columns),
          m_cells(k * columns),
          m_lanes(Lanes::of(rows, columns, double(m_cells) * sizeof(double) / 4)) {
        if (areExact)
            m_lanes.count = std::min(m_lanes.count, threadCount());
        m_parts.resize(m_lanes.count);
        requireMemory(double(m_cells) * (m_lanes.count + 1) * sizeof(double),
                      "Averaging " + formatCount(columns, "column") + " for " +
                          formatCount(k, "cluster"));
        parallelFor(m_lanes.count, [&](std::int64_t lane) {
            m_parts[lane].rows.resize(k);
            m_parts[lane].sums.assign(m_cells, 0);
        });
    }

    const Lanes& lanes() const { return m_lanes; }

    /// `labels` are those of all rows of the pass.
    void add(RowBatch& batch, std::span<const std::int32_t> labels) {
        Part& part = m_parts[batch.lane];
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            const std::int32_t label = labels[batch.first + row];
            ++part.rows[label];
            double* sums = &part.sums[label * m_columns];
            batch.forEach(row, [&](int column, double value) {
                if (std::isfinite(value)) {
                    sums[column] += value;
                } else {
                    std::call_once(m_firstGap, [&] { m_gaps.resize(m_cells); });
                    ++std::atomic_ref(m_gaps[label * m_columns + column]);
                }
            });
        }
    }

    /// Whole numbers add up exactly in any order, so each lane takes whole blocks as they are held.
    void addCounts(const HeldRows& held, std::span<const std::int64_t> leftOut,
                   std::span<const std::int32_t> labels, Monitor& monitor) {
        const std::int64_t blocks = std::ssize(held.blocks());
        const auto addBlock = [&](std::int64_t index, const Worker& worker) {
            const HeldRows::Block& block = held.blocks()[index];
            const std::uint16_t* values = std::get<Buffer<std::uint16_t>>(block.values).data();
            Part& part = m_parts[worker.index()];
            const std::int64_t top = index * held.blockRows();
            LeftOutCursor cursor(leftOut, top);
            std::int64_t place = matrixRowOf(top, leftOut);
            for (std::int64_t row = 0; row + 1 < std::ssize(block.offsets); ++row) {
                worker.throwIfCancelled();
                if (cursor.skips(top + row))
                    continue;
                const std::int32_t label = labels[place++];
                ++part.rows[label];
                double* sums = &part.sums[label * m_columns];
                const auto add = [&](const auto& columns) {
                    for (std::int64_t at = block.offsets[row]; at < block.offsets[row + 1]; ++at)
                        sums[columns[at]] += values[at];
                };
                std::visit(add, block.columns);
            }
        };
        Workers(m_lanes.count)
            .forEach({blocks, 1e7 * double(blocks), &monitor, Phase::Preparing}, addBlock);
    }

    template <typename T>
    void addFiniteRow(int lane, std::int32_t label, const T* row) {
        ++m_parts[lane].rows[label];
        double* sums = &m_parts[lane].sums[label * m_columns];
        for (std::int64_t column = 0; column < m_columns; ++column)
            sums[column] += row[column];
    }

    std::vector<double> means() const {
        std::vector<double> all(m_cells);
        parallelFor(m_cells / m_columns, [&](std::int64_t cluster) {
            for (std::int64_t cell = cluster * m_columns; cell < (cluster + 1) * m_columns;
                 ++cell) {
                std::int64_t values = m_gaps.empty() ? 0 : -m_gaps[cell];
                for (const Part& part : m_parts) {
                    all[cell] += part.sums[cell];
                    values += part.rows[cluster];
                }
                all[cell] = values > 0 ? all[cell] / double(values) : std::nan("");
            }
        });
        return all;
    }

private:
    struct Part {
        std::vector<std::int64_t> rows;
        Buffer<double> sums;
    };

    std::int64_t m_columns;
    std::int64_t m_cells;
    Lanes m_lanes;
    std::vector<Part> m_parts;
    std::once_flag m_firstGap;
    std::vector<std::int64_t> m_gaps; ///< Empty until there is one.
};

constexpr double none = std::numeric_limits<double>::quiet_NaN();

} // namespace

bool holdsSourceValues(const DatasetInfo& dataset) {
    return dataset.preparation.steps.empty() && dataset.preparation.fill.empty() &&
           dataset.columns() == dataset.source.columns &&
           std::ranges::is_sorted(dataset.preparation.columns);
}

std::vector<double> clusterMeans(const Dataset& dataset, std::span<const std::int32_t> labels,
                                 int k, Monitor& monitor) {
    const Matrix matrix = dataset.matrix.view();
    MeanSums sums(matrix.rows, k, matrix.columns);
    const Lanes& lanes = sums.lanes();
    const std::int64_t step = 8 * lanes.runRows * lanes.count;
    for (std::int64_t first = 0; first < matrix.rows; first += step) {
        monitor.report(Phase::Preparing, double(first) / double(matrix.rows));
        parallelFor(lanes.count, [&](std::int64_t lane) {
            withPointType(matrix.type, [&]<typename T>(T) {
                RowReader<T> rows(matrix);
                lanes.forEachRun(int(lane), {first, std::min(matrix.rows, first + step)},
                                 [&](RowRange run) {
                                     monitor.throwIfCancelled();
                                     for (std::int64_t row = run.first; row < run.end; ++row)
                                         sums.addFiniteRow(int(lane), labels[row], rows[row]);
                                 });
            });
        });
    }
    std::vector<double> means = sums.means();
    for (std::size_t cell = 0; cell < means.size(); ++cell)
        means[cell] += dataset.info.shift[cell % matrix.columns];
    return means;
}

std::vector<double> clusterMeans(RowSource& source, std::span<const std::int64_t> leftOut,
                                 std::span<const std::int32_t> labels, int k, Monitor& monitor) {
    const bool areCounts = source.held && source.held->areCounts();
    MeanSums sums(std::ssize(labels), k, source.info().columns, areCounts);
    if (areCounts) {
        sums.addCounts(*source.held, leftOut, labels, monitor);
        return sums.means();
    }
    readBatches(source,
                {.rows = {0, source.info().rows},
                 .skipped = leftOut,
                 .lanes = sums.lanes(),
                 .collect = [&](RowBatch& batch) { sums.add(batch, labels); }},
                monitor);
    return sums.means();
}

std::vector<int> ClusterProfile::markers() const {
    return ranking(t, true);
}

bool ClusterProfile::isExempt(int column) const {
    return std::ranges::binary_search(exempt, column);
}

std::string describeValues(const std::string& steps) {
    return steps.empty() ? "as in the source" : "after " + steps;
}

GroupMoments::GroupMoments(const Dataset& dataset, std::span<const std::int32_t> groups, int count,
                           const Monitor& monitor)
    : m_shift(dataset.info.shift),
      m_groups(count, ColumnMoments(std::vector<double>(m_shift.size()))) {
    // A group's sums run in row order, so the threads share the groups.
    const int parts = std::min(count, threadCount());
    parallelFor(parts, [&](std::int64_t part) {
        std::vector<char> isOwn(count);
        for (std::int64_t group = part; group < count; group += parts)
            isOwn[group] = 1;
        RowReader<double> rows(dataset.matrix);
        for (std::int64_t row = 0; row < dataset.matrix.rows(); ++row) {
            if (row % 1024 == 0)
                monitor.throwIfCancelled();
            if (isOwn[groups[row]])
                m_groups[groups[row]].addFinite({rows[row], m_shift.size()});
        }
    });
}

ClusterProfile GroupMoments::profile(int group) const {
    const auto varianceOfMean = [](const Spread& spread) {
        return spread.count > 1 ? spread.squares / (spread.count - 1) / spread.count : none;
    };
    ClusterProfile profile;
    for (int column = 0; column < std::ssize(m_shift); ++column) {
        const auto meanOf = [&](const Spread& spread) {
            return spread.count > 0 ? m_shift[column] + spread.mean : none;
        };
        const Spread own = m_groups[group].spread(column);
        Spread rest;
        for (int other = 0; other < std::ssize(m_groups); ++other) {
            if (other != group)
                rest = rest.with(m_groups[other].spread(column));
        }
        const Spread all = rest.with(own);
        profile.means.push_back(meanOf(own));
        profile.rest.push_back(meanOf(rest));
        profile.overall.push_back(meanOf(all));
        profile.deviation.push_back(std::sqrt(all.squares / all.count));
        profile.t.push_back((own.mean - rest.mean) /
                            std::sqrt(varianceOfMean(own) + varianceOfMean(rest)));
    }
    return profile;
}

ClusterSpectrum GroupMoments::spectrum(int group) const {
    ClusterSpectrum spectrum{group};
    for (int column = 0; column < std::ssize(m_shift); ++column) {
        const Spread own = m_groups[group].spread(column);
        spectrum.means.push_back(own.count > 0 ? m_shift[column] + own.mean : none);
        spectrum.deviations.push_back(std::sqrt(own.squares / own.count));
    }
    return spectrum;
}

ClusterProfile profileFromMeans(std::span<const double> means, std::span<const std::int64_t> counts,
                                int cluster) {
    const std::size_t columns = means.size() / counts.size();
    const auto own = means.subspan(cluster * columns, columns);
    ClusterProfile profile{.cluster = cluster, .means = {own.begin(), own.end()}};
    profile.deviation = profile.rest = profile.t = std::vector(columns, none);
    for (std::size_t column = 0; column < columns; ++column) {
        double sum = 0;
        double rows = 0;
        for (std::size_t other = 0; other < counts.size(); ++other) {
            if (const double mean = means[other * columns + column]; std::isfinite(mean)) {
                sum += mean * double(counts[other]);
                rows += double(counts[other]);
            }
        }
        profile.overall.push_back(sum / rows);
    }
    return profile;
}

} // namespace lloydscope
