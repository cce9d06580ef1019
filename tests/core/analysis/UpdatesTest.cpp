#include "core/analysis/Updates.h"

#include "core/kmeans/Distance.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <cmath>
#include <random>

namespace lloydscope {

class UpdatesTest : public QObject {
    Q_OBJECT

private slots:
    void inertiasAreThoseOfADirectSum_data() {
        QTest::addColumn<QString>("kind");
        for (const char* kind : {"plain", "weighted", "cosine", "balanced", "default", "far seeds"})
            QTest::newRow(kind) << kind;
    }

    void inertiasAreThoseOfADirectSum() {
        QFETCH(const QString, kind);
        constexpr int count = 600;
        std::mt19937 bits(1);
        std::vector<float> values;
        std::vector<float> weights;
        for (int row = 0; row < count; ++row) {
            const auto draw = [&] { return float(bits() % 2001) / 1000 - 1; };
            const float x = draw() + float(row % 3);
            const float y = draw();
            const float length = kind == "cosine" ? std::hypot(x, y, 1.0F) : 1;
            values.insert(values.end(), {x / length, y / length, 1 / length});
            weights.push_back(float(row % 4) / 2);
        }
        const Matrix rows(values.data(), count, 3, Location::Host,
                          kind == "weighted" ? weights.data() : nullptr);
        const std::vector<float> farSeeds{0, 0, 1, 90, 0, 1, 1, 0, 1, 0, 90, 1};
        const bool isFar = kind == "far seeds";
        const Run run = test::referenceRun(rows,
                                           {.k = isFar ? 4 : 30,
                                            .init = kind == "default" ? Init::Auto : Init::Random,
                                            .balanced = kind == "balanced",
                                            .spherical = kind == "cosine"},
                                           isFar ? farSeeds : std::vector<float>());

        const std::vector<Update> updates = traceUpdates(run.history, rows, Monitor());
        const std::vector<Update> withoutRows = traceUpdates(run.history, {}, Monitor());
        QCOMPARE(std::ssize(updates), run.iterations());
        QCOMPARE_GT(run.iterations(), 2);
        QVERIFY(!updates[0].inertia);
        QCOMPARE(updates[1].jumped, isFar ? std::vector({1, 3}) : std::vector<int>());
        QCOMPARE(withoutRows[1].jumped, updates[1].jumped);
        int repairs = 0;
        Snapshot before;
        for (int iteration = 2; iteration <= run.iterations(); ++iteration) {
            const RecordedIteration& step = run.history.step(iteration);
            const std::optional<double> traced = updates[iteration - 1].inertia;
            QVERIFY(!withoutRows[iteration - 1].inertia);
            if (step.kind == IterationKind::Improve) {
                QVERIFY(!traced);
                ++repairs;
                continue;
            }
            seek(before, run.history, iteration - 1);
            const HostMatrix centroids = centroidsAt(run.history, iteration);
            double sum = 0;
            for (int row = 0; row < count; ++row)
                sum += rows.weight(row) * exactDistance(rows, row, centroids, before.labels[row]);
            const double inertia = traced.value_or(0);
            QCOMPARE_LT(std::abs(inertia - sum), 1e-12 * sum);
            QCOMPARE_GE(inertia, step.inertia);
            QVERIFY(kind == "balanced" || inertia <= run.history.step(iteration - 1).inertia);
        }
        QCOMPARE(repairs > 0, kind == "default");
    }
};

LLOYDSCOPE_SUITE(UpdatesTest)

} // namespace lloydscope

#include "UpdatesTest.moc"
