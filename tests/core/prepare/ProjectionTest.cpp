#include "core/matrix/Matrix.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/Pca.h"
#include "core/raster/Placement.h"
#include "tests/core/prepare/ListSource.h"
#include "tests/support/Messages.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <tbb/global_control.h>

#include <bit>
#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

class ProjectionTest : public QObject {
    Q_OBJECT

    Monitor m_monitor;

    /// Patterns of +1 and -1 that are orthogonal over any multiple of 32 places.
    static double walsh(unsigned pattern, unsigned place) {
        return std::popcount(pattern & place) % 2 == 0 ? 1 : -1;
    }

    /// Component c runs along pattern c, with the variance columns x (scale x (20 - c))^2.
    static Sample knownComponents(int columns, double scale) {
        Sample sample{{}, columns};
        for (int row = 0; row < 64; ++row) {
            for (int column = 0; column < columns; ++column) {
                double value = 100;
                for (int component = 0; component < 20; ++component)
                    value +=
                        (20 - component) * walsh(component + 1, row) * walsh(component, column);
                sample.values.push_back(float(value * scale));
            }
        }
        return sample;
    }

    static Dataset datasetOf(const Sample& sample) {
        Dataset dataset{{}, HostMatrix(sample.matrix()), {}};
        dataset.info.shift.assign(sample.columns, 0);
        return dataset;
    }

    static double dot(const Pca& pca, std::size_t first, std::size_t second) {
        const std::size_t columns = pca.mean.size();
        const double* weights = pca.components.data();
        return std::inner_product(weights + first * columns, weights + (first + 1) * columns,
                                  weights + second * columns, 0.0);
    }

private slots:
    void findsKnownComponents_data() {
        QTest::addColumn<int>("columns");
        QTest::addColumn<int>("components");
        QTest::addColumn<double>("scale");
        for (const int columns : {32, 320}) {
            for (const double scale : {1.0, 0x1p100, 0x1p-70})
                QTest::addRow("%d columns, scale %g", columns, scale) << columns << 3 << scale;
        }
        QTest::newRow("many components") << 320 << 20 << 1.0;
        QTest::newRow("30,016 columns") << 30'016 << 3 << 1.0;
    }
    void findsKnownComponents() {
        QFETCH(int, columns);
        QFETCH(int, components);
        QFETCH(double, scale);
        const Pca pca = fitPca(knownComponents(columns, scale).matrix(), components, m_monitor);
        const double unit = columns * scale * scale;
        QCOMPARE(pca.mean[0] / scale, 100.0);
        QCOMPARE(pca.totalVariance / unit, 2870.0);
        for (int component = 0; component < components; ++component) {
            QCOMPARE_LT(std::abs(pca.variances[component] / unit / std::pow(20 - component, 2) - 1),
                        1e-6);
            double overlap = 0;
            for (int column = 0; column < columns; ++column)
                overlap += pca.components[component * columns + column] * walsh(component, column);
            QCOMPARE_GT(std::abs(overlap) / std::sqrt(columns), 0.9999);
        }
    }

