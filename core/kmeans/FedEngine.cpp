#include "core/kmeans/Engines.h"
#include "core/kmeans/MiniBatches.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

/// A range of a feed's rows, numbered from 0.
struct FedRows {
    RowFeed& feed;
    RowRange range;

    void forEachBlock(std::int64_t blockRows, Monitor& monitor, std::optional<Phase> phase,
                      const RowFeed::BlockWork& work) const {
        feed.forEachBlock(range, blockRows, monitor, [&](std::int64_t first, const Matrix& block) {
            if (phase)
                monitor.report(*phase, double(first - range.first) / double(range.size()));
            work(first - range.first, block);
        });
    }
};

/// The lesser of `before` and the exactDistance. The quick sum differs from that by far less than
/// the slack, which spares most rows the slow one.
double nearer(double before, const Matrix& rows, std::int64_t row, const Matrix& points,
              int point) {
    if (squaredDistance(rows, row, points, point) * (1 - 0x1p-20) >= before)
        return before;
    return std::min(before, exactDistance(rows, row, points, point));
}

/// A seed takes one pass: the rows learn of the last seed while they try the next candidates.
class FedSeeding : public HostSeedDistances {
public:
    FedSeeding(Engine& engine, const FedRows& rows, const Matrix& firstSeed, Monitor& monitor)
        : HostSeedDistances(engine, std::min<std::int64_t>(512, rows.feed.blockRows())),
          m_rows(rows),
          m_monitor(monitor),
          m_latestSeed(firstSeed),
          m_gains(m_totals.size()) {
        std::ranges::fill(m_distances, HUGE_VAL);
    }

    double largest(Weights weights) override {
        if (!m_latestSeed.empty())
            pass(m_monitor, {});
        return HostSeedDistances::largest(weights);
    }

    std::uint64_t weighRows(double scale) override {
        if (!m_latestSeed.empty())
            pass(m_monitor, {});
        return HostSeedDistances::weighRows(scale);
    }

    HostMatrix drawRows(std::span<const std::uint64_t> offsets) override {
        HostMatrix drawn;
        Monitor quiet(&m_monitor);
        for (const std::uint64_t offset : offsets) {
            const auto [piece, rest] = pieceAt(offset);
            const auto [first, end] = rowsOf(piece);
            HostMatrix rows(end - first, m_engine.columns(), pointType(m_rows.feed.type()));
            m_rows.feed.read({m_rows.range.first + first, m_rows.range.first + end}, rows, 0,
                             quiet);
            catchUp(first, rows);
            drawn.append(rows.slice(rowAt(piece, rest) - first, 1));
        }
        return drawn;
    }

    std::vector<std::uint64_t> tryCandidates(const Matrix& candidates, Monitor& monitor) override {
        m_candidates = HostMatrix(candidates);
        pass(monitor, [&](std::int64_t first, const Matrix& rows) {
            auto& gains = m_gains[first / m_pieceRows] = {};
            for (std::int64_t row = first; row < first + rows.rows; ++row) {
                const double before = m_distances[row];
                for (int index = 0; index < candidates.rows; ++index) {
                    const double after = nearer(before, rows, row - first, candidates, index);
                    gains[index] += share(row, before) - share(row, after);
                }
            }
        });
        std::vector<std::uint64_t> all(candidates.rows);
        for (const auto& gains : m_gains)
            std::ranges::transform(all, gains, all.begin(), std::plus());
        return all;
    }

    void acceptCandidate(int index, Monitor& /*monitor*/) override {
        m_latestSeed = HostMatrix(m_candidates.slice(index, 1));
        for (std::size_t piece = 0; piece < m_totals.size(); ++piece)
            m_totals[piece] -= m_gains[piece][index];
    }

private:
    /// Has every row catch up, then calls `work` for its piece, from several threads.
    void pass(Monitor& monitor, const RowFeed::BlockWork& work) {
        const auto inPieces = [&](std::int64_t start, const Matrix& block) {
            m_engine.workers().forEachRange(
                block.rows, m_pieceRows, [&](std::int64_t first, std::int64_t end) {
                    monitor.throwIfCancelled();
                    const Matrix piece = block.slice(first, end - first);
                    catchUp(start + first, piece);
                    if (work)
                        work(start + first, piece);
                });
        };
        m_rows.forEachBlock(m_rows.feed.blockRows() / m_pieceRows * m_pieceRows, monitor, {},
                            inPieces);
        m_latestSeed = {};
    }

