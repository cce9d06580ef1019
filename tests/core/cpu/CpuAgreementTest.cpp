// The engine has members of this name, which Qt defines as a macro.
#undef slots

#include "core/cpu/CpuEngine.h"
#include "core/cpu/search/Screens.h"
#include "core/kmeans/Distance.h"
#include "core/kmeans/Engines.h"
#include "core/kmeans/Lloyd.h"
#include "tests/core/cpu/EachTarget.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <oneapi/tbb/global_control.h>

#include <QTest>

#include <cfloat>
#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

/// How the CPU engine first differs from the reference, over all targets, threads and pruning.
QString disagreement(const Matrix& rows, const Options& options, std::span<const double> seeds) {
    Monitor monitor;
    const Run expected = runLloyd(*makeReferenceEngine(rows), options, monitor, seeds);
    QString first;
    forEachTarget([&](const char* target) {
        for (const CpuTuning tuning : {CpuTuning{1, true}, {2, false}, {5, true}}) {
            const Run run = runLloyd(*makeCpuEngine(rows, tuning), options, monitor, seeds);
            if (const QString found = difference(run, expected);
                first.isEmpty() && !found.isEmpty()) {
                first = QString("%1, %2 threads, pruning %3: %4")
                            .arg(target)
                            .arg(tuning.threads)
                            .arg(tuning.pruning ? "on" : "off")
                            .arg(found);
            }
        }
    });
    return first;
}

QString disagreement(const Sample& data, const Options& options,
                     std::span<const float> seeds = {}) {
    return disagreement(data.matrix(), options, asDoubles(seeds));
}

/// Each value shrinks by up to `share` of itself, which gives it digits that float32 lacks.
HostMatrix withMoreDigits(const Sample& data, double share) {
    const Sample noise = uniformRows(data.rows(), data.columns, 16);
    HostMatrix matrix(data.matrix(), ElementType::Float64);
    for (std::size_t index = 0; index < data.values.size(); ++index)
        matrix.row<double>(0)[index] *= 1 - share * noise.values[index];
    return matrix;
}

Options shortRun(int k, Init init, int iterations = 8) {
    return {.k = k, .seed = 5, .init = init, .tolerance = -1, .maxIterations = iterations};
}

/// Data that strains some part of the screens or the bounds.
Sample strained(const QString& kind, int rows, int columns) {
    const Sample blobs = blobRows(rows, columns, 24, 0.3F, 11);
    const Sample normal = normalRows(rows, columns, 12);
    const auto scaled = [&](double factor) {
        return blobs.map([=](float x) { return x * factor; });
    };
    const auto withEvery = [&](Sample data, std::size_t step, float value) {
        for (std::size_t index = step / 2; index < data.values.size(); index += step)
            data.values[index] = index % 2 == 0 ? value : -value;
        return data;
    };

    if (kind == "offset")
        return blobs.map([](float x) { return x + 1e5; });
    if (kind == "huge")
        return uniformRows(rows, columns, 13).map([](float x) { return (2.0 * x - 1) * FLT_MAX; });
    if (kind == "tiny")
        return scaled(1e-25);
    if (kind == "subnormal")
        return scaled(1e-43);
    if (kind == "heavy tails")
        return normal.map([](float x) { return std::pow(x, 7); });
    if (kind == "all exponents")
        return uniformRows(rows, columns, 14).map([](float x) {
            return std::exp2(276 * x - 149.0);
        });
    if (kind == "outliers")
        return withEvery(blobs, 97 * std::size_t(columns) + 1, 1e30F);
    if (kind == "tiny with outliers")
        return withEvery(scaled(1e-30), 501 * std::size_t(columns) + 1, FLT_MAX);
    if (kind == "tight groups")
        return blobRows(rows, columns, 3, 1e-5F, 15);
    if (kind == "lattice")
        return normal.map([](float x) { return std::round(x / 2); });
    if (kind == "mostly zero")
        return normal.map([](float x) { return x > 2.5 ? 1 : 0; });
    Q_ASSERT(kind == "blobs");
    return scaled(1);
}

} // namespace

class CpuAgreementTest : public QObject {
    Q_OBJECT

    /// Lets five threads run on a machine with fewer cores.
    tbb::global_control m_threads{tbb::global_control::max_allowed_parallelism, 5};

private Q_SLOTS:
    void targetIsTested_data() {
        QTest::addColumn<bool>("supported");
        for (std::int64_t left = cpu::compiledTargets(); left != 0; left &= left - 1) {
            const std::int64_t target = left & -left;
            QTest::newRow(hwy::TargetName(target)) << ((hwy::SupportedTargets() & target) != 0);
        }
    }