    void givesTheSameBitsOnAnyNumberOfThreads() {
        for (const Sample& sample : {blobRows(50'000, 20, 5, 1, 1), blobRows(3000, 300, 5, 1, 2)}) {
            const Pca parallel = fitPca(sample.matrix(), 4, m_monitor);
            const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
            QVERIFY(fitPca(sample.matrix(), 4, m_monitor).components == parallel.components);
            for (std::size_t component = 0; component < 4; ++component) {
                const auto [least, most] =
                    std::ranges::minmax(std::span(parallel.components)
                                            .subspan(component * sample.columns, sample.columns));
                QCOMPARE_GE(most, -least);
            }
        }
    }

    void staysOrthonormalWithoutVariance() {
        for (const int columns : {5, 400}) {
            const Sample constant{std::vector(std::size_t(9) * columns, 0.1F), columns};
            Sample outlier = normalRows(50, columns, 3);
            outlier.values[7] = 1e30F;
            for (const Sample& sample :
                 {constant, normalRows(1, columns, 1), normalRows(2, columns, 2), outlier}) {
                const Pca pca = fitPca(sample.matrix(), 3, m_monitor);
                for (std::size_t pair = 0; pair < 9; ++pair) {
                    QCOMPARE_LT(std::abs(dot(pca, pair / 3, pair % 3) - (pair % 4 == 0 ? 1 : 0)),
                                1e-9);
                }
            }
            QCOMPARE(fitProjection(datasetOf(constant), m_monitor).axisNames[0], "PC 1 (0 %)");
        }
        VERIFY_REFUSES(fitPca(normalRows(9, 2, 1).matrix(), 3, m_monitor),
                       "3 principal components");
    }

    void namesComponentsByTheirShare() {
        const Projection projection = fitProjection(datasetOf(knownComponents(32, 1)), m_monitor);
        QCOMPARE(projection.dimensions, 3);
        QCOMPARE(projection.axisNames[0], "PC 1 (14 %)");
        QCOMPARE(projection.axisNames[2], "PC 3 (11 %)");
    }

    void aShareIsOfWhatWentIntoThePca() {
        const Sample sample = knownComponents(32, 1);
        ListSource source({sample.values.begin(), sample.values.end()}, 32);
        const auto load = [&](const char* steps) {
            Recipe recipe;
            recipe.prepare = steps;
            return source.load(recipe);
        };
        const auto firstAxis = [&](const Dataset& dataset) {
            return fitProjection(dataset, m_monitor).axisNames[0];
        };
        for (const char* steps : {"pca:2", "pca:5", "pca:20", "pca:5,unit"})
            QCOMPARE(firstAxis(load(steps)), "PC 1 (14 %)");
        QCOMPARE(firstAxis(load("pca:5,standardize")), "PC 1");
        QCOMPARE(firstAxis(load("pca:10,pca:5")), "PC 1");

        // The total is that of the rows that the step was fitted to, and of no others.
        const DatasetInfo model = load("pca:5").info;
        QCOMPARE(firstAxis(repeatDataset(source, model, m_monitor)), "PC 1 (14 %)");
        QCOMPARE(firstAxis(source.replay(model)), "PC 1");
    }

    void showsFewColumnsAsTheyAreBesideAnOutlier() {
        Dataset dataset = datasetOf({{1, 10, 2, 20, 1e30F, 30}, 2});
        dataset.info.shift[1] = 5e6;
        dataset.info.source.columnNames = {"east", "north"};
        const Projection projection = fitProjection(dataset, m_monitor);
        const PointCloud cloud = projectRows(dataset.matrix.view(), projection, 3, m_monitor);
        QCOMPARE(projection.dimensions, 2);
        QCOMPARE(projection.axisNames[1], "north");
        QVERIFY(cloud.rows.empty());
        QCOMPARE(cloud.coordinates[0] + projection.origin[0], 1.0);
        QCOMPARE(cloud.coordinates[1] + projection.origin[1], 5'000'010.0);
        QCOMPARE(cloud.coordinates[2], 0.0F);
    }

    void keepsCoordinatesFinite() {
        const Dataset dataset = datasetOf({{-3e38F, -3e38F, 3e38F}, 1});
        const PointCloud cloud =
            projectRows(dataset.matrix.view(), fitProjection(dataset, m_monitor), 3, m_monitor);
        QCOMPARE(cloud.coordinates[6], std::numeric_limits<float>::max());
    }

    void samplesKeepTheirRows() {
        const Dataset dataset = datasetOf(normalRows(700'000, 5, 1));
        const Projection projection = fitProjection(dataset, m_monitor);
        const PointCloud cloud = projectRows(dataset.matrix.view(), projection, 600'000, m_monitor);
        QCOMPARE(cloud.size(), 600'000);
        const PointCloud sample = samplePoints(cloud, 1000);
        QCOMPARE(sample.size(), 1000);
        for (std::int64_t point = 0; point < sample.size(); ++point) {
            QVERIFY(
                std::ranges::equal(projection.apply(dataset.matrix.row<float>(sample.row(point))),
                                   std::span(sample.coordinates).subspan(3 * point, 3)));
        }
    }

    void samplesSeeEveryPhaseOfAPeriod() {
        constexpr std::int64_t count = 60'000;
        for (const std::int64_t rows :
             {60'001LL, 90'000LL, 120'000LL, 600'000LL, 6'000'000'000LL}) {
            const auto sample = sampleRows(rows, count);
            QCOMPARE(std::ssize(sample), count);
            QVERIFY(std::ranges::adjacent_find(sample, std::greater_equal()) == sample.end());
            QVERIFY(sample.front() >= 0 && sample.back() < rows);
            QCOMPARE_LT(std::abs(double(sample[count / 2]) / double(rows) - 0.5), 0.01);
            for (const int period : {2, 3, 10}) {
                const auto hits =
                    std::ranges::count_if(sample, [&](auto row) { return row % period == 0; });
                QCOMPARE_LT(std::abs(double(hits * period) / count - 1), 0.05);
            }
        }
    }

    void canBeCancelled() {
        const Dataset dataset = datasetOf(normalRows(500, 300, 1));
        Monitor monitor([&](Phase, double fraction) {
            if (fraction > 0.1)
                monitor.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, fitProjection(dataset, monitor));
        QVERIFY_THROWS_EXCEPTION(Cancelled, projectRows(dataset.matrix.view(), {}, 9, monitor));
    }
};

LLOYDSCOPE_SUITE(ProjectionTest)
#include "ProjectionTest.moc"