    /// Brings the rows' distances up to date with the latest seed.
    void catchUp(std::int64_t first, const Matrix& rows) {
        const Matrix seed = m_latestSeed;
        for (std::int64_t row = 0; seed.rows > 0 && row < rows.rows; ++row)
            m_distances[first + row] = nearer(m_distances[first + row], rows, row, seed, 0);
    }

    FedRows m_rows;
    Monitor& m_monitor;
    /// Empty once every row knows of it.
    HostMatrix m_latestSeed;
    HostMatrix m_candidates;
    /// Per piece, what each candidate would take from its total.
    std::vector<std::array<std::uint64_t, maxCandidates>> m_gains;
};

class FedPartition : public Partition {
public:
    /// It raises the peak of `footprint` to that of each block's engine.
    FedPartition(Engine& engine, const FedRows& rows, RunPlan plan, Footprint& footprint)
        : Partition(engine.workers()),
          m_engine(engine),
          m_rows(rows),
          m_plan(std::move(plan)),
          m_recordMoves(std::exchange(m_plan.recordMoves, false)),
          m_footprint(footprint) {
        requireMemory(2.0 * sizeof(std::int32_t) * double(engine.rows()), "Labelling the rows");
        m_labels.assign(engine.rows(), -1);
        m_nearest.resize(engine.rows());
    }

    void assign(const Matrix& centroids, Monitor& monitor) override {
        m_sums = ClusterSums(m_plan.layout, m_plan.k);
        forEachBlock(monitor, [&](std::int64_t first, const Matrix& block) {
            const std::unique_ptr<Engine> engine = m_engine.makeSibling(block);
            Monitor quiet(&monitor);
            Partition& part = engine->beginRun(m_plan, quiet);
            part.assign(centroids, quiet);
            part.commit();
            m_sums.merge(part.sums());
            std::ranges::copy(part.labels(), &m_nearest[first]);
            m_footprint.peakGpuBytes =
                std::max(m_footprint.peakGpuBytes, engine->footprint().peakGpuBytes);
        });
    }

    Iteration commit() override {
        Iteration step = iterationBetween(m_labels, m_nearest, m_recordMoves);
        std::swap(m_labels, m_nearest);
        return step;
    }

    const ClusterSums& sums() override { return m_sums; }
    std::vector<std::int32_t> labels() override { return m_labels; }

    std::vector<FarRow> farthestRows(const Matrix& centroids, int count,
                                     Monitor& monitor) override {
        FarRowMerger farthest(count);
        forEachBlock(monitor, [&](std::int64_t start, const Matrix& block) {
            workers().forEachRange(
                block.rows, clusterGrain(block.columns), [&](std::int64_t first, std::int64_t end) {
                    monitor.throwIfCancelled();
                    std::vector<FarRow> far;
                    for (std::int64_t row = first; row < end; ++row) {
                        const double distance =
                            exactDistance(block, row, centroids, m_labels[start + row]);
                        if (const double own = weighted(distance, block.weights, row); own > 0)
                            far.push_back({start + row, own});
                    }
                    farthest.add(std::move(far));
                });
        });
        return farthest.take();
    }

private:
    void forEachBlock(Monitor& monitor, const RowFeed::BlockWork& work) const {
        m_rows.forEachBlock(m_rows.feed.blockRows(), monitor, Phase::Iterating, work);
    }

