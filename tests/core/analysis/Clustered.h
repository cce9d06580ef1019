#pragma once

#include "core/kmeans/History.h"
#include "core/matrix/Dataset.h"
#include "core/pipeline/engines/Cluster.h"
#include "tests/support/Samples.h"

namespace lloydscope::test {

/// A sample as a dataset, with a run on it.
struct Clustered {
    Clustered(const Sample& sample, int k, int iterations = 300) {
        dataset->matrix = HostMatrix(sample.matrix());
        dataset->info.source.rows = sample.rows();
        dataset->info.source.columns = sample.columns;
        dataset->info.shift.resize(sample.columns);
        const Options options{
            .k = k, .init = Init::First, .maxIterations = iterations, .engine = EngineKind::Cpu};
        run = std::make_shared<const Run>(cluster(matrix(), options, monitor));
        end = Moment().extended(run->history, {run, &run->last}).at(run->iterations());
    }

    Matrix matrix() const { return dataset->matrix.view(); }
    Snapshot snapshotAt(int iteration) const {
        Snapshot snapshot;
        seek(snapshot, run->history, iteration);
        return snapshot;
    }

    Monitor monitor;
    std::shared_ptr<Dataset> dataset = std::make_shared<Dataset>();
    std::shared_ptr<const Run> run;
    Moment end;
};

} // namespace lloydscope::test
