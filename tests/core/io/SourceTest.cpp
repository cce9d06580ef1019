#include "core/prepare/LoadDataset.h"
#include "core/sources/Sources.h"
#include "core/sources/WholeAnnotation.h"
#include "core/sources/hdf5/Array.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <filesystem>
#include <future>
#include <numeric>
#include <random>

using namespace lloydscope;
using namespace lloydscope::test;
using hdf5::check;
using hdf5::Handle;

class SourceTest : public QObject {
    Q_OBJECT

    Monitor m_monitor;
    Folder m_folder;
    const std::string m_file = m_folder / "data.h5";

    template <typename T = double>
    static std::vector<double> read(RowSource& source, std::int64_t first, std::int64_t count) {
        std::vector<T> values(count * source.info().columns);
        source.read(first, count, values.data());
        return {values.begin(), values.end()};
    }

    std::vector<double> readAll(const std::string& path) const {
        const auto source = openRows(m_file, path);
        return read(*source, 0, source->info().rows);
    }

    std::unique_ptr<RowSource> openPlanned(const array::Plan& plan,
                                           const std::string& field = {}) const {
        const Handle dataset(H5Dopen2(hdf5::openFile(m_file), "/X", H5P_DEFAULT));
        return hdf5::openArray(dataset, {}, m_monitor, {.shown = plan, .field = field});
    }

    /// The stored position of each value, if the axes are counted through in this order.
    static std::vector<double> positionsIn(const Extent& extent, const std::vector<int>& order) {
        std::vector<double> positions{0};
        for (const int axis : order) {
            const hsize_t stride =
                std::reduce(extent.begin() + axis + 1, extent.end(), hsize_t(1), std::multiplies());
            for (const double start : std::exchange(positions, {})) {
                for (hsize_t step = 0; step < extent[axis]; ++step)
                    positions.push_back(start + double(step * stride));
            }
        }
        return positions;
    }

    static void verifyRanges(RowSource& source, const std::vector<double>& all) {
        const std::int64_t rows = source.info().rows;
        const int columns = source.info().columns;
        QVERIFY(read(source, 0, rows) == all);
        std::mt19937 generator(1);
        for (int trial = 0; trial < 20; ++trial) {
            const auto first = std::int64_t(generator() % rows);
            const auto count = std::int64_t(generator() % (rows - first + 1));
            QVERIFY(std::ranges::equal(read<float>(source, first, count),
                                       std::span(all).subspan(first * columns, count * columns)));
            const auto column = int(generator() % columns);
            std::vector<double> expected(count);
            for (std::int64_t row = 0; row < count; ++row)
                expected[row] = all[(first + row) * columns + column];
            QVERIFY(source.readColumn(column, first, count).numbers == expected);
        }
        VERIFY_REFUSES(read(source, rows, 1), "no such rows");
    }

private slots:
    void joinsPiecesOfSeveralTypes() {
        using Texts = std::vector<std::string>;
        const auto piece = [](std::int64_t first, std::int64_t count) {
            if (first == 0)
                return Annotation{Annotation::Type::Integer, {}, std::vector(count, first + 7), {}};
            return Annotation{Annotation::Type::Text,
                              {"unused", "7", "a"},
                              std::vector<std::int64_t>(count, count == 1 ? 1 : 2),
                              {}};
        };
        const std::int64_t rows = (1 << 18) + 1;
        const Annotation whole = readWholeAnnotation(piece, rows, m_monitor);
        QCOMPARE(whole.size(), rows);
        QCOMPARE(whole.categories, (Texts{"7", "a"}));
        QCOMPARE((Texts{whole.text(0), whole.text(rows - 2), whole.text(rows - 1)}),
                 (Texts{"7", "a", "7"}));
    }