    Engine& m_engine;
    FedRows m_rows;
    RunPlan m_plan;
    bool m_recordMoves;
    Footprint& m_footprint;
    std::vector<std::int32_t> m_labels;
    std::vector<std::int32_t> m_nearest;
    ClusterSums m_sums;
};

HostMatrix rowOfZeros(const RowFeed& feed) {
    HostMatrix zeros(1, feed.columns(), pointType(feed.type()));
    std::ranges::fill(zeros.bytes(), std::byte());
    return zeros;
}

class FedEngine : public Engine {
public:
    /// `model` is any engine of `make`. This one takes its name and its number of threads.
    FedEngine(const FedRows& rows, EngineMaker make, Engine& model, const Monitor& cancel)
        : Engine(model.facts(), model.workers().count()),
          m_rows(rows),
          m_make(std::move(make)),
          m_quiet(&cancel),
          m_footprint(model.footprint()) {
        const std::span all = rows.feed.weights();
        describe().isFed = true;
        Matrix& matrix = describe().matrix;
        matrix.values = nullptr;
        matrix.rows = rows.range.size();
        matrix.weights = all.empty() ? nullptr : &all[rows.range.first];
    }

    Footprint footprint() const override { return m_footprint; }
    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override { return m_make(rows); }

    Survey survey(Monitor& monitor) override {
        if (m_survey)
            return *m_survey;
        Survey all(columns());
        m_rows.forEachBlock(
            m_rows.feed.blockRows(), monitor, Phase::Reading,
            [&](std::int64_t, const Matrix& block) { all.merge(m_make(block)->survey(monitor)); });
        return m_survey.emplace(std::move(all));
    }

    HostMatrix copyRows(std::span<const std::int64_t> rows) override {
        std::vector<std::int64_t> numbers(rows.begin(), rows.end());
        for (std::int64_t& row : numbers)
            row += m_rows.range.first;
        return m_rows.feed.copyRows(numbers, m_quiet);
    }

    std::vector<std::int32_t> findNearest(const Matrix& points, Monitor& monitor) override {
        std::vector<std::int32_t> nearest(rows());
        Monitor quiet(&monitor);
        m_rows.forEachBlock(m_rows.feed.blockRows(), monitor, Phase::Iterating,
                            [&](std::int64_t first, const Matrix& block) {
                                std::ranges::copy(m_make(block)->findNearest(points, quiet),
                                                  &nearest[first]);
                            });
        return nearest;
    }

    SeedDistances& beginSeeding(const Matrix& firstSeed, Monitor& monitor) override {
        m_partition.reset();
        return m_seeding.emplace(*this, m_rows, firstSeed, monitor);
    }

    Partition& beginRun(const RunPlan& plan, Monitor& /*monitor*/) override {
        m_seeding.reset();
        m_model.reset();
        return m_partition.emplace(*this, m_rows, plan, m_footprint);
    }

    std::unique_ptr<MiniBatches> beginBatches(const BatchPlan& plan, Engine& source,
                                              Monitor& monitor) override {
        m_seeding.reset();
        m_partition.reset();
        m_model = m_make(m_zeros);
        return m_model->beginBatches(plan, source, monitor);
    }

private:
    FedRows m_rows;
    EngineMaker m_make;
    Monitor m_quiet;
    Footprint m_footprint;
    HostMatrix m_zeros = rowOfZeros(m_rows.feed);
    /// Holds no rows of ours, and works on the batches.
    std::unique_ptr<Engine> m_model;
    std::optional<Survey> m_survey;
    std::optional<FedSeeding> m_seeding;
    std::optional<FedPartition> m_partition;
};

} // namespace

std::unique_ptr<Engine> makeFedEngine(RowFeed& feed, RowRange range, EngineMaker make,
                                      const Monitor& cancel) {
    const HostMatrix zeros = rowOfZeros(feed);
    const std::unique_ptr<Engine> model = make(zeros);
    return std::make_unique<FedEngine>(FedRows{feed, range}, std::move(make), *model, cancel);
}

} // namespace lloydscope