    /// Shows in the results which targets the other tests reach, and which they cannot.
    void targetIsTested() {
        QFETCH(bool, supported);
        if (!supported)
            QSKIP("Untested: this processor lacks the target's instructions.");
        QStringList devices;
        const Sample data = uniformRows(4, 2, 1);
        forEachTarget([&](const char*) {
            devices << makeCpuEngine(data.matrix(), {.threads = 5})->facts().device.c_str();
        });
        QVERIFY2(devices.contains(QString("CPU, 5 threads, ") + QTest::currentDataTag()),
                 qPrintable(devices.join("; ")));
    }

    void shapes_data() {
        QTest::addColumn<int>("rows");
        QTest::addColumn<int>("columns");
        QTest::addColumn<int>("k");
        const auto add = [](int rows, int columns, int k) {
            QTest::addRow("%d x %d, K = %d", rows, columns, k) << rows << columns << k;
        };
        for (const int columns : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 127, 129, 131})
            add(1030 + columns, columns, 2 + columns % 13);
        for (const int rows : {1, 2, 7, 15, 17, 63, 64, 65, 129})
            add(rows, 6, std::min(rows, 9));
        for (const int k : {1, 63, 64, 65, 67, 97})
            add(1100, 128, k);
        add(300, 3, 300);
        add(5000, 2, 401);
        add(70001, 3, 5);
        add(40001, 10, 7);
        add(1024, 2049, 3);
        add(40, 70001, 5);
    }

    void shapes() {
        QFETCH(int, rows);
        QFETCH(int, columns);
        QFETCH(int, k);
        const Sample data = blobRows(rows, columns, 1 + k / 3, 0.7F, 1);
        QCOMPARE(disagreement(data, shortRun(k, Init::KMeansPlusPlus, 6)), QString());
    }

    void kinds_data() {
        QTest::addColumn<QString>("kind");
        QTest::addColumn<int>("columns");
        QTest::addColumn<int>("k");
        for (const char* kind :
             {"blobs", "offset", "huge", "tiny", "subnormal", "heavy tails", "all exponents",
              "outliers", "tiny with outliers", "tight groups", "lattice", "mostly zero"}) {
            for (const auto& [columns, k] : {std::pair(3, 12), {2, 200}, {13, 20}, {41, 200}})
                QTest::addRow("%s, D = %d, K = %d", kind, columns, k) << kind << columns << k;
        }
    }

    void kinds() {
        QFETCH(QString, kind);
        QFETCH(int, columns);
        QFETCH(int, k);
        const Sample data = strained(kind, 1200, columns);
        const Init init = k < 100 ? Init::KMeansPlusPlus : Init::First;
        QCOMPARE(disagreement(data, shortRun(k, init, k < 100 ? 12 : 4)), QString());
    }

    void kindsInFloat64() {
        for (const char* kind : {"blobs", "offset", "huge", "subnormal", "all exponents",
                                 "outliers", "tight groups", "lattice"}) {
            for (const int columns : {3, 13}) {
                const HostMatrix rows = withMoreDigits(strained(kind, 1100, columns), 1e-7);
                for (const Init init : {Init::KMeansPlusPlus, Init::Auto})
                    QCOMPARE(kind + disagreement(rows, shortRun(9, init, 4), {}), kind);
            }
        }
    }

    void weightsInFloat64() {
        const HostMatrix values = withMoreDigits(strained("blobs", 1100, 13), 1e-7);
        const Sample weights = uniformRows(1100, 1, 17);
        Matrix rows = values.view();
        rows.weights = weights.values.data();
        QCOMPARE(disagreement(rows, shortRun(9, Init::KMeansPlusPlus, 4), {}), QString());
    }

    /// Rounding to float32 takes many of these rows across their bisector.
    void float64RowsNearBisectors() {
        for (const int columns : {2, 24}) {
            for (const float offset : {0.0F, 300.0F, 3e4F}) {
                const Sample centroids =
                    normalRows(70, columns, 4).map([&](float x) { return x + offset; });
                const HostMatrix rows = withMoreDigits(bisectorRows(centroids, 2000, 5), 2e-7);
                QCOMPARE(disagreement(rows, shortRun(70, Init::Given, 3),
                                      withMoreDigits(centroids, 2e-7).toDoubles()),
                         QString());
            }
        }
    }

    void kindsInLongRows() {
        for (const char* kind : {"huge", "subnormal", "all exponents", "outliers", "mostly zero"}) {
            for (const int columns : {cpu::stretchLength + 1, 4099}) {
                const Sample data = strained(kind, 70, columns);
                QCOMPARE(kind + disagreement(data, shortRun(7, Init::KMeansPlusPlus, 3)), kind);
            }
        }
    }

    /// One float32 sum would lose each small square after the large one, and so break this margin.
    void longRowsKeepANarrowMargin() {
        constexpr int columns = 200'000;
        std::vector<float> row(columns, 0x1.fp-13F);
        row[0] = 1;
        const std::vector<float> origin(columns);
        const Matrix matrix{row.data(), 1, columns};
        Monitor monitor;
        cpu::DirectScreen screen(matrix, makeCpuEngine(matrix, {})->survey(monitor));
        screen.resizePoints(1);
        screen.setPoint(0, origin.data());
        const cpu::ScreenView view = screen.view(matrix);
        const cpu::Margin margin = view.margin;
        QVERIFY(margin.above - margin.below < 2e-5);

        const auto distance =
            float(std::sqrt(exactDistance(row.data(), origin.data(), columns)) * screen.scale());
        Buffer<std::int32_t> panels(std::int64_t(cpu::chunkRows) * columns);
        forEachTarget([&](const char* target) {
            const cpu::Kernels& kernels = cpu::bestKernels();
            float square = 0;
            kernels.directSquares(view, 0, 0, 1, &square);
            QVERIFY2(std::sqrt(square) * margin.below <= distance &&
                         std::sqrt(square) * margin.above >= distance,
                     target);
            for (const float share : {1.0F, 1 - 4e-5F}) {
                const float reach = share * distance;
                std::int32_t near[2 * cpu::mostLanes];
                int count = 0;
                kernels.listWithinReach(view, 1, 1, &reach, panels.data(), {near, &count, 0});
                QVERIFY2(count == int(share == 1), target);
            }
        });
    }

    /// Enough rows, groups and iterations that most work is pruned and the rest goes group by
    /// group.
    void longPrunedRun() {
        QCOMPARE(disagreement(blobRows(12000, 2, 40, 0.3F, 2), shortRun(500, Init::First, 14)),
                 QString());
        QCOMPARE(disagreement(blobRows(6000, 44, 70, 0.4F, 3), shortRun(290, Init::First, 8)),
                 QString());
    }

    void rowsNearBisectors() {
        for (const auto& [columns, k] :
             {std::pair(2, 9), {7, 250}, {24, 30}, {128, 70}, {4500, 5}}) {
            const Sample centroids = normalRows(k, columns, 4);
            const Sample data = bisectorRows(centroids, columns > 1000 ? 100 : 3000, 5);
            QCOMPARE(disagreement(data, shortRun(k, Init::Given, 2), centroids.values), QString());
        }
    }

    /// They lie outside the integer screen's range, overflow the direct one, and start empty.
    void distantSeeds() {
        for (const double distance : {3.0, 1e4, 1e37}) {
            const Sample data = blobRows(2000, 20, 5, 0.5F, 6).map([](float x) { return x * 0.1; });
            Sample seeds = normalRows(10, 20, 7).map([&](float x) { return x * distance; });
            QCOMPARE(disagreement(data, shortRun(10, Init::Given), seeds.values), QString());
            std::copy_n(data.values.begin(), 60, seeds.values.begin() + 40);
            QCOMPARE(disagreement(data, shortRun(10, Init::Given), seeds.values), QString());
        }
    }

    void fastStarts() {
        for (const auto& [columns, k] : {std::pair(1, 2), {3, 67}, {16, 9}, {37, 130}, {1030, 5}}) {
            const Sample data = blobRows(columns > 1000 ? 301 : 4501, columns, 8, 0.7F, 8);
            QCOMPARE(disagreement(data, {.k = k, .quick = true}), QString());
        }
        for (const char* kind : {"offset", "huge", "subnormal", "heavy tails", "lattice"})
            QCOMPARE(kind + disagreement(strained(kind, 1200, 13), shortRun(20, Init::Auto, 2)),
                     kind);
    }

    void randomProblems() {
        for (std::uint64_t seed = 1000; seed < 1040; ++seed) {
            const Problem problem = randomProblem(seed);
            const QString found = disagreement(
                problem.data, shortRun(problem.k, Init::KMeansPlusPlus, 5), problem.seeds);
            QVERIFY2(found.isEmpty(), (problem.description + ": " + found.toStdString()).c_str());
        }
    }
};

LLOYDSCOPE_SUITE(CpuAgreementTest)
#include "CpuAgreementTest.moc"
