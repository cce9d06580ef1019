#include "core/cpu/CpuEngine.h"

#include "core/base/Text.h"
#include "core/cpu/lloyd/CpuPartition.h"
#include "core/cpu/seeding/CpuSeeding.h"
#include "core/kmeans/ScreenFrame.h"

namespace lloydscope {
namespace cpu {
namespace {

class CpuEngine : public Engine {
public:
    CpuEngine(const Matrix& matrix, const CpuTuning& tuning)
        : Engine({"cpu", {}, matrix}, tuning.threads),
          m_blocks(matrix, workers()),
          m_pruning(tuning.pruning) {
        describe().device =
            "CPU, " + formatCount(workers().count(), "thread") + ", " + m_kernels.target;
    }

    Survey survey(Monitor& monitor) override {
        if (m_survey)
            return *m_survey;
        std::vector<Survey> parts(m_blocks.busyThreads(), Survey(columns()));
        m_blocks.forEach(4, &monitor, [&](const Block& block, const Worker& worker) {
            const Matrix rows = m_blocks.rowsOf(block, worker).allExact();
            Survey& part = parts[worker.index()];
            if (rows.weights == nullptr && rows.type == ElementType::Float32) {
                m_kernels.survey(rows, part);
                return;
            }
            withPointType(rows.type, [&]<typename T>(T) {
                for (int row = 0; row < block.rows; ++row)
                    part.addRow(rows.row<T>(row), rows.weight(row));
            });
            part.addWeights(rows.allWeights());
        });
        Survey all(columns());
        for (const Survey& part : parts)
            all.merge(part);
        return m_survey.emplace(std::move(all));
    }

    HostMatrix copyRows(std::span<const std::int64_t> rows) override {
        return m_blocks.matrix().copyRows(rows);
    }

    std::unique_ptr<Engine> makeSibling(const Matrix& rows) override {
        return makeCpuEngine(rows, {.threads = workers().count(), .pruning = false});
    }

    std::vector<std::int32_t> findNearest(const Matrix& points, Monitor& monitor) override {
        NearestSearch search(m_blocks, m_kernels, claimScreens(points.rows > 1, monitor),
                             int(points.rows), false);
        search.search(points, {}, monitor);
        search.commit();
        return search.labels();
    }

    SeedDistances& beginSeeding(const Matrix& firstSeed, Monitor& monitor) override {
        Screens& screens = claimScreens(true, monitor);
        return m_seeding.emplace(*this, m_blocks, m_kernels, screens, firstSeed, monitor);
    }

    Partition& beginRun(const RunPlan& plan, Monitor& monitor) override {
        Screens& screens = claimScreens(plan.k > 1, monitor);
        return m_partition.emplace(m_blocks, m_kernels, screens, plan, m_pruning);
    }

    std::unique_ptr<MiniBatches> beginBatches(const BatchPlan& plan, Engine& source,
                                              Monitor& monitor) override {
        m_seeding.reset();
        m_partition.reset();
        return makeHostBatches(source, plan, m_kernels.rankRows, monitor);
    }

private:
    /// Ends the seeding or the run that has them.
    Screens& claimScreens(bool wantInteger, Monitor& monitor) {
        m_seeding.reset();
        m_partition.reset();
        const Matrix& matrix = m_blocks.matrix();
        if (!m_screens)
            m_screens = std::make_unique<Screens>(DirectScreen(matrix, survey(monitor)));
        if (wantInteger && !m_screens->integer && IntegerScreen::suits(matrix)) {
            const ScreenFrame frame = fitScreenFrame(copyRows(screenSampleRows(rows())));
            m_screens->integer =
                IntegerScreen::make(m_blocks, m_kernels, frame.centre, m_screens->direct, monitor);
        }
        return *m_screens;
    }

    const Kernels& m_kernels = bestKernels();
    RowBlocks m_blocks;
    bool m_pruning;

    // Derived from the matrix alone, and kept for all runs.
    std::optional<Survey> m_survey;
    std::unique_ptr<Screens> m_screens;

    std::optional<CpuSeeding> m_seeding;
    std::optional<CpuPartition> m_partition;
};

} // namespace
} // namespace cpu

std::unique_ptr<Engine> makeCpuEngine(const Matrix& matrix, const CpuTuning& tuning) {
    return std::make_unique<cpu::CpuEngine>(matrix, tuning);
}

} // namespace lloydscope
