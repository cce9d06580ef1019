#include "core/kmeans/FedEngine.h"

#include "core/data/Memory.h"
#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/FarRowMerger.h"
#include "core/kmeans/FedSeeding.h"
#include "core/kmeans/Proposals.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace lloydscope {
namespace {

class FedEngine : public Engine {
public:
    FedEngine(RowFeed& feed, RowRange range, EngineMaker make, const Monitor& cancel)
        : m_feed(feed),
          m_range(range),
          m_make(std::move(make)),
          m_quiet(&cancel),
          m_zeros(feed.columns()),
          m_helper(m_make({m_zeros.data(), 1, feed.columns()})),
          m_footprint(m_helper->footprint()) {}

    std::string name() const override { return m_helper->name(); }
    std::string device() const override { return m_helper->device(); }
    std::int64_t rows() const override { return m_range.size(); }
    int columns() const override { return m_feed.columns(); }
    std::span<const float> weights() const override {
        const std::span all = m_feed.weights();
        return all.empty() ? all : all.subspan(m_range.first, rows());
    }
    Footprint footprint() const override { return m_footprint; }
    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override { return m_make(rows); }
    void forEachRange(std::int64_t count, std::int64_t grain, const RangeWork& work) override {
        m_helper->forEachRange(count, grain, work);
    }

    Survey survey(Monitor& monitor) override {
        if (m_survey)
            return *m_survey;
        Survey all(columns());
        forEachBlock(monitor, Phase::Reading, [&](std::int64_t /*first*/, const Matrix& block) {
            all.merge(m_make(block)->survey(monitor));
        });
        return m_survey.emplace(std::move(all));
    }

    std::vector<float> copyRows(std::span<const std::int64_t> rows) override {
        std::vector<std::int64_t> numbers(rows.begin(), rows.end());
        for (std::int64_t& row : numbers)
            row += m_range.first;
        return m_feed.copyRows(numbers, m_quiet);
    }

    void beginSeeding(std::span<const float> firstSeed, Monitor& monitor) override {
        m_labels = std::vector<std::int32_t>();
        m_nearest = std::vector<std::int32_t>();
        m_seeding.reset();
        m_seeding = std::make_unique<FedSeeding>(m_feed, m_range, *m_helper, firstSeed, monitor);
    }
    double largestSeedDistance() override { return m_seeding->largestSeedDistance(); }
    std::uint64_t weighRows(double scale) override { return m_seeding->weighRows(scale); }
    std::vector<float> drawRows(std::span<const std::uint64_t> offsets) override {
        return m_seeding->drawRows(offsets);
    }
    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates,
                                             Monitor& monitor) override {
        return m_seeding->tryCandidates(candidates, monitor);
    }
    void acceptCandidate(int index, Monitor& /*monitor*/) override {
        m_seeding->acceptCandidate(index);
    }

    void beginProposals(const ProposalPlan& plan, Monitor& /*monitor*/) override {
        m_proposalTotals = m_seeding->proposalTotals(plan);
        m_seeding.reset();
    }
    std::vector<Proposal> propose(std::span<const std::uint64_t> offsets,
                                  std::span<const float> seeds, Monitor& monitor) override {
        std::vector<Proposal> proposals = locateProposals(m_proposalTotals, offsets);
        measureProposals(*this, proposals, seeds, monitor);
        return proposals;
    }

    void beginRun(const RunPlan& plan, Monitor& /*monitor*/) override {
        m_seeding.reset();
        m_proposalTotals = Bulk<std::uint64_t>();
        m_plan = plan;
        m_recordMoves = std::exchange(m_plan.recordMoves, false);
        requireMemory(2.0 * sizeof(std::int32_t) * double(rows() - std::ssize(m_labels)),
                      "Labelling the rows");
        m_labels.assign(rows(), -1);
        m_nearest.resize(rows());
    }

    void assign(std::span<const float> centroids, Monitor& monitor) override {
        m_sums = ClusterSums(m_plan.layout, m_plan.k);
        forEachBlock(monitor, Phase::Iterating, [&](std::int64_t first, const Matrix& block) {
            const std::unique_ptr<Engine> engine = m_make(block);
            Monitor quiet(&monitor);
            engine->beginRun(m_plan, quiet);
            engine->assign(centroids, quiet);
            engine->commit();
            m_sums.merge(engine->sums());
            std::ranges::copy(engine->labels(), &m_nearest[first]);
            m_footprint.peakGpuBytes =
                std::max(m_footprint.peakGpuBytes, engine->footprint().peakGpuBytes);
        });
    }

    Step commit() override {
        Step step = stepBetween(m_labels, m_nearest, m_recordMoves);
        std::swap(m_labels, m_nearest);
        return step;
    }

    const ClusterSums& sums() override { return m_sums; }
    std::vector<std::int32_t> labels() override { return m_labels; }

    std::vector<FarRow> farthestRows(std::span<const float> centroids, int count,
                                     Monitor& monitor) override {
        const Matrix points{centroids.data(), m_plan.k, columns()};
        FarRowMerger farthest(count);
        forEachBlock(monitor, Phase::Iterating, [&](std::int64_t start, const Matrix& block) {
            forEachRange(
                block.rows, clusterGrain(columns()), [&](std::int64_t first, std::int64_t end) {
                    monitor.throwIfCancelled();
                    std::vector<FarRow> far;
                    for (std::int64_t row = first; row < end; ++row) {
                        const double distance = exactDistance(
                            block.row(row), points.row(m_labels[start + row]), columns());
                        if (const double own = weighted(distance, block.weights, row); own > 0)
                            far.push_back({start + row, own});
                    }
                    farthest.add(std::move(far));
                });
        });
        return farthest.take();
    }

private:
    /// Numbers the rows as the engine does.
    void forEachBlock(Monitor& monitor, Phase phase, const RowFeed::BlockWork& work) {
        m_feed.forEachBlock(
            m_range, m_feed.blockRows(), monitor, [&](std::int64_t first, const Matrix& block) {
                monitor.report(phase, double(first - m_range.first) / double(rows()));
                work(first - m_range.first, block);
            });
    }

    RowFeed& m_feed;
    RowRange m_range;
    EngineMaker m_make;
    Monitor m_quiet;
    std::vector<float> m_zeros;
    /// Over one row of zeros, for its name and its threads.
    std::unique_ptr<Engine> m_helper;
    Footprint m_footprint;
    std::optional<Survey> m_survey;

    std::unique_ptr<FedSeeding> m_seeding;
    Bulk<std::uint64_t> m_proposalTotals;

    RunPlan m_plan;
    bool m_recordMoves = false;
    std::vector<std::int32_t> m_labels;
    std::vector<std::int32_t> m_nearest;
    ClusterSums m_sums;
};

} // namespace

std::unique_ptr<Engine> makeFedEngine(RowFeed& feed, RowRange range, EngineMaker make,
                                      const Monitor& cancel) {
    return std::make_unique<FedEngine>(feed, range, std::move(make), cancel);
}

} // namespace lloydscope
