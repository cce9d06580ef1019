#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <algorithm>
#include <random>

using namespace lloydscope;
using namespace lloydscope::test;

class SparseTest : public QObject {
    Q_OBJECT

    static constexpr std::int64_t rows = 50;
    static constexpr std::int64_t columns = 9;

    Folder m_folder;
    const std::string m_file = m_folder / "sparse.h5";

    /// Each line has up to a dozen values, in no order and some at one position. Returns the
    /// dense matrix.
    std::vector<double> write(bool linesAreRows) {
        std::mt19937 random(1);
        std::vector<double> dense(rows * columns);
        std::vector<double> values;
        std::vector<double> indices;
        std::vector<double> offsets{0};
        for (std::int64_t line = 0; line < (linesAreRows ? rows : columns); ++line) {
            for (auto left = random() % 13; left > 0; --left) {
                const auto index = std::int64_t(random() % (linesAreRows ? columns : rows));
                indices.push_back(double(index));
                values.push_back(double(1 + random() % 9));
                dense[linesAreRows ? line * columns + index : index * columns + line] +=
                    values.back();
            }
            offsets.push_back(double(values.size()));
        }
        FileWriter(m_file)
            .add("/m/data", {values.size()}, values, H5T_IEEE_F32LE, {7})
            .add("/m/indices", {indices.size()}, indices, H5T_STD_I32LE, {5})
            .add("/m/indptr", {offsets.size()}, offsets, H5T_STD_I64LE)
            .add("/m/shape", {2}, {rows, columns}, H5T_STD_I64LE);
        return dense;
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<bool>("linesAreRows");
        QTest::newRow("CSR") << true;
        QTest::newRow("CSC") << false;
    }

    void readsAnyRangeInEveryWay() {
        QFETCH_GLOBAL(bool, linesAreRows);
        const std::vector<double> dense = write(linesAreRows);
        const auto source = openRows(m_file, "/m");
        std::mt19937 random(2);
        SparseRows found;
        SparseRows expected;
        for (int turn = 0; turn < 200; ++turn) {
            const auto first = std::int64_t(random() % rows);
            const auto count = std::int64_t(random() % (rows - first + 1));
            std::vector<float> values(count * columns, -1);
            source->read(first, count, values.data());
            QVERIFY(std::equal(values.begin(), values.end(), dense.begin() + first * columns));

            const int column = turn % columns;
            const Annotation picked = source->readColumn(column, first, count);
            QCOMPARE(picked.size(), count);
            for (std::int64_t row = 0; row < count; ++row)
                QCOMPARE(picked.number(row), dense[(first + row) * columns + column]);

            if (count == 0)
                continue;
            source->readSparse(first, count, found);
            source->RowSource::readSparse(first, count, expected);
            QCOMPARE(found.offsets, expected.offsets);
            QCOMPARE(found.columns, expected.columns);
            QCOMPARE(found.values, expected.values);
        }
        VERIFY_REFUSES(source->readSparse(rows - 1, 2, found), "no such rows");
    }

    void aCancelEndsARead() {
        QFETCH_GLOBAL(bool, linesAreRows);
        write(linesAreRows);
        Monitor monitor;
        const auto source = openSource({m_file, "/m"}, monitor);
        monitor.cancel();
        SparseRows found;
        QVERIFY_THROWS_EXCEPTION(Cancelled, source->readSparse(0, rows, found));
    }
};

LLOYDSCOPE_SUITE(SparseTest)
#include "SparseTest.moc"
