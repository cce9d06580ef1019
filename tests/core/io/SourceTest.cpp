#include "core/io/Catalogue.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <filesystem>
#include <future>
#include <random>

using namespace lloydscope;
using namespace lloydscope::test;
using hdf5::check;
using hdf5::Handle;

class SourceTest : public QObject {
    Q_OBJECT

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

private slots:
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
        FileWriter(m_file).add("/X", extent, all, H5T_STD_I32LE, chunk);
        const auto source = openRows(m_file, "/X");
        QTEST(int(source->blockRows()), "blockRows");
        const std::int64_t rows = source->info().rows;
        const int columns = source->info().columns;
        QCOMPARE(hsize_t(columns), extent.size() > 1 ? extent.back() : 1);
        QVERIFY(read(*source, 0, rows) == all);
        std::mt19937 generator(1);
        for (int trial = 0; trial < 20; ++trial) {
            const auto first = std::int64_t(generator() % rows);
            const auto count = std::int64_t(generator() % (rows - first + 1));
            QVERIFY(std::ranges::equal(read<float>(*source, first, count),
                                       std::span(all).subspan(first * columns, count * columns)));
        }
        VERIFY_REFUSES(read(*source, rows, 1), "no such rows");
    }

    void namesWhyADatasetCannotBeOpened() {
        FileWriter(m_file)
            .addText("/g/names")
            .add("/s/data", {1})
            .add("/s/indices", {1})
            .add("/s/indptr", {2});
        VERIFY_REFUSES(openRows(m_file, "/g/x/y"), "data.h5 has no dataset /g/x/y");
        VERIFY_REFUSES(openRows(m_file, "/g/names/y"), "has no dataset /g/names/y");
        VERIFY_REFUSES(openRows(m_file, "g//names"), "Cannot use /g/names in");
        VERIFY_REFUSES(openRows(m_file, "/g/names"), "it holds text");
        VERIFY_REFUSES(openRows(m_file, "/g"), "it is a group");
        VERIFY_REFUSES(openRows(m_file, "/s"), "sparse matrix");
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

        FileWriter(m_file).add("/X", {9000, 2});
        const auto source = openRows(m_file, "/X");
        std::filesystem::resize_file(m_file, 9000);
        VERIFY_REFUSES(read(*source, 0, 9000), "cut short");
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
