#include "core/prepare/Steps.h"

#include "tests/core/prepare/ListSource.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

class RowStepsTest : public QObject {
    Q_OBJECT

    static Recipe withSteps(const std::string& steps, const char* columns = "") {
        Recipe recipe;
        recipe.prepare = steps;
        recipe.columns = columns;
        return recipe;
    }

    /// Compares all columns of the rows that the recipe keeps, from dense and from sparse storage.
    static void expect(ListSource source, const Recipe& recipe, const std::vector<double>& expected,
                       const std::vector<std::int32_t>& exempt = {}) {
        for (const bool isSparse : {false, true}) {
            source.sparse = isSparse;
            const DatasetInfo info = source.load(recipe).info;
            RowSteps steps(info);
            std::vector<double> found;
            const auto collect = [&](RowBatch& batch) {
                batch.makeDense(std::vector<double>(batch.width));
                found.insert(found.end(), batch.values.begin(), batch.values.end());
            };
            Monitor monitor;
            QCOMPARE(steps.read(source, info, monitor, collect), exempt.empty());
            found.clear();
            QVERIFY(steps.read(source, info, monitor, collect));
            QCOMPARE(steps.exempt(), exempt);
            QCOMPARE(found.size(), expected.size());
            for (std::size_t index = 0; index < found.size(); ++index)
                QCOMPARE(found[index], expected[index]);
        }
    }

private slots:
    void endWhereValuesCeaseToBeAmounts_data() {
        QTest::addColumn<QString>("steps");
        QTest::addColumn<bool>("isCosine");
        QTest::addColumn<QString>("names");
        const auto add = [](const char* steps, bool isCosine, const char* names) {
            QTest::addRow("%s, %d", steps, int(isCosine)) << steps << isCosine << names;
        };
        add("normalize,log1p,top:2,standardize,clip:10,pca:2", true, "normalize, log1p");
        add("normalize,log1p,top:2", true, "normalize, log1p, unit");
        add("top:2,log10,clip:1", false, "log10");
        add("clip:5,normalize", false, "clip:5, normalize");
        add("standardize,unit", false, "");
        add("pca:2", true, "");
    }
    void endWhereValuesCeaseToBeAmounts() {
        QFETCH(const QString, steps);
        QFETCH(const bool, isCosine);
        QFETCH(const QString, names);
        Recipe recipe = withSteps(steps.toStdString());
        recipe.metric = isCosine ? "cosine" : "euclidean";
        ListSource source({1, 2, 9, 4, 4, 1, 7, 1, 3}, 3);
        QCOMPARE(RowSteps(source.load(recipe).info).names(), names.toStdString());
    }

    void scaleAllColumnsByThoseThatTheStepMet() {
        const ListSource source({1, 3, 1, 0, 8, 2, 8, 8, 0}, 3);
        expect(source, withSteps("normalize,top:1,pca:1"), {2, 6, 2, 0, 8, 2, 5, 5, 0});
        for (const Recipe& recipe : {withSteps("normalize", "0,1"), withSteps("top:2,normalize")})
            expect(source, recipe, {2, 6, 2, 0, 8, 2, 4, 4, 0});
        expect({{3, 4, 10, 0, -2, 1}, 3}, withSteps("unit", "0,1"), {0.6, 0.8, 2, 0, -1, 0.5});
        expect({{1, 3, 0, 8}, 2}, withSteps("normalize,log1p"),
               {std::log(2.5), std::log(5.5), 0, std::log(7.0)});
    }

    void keepToTheRowsOfTheRun() {
        Recipe recipe = withSteps("normalize");
        recipe.within.rows =
            std::make_shared<const std::vector<std::int64_t>>(std::vector<std::int64_t>{1, 2, 3});
        expect({{-5, 1, 1, 1, qQNaN(), 1, 0, 6}, 2}, recipe, {2, 2, 0, 4});
    }

    void gapsCountAsFilledAndStayGaps() {
        const double gap = qQNaN();
        Recipe recipe = withSteps("normalize,log1p", "0,1");
        recipe.missing = "mean";
        expect({{2, 2, gap, gap, 6, 8, 2, 0, 1}, 3}, recipe,
               {std::log(3.0), std::log(3.0), gap, gap, std::log(4.0), std::log(5.0), std::log(5.0),
                0, std::log(3.0)});
        // A row of zeros has no scale for the column that was left out.
        expect({{0, 7, 2, 6}, 2}, withSteps("normalize", "0"), {0, gap, 2, 6});
    }

    void aColumnWithoutALogarithmKeepsItsValues() {
        expect({{10, 0, 1000, -4, 100, 10, 1, 10}, 4}, withSteps("log10", "0"),
               {1, 0, 3, -4, 2, 10, 0, 10}, {1, 3});
    }
};

LLOYDSCOPE_SUITE(RowStepsTest)

#include "RowStepsTest.moc"
