#include "core/analysis/ClusterProfile.h"
#include "core/analysis/ImageShape.h"
#include "core/analysis/Statistics.h"
#include "tests/core/analysis/Clustered.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <cmath>
#include <future>
#include <map>
#include <numeric>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

std::vector<std::int64_t> indices(const std::vector<Neighbour>& found) {
    std::vector<std::int64_t> all(found.size());
    std::ranges::transform(found, all.begin(), &Neighbour::index);
    return all;
}

/// Blobs of light at random places, in `channels` of different strength.
std::vector<double> images(int width, int height, int channels) {
    const Sample places = uniformRows(100, 2, 1);
    std::vector<double> values;
    for (std::int64_t row = 0; row < places.rows(); ++row) {
        for (int cell = 0; cell < width * height * channels; ++cell) {
            const auto [y, x] = std::div(cell / channels, width);
            const double gap = std::hypot(double(x) / width - places.values[2 * row],
                                          double(y) / height - places.values[2 * row + 1]);
            values.push_back((1 + cell % channels) * std::exp(-20 * gap * gap));
        }
    }
    return values;
}

} // namespace

/// What the window says about clusters and rows, against values worked out by hand.
class FactsTest : public QObject {
    Q_OBJECT
private slots:
    void rankingKeepsTiesInOrderAndPutsNanLast() {
        const std::vector values{0.0, std::nan(""), -2.5, -0.0, HUGE_VAL, -1.0, 3.0};
        QCOMPARE(ranking(values, false), (std::vector{2, 5, 0, 3, 6, 4, 1}));
        QCOMPARE(ranking(values, true), (std::vector{4, 6, 0, 3, 5, 2, 1}));
    }

    void measuresAWorkedExample() {
        const Clustered data({{0, 10, 30, 1, 5, 11, 31}}, 3);
        const Snapshot& last = data.run->last;
        QCOMPARE(last.centroids.toDoubles(), (std::vector{2.0, 10.5, 30.5}));
        const ClusterSpreads spreads = clusterSpreads(data.matrix(), last, data.monitor);
        QCOMPARE(spreads.inertia, (std::vector{14.0, 0.5, 0.5}));
        QCOMPARE(spreads.radius, (std::vector{3.0, 0.5, 0.5}));
        const auto nearest = nearestClusters(last.centroids, std::vector{2, 1}, data.monitor);
        QCOMPARE(indices(nearest), (std::vector<std::int64_t>{1, 0}));
        QCOMPARE(nearest[0].distance, 20.0);
        QCOMPARE(nearestClusters(last.centroids.slice(0, 1), std::vector{0}, data.monitor)[0].index,
                 -1);
        QCOMPARE(indices(typicalRows(data.matrix(), last, 0, 2, data.monitor)),
                 (std::vector<std::int64_t>{3, 0}));
        QCOMPARE(indices(outlyingRows(data.matrix(), last, 0, 5, data.monitor)),
                 (std::vector<std::int64_t>{4, 0, 3}));
        QCOMPARE(indices(nearestRows(data.matrix(), 4, 3, data.monitor)),
                 (std::vector<std::int64_t>{3, 0, 1}));
    }

    void inertiaIsWeightedAndTheRadiusIsNot() {
        const std::vector values{0.0F, 4.0F, 9.0F};
        const std::vector weights{3.0F, 1.0F, 0.0F};
        const Matrix matrix{values.data(), 3, 1, Location::Host, weights.data()};
        const float centroid = 1;
        const ClusterSpreads spreads =
            clusterSpreads(matrix, {1, {0, 0, 0}, HostMatrix({&centroid, 1, 1}), {3}}, Monitor());
        QCOMPARE(spreads.inertia, std::vector{12.0});
        QCOMPARE(spreads.radius, std::vector{8.0});
    }

