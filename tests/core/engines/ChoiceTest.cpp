#include "core/cuda/GpuFacts.h"
#include "core/data/Error.h"
#include "tests/core/engines/EngineSuite.h"

using namespace lloydscope;
using namespace lloydscope::test;

/// Which engine runs, and what the user is told.
class ChoiceTest : public QObject {
    Q_OBJECT
private slots:
    void eachObstacleIsNamed() {
        const auto reason = [](const GpuFacts& facts, int device = 0) {
            const GpuStatus status = judgeGpu(facts, device);
            return status.usable ? "usable: " + status.name : status.reason;
        };
        QCOMPARE(reason({0, "insufficient", 0, "", 0}), "No NVIDIA driver is installed.");
        QCOMPARE(
            reason({12040, "insufficient", 0, "", 0}),
            "The NVIDIA driver is too old: it supports CUDA 12.4, and Lloydscope needs CUDA 13.");
        QCOMPARE(reason({13000, "", 0, "", 0}), "No NVIDIA GPU was found.");
        QCOMPARE(reason({13000, "device busy", 0, "", 0}),
                 "The NVIDIA driver reports: device busy.");
        QCOMPARE(reason({13000, "", 2, "", 0}, 2), "There is no GPU 2: the last one is number 1.");
        QCOMPARE(reason({13000, "", 1, "Tesla V100", 70}),
                 "The Tesla V100 has compute capability 7.0, and Lloydscope needs 7.5.");
        QCOMPARE(reason({13020, "", 1, "Tesla T4", 75}), "usable: Tesla T4");
    }

    // No machine has a GPU 1023, so these hold with and without one.
    void autoUsesTheCpuAndSaysWhy() {
        Monitor monitor;
        const Run run = cluster(uniformRows(50, 2, 1).matrix(), {.devices = {1023}}, monitor);
        QCOMPARE(run.engine, "cpu");
        QCOMPARE(run.warnings, std::vector{"The run used the CPU. " + gpuStatus(1023).reason});
    }

    void cudaNeverFallsBack() {
        Monitor monitor;
        QVERIFY_THROWS_EXCEPTION(Error,
                                 cluster(uniformRows(50, 2, 1).matrix(),
                                         {.engine = EngineKind::Cuda, .devices = {1023}}, monitor));
    }

    void aChosenEngineRunsWithoutAWarning() {
        for (const auto& [kind, name] :
             {std::pair{EngineKind::Cpu, "cpu"}, {EngineKind::Reference, "reference"}}) {
            Monitor monitor;
            const Run run = cluster(uniformRows(50, 2, 1).matrix(), {.engine = kind}, monitor);
            QCOMPARE(run.engine, name);
            QVERIFY(run.warnings.empty());
        }
    }
};

LLOYDSCOPE_SUITE(ChoiceTest)
#include "ChoiceTest.moc"
