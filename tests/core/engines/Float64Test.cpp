#include "core/kmeans/Engines.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Random.h"
#include "tests/core/engines/EngineSuite.h"
#include "tests/support/MatrixFeed.h"

#include <algorithm>
#include <array>
#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

/// The promises of docs/exactness.md, for rows that float32 would merge.
class Float64Test : public QObject {
    Q_OBJECT

    static constexpr int groups = 6;

    /// Whole numbers of up to 45 bits: two sites, each with three groups 1,000 apart.
    static HostMatrix sites(std::int64_t rows, bool isWeighted) {
        HostMatrix matrix(rows, 2, ElementType::Float64);
        std::vector<float> weights;
        for (std::int64_t row = 0; row < rows; ++row) {
            const auto noise = [&](int stream) { return double(randomBelow(20, 1, stream, row)); };
            matrix.set(row, 0,
                       (row % 2 == 0 ? 0x1p44 : -0x1p43) + double(row % 3) * 1000 + noise(0));
            matrix.set(row, 1, noise(1));
            if (isWeighted)
                weights.push_back(float(1 + noise(2)));
        }
        matrix.setWeights(weights);
        return matrix;
    }

    static Run run(const Matrix& rows, const Options& options) {
        Monitor monitor;
        return cluster(rows, options, monitor);
    }

private slots:
    void meansAndInertiaAreExact() {
        for (const bool isWeighted : {false, true}) {
            const HostMatrix rows = sites(3000, isWeighted);
            const Run found = run(rows, {.k = groups, .tolerance = 0});
            QCOMPARE(wrongLabel(rows, found.last), QString());
            QCOMPARE(found.last.counts, std::vector<std::int64_t>(groups, 500));

            std::array<std::array<std::int64_t, 3>, groups> sums{};
            long double inertia = 0;
            for (std::int64_t row = 0; row < rows.rows(); ++row) {
                const int label = found.last.labels[row];
                const auto weight = std::int64_t(rows.view().weight(row));
                sums[label][2] += weight;
                for (int column = 0; column < 2; ++column) {
                    sums[label][column] += weight * std::int64_t(rows.at(row, column));
                    const long double offset =
                        rows.at(row, column) - found.last.centroids.at(label, column);
                    inertia += weight * offset * offset;
                }
            }
            for (int cluster = 0; cluster < groups; ++cluster) {
                for (int column = 0; column < 2; ++column) {
                    QVERIFY(found.last.centroids.at(cluster, column) ==
                            double(sums[cluster][column]) / double(sums[cluster][2]));
                }
            }
            QVERIFY(std::abs(found.inertia() / inertia - 1) < 1e-15);
        }
    }

    void everySplitOfTheRowsGivesTheSameBits() {
        const HostMatrix rows = sites(2000, true);
        const Matrix whole = rows;
        const EngineMaker make = [](const Matrix& part) { return makeReferenceEngine(part, 2); };
        for (const Init init : {Init::Auto, Init::KMeansPlusPlus, Init::AfkMc2, Init::Random}) {
            const Options options{.k = 9, .init = init, .refine = init == Init::Random};
            Monitor monitor;
            MatrixFeed feed(whole, 300);
            std::vector<std::unique_ptr<Engine>> shards;
            shards.push_back(make(whole.slice(0, 777)));
            shards.push_back(makeFedEngine(feed, {777, whole.rows}, make, monitor));
            QCOMPARE(difference(runLloyd(*makeShardedEngine(std::move(shards)), options, monitor),
                                referenceRun(whole, options)),
                     QString());
        }
    }

    // Float32 would make one value of the first column.
    void theFastStartResolvesRowsFarFromTheOrigin() {
        HostMatrix rows = sites(2000, true);
        for (std::int64_t row = 1; row < rows.rows(); row += 2)
            rows.set(row, 0, rows.at(row, 0) + 0x1p44 + 0x1p43);
        const Options options{.k = 3, .quick = true};
        const Run found = run(rows, options);
        QCOMPARE_GT(found.history.passes(), 0);
        QCOMPARE(wrongLabel(rows, found.last), QString());
        QCOMPARE_GE(std::ranges::min(found.last.counts), 666);

        Monitor monitor;
        MatrixFeed feed(rows, 300);
        const EngineMaker make = [](const Matrix& part) { return makeReferenceEngine(part, 2); };
        const auto fed = makeFedEngine(feed, {0, rows.rows()}, make, monitor);
        QCOMPARE(difference(runLloyd(*fed, options, monitor), found), QString());
    }

    void everyWayToRunKeepsTheGroupsApart() {
        const HostMatrix rows = sites(1200, false);
        for (const Options& options :
             {Options{.k = groups, .engine = EngineKind::Cuda}, Options{.k = groups, .sample = 300},
              Options{.k = groups, .balanced = true}, Options{.k = groups, .quick = true},
              Options{.k = groups, .init = Init::Random, .refine = true}}) {
            const Run found = run(rows, options);
            QCOMPARE(wrongLabel(rows, found.last), QString());
            QCOMPARE(found.last.counts, std::vector<std::int64_t>(groups, 200));
            QVERIFY(centroidsAt(found.history, found.iterations()) == found.last.centroids);
        }
    }
};

LLOYDSCOPE_SUITE(Float64Test)
#include "Float64Test.moc"
