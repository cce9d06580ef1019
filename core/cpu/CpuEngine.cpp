#include "core/cpu/CpuEngine.h"

#include "core/cpu/NearestSearch.h"
#include "core/cpu/SeedDistances.h"
#include "core/cpu/SumKeeper.h"
#include "core/data/Text.h"
#include "core/kmeans/ExactDistance.h"
#include "core/kmeans/FarRowMerger.h"
#include "core/kmeans/HostEngine.h"
#include "core/kmeans/ScreenFrame.h"

#include <numeric>

namespace lloydscope {
namespace cpu {
namespace {

class CpuEngine : public HostEngine {
public:
    CpuEngine(const Matrix& matrix, const CpuTuning& tuning)
        : HostEngine(matrix), m_blocks(matrix, tuning.threads), m_pruning(tuning.pruning) {}

    std::string name() const override { return "cpu"; }
    std::string device() const override {
        return "CPU, " + formatCount(m_blocks.threads(), "thread") + ", " + m_kernels.target;
    }

    Survey survey(Monitor& monitor) override {
        if (m_survey)
            return *m_survey;
        std::vector<Survey> parts(m_blocks.busyThreads(), Survey(columns()));
        m_blocks.forEach(4, &monitor, [&](const Block& block, const Worker& worker) {
            const Matrix rows = m_blocks.rowsOf(block);
            Survey& part = parts[worker.index()];
            if (rows.weights == nullptr) {
                m_kernels.survey(rows, part);
                return;
            }
            for (int row = 0; row < block.rows; ++row)
                part.addRow(rows.row(row), rows.weights[row]);
            part.addWeights(rows.allWeights());
        });
        Survey all(columns());
        for (const Survey& part : parts)
            all.merge(part);
        return m_survey.emplace(std::move(all));
    }

    void beginSeeding(std::span<const float> firstSeed, Monitor& monitor) override {
        endRun();
        m_seeding = std::make_unique<SeedDistances>(m_blocks, m_kernels, screens(true, monitor),
                                                    firstSeed, monitor);
    }

    double largestSeedDistance() override { return m_seeding->largest(); }
    std::uint64_t weighRows(double scale) override { return m_seeding->weighRows(scale); }

    std::vector<float> drawRows(std::span<const std::uint64_t> offsets) override {
        return copyRows(m_seeding->drawRows(offsets));
    }

    std::vector<std::uint64_t> tryCandidates(std::span<const float> candidates,
                                             Monitor& monitor) override {
        return m_seeding->tryCandidates(candidates, monitor);
    }

    void acceptCandidate(int index, Monitor& monitor) override {
        m_seeding->acceptCandidate(index, monitor);
    }

    void beginRun(const RunPlan& plan, Monitor& monitor) override {
        endRun();
        m_recordMoves = plan.recordMoves;
        m_sums = std::make_unique<SumKeeper>(m_blocks, m_kernels, plan.layout, plan.k);
        m_search = std::make_unique<NearestSearch>(m_blocks, m_kernels,
                                                   screens(plan.k > 1, monitor), plan.k, m_pruning);
    }

    void assign(std::span<const float> centroids, Monitor& monitor) override {
        m_search->assign(
            centroids,
            [&](std::span<const Move> moves, const Worker& worker) {
                m_sums->apply(moves, worker);
            },
            monitor);
    }

    Step commit() override {
        m_sums->collect();
        return m_search->commit(m_recordMoves);
    }

    const ClusterSums& sums() override { return m_sums->sums(); }

    std::vector<std::int32_t> labels() override {
        return m_search ? m_search->labels() : std::vector<std::int32_t>(rows(), -1);
    }

    std::vector<FarRow> farthestRows(std::span<const float> centroids, int count,
                                     Monitor& monitor) override {
        std::vector<std::int32_t> everyRow(m_blocks.stride());
        std::iota(everyRow.begin(), everyRow.end(), 0);
        FarRowMerger farthest(count);
        m_blocks.forEach(4, &monitor, [&](const Block& block, const Worker&) {
            std::vector<std::int32_t> clusters(block.rows);
            std::vector<double> distances(block.rows);
            m_search->copyLabels(block, clusters.data());
            m_kernels.exactDistances(m_blocks.rowsOf(block), RowList(everyRow).first(block.rows),
                                     centroids.data(), clusters.data(), distances.data());
            std::vector<FarRow> far;
            for (int row = 0; row < block.rows; ++row) {
                const double distance =
                    weighted(distances[row], matrix().weights, block.first + row);
                if (distance > 0)
                    far.push_back({block.first + row, distance});
            }
            farthest.add(std::move(far));
        });
        return farthest.take();
    }

    void forEachRange(std::int64_t count, std::int64_t grain, const RangeWork& work) override {
        const std::int64_t ranges = (count + grain - 1) / grain;
        // Callers make a range about a millisecond of work.
        const Pass pass{ranges, 1e6 * double(ranges - 1)};
        m_blocks.workers().forEach(pass, [&](std::int64_t range, const Worker&) {
            work(range * grain, std::min(count, (range + 1) * grain));
        });
    }

private:
    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        return makeCpuEngine(rows, {.threads = m_blocks.threads(), .pruning = false});
    }

    void endRun() {
        endProposals();
        m_seeding.reset();
        m_search.reset();
        m_sums.reset();
    }

    Screens& screens(bool wantInteger, Monitor& monitor) {
        if (!m_screens)
            m_screens = std::make_unique<Screens>(DirectScreen(matrix(), survey(monitor)));
        if (wantInteger && !m_screens->integer && IntegerScreen::suits(matrix())) {
            m_screens->integer =
                IntegerScreen::make(m_blocks, m_kernels, fitScreenFrame(*this).centre,
                                    m_screens->direct.scale(), monitor);
        }
        return *m_screens;
    }

    const Kernels& m_kernels = bestKernels();
    RowBlocks m_blocks;
    bool m_pruning;

    // Derived from the matrix alone, and kept for all runs.
    std::optional<Survey> m_survey;
    std::unique_ptr<Screens> m_screens;

    std::unique_ptr<SeedDistances> m_seeding;
    bool m_recordMoves = false;
    std::unique_ptr<SumKeeper> m_sums;
    std::unique_ptr<NearestSearch> m_search;
};

} // namespace
} // namespace cpu

std::unique_ptr<Engine> makeCpuEngine(const Matrix& matrix, const CpuTuning& tuning) {
    return std::make_unique<cpu::CpuEngine>(matrix, tuning);
}

} // namespace lloydscope