    void welchsTHoldsFarFromZero() {
        // In the first column, scipy's ttest_ind([1, 2, 6], [10, 11, 15, 20], equal_var=False).
        Clustered data({{1, 7, 2, 7, 6, 7, 10, 7, 11, 7, 15, 7, 20, 7}, 2}, 1);
        data.dataset->info.shift = {5e9, 0};
        const GroupMoments moments(*data.dataset, std::vector{0, 0, 0, 1, 1, 2, 2}, 4,
                                   data.monitor);
        const ClusterProfile profile = moments.profile(0);
        QCOMPARE(profile.t[0], -11 / std::sqrt(7.0 / 3 + 62.0 / 12));
        QCOMPARE(profile.means[0] - 5e9, 3.0);
        QCOMPARE(profile.rest[0] - 5e9, 14.0);
        QVERIFY(std::isnan(profile.t[1]) && std::isnan(moments.profile(3).means[0]));
        QCOMPARE(profile.markers(), (std::vector{0, 1}));
    }

    void movesAddUpToFlowsCountsAndStays() {
        const Clustered data(uniformRows(3000, 2, 2), 6);
        const int last = data.run->iterations();
        std::vector<std::int64_t> counts(3000);
        for (int iteration = 2; iteration <= last; ++iteration) {
            const Snapshot before = data.snapshotAt(iteration - 1);
            const Snapshot after = data.snapshotAt(iteration);
            std::map<std::pair<int, int>, std::int64_t> expected;
            for (int row = 0; row < 3000; ++row) {
                if (before.labels[row] != after.labels[row]) {
                    ++expected[{before.labels[row], after.labels[row]}];
                    ++counts[row];
                }
            }
            const std::vector<Flow> flows = flowsOf(data.end.at(iteration), data.monitor);
            QCOMPARE(flows.size(), expected.size());
            QVERIFY(std::ranges::is_sorted(flows, std::greater(), &Flow::rows));
            for (const Flow& flow : flows)
                QCOMPARE(flow.rows, (expected[{flow.from, flow.to}]));
            QCOMPARE(countMoves(data.end.at(iteration), 3000, data.monitor).codes, counts);
        }
        const auto restless = std::ranges::max_element(counts) - counts.begin();
        const std::vector<Stay> stays = staysOf(data.run->history, restless, data.monitor);
        QCOMPARE(std::ssize(stays), 1 + counts[restless]);
        for (const Stay& stay : stays)
            QCOMPARE(stay.cluster, data.snapshotAt(stay.iteration).labels[restless]);
    }

    void threadsShareTheSnapshotsOfMoments() {
        const Clustered data(uniformRows(5000, 2, 3), 8, 15);
        const auto isRight = [&](int stride) {
            bool right = true;
            for (int round = 0; round < 100; ++round) {
                const int iteration = 1 + round * stride % 15;
                right &=
                    *data.end.at(iteration).snapshot(data.monitor) == data.snapshotAt(iteration);
            }
            return right;
        };
        auto other = std::async(std::launch::async, isRight, 7);
        QVERIFY(isRight(1) && other.get());
        const auto held = data.end.at(4).snapshot(data.monitor);
        QCOMPARE(data.end.at(4).snapshot(data.monitor), held);
        QCOMPARE(data.end.at(5).snapshot(data.monitor)->iteration, 5);
        QVERIFY(*held == data.snapshotAt(4));
    }

    void tellsImagesFromOtherRows() {
        for (const ImageShape shape :
             {ImageShape{8, 8, 1}, {28, 28, 1}, {20, 12, 1}, {16, 16, 3}}) {
            const auto [width, height, channels] = shape;
            QVERIFY(findImageShape(images(width, height, channels), width * height * channels) ==
                    shape);
        }
        const Sample noise = normalRows(200, 256, 4);
        std::vector<double> values(noise.values.begin(), noise.values.end());
        QVERIFY(!findImageShape(values, 256));
        std::partial_sum(values.begin(), values.end(), values.begin()); // Smooth, as spectra are.
        QVERIFY(!findImageShape(values, 256));
    }
};

LLOYDSCOPE_SUITE(FactsTest)

#include "FactsTest.moc"
