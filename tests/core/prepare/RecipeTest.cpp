#include "core/prepare/Kernels.h"
#include "core/prepare/Preview.h"
#include "core/prepare/Selection.h"
#include "tests/core/prepare/ListSource.h"
#include "tests/support/Messages.h"
#include "tests/support/Suites.h"

#include <hwy/targets.h>

#include <cmath>
#include <numbers>
#include <random>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

constexpr int genes = 240;
constexpr const char* usual = "normalize,log1p,top:220,standardize,clip:10,pca:5";

Recipe recipeOf(const char* steps, const char* missing = "drop") {
    return {"", "", "", missing, steps, "euclidean", ""};
}

Recipe choosing(const char* columns, const char* range, const char* where) {
    return {columns, range, where, "drop", "", "euclidean", ""};
}

/// Sparse, but for a few columns, with gaps in one and no value in another.
std::vector<double> counts(int rows) {
    std::mt19937 generator(1);
    std::vector<double> values;
    for (int row = 0; row < rows; ++row) {
        for (int gene = 0; gene < genes; ++gene) {
            const unsigned odds = gene % 50 == 0 ? 1 : gene % 4 == row % 4 ? 3 : 20;
            const bool isGap = gene == 9 || (gene == 3 && row % 97 == 50);
            values.push_back(isGap                     ? qQNaN()
                             : generator() % odds == 0 ? double(generator() % 9)
                                                       : 0);
        }
    }
    return values;
}

} // namespace

class RecipeTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { hwy::SetSupportedTargetsForTest(0); }

    void refusesWhatIsMisspelt() {
        checkSpelling(choosing("a, !'b,c':", "-3:", "a b>=1 AND 'c<'=x y"));
        checkSpelling(recipeOf(" Log1p, clip:2.5", "mean"));
        VERIFY_REFUSES(checkSpelling(recipeOf("normalise")), "Did you mean 'normalize'");
        VERIFY_REFUSES(checkSpelling(recipeOf("", "zero")), "drop, mean, error and keep-fill");
        VERIFY_REFUSES(checkSpelling(recipeOf("unit:2")), "takes no number");
        for (const char* steps : {"pca", "pca:0", "top:1.5", "clip:-1", "clip:nan", "top:inf"})
            VERIFY_REFUSES(checkSpelling(recipeOf(steps)), "number above 0");
        for (const char* where : {"x", "x<", "<1", "x=>1", "1<x<2", "x<1 and", "x=='a' y<2"})
            VERIFY_REFUSES(checkSpelling(choosing("", "", where)), "The condition");
        VERIFY_REFUSES(checkSpelling(choosing("a,,b", "", "")), "not a list");
        VERIFY_REFUSES(checkSpelling(choosing("'a", "", "")), "not closed");
        VERIFY_REFUSES(checkSpelling(choosing("", "400-700", "")), "colon");
    }

    void spellsAnyChoiceOfColumns() {
        SourceInfo source;
        source.columns = 11;
        for (const std::vector<std::string>& names :
             {std::vector<std::string>(),
              {"a", "a:3", "", "3", "twin", "twin", "#0", " x", "!y", "\"q\",'r'", "0"}}) {
            source.columnNames = names;
            for (int bits = 1; bits < 1 << source.columns; ++bits) {
                std::vector<std::int32_t> columns;
                for (int column = 0; column < source.columns; ++column) {
                    if ((bits >> column & 1) != 0)
                        columns.push_back(column);
                }
                Recipe recipe;
                recipe.columns = spellColumns(columns, source);
                QVERIFY2(chosenColumns(recipe, source) == columns, recipe.columns.c_str());
            }
        }
    }

    void logarithmsAreRightOverTheWholeRange() {
        std::vector<double> values{5e-324, 1, 1 - 0x1p-53, 1.7e308, std::numbers::sqrt2};
        for (int step = -2000; step < 2000; ++step)
            values.insert(values.end(), {std::pow(1.37, step), 1 + step / 2001.0});
        for (const double addend : {0, 1}) {
            std::vector<double> found = values;
            prepare::kernels().logarithms(found.data(), std::ssize(found), addend, 1);
            for (std::size_t index = 0; index < values.size(); ++index) {
                const double expected =
                    addend == 0 ? std::log(values[index]) : std::log1p(values[index]);
                QCOMPARE_LE(std::abs(found[index] - expected), 1e-15 * std::abs(expected));
            }
        }
    }

    void bitsDependOnTheValuesAlone_data() {
        QTest::addColumn<QByteArray>("steps");
        for (const char* steps :
             {"", usual, "pca:3", "standardize,unit,pca:3", "log1p,top:9,pca:3"})
            QTest::addRow("steps %s", steps) << QByteArray(steps);
    }
    void bitsDependOnTheValuesAlone() {
        QFETCH(QByteArray, steps);
        ListSource source(counts(1500), genes);
        const Recipe recipe = recipeOf(steps.data());
        const DatasetInfo expected = source.load(recipe).info;
        const std::int64_t supported = hwy::SupportedTargets();
        // Better instruction sets have lower bits.
        for (const std::int64_t best : {HWY_AVX3, HWY_AVX2, HWY_SSE2}) {
            hwy::SetSupportedTargetsForTest(supported & -best);
            source.sparse = !source.sparse;
            source.exact = best != HWY_AVX3;
            source.band += 300;
            const DatasetInfo found = source.load(recipe).info;
            QVERIFY(found.preparation == expected.preparation);
            QCOMPARE(found.contentHash, expected.contentHash);
        }
    }

    void replayTreatsEachRowByItself() {
        for (const char* steps : {"", usual, "standardize,pca:3"}) {
            ListSource source(counts(400), genes);
            for (int gene = 0; gene < genes; ++gene)
                source.shape.columnNames.push_back("gene " + std::to_string(gene));
            const Dataset fitted = source.load(recipeOf(steps, "mean"));
            QCOMPARE(source.replay(fitted.info).info.contentHash, fitted.info.contentHash);

            // The first 60 rows, backwards and with their columns backwards.
            ListSource other({source.list.rend() - 60L * genes, source.list.rend()}, genes);
            other.shape.columnNames.assign(source.shape.columnNames.rbegin(),
                                           source.shape.columnNames.rend());
            for (const bool sparse : {false, true}) {
                other.sparse = sparse;
                const Dataset replayed = other.replay(fitted.info);
                QCOMPARE(replayed.info.columnName(1), fitted.info.columnName(1));
                for (int row = 0; row < 60; ++row) {
                    const float* values = fitted.matrix.row<float>(row);
                    QVERIFY(std::equal(values, values + fitted.matrix.columns(),
                                       replayed.matrix.row<float>(59 - row)));
                }
                QCOMPARE(other.replay(replayed.info).info.contentHash, replayed.info.contentHash);
            }
            other.shape.columnNames[0] = "new";
            VERIFY_REFUSES(other.replay(fitted.info), "'gene 239'");
            VERIFY_REFUSES(ListSource({1, 2}, 2).replay(fitted.info), "has 2 columns");
        }
    }

    void replayKeepsTheShiftAndTheRowsLeftOut() {
        ListSource source({5e6 + 0.01, qQNaN(), 5e6 + 3}, 1);
        const DatasetInfo model = source.load().info;
        QCOMPARE(source.replay(model).info.contentHash, model.contentHash);
        QCOMPARE(source.replay(model, "0>5000001").info.rowsFiltered, 2);
        ListSource floats({5e6 + 2}, 1);
        floats.exact = true;
        QCOMPARE(floats.replay(model).matrix.row<float>(0)[0] + model.shift[0], 5e6 + 2);
    }

    void replayRefusesADamagedModel() {
        ListSource source(counts(100), genes);
        const DatasetInfo sound = source.load(recipeOf(usual, "mean")).info;
        std::vector<DatasetInfo> models;
        const auto copy = [&]() -> DatasetInfo& { return models.emplace_back(sound); };
        copy().preparation.columns[0] = genes;
        copy().preparation.columns[0] = 1;
        copy().preparation.fill.pop_back();
        copy().preparation.steps.pop_back();
        copy().preparation.steps[1].name = "";
        copy().preparation.steps[2].arrays["columns"].back() = 1e10;
        copy().shift[0] = qInf();
        for (std::size_t step = 0; step < sound.preparation.steps.size(); ++step) {
            for (const auto& [name, values] : sound.preparation.steps[step].arrays) {
                if (name.ends_with("variance"))
                    continue;
                copy().preparation.steps[step].arrays.erase(name);
                copy().preparation.steps[step].arrays[name].pop_back();
                copy().preparation.steps[step].arrays[name][0] = qQNaN();
            }
        }
        for (const DatasetInfo& model : models)
            VERIFY_REFUSES(source.replay(model), "damaged");
    }

    void reportsPreparingAndStopsOnCancel() {
        ListSource source(counts(500), genes);
        for (const double share : {0.0, 0.3, 0.6, 0.9}) {
            Monitor monitor([&](Phase phase, double fraction) {
                if (phase == Phase::Preparing && fraction > share)
                    monitor.cancel();
            });
            QVERIFY_THROWS_EXCEPTION(Cancelled, loadDataset(source, recipeOf(usual), monitor));
        }
    }

    void overviewSamplesALargeSource() {
        ListSource source(std::vector<double>(20'000'000, 1), 1000);
        std::fill(source.list.end() - 2'000'000, source.list.end(), 3);
        source.exact = true;
        source.band = 7;
        Monitor monitor;
        const Overview overview = takeOverview(source, 10, monitor);
        QCOMPARE_LT(overview.rowsSeen, source.shape.rows);
        QCOMPARE_LT(std::abs(overview.columns[5].mean - 1.2), 0.02);
        QCOMPARE(memoryNeeded(overview, {}), 80e6);
    }
};

LLOYDSCOPE_SUITE(RecipeTest)
#include "RecipeTest.moc"
