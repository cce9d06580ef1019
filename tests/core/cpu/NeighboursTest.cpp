// The engine has members of this name, which Qt defines as a macro.
#undef slots

#include "core/neighbours/Neighbours.h"
#include "core/neighbours/CellSearch.h"
#include "tests/core/cpu/EachTarget.h"
#include "tests/core/cpu/HardRows.h"
#include "tests/support/Messages.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <QTest>

#include <cmath>

using namespace lloydscope;
using namespace lloydscope::test;

namespace {

Neighbours neighboursOf(const Matrix& rows, const Matrix* queries, int count, EngineKind engine,
                        int threads = 0) {
    Monitor monitor;
    return findNeighbours(rows, queries, count, {.engine = engine, .threads = threads}, monitor);
}

/// The first instruction set on which the search differs from the reference; else empty.
QString faultyTarget(const Matrix& rows, const Matrix* queries, int count) {
    const Neighbours expected = neighboursOf(rows, queries, count, EngineKind::Reference);
    QString first;
    int threads = 0;
    forEachTarget([&](const char* target) {
        if (first.isEmpty() &&
            neighboursOf(rows, queries, count, EngineKind::Cpu, threads++ % 2) != expected)
            first = target;
    });
    return first;
}

} // namespace

class NeighboursTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void listsAreNearestFirstWithTiesToTheLowerRow() {
        const std::vector<float> line{0, 3, 1, 1, 2};
        for (const EngineKind engine : {EngineKind::Reference, EngineKind::Auto}) {
            const Neighbours found = neighboursOf({line.data(), 5, 1}, nullptr, 2, engine);
            QCOMPARE(found.rows, (Buffer<std::int32_t>{2, 3, 4, 2, 3, 0, 2, 0, 1, 2}));
            QCOMPARE(found.squares, (Buffer<double>{1, 1, 1, 4, 0, 1, 0, 1, 1, 1}));
            const Matrix query(&line[2], 1, 1);
            QCOMPARE(neighboursOf({line.data(), 5, 1}, &query, 5, engine).rows,
                     (Buffer<std::int32_t>{2, 3, 0, 4, 1}));
        }
    }

    void hardRowsGetTheReferencesNeighbours_data() {
        QTest::addColumn<QString>("kind");
        for (const char* kind : hardKinds)
            QTest::newRow(kind) << kind;
    }
    void hardRowsGetTheReferencesNeighbours() {
        QFETCH(const QString, kind);
        for (const int columns : {2, 11}) {
            const Sample data = hardRows(kind, 1400, columns);
            QCOMPARE(faultyTarget(data.matrix(), nullptr, 16), "");
            const Matrix queries = data.matrix().slice(1000, 400);
            QCOMPARE(faultyTarget(data.matrix().slice(0, 1200), &queries, 3), "");
        }
    }

    void randomProblemsGetTheReferencesNeighbours() {
        for (std::uint64_t seed = 0; seed < 8; ++seed) {
            const Problem problem = randomProblem(seed);
            const Matrix rows =
                problem.data.matrix().slice(0, std::min<std::int64_t>(400, problem.data.rows()));
            const int count = int(std::min<std::int64_t>(1 + seed * 109 % 256, rows.rows - 1));
            if (count > 0)
                QVERIFY2(faultyTarget(rows, nullptr, count).isEmpty(), problem.description.c_str());
        }
    }

    void longRowsFewQueriesAndEveryType() {
        const Sample wide = blobRows(270, 300, 4, 1, 6);
        QCOMPARE(faultyTarget(wide.matrix(), nullptr, Neighbours::most), "");
        const Sample bytes =
            uniformRows(1500, 10, 7).map([](float x) { return std::floor(9 * x); });
        const Sample far = normalRows(3, 10, 8).map([](float x) { return 1e20 * x; });
        const Matrix queries = far.matrix();
        QCOMPARE(faultyTarget(bytes.matrix(), &queries, 7), "");
        const Neighbours expected = neighboursOf(bytes.matrix(), nullptr, 7, EngineKind::Reference);
        for (const ElementType type :
             {ElementType::UInt8, ElementType::Float16, ElementType::Float64})
            QVERIFY(neighboursOf(HostMatrix(bytes.matrix(), type), nullptr, 7, EngineKind::Auto) ==
                    expected);
    }

    void aMillionEqualRowsMeetOnlyTheFirstOfThem() {
        // Measuring every pair would outlast the test's time limit many times over.
        const std::vector<float> equal(8'000'000, 2);
        const Neighbours found =
            neighboursOf({equal.data(), 1'000'000, 8}, nullptr, 2, EngineKind::Auto);
        QVERIFY(std::ranges::equal(found.rowsOf(1), std::array{0, 2}));
        QVERIFY(std::ranges::equal(found.rowsOf(999'999), std::array{0, 1}));
    }

    void theNearCellsHoldMostNeighboursAndTheSameEverywhere() {
        const Sample data = blobRows(8000, 12, 30, 0.5F, 9);
        const Neighbours exact = neighboursOf(data.matrix(), nullptr, 10, EngineKind::Auto);
        std::vector<Neighbours> all;
        Monitor monitor;
        forEachTarget([&](const char*) {
            Workers workers(int(all.size()) % 2);
            all.push_back(searchNearCells(data.matrix(), nullptr, 10, workers, monitor));
        });
        QCOMPARE(std::ranges::count(all, all.front()), std::ssize(all));
        int same = 0;
        for (std::int64_t row = 0; row < data.rows(); ++row)
            same += std::ranges::equal(exact.rowsOf(row), all.front().rowsOf(row)) ? 1 : 0;
        QCOMPARE_GT(same, 7650);
    }

    void whatCannotBeFoundIsRefused() {
        Sample data = normalRows(20, 2, 1);
        const Matrix narrow(data.values.data(), 4, 1);
        VERIFY_REFUSES(neighboursOf(data.matrix(), nullptr, 20, EngineKind::Auto),
                       "at most 19 neighbours");
        VERIFY_REFUSES(neighboursOf(data.matrix(), nullptr, 0, EngineKind::Auto), "from 1 to 256");
        VERIFY_REFUSES(neighboursOf(data.matrix(), &narrow, 1, EngineKind::Auto), "have 1 column");
        data.values[7] = NAN;
        for (const EngineKind engine : {EngineKind::Reference, EngineKind::Auto})
            VERIFY_REFUSES(neighboursOf(data.matrix(), nullptr, 2, engine), "NaN");
    }

    void aSearchReportsAndCanBeCancelled() {
        const Sample data = normalRows(5000, 20, 2);
        double reached = 0;
        Monitor monitor([&](Phase phase, double fraction) {
            reached = phase == Phase::Searching ? fraction : reached;
            if (reached > 0)
                monitor.cancel();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, findNeighbours(data.matrix(), nullptr, 5, {}, monitor));
        QVERIFY(reached > 0 && reached < 1);
    }
};

LLOYDSCOPE_SUITE(NeighboursTest)

#include "NeighboursTest.moc"
