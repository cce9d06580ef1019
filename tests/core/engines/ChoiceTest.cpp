#include "core/base/Error.h"
#include "core/base/Memory.h"
#include "core/cuda/runtime/GpuStatus.h"
#include "core/pipeline/engines/EngineChoice.h"
#include "tests/core/engines/EngineSuite.h"

#include <QTemporaryDir>

#include <filesystem>
#include <fstream>

using namespace lloydscope;
using namespace lloydscope::test;

/// Which engine runs, and what the user is told.
class ChoiceTest : public QObject {
    Q_OBJECT
private slots:
#ifdef LLOYDSCOPE_CUDA
    void eachObstacleIsNamed() {
        const auto reason = [](const GpuFacts& facts, int device = 0) {
            const GpuStatus status = judgeGpu(facts, device);
            return status.usable ? "usable: " + status.name : status.reason;
        };
        QCOMPARE(reason({0, "insufficient", 0, "", 0}), "No NVIDIA driver is installed.");
        QCOMPARE(
            reason({11080, "insufficient", 0, "", 0}),
            "The NVIDIA driver is too old: it supports CUDA 11.8, and Lloydscope needs CUDA 12.");
        QCOMPARE(reason({12000, "", 1, "A100", 80}), "usable: A100");
        QCOMPARE(reason({13000, "", 0, "", 0}), "No NVIDIA GPU was found.");
        QCOMPARE(reason({13000, "device busy", 0, "", 0}),
                 "The NVIDIA driver reports: device busy.");
        QCOMPARE(reason({13000, "", 2, "", 0}, 2), "There is no GPU 2: the last one is number 1.");
        QCOMPARE(reason({13000, "", 1, "Tesla V100", 70}),
                 "The Tesla V100 has compute capability 7.0, and Lloydscope needs 7.5.");
        QCOMPARE(reason({13020, "", 1, "Tesla T4", 75}), "usable: Tesla T4");
    }
#endif

    void ranksTellGpusApartByUuid() {
        // A rank sees one GPU for each letter, and `named` is its --device.
        struct Rank {
            std::string sees;
            std::vector<int> named = {};
        };
        const auto shares = [](const std::vector<Rank>& ranks) {
            std::vector<GpuCandidate> all;
            for (int rank = 0; rank < std::ssize(ranks); ++rank) {
                std::vector<GpuUuid> visible;
                for (const char letter : ranks[rank].sees)
                    visible.push_back({letter});
                std::ranges::copy(gpuCandidates(rank, visible, ranks[rank].named),
                                  std::back_inserter(all));
            }
            QStringList texts;
            for (int rank = 0; rank < std::ssize(ranks); ++rank) {
                const std::optional share = shareOfGpu(all, rank);
                texts << (share ? QString("%1/%2").arg(share->device).arg(share->sharers) : "-");
            }
            return texts.join(' ');
        };
        QCOMPARE(shares({{"a"}, {"b"}, {"c"}}), "0/1 0/1 0/1");
        QCOMPARE(shares({{"a"}, {"a"}, {"b"}}), "0/2 0/2 0/1");
        QCOMPARE(shares({{"ab"}, {"ab"}, {"ab"}}), "0/2 1/1 0/2");
        QCOMPARE(shares({{"ab"}, {"cd"}, {"ab"}, {"cd"}}), "0/1 0/1 1/1 1/1");
        QCOMPARE(shares({{"ab"}, {"ba"}}), "0/1 0/1");
        QCOMPARE(shares({{"ab", {0}}, {"ab", {0}}}), "0/2 0/2");
        QCOMPARE(shares({{"ab", {0}}, {"ab", {1}}}), "0/1 1/1");
        QCOMPARE(shares({{"abc", {2, 1}}, {"abc", {2, 1}}}), "2/1 1/1");
        QCOMPARE(shares({{"ab"}, {"a"}}), "1/1 0/1");
        QCOMPARE(shares({{""}, {"a"}, {"a", {5}}}), "- 0/1 5/1");
    }

    void memoryKeepsBelowEachControlGroup() {
        const QTemporaryDir folder;
        const std::string root = folder.path().toStdString();
        const auto write = [&](const std::string& name, const char* text) {
            std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
            std::ofstream(root + name) << text << '\n';
        };
        const std::string parent = "/sys/fs/cgroup/jobs";
        const std::string own = parent + "/job:7";
        write("/proc/meminfo", "MemAvailable: 1000 kB");
        write("/proc/self/cgroup", "0::/jobs/job:7");
        write(own + "/memory.high", "max");
        QCOMPARE(availableMemory(root), 1'024'000.0);
        write(own + "/memory.max", "9000");
        write(own + "/memory.current", "1000");
        QCOMPARE(availableMemory(root), 8000.0);
        write(own + "/memory.high", "7000");
        QCOMPARE(availableMemory(root), 6000.0);
        write(parent + "/memory.max", "max");
        write(parent + "/memory.high", "5000");
        write(parent + "/memory.current", "3000");
        write(parent + "/memory.stat", "inactive_file 20\nactive_file 300");
        QCOMPARE(availableMemory(root), 2320.0);
    }

    // No machine has a GPU 1023, so these hold with and without one.
    void autoUsesTheCpuAndSaysWhy() {
        Monitor monitor;
        const Run run = cluster(uniformRows(50, 2, 1).matrix(), {.devices = {1023}}, monitor);
        QCOMPARE(run.engine, "cpu");
        QCOMPARE(run.warnings, std::vector{"The run used the CPU. " + gpuStatus(1023).reason});
    }

    void onlyASmallRunThatAsksForNoGpuIsQuickOnTheCpu() {
        QVERIFY(isQuickOnCpu(232, 128, {.k = 3}));
        QVERIFY(!isQuickOnCpu(1'000'000, 50, {.k = 24}));
        QVERIFY(!isQuickOnCpu(232, 128, {.k = 3, .restarts = 1000}));
        QVERIFY(!isQuickOnCpu(232, 128, {.k = 3, .engine = EngineKind::Cuda}));
        QVERIFY(!isQuickOnCpu(232, 128, {.k = 3, .devices = {1}}));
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