    void readsEveryNumberType_data() {
        QTest::addColumn<hid_t>("type");
        QTest::addColumn<std::vector<double>>("values");
        QTest::addColumn<bool>("exact");
        const auto add = [](const char* name, hid_t little, hid_t big,
                            const std::vector<double>& values, bool exact) {
            QTest::addRow("%s little", name) << little << values << exact;
            QTest::addRow("%s big", name) << big << values << exact;
        };
        add("int8", H5T_STD_I8LE, H5T_STD_I8BE, {-128, 127}, true);
        add("uint8", H5T_STD_U8LE, H5T_STD_U8BE, {1, 255}, true);
        add("int16", H5T_STD_I16LE, H5T_STD_I16BE, {-32768, 258}, true);
        add("uint16", H5T_STD_U16LE, H5T_STD_U16BE, {1, 65535}, true);
        add("int32", H5T_STD_I32LE, H5T_STD_I32BE, {-16'777'217, 3}, false);
        add("uint32", H5T_STD_U32LE, H5T_STD_U32BE, {1, 4'294'967'295}, false);
        add("int64", H5T_STD_I64LE, H5T_STD_I64BE, {-0x1p52 - 1, 3}, false);
        add("uint64", H5T_STD_U64LE, H5T_STD_U64BE, {1, 0x1.8p63}, false);
        add("float16", H5T_IEEE_F16LE, H5T_IEEE_F16BE, {-65504, 0x1p-24}, true);
        add("float32", H5T_IEEE_F32LE, H5T_IEEE_F32BE, {-1.5, 0x1p100}, true);
        add("float64", H5T_IEEE_F64LE, H5T_IEEE_F64BE, {0.1, -1e300}, false);
        QTest::newRow("long double") << H5T_NATIVE_LDOUBLE << std::vector{0.1, -1e300} << false;
    }
    void readsEveryNumberType() {
        QFETCH(hid_t, type);
        QFETCH(std::vector<double>, values);
        FileWriter(m_file).add("/X", {1, 2}, values, type);
        const auto source = openRows(m_file, "/X");
        QTEST(source->isExactInFloat(), "exact");
        QCOMPARE(read(*source, 0, 1), values);
        if (source->isExactInFloat())
            QCOMPARE(read<float>(*source, 0, 1), values);
    }

    void narrowTypesStayNarrow() {
        using enum ElementType;
        const std::vector<double> values{1, 2, 3, 96, 0, 7};
        for (const auto& [stored, type] :
             {std::pair(H5T_STD_U8LE, UInt8), std::pair(H5T_STD_I8LE, Int8),
              std::pair(H5T_IEEE_F16BE, Float16), std::pair(H5T_FLOAT_BFLOAT16LE, BFloat16),
              std::pair(H5T_STD_I16LE, Float32)}) {
            FileWriter(m_file).add("/X", {3, 2}, values, stored);
            const auto source = openRows(m_file, "/X");
            Monitor monitor;
            Recipe recipe;
            const Dataset whole = loadDataset(*source, recipe, monitor);
            QCOMPARE(whole.matrix.type(), type);
            QCOMPARE(whole.matrix.toDoubles(), values);
            QCOMPARE(openFeed(*source, whole.info)->load({0, 3}, monitor), whole.matrix);

            recipe.columns = "1";
            const Dataset part = loadDataset(*source, recipe, monitor);
            QCOMPARE(part.matrix.type(), type);
            QCOMPARE(part.matrix.toDoubles(), (std::vector<double>{2, 96, 7}));
            recipe.prepare = "log1p";
            QCOMPARE(loadDataset(*source, recipe, monitor).matrix.type(), Float32);
        }
    }

    void readsBoolAndArrayTypes() {
        {
            FileWriter file(m_file);
            const Handle boolean(H5Tenum_create(H5T_NATIVE_INT8));
            const std::int8_t bits[] = {0, 1, 1};
            check(H5Tenum_insert(boolean, "FALSE", &bits[0]));
            check(H5Tenum_insert(boolean, "TRUE", &bits[1]));
            check(H5Dwrite(file.declare("/bool", {3}, boolean), boolean, H5S_ALL, H5S_ALL,
                           H5P_DEFAULT, bits));
            const Handle triple(H5Tarray_create2(H5T_NATIVE_DOUBLE, 1, Extent{3}.data()));
            check(H5Dwrite(file.declare("/triples", {2, 2}, triple), triple, H5S_ALL, H5S_ALL,
                           H5P_DEFAULT, counting(12).data()));
        }
        QCOMPARE(readAll("/bool"), (std::vector<double>{0, 1, 1}));
        QCOMPARE(read<float>(*openRows(m_file, "/bool"), 1, 2), (std::vector<double>{1, 1}));
        QCOMPARE(read(*openRows(m_file, "/triples"), 1, 2),
                 (std::vector<double>{3, 4, 5, 6, 7, 8}));
    }

    void readsAnyRowRange_data() {
        QTest::addColumn<Extent>("extent");
        QTest::addColumn<Extent>("chunk");
        QTest::addColumn<int>("blockRows");
        QTest::newRow("vector") << Extent{1000} << Extent{7} << 7;
        QTest::newRow("contiguous") << Extent{3, 70'000, 5} << Extent{} << 1;
        QTest::newRow("very wide") << Extent{2, 600'000} << Extent{} << 1;
        QTest::newRow("by column") << Extent{200'000, 4} << Extent{200'000, 1} << 200'000;
        QTest::newRow("tiny chunks") << Extent{90, 50} << Extent{1, 2} << 1;
        QTest::newRow("frames") << Extent{5, 12, 6} << Extent{1, 4, 6} << 4;
        QTest::newRow("five axes") << Extent{3, 4, 1, 5, 7} << Extent{2, 3, 1, 2, 4} << 40;
    }
    void readsAnyRowRange() {
        QFETCH(Extent, extent);
        QFETCH(Extent, chunk);
        const auto all = counting(H5Sget_simple_extent_npoints(hdf5::makeSpace(extent)));
        FileWriter(m_file).add("/X", extent, all, H5T_IEEE_F32LE, chunk);
        const auto source = openRows(m_file, "/X");
        QTEST(int(source->blockRows()), "blockRows");
        QCOMPARE(hsize_t(source->info().columns), extent.size() > 1 ? extent.back() : 1);
        verifyRanges(*source, all);
    }

    void readsAlongAnyAxis_data() {
        QTest::addColumn<Extent>("extent");
        QTest::addColumn<Extent>("chunk");
        QTest::addColumn<int>("precision");
        QTest::newRow("contiguous") << Extent{300, 1100} << Extent{} << 32;
        QTest::newRow("contiguous cube") << Extent{40, 3, 1500} << Extent{} << 32;
        QTest::newRow("chunks") << Extent{9, 1, 10, 11} << Extent{4, 1, 3, 5} << 32;
        QTest::newRow("through libhdf5") << Extent{9, 10, 11} << Extent{4, 3, 5} << 24;
    }
    void readsAlongAnyAxis() {
        QFETCH(Extent, extent);
        QFETCH(Extent, chunk);
        QFETCH(int, precision);
        const Handle type(H5Tcopy(H5T_STD_I32LE));
        check(H5Tset_precision(type, precision));
        const auto all = counting(H5Sget_simple_extent_npoints(hdf5::makeSpace(extent)));
        FileWriter(m_file).add("/X", extent, all, type, chunk);
        const int rank = int(extent.size());
        for (int choice = 0; choice < 2 * rank; ++choice) {
            const array::Plan plan{.isReversed = choice >= rank, .columnAxis = choice % rank};
            std::vector<int> order(rank);
            std::iota(order.begin(), order.end(), 0);
            if (plan.isReversed)
                std::ranges::reverse(order);
            const auto columns = order.begin() + choice % rank;
            std::rotate(columns, columns + 1, order.end());
            verifyRanges(*openPlanned(plan), positionsIn(extent, order));
        }
        const auto images = openPlanned({.columnAxes = 2});
        QCOMPARE(hsize_t(images->info().columns), extent[rank - 2] * extent[rank - 1]);
        verifyRanges(*images, all);
    }

    void readsAFieldOfRecords_data() {
        QTest::addColumn<bool>("isChunked");
        QTest::addColumn<bool>("hasText");
        QTest::newRow("contiguous") << false << false;
        QTest::newRow("chunks") << true << false;
        QTest::newRow("beside text of any length") << true << true;
    }
    void readsAFieldOfRecords() {
        QFETCH(bool, isChunked);
        QFETCH(bool, hasText);
        const auto recordsOf = [](std::size_t bytes, std::size_t offset, hid_t number) {
            Handle type(H5Tcreate(H5T_COMPOUND, bytes));
            const Handle triple(H5Tarray_create2(number, 1, Extent{3}.data()));
            check(H5Tinsert(type, "xyz", offset, triple));
            return type;
        };
        const Handle stored = recordsOf(21, 9, H5T_IEEE_F32BE);
        const Handle text(H5Tcreate(H5T_STRING, hasText ? H5T_VARIABLE : 8));
        check(H5Tinsert(stored, "name", 0, text));
        const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        if (isChunked) {
            check(H5Pset_chunk(creation, 1, Extent{7}.data()));
            check(H5Pset_shuffle(creation));
        }
        check(H5Dwrite(FileWriter(m_file).declare("/X", {50}, stored, creation),
                       recordsOf(24, 0, H5T_NATIVE_DOUBLE), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                       counting(150).data()));
        verifyRanges(*openPlanned({}, "xyz"), counting(150));
        verifyRanges(*openPlanned({.isReversed = true}, "xyz"), positionsIn({50, 3}, {1, 0}));
    }

    void readsRangesOfAVectorAsIntegers() {
        FileWriter(m_file).add("/X", {1, 5}, {-0x1p40, -3, 7, 0x1p40, 9}, H5T_STD_I64BE, {1, 2});
        const Handle dataset(H5Dopen2(hdf5::openFile(m_file), "/X", H5P_DEFAULT));
        hdf5::RangeReader reader(dataset, m_monitor);
        QCOMPARE(reader.size(), 5);
        std::vector<std::int32_t> narrow(4);
        reader.read(0, 4, narrow.data());
        QCOMPARE(narrow, (std::vector{INT32_MIN, -3, 7, INT32_MAX}));
        std::vector<std::int64_t> wide(2);
        reader.read(3, 2, wide.data());
        QCOMPARE(wide, (std::vector<std::int64_t>{1LL << 40, 9}));
        VERIFY_REFUSES(reader.read(4, 2, wide.data()), "too short");
    }

    void namesWhyADatasetCannotBeOpened() {
        FileWriter(m_file).addText("/g/names");
        VERIFY_REFUSES(openRows(m_file, "/g/x/y"), "data.h5 has no dataset /g/x/y");
        VERIFY_REFUSES(openRows(m_file, "/g/names/y"), "has no dataset /g/names/y");
        VERIFY_REFUSES(openRows(m_file, "g//names"), "Cannot use /g/names in");
        VERIFY_REFUSES(openRows(m_file, "/g/names"), "it holds text");
        VERIFY_REFUSES(openRows(m_file, "/g"), "Cannot use /g in");
    }

    void namesAMissingFilter() {
        // Ids from 256 to 511 are set aside for tests.
        const H5Z_class2_t filter{H5Z_CLASS_T_VERS,
                                  300,
                                  1,
                                  1,
                                  "squeeze; see its manual",
                                  nullptr,
                                  nullptr,
                                  [](unsigned, std::size_t, const unsigned*, std::size_t bytes,
                                     std::size_t*, void**) { return bytes > 16 ? bytes : 0; }};
        check(H5Zregister(&filter));
        {
            FileWriter file(m_file);
            for (const auto& [path, chunk] : {std::pair("/used", 8), std::pair("/skipped", 2)}) {
                const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
                check(H5Pset_chunk(creation, 1, Extent{hsize_t(chunk)}.data()));
                check(H5Pset_filter(creation, filter.id, H5Z_FLAG_OPTIONAL, 0, nullptr));
                check(H5Dwrite(file.declare(path, {8}, H5T_IEEE_F32LE, creation), H5T_NATIVE_DOUBLE,
                               H5S_ALL, H5S_ALL, H5P_DEFAULT, counting(8).data()));
            }
        }
        check(H5Zunregister(filter.id));
        VERIFY_REFUSES(openRows(m_file, "/used"), "needs the filter squeeze (id 300)");
        QCOMPARE(readAll("/skipped"), counting(8));
    }

    void refusesAVirtualDatasetWithoutItsSource() {
        const std::string part = m_folder / "100% part.h5";
        FileWriter(part).add("/values", {4, 2});
        FileWriter(m_file)
            .addVirtual("/near", {4, 2}, "100%% part.h5", "/values")
            .addVirtual("/moved", {4, 2}, m_folder / "old/100%% part.h5", "/values")
            .addVirtual("/nested", {4, 2}, ".", "/near")
            .addVirtual("/renamed", {4, 2}, "100%% part.h5", "/old")
            .addVirtual("/loop", {4, 2}, ".", "/loop");
        for (const char* path : {"/near", "/moved", "/nested"})
            QCOMPARE(readAll(path), counting(8));
        VERIFY_REFUSES(openRows(m_file, "/renamed"), "source /old in 100% part.h5");
        VERIFY_REFUSES(openRows(m_file, "/loop"), "form a loop");
        std::filesystem::remove(part);
        for (const char* path : {"/near", "/moved", "/nested"})
            VERIFY_REFUSES(openRows(m_file, path), "100% part.h5 is missing");
    }

    void noticesDamage() {
        FileWriter(m_file).add("/X", {9000, 2}, counting(18'000), H5T_IEEE_F32LE, {9000, 2});
        QByteArray bytes = bytesOf(m_file);
        writeBytes(m_file, bytes.replace(bytes.size() - 500, 4, "oops"));
        VERIFY_REFUSES(readAll("/X"), "Cannot read /X in");

        for (const Extent& chunk : {Extent{}, Extent{9000, 1}}) {
            FileWriter(m_file).add("/X", {9000, 2}, counting(18'000), H5T_IEEE_F32LE, chunk);
            const auto source = openRows(m_file, "/X");
            std::filesystem::resize_file(m_file, 9000);
            VERIFY_REFUSES(read(*source, 0, 9000), "cut short");
        }
    }

    void cancelsWithinARead() {
        FileWriter(m_file).add("/X", {4, 2});
        Monitor monitor;
        const auto source = openSource({m_file, "/X"}, monitor);
        monitor.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, read(*source, 0, 4));
    }

    void servesSeveralThreads() {
        const auto all = counting(4000);
        FileWriter(m_file).add("/X", {1000, 4}, all, H5T_IEEE_F32LE, {10, 4});
        const auto work = [&] {
            bool right = true;
            for (int round = 0; round < 50; ++round) {
                right &= readAll("/X") == all;
                right &= errorOf([&] { readAll("/Y"); }).contains("no dataset /Y");
            }
            return right;
        };
        auto first = std::async(std::launch::async, work);
        auto second = std::async(std::launch::async, work);
        QVERIFY(work() && first.get() && second.get());
    }
};

LLOYDSCOPE_SUITE(SourceTest)
#include "SourceTest.moc"
