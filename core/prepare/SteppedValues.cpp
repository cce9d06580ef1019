#include "core/prepare/SteppedValues.h"

#include "core/base/Parallel.h"
#include "core/prepare/SortKeys.h"

#include <cmath>
#include <tuple>

namespace lloydscope {
namespace {

/// Calls `use(column, value)` for the values that a row holds from `left` up to `right`.
template <typename Use>
void forEachInStrip(const RowBatch& batch, std::int64_t row, int left, int right, const Use& use) {
    const double* values = batch.values.data() + batch.start(row);
    if (batch.isDense) {
        for (int column = left; column < right; ++column)
            use(column, values[column]);
        return;
    }
    const std::span columns(batch.columns.data() + batch.start(row),
                            batch.columns.data() + batch.start(row + 1));
    for (auto at = std::ranges::lower_bound(columns, left); at != columns.end() && *at < right;
         ++at)
        use(*at, values[at - columns.begin()]);
}

RankPlan planRanks(std::span<const std::int32_t> groups, std::span<const ColumnMoments> moments,
                   std::optional<int> against) {
    RankPlan plan{groups, int(moments.size()), against, {}, {0}};
    for (int column = 0; column < moments[0].columns(); ++column) {
        Spread all;
        for (const ColumnMoments& group : moments)
            all = all.with(group.spread(column));
        const std::int64_t start = plan.starts.back();
        const auto values = std::int64_t(all.foreground);
        plan.starts.push_back(start + (against ? moments[*against].foreground(column) : values));
        plan.starts.push_back(start + values);
        // Without zeros, a column may lie far from 0, where float32 would tie its values.
        plan.origins.push_back(all.foreground == all.count ? all.mean : 0);
    }
    return plan;
}

/// `keys` ascend. Each has a rankKey() in its high half, and a group in its low one.
void addUpRanks(std::span<const std::uint64_t> keys, std::optional<int> against,
                std::span<RankSums> sums) {
    std::uint64_t below = 0;
    for (std::size_t begin = 0, end = 0; begin < keys.size(); begin = end) {
        std::uint64_t tied = 0;
        for (; end < keys.size() && keys[end] >> 32 == keys[begin] >> 32; ++end)
            tied += int(!against || std::int32_t(keys[end]) == *against);
        for (const std::uint64_t key : keys.subspan(begin, end - begin)) {
            sums[std::uint32_t(key)].twiceWins += 2 * below + tied;
            sums[std::uint32_t(key)].negatives += int(key >> 32 < rankKeyOfZero);
        }
        below += tied;
    }
}

} // namespace

SteppedValues::SteppedValues(RowSource& source, const DatasetInfo& info, RowSteps steps)
    : m_source(source),
      m_info(info),
      m_steps(std::move(steps)),
      m_columns(source.info().columns),
      // A warp shares a row, so narrow ones would leave most of it idle.
      m_mayUseGpu(source.accelerator && m_columns >= 32 &&
                  (source.held || !source.storedValues())) {}

SteppedValues::~SteppedValues() = default;

bool SteppedValues::tryOnGpu(double coreSeconds, const DeviceWork& work) {
    const std::optional<prepare::DevicePass> pass = m_steps.devicePass(m_source, m_info);
    if (!m_mayUseGpu || !pass || (!m_device && !m_source.accelerator->takes(coreSeconds)))
        return false;
    const auto giveUp = [this] {
        m_device.reset();
        m_mayUseGpu = false;
        return false;
    };
    try {
        if (!m_device)
            m_device = m_source.accelerator->openSource(m_source);
        work(*m_device, *pass);
        return true;
    } catch (const GpuFull&) {
        return giveUp();
    } catch (const prepare::LeftToHost&) {
        return giveUp();
    }
}

/// Dense rows are summed as fast as they are uploaded. The GPU also takes a group's rows one after
/// the other, each in the time that the host needs for some hundred values.
double SteppedValues::secondsSavedInSums() const {
    const std::int64_t beyond = std::max<std::int64_t>(0, valuesPerRow(m_source) - 200);
    return m_source.held ? 2e-8 * double(m_info.rows()) * double(beyond) : 0;
}

/// Calls `use(row, column, value)` for each value that is not 0. The threads share the columns, so
/// those of one column come in row order. Returns what RowSteps::read() does.
template <typename Use>
bool SteppedValues::readInStrips(Monitor& monitor, const Use& use) {
    constexpr std::size_t valuesAtOnce = 1 << 20;
    const std::int64_t strips =
        std::clamp<std::int64_t>(valuesPerRow(m_source) / 16, 1, threadCount());
    std::vector<RowBatch> batches;
    std::size_t waiting = 0;
    std::size_t values = 0;
    const auto takeWaiting = [&] {
        parallelFor(strips, [&](std::int64_t strip) {
            const int left = int(m_columns * strip / strips);
            const int right = int(m_columns * (strip + 1) / strips);
            for (const RowBatch& batch : std::span(batches).first(waiting)) {
                for (std::int64_t row = 0; row < batch.rows(); ++row) {
                    forEachInStrip(batch, row, left, right, [&](int column, double value) {
                        if (value != 0)
                            use(batch.first + row, column, value);
                    });
                }
            }
        });
        waiting = values = 0;
    };
    const bool wasRight = m_steps.read(m_source, m_info, monitor, [&](RowBatch& batch) {
        batches.resize(std::max(batches.size(), waiting + 1));
        RowBatch& kept = batches[waiting++];
        std::swap(kept, batch);
        // The pass goes on to count the rows of the batch that it gets back.
        batch.sourceRows = kept.sourceRows;
        values += kept.values.size() + kept.sourceRows.size();
        if (values >= valuesAtOnce)
            takeWaiting();
    });
    takeWaiting();
    return wasRight;
}

std::vector<double> SteppedValues::column(int column, Monitor& monitor) {
    std::vector<double> values(m_info.rows());
    const auto onGpu = [&](prepare::DeviceSource& device, prepare::DevicePass pass) {
        pass.steps.emplace_back([&](prepare::DeviceBatch& batch) { batch.pick({&column, 1}); });
        if (!device.addUpRows(pass, values, monitor))
            throw prepare::LeftToHost();
    };
    if (tryOnGpu(secondsSavedInSums(), onGpu))
        return values;
    std::ignore = m_steps.read(m_source, m_info, monitor, [&](const RowBatch& batch) {
        for (std::int64_t row = 0; row < batch.rows(); ++row) {
            double& own = values[batch.first + row] = 0;
            forEachInStrip(batch, row, column, column + 1,
                           [&](int, double value) { own += value; });
        }
    });
    return values;
}

std::vector<ColumnMoments> SteppedValues::measure(std::span<const std::int32_t> groups, int count,
                                                  Monitor& monitor) {
    const std::size_t cells = std::size_t(count) * m_columns;
    std::vector<ColumnSums> sums;
    std::vector<std::int64_t> gaps(cells);
    bool isDone = tryOnGpu(secondsSavedInSums(), [&](auto& device, const auto& pass) {
        sums = device.measureGroups(pass, groups, count, monitor);
    });
    while (!isDone) {
        sums.assign(cells, {});
        gaps.assign(cells, 0);
        isDone = readInStrips(monitor, [&](std::int64_t row, int column, double value) {
            const std::size_t cell = std::size_t(groups[row]) * m_columns + column;
            if (std::isfinite(value))
                sums[cell].add(value);
            else
                ++gaps[cell];
        });
    }
    std::vector<std::int64_t> rows(count);
    for (const std::int32_t group : groups)
        ++rows[group];
    std::vector<ColumnMoments> moments;
    moments.reserve(count);
    for (std::size_t first = 0; first < cells; first += m_columns) {
        moments.emplace_back(std::span(sums).subspan(first, m_columns), rows[first / m_columns],
                             std::span(gaps).subspan(first, m_columns));
    }
    return moments;
}

std::vector<RankSums> SteppedValues::rank(std::span<const std::int32_t> groups,
                                          std::span<const ColumnMoments> moments,
                                          std::optional<int> against, Monitor& monitor) {
    const RankPlan plan = planRanks(groups, moments, against);
    std::vector<RankSums> sums;
    const auto onGpu = [&](prepare::DeviceSource& device, const prepare::DevicePass& pass) {
        sums = device.rank(pass, plan, monitor);
    };
    if (tryOnGpu(3e-8 * double(plan.starts.back()), onGpu))
        return sums;
    sums.resize(moments.size() * m_columns);
    const auto room = std::int64_t(availableMemory() / 3 / sizeof(std::uint64_t));
    for (int first = 0, end = 0; first < m_columns; first = end) {
        end = plan.endOfBand(first, room);
        Monitor part(monitor, double(first) / m_columns, double(end - first) / m_columns);
        rankBand(plan, first, end, sums, part);
    }
    return sums;
}

void SteppedValues::rankBand(const RankPlan& plan, int first, int end, std::span<RankSums> sums,
                             Monitor& monitor) {
    const std::int64_t top = plan.start(first);
    requireMemory(double(plan.start(end) - top) * sizeof(std::uint64_t), "Ranking the values");
    Buffer<std::uint64_t> keys(plan.start(end) - top);
    std::vector<std::int64_t> next(m_columns);
    for (int column = first; column < end; ++column)
        next[column] = plan.start(column);
    Monitor reading(monitor, 0, 0.6);
    readInStrips(reading, [&](std::int64_t row, int column, double value) {
        if (column >= first && column < end && std::isfinite(value) &&
            next[column] < plan.start(column + 1)) {
            keys[next[column]++ - top] = std::uint64_t(rankKey(value - plan.origins[column]))
                                             << 32 |
                                         std::uint32_t(plan.groups[row]);
        }
    });
    Monitor sorting(monitor, 0.6, 0.4);
    const auto rankColumn = [&](std::int64_t place, const Worker&) {
        const int column = first + int(place);
        const std::span own(keys.data() + plan.start(column) - top,
                            keys.data() + next[column] - top);
        prepare::sortKeys(own);
        addUpRanks(own, plan.against, sums.subspan(std::size_t(column) * plan.count));
    };
    Workers(0).forEach({end - first, 30 * double(keys.size()), &sorting, Phase::Scoring},
                       rankColumn);
}

} // namespace lloydscope
