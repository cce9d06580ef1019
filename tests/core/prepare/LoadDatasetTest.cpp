#include "tests/core/prepare/ListSource.h"
#include "tests/support/Messages.h"
#include "tests/support/Suites.h"

#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

std::vector<double> sourceValues(const Dataset& dataset) {
    return dataset.info.inSourceUnits(dataset.matrix);
}

} // namespace

class LoadDatasetTest : public QObject {
    Q_OBJECT

private slots:
    void leavesOutRowsThatAreNotFinite() {
        for (const bool exact : {false, true}) {
            ListSource source({qQNaN(), 1, 2, 3, 4, qInf(), 6, 7, -qInf(), 9}, 2);
            source.exact = exact;
            const Dataset dataset = source.load();
            QCOMPARE(dataset.info.rowsLeftOut, (std::vector<std::int64_t>{0, 2, 4}));
            QCOMPARE(sourceValues(dataset), (std::vector<double>{2, 3, 6, 7}));
            QCOMPARE(source.rowsRead, 5);
            VERIFY_SAYS(dataset.info.warnings.at(0).c_str(), "3 of 5 rows");
        }
        QVERIFY(ListSource({1}, 1).load().info.warnings.empty());
    }

    void shiftsOnlyWhereDigitsWouldBeLost_data() {
        QTest::addColumn<std::vector<double>>("values");
        QTest::addColumn<bool>("shifted");
        QTest::addColumn<double>("error");
        QTest::newRow("map") << std::vector{5'000'000.01, 5'000'100.02} << true << 4e-6;
        QTest::newRow("negative") << std::vector{-122.41941, -122.30001} << true << 1e-8;
        QTest::newRow("timestamps") << std::vector{1.7e12 + 1, 1.7e12 + 86'403} << true << 0.0;
        QTest::newRow("constant") << std::vector{1e300, 1e300} << true << 0.0;
        QTest::newRow("far but exact") << std::vector{5e6, 5e6 + 0.5} << false << 0.0;
        QTest::newRow("near zero") << std::vector{0.1, 7.3} << false << 3e-7;
        QTest::newRow("tiny") << std::vector{1e-30, 3e-30} << false << 1e-36;
    }
    void shiftsOnlyWhereDigitsWouldBeLost() {
        QFETCH(std::vector<double>, values);
        QFETCH(double, error);
        const Dataset dataset = ListSource(values, 1).load();
        QTEST(dataset.info.shift[0] != 0, "shifted");
        for (std::size_t row = 0; row < values.size(); ++row)
            QCOMPARE_LE(std::abs(sourceValues(dataset)[row] - values[row]), error);
    }

    void rowsLeftOutHaveNoSayInTheShift() {
        const Dataset clean = ListSource({5e6 + 0.01, 1, 5e6 + 9, 2}, 2).load();
        const Dataset gappy = ListSource({5e6 + 0.01, 1, 1e300, qQNaN(), 5e6 + 9, 2}, 2).load();
        QCOMPARE(gappy.info.shift, clean.info.shift);
        QCOMPARE(sourceValues(gappy), sourceValues(clean));
        QCOMPARE_NE(gappy.info.contentHash, clean.info.contentHash);
    }

    void blocksAndStoredTypeChangeNothing() {
        std::vector<double> values(1'500'000);
        for (std::size_t index = 0; index < values.size(); ++index)
            values[index] = index % 1001 == 0 ? qQNaN() : 5e6 + double(index % 977);
        ListSource source(values, 3);
        const Dataset expected = source.load();
        for (const bool exact : {false, true}) {
            for (const std::int64_t band : {7, 200'001, 1'000'000}) {
                source.exact = exact;
                source.band = band;
                QCOMPARE(source.load().info.contentHash, expected.info.contentHash);
            }
        }
        source.list.back() += 1;
        QCOMPARE_NE(source.load().info.contentHash, expected.info.contentHash);
    }

    void tallChunksAreReadOnceUnlessDigitsAreAtStake() {
        for (const double offset : {0.1, 5e9}) {
            std::vector<double> values(5'000'000);
            for (std::size_t index = 0; index < values.size(); ++index)
                values[index] = index % 1001 == 0 ? qQNaN() : offset + double(index % 977);
            ListSource source(std::move(values), 5);
            const std::string expected = source.load().info.contentHash;
            source.band = source.shape.rows;
            source.rowsRead = 0;
            QCOMPARE(source.load().info.contentHash, expected);
            QCOMPARE(source.rowsRead == source.shape.rows, offset < 1);
            source.list[7] = 1e39;
            VERIFY_REFUSES(source.load(), "beyond the range");
        }
    }

    void refusesWhatFloat32CannotHold() {
        VERIFY_REFUSES(ListSource({1, 2, 3, -1e39}, 2).load(),
                       "/X in a.h5 holds -1e+39 in column 1");
        VERIFY_REFUSES(ListSource({-1.7e308, 1.7e308}, 1).load(), "beyond the range");
        VERIFY_REFUSES(ListSource({1e-60, 5, 3e-60, 5}, 2).load(), "too little for float32");
        QCOMPARE(sourceValues(ListSource({1e-60, 5, 3e-60, 6}, 2).load()),
                 (std::vector<double>{0, 5, 0, 6}));
    }

    void refusesNothingAndTooMuch() {
        VERIFY_REFUSES(ListSource({}, 2).load(), "is empty");
        VERIFY_REFUSES(ListSource({1, qQNaN(), qInf(), 2}, 2).load(), "Every row of /X in a.h5");
        ListSource huge({}, 1000);
        huge.shape.rows = 1'000'000'000'000;
        VERIFY_REFUSES(huge.load(), "/X in a.h5 needs 4.0 PB of memory");
    }

    void keepsWhatTheSameStepsLearnedEarlier() {
        ListSource source({1, 3}, 1);
        Recipe recipe;
        recipe.prepare = "standardize";
        Preparation earlier = source.load(recipe).info.preparation;
        earlier.steps.at(0).arrays.at("deviation") = {4};
        Monitor monitor;
        QCOMPARE(loadDataset(source, recipe, monitor, &earlier).matrix.at(1, 0), 0.25);
        recipe.prepare = "standardize,clip:10";
        QCOMPARE(loadDataset(source, recipe, monitor, &earlier).matrix.at(1, 0), 1.0);
    }

    void stopsReadingOnCancel() {
        ListSource source(std::vector<double>(3'000'000), 2);
        Monitor monitor([&](Phase, double fraction) {
            if (fraction > 0)
                monitor.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, loadDataset(source, {}, monitor));
        QCOMPARE_LT(source.rowsRead, source.shape.rows / 4);
    }
};

LLOYDSCOPE_SUITE(LoadDatasetTest)
#include "LoadDatasetTest.moc"
