#include "core/base/Error.h"
#include "core/kmeans/ClusterSums.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <cfloat>
#include <cmath>
#include <random>

using namespace lloydscope;

namespace {

/// One cluster that holds all of `values`, as a column.
ClusterSums sumColumn(const std::vector<float>& values, std::int64_t rowsInRun = 0) {
    Survey survey(1);
    for (const float& value : values)
        survey.addRow(&value);
    survey.rows = std::max(survey.rows, rowsInRun);
    ClusterSums sums(SumLayout(survey), 1);
    for (const float& value : values)
        sums.add(0, &value, 1);
    return sums;
}

double total(const ClusterSums& sums) {
    return sums.layout().formats[0].sum(sums.limbs(0), 0);
}

} // namespace

class ArithmeticTest : public QObject {
    Q_OBJECT
private slots:
    void wideSumRoundsToNearestEven() {
        const auto sum = [](std::initializer_list<int> exponents, int sign) {
            WideSum wide;
            for (const int exponent : exponents)
                wide.addProduct(1, sign, exponent);
            return wide.toDouble();
        };
        for (const int sign : {1, -1}) {
            QVERIFY(sum({}, sign) == 0);
            QVERIFY(sum({0, -53}, sign) == sign);
            QVERIFY(sum({0, -53, -300}, sign) == sign * (1 + 0x1p-52));
            QVERIFY(sum({0, -52, -53}, sign) == sign * (1 + 0x1p-51));
            QVERIFY(sum({-352}, sign) == sign * 0x1p-352);
            QVERIFY(sum({300, 300}, sign) == sign * 0x1p301);
        }
    }

    void wideSumDoesNotCancel() {
        WideSum wide;
        wide.addSquare(FLT_MAX);
        wide.addSquare(FLT_TRUE_MIN);
        const FloatParts parts = floatParts(FLT_MAX);
        wide.addProduct(-parts.mantissa, parts.mantissa, 2 * parts.exponent);
        QVERIFY(wide.toDouble() == 0x1p-298);
    }

    // The compiler's own 128-bit conversion is the independent witness.
    void columnSumsAreRoundedOnce() {
        std::mt19937_64 generator(1);
        for (int trial = 0; trial < 3000; ++trial) {
            const int range = 1 + trial % 90;
            const int lowest = -149 + int(generator() % (250 - range));
            std::vector<float> values;
            __int128 exact = 0;
            for (int index = 0; index < 50; ++index) {
                const auto mantissa = std::int64_t(generator() % (1 << 25)) - (1 << 24) + 1;
                const int shift = int(generator() % range);
                values.push_back(std::ldexp(float(mantissa), lowest + shift));
                exact += __int128(mantissa) << shift;
            }
            const ClusterSums sums = sumColumn(values, 1LL << (trial % 38));
            QVERIFY(total(sums) == std::ldexp(double(exact), lowest));
        }
    }

    void aRowCanBeTakenOutAgain() {
        const std::vector<float> values{1e30F, 0.1F, -FLT_MAX, 0.2F, FLT_TRUE_MIN};
        ClusterSums sums = sumColumn(values);
        for (const int index : {0, 2, 4})
            sums.add(0, &values[index], -1);
        QCOMPARE(sums.count(0), 2);
        QVERIFY(total(sums) == double(0.1F) + double(0.2F));
    }

    void limbsFollowTheExponentRange() {
        QCOMPARE(sumColumn({0, 1, 255}).layout().formats[0].limbCount, 1);
        QCOMPARE(sumColumn({0, 0}).layout().formats[0].limbCount, 1);
        QCOMPARE(sumColumn(test::normalRows(1'000'000, 1, 1).values).layout().formats[0].limbCount,
                 2);
        QCOMPARE(sumColumn({FLT_MAX, FLT_TRUE_MIN}).layout().formats[0].limbCount, 7);
    }

    void valuesThatAreNotFiniteAreRefused() {
        QVERIFY_THROWS_EXCEPTION(Error, sumColumn({1, NAN}));
        QVERIFY_THROWS_EXCEPTION(Error, sumColumn({-INFINITY, 1}));
    }
};

LLOYDSCOPE_SUITE(ArithmeticTest)
#include "ArithmeticTest.moc"
