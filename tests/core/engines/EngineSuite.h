#pragma once

#include "core/pipeline/engines/Cluster.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QTest>

namespace lloydscope::test {

/// The base of suites that run once per engine.
class EngineSuite : public QObject {
    Q_OBJECT
protected:
    virtual EngineKind kind() const = 0;

    virtual Run run(const Sample& data, Options options, std::span<const float> seeds = {}) const {
        Monitor monitor;
        return run(data, std::move(options), monitor, seeds);
    }

    Run run(const Sample& data, Options options, Monitor& monitor,
            std::span<const float> seeds = {}, const IterationListener& listener = {}) const {
        options.engine = kind();
        return cluster(data.matrix(), options, monitor, asDoubles(seeds), listener);
    }

    /// See difference().
    QString versusReference(const Sample& data, const Options& options,
                            std::span<const float> seeds = {}) const {
        return difference(run(data, options, seeds), referenceRun(data.matrix(), options, seeds));
    }

private slots:
    void initTestCase() {
        if (kind() == EngineKind::Cuda && !haveGpu())
            return;
    }
};

} // namespace lloydscope::test
