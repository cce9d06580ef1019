#include "app/jobs/StartupJobs.h"

#include "app/jobs/Examples.h"
#include "core/analysis/ProjectRows.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"

namespace lloydscope {
namespace {

constexpr std::int64_t sketchRows = 1800;

struct Sketch {
    QString name;
    PointCloud cloud;
    std::vector<std::int32_t> labels;
};

Sketch sketch(const Example& example, Monitor& monitor) {
    const Dataset dataset = loadDataset(*openExample(example.name, sketchRows), {}, monitor);
    const Matrix matrix = dataset.matrix.view();
    const Options options{
        .k = example.k, .engine = EngineKind::Cpu, .threads = 1, .history = false};
    return {QString::fromStdString(example.name),
            projectRows(matrix, fitProjection(dataset, monitor), sketchRows, monitor),
            cluster(matrix, options, monitor).last.labels};
}

} // namespace

StartupJobs::StartupJobs() {
    for (const JobRunner* runner : {&m_prober, &m_sketcher})
        connect(runner, &JobRunner::busyChanged, this, &StartupJobs::busyChanged);
    m_prober.start([this](Job&) -> Delivery {
        return [this, status = gpuStatus()] { emit gpuProbed(status); };
    });
    m_sketcher.start([this](Job& job) -> Delivery {
        std::vector<Sketch> sketches;
        for (const Example& example : examples())
            sketches.push_back(sketch(example, job.monitor()));
        return [this, sketches = std::move(sketches)] {
            for (const Sketch& done : sketches)
                emit exampleSketched(done.name, done.cloud, done.labels);
        };
    });
}

} // namespace lloydscope
