#include "core/sources/Sources.h"
#include "core/sources/hdf5/Objects.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace lloydscope;
using namespace lloydscope::test;
using hdf5::check;
using hdf5::Handle;

class CatalogueTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    const std::string m_file = m_folder / "données 1.h5";

    Catalogue catalogue() const {
        Monitor monitor;
        return readCatalogue(m_file, monitor);
    }

    /// "path rows x columns problem" for each entry.
    QStringList lines() const {
        QStringList all;
        for (const CatalogueEntry& entry : catalogue().entries) {
            all << QString("%1 %2x%3 %4")
                       .arg(entry.path.c_str(), QString::number(entry.rows),
                            QString::number(entry.columns), entry.problem.c_str())
                       .trimmed();
        }
        return all;
    }

private slots:
    void listsDepthFirstWithShapesAndReasons() {
        FileWriter(m_file)
            .add("/b/cube", {2, 3, 4})
            .add("/b/ü v", {5})
            .add("/a", {})
            .add("/c", {0, 3})
            .addText("/d")
            .declare("/e", {1ULL << 40, 1ULL << 21}, H5T_STD_U8LE, [] {
                Handle creation(H5Pcreate(H5P_DATASET_CREATE));
                check(H5Pset_chunk(creation, 2, Extent{1, 1}.data()));
                return creation;
            }());
        const QString tooLong = "has 1,099,511,627,776 rows, and the limit is 1,000,000,000,000";
        QCOMPARE(lines(),
                 QStringList({"/a 0x0 is a single value", "/b 0x0", "/b/cube 6x4", "/b/ü v 5x1",
                              "/c 0x0 is empty", "/d 0x0 holds text", "/e 0x0 " + tooLong}));
        const Catalogue all = catalogue();
        QCOMPARE(all.entries[1].kind, CatalogueEntry::Kind::Group);
        QCOMPARE(all.entries[2].shape, (std::vector<std::int64_t>{2, 3, 4}));
        QCOMPARE(all.entries[2].type, "float32");
        QVERIFY(!all.isRunFile);
    }

    void listsLinksOnceAndSurvivesLoops() {
        const std::string other = m_folder / "other.h5";
        check(H5Lcreate_external(m_file.c_str(), "/", FileWriter(other).add("/g/v", {3}), "/g/back",
                                 H5P_DEFAULT, H5P_DEFAULT));
        {
            FileWriter file(m_file);
            file.add("/g/good", {4, 2});
            check(H5Lcreate_hard(file, "/g", file, "/g/self", H5P_DEFAULT, H5P_DEFAULT));
            check(H5Lcreate_soft("/g/good", file, "/alias", H5P_DEFAULT, H5P_DEFAULT));
            check(H5Lcreate_soft("/nowhere", file, "/dangling", H5P_DEFAULT, H5P_DEFAULT));
            check(H5Lcreate_soft("/loop", file, "/loop", H5P_DEFAULT, H5P_DEFAULT));
            check(H5Lcreate_external("gone.h5", "/x", file, "/lost", H5P_DEFAULT, H5P_DEFAULT));
            check(H5Lcreate_external("other.h5", "/g", file, "/out", H5P_DEFAULT, H5P_DEFAULT));
        }
        QCOMPARE(lines(), QStringList({"/alias 4x2", "/dangling 0x0 broken link to /nowhere",
                                       "/g 0x0", "/g/good 4x2", "/g/self 0x0 link to the group /g",
                                       "/loop 0x0 broken link to /loop",
                                       "/lost 0x0 broken link to gone.h5:/x", "/out 0x0",
                                       "/out/back 0x0 link to the group /", "/out/v 3x1"}));
        QCOMPARE(catalogue().likeliest, std::optional<std::size_t>(3));
        QVERIFY(catalogue().likeliestIsObvious);
        QCOMPARE(openRows(m_file, "alias")->info().rows, 4);
        QCOMPARE(openRows(m_file, "/out/v")->info().rows, 3);
        VERIFY_REFUSES(openRows(m_file, "/lost"), "broken link to gone.h5:/x");
    }

    void choosesTheLikeliestMatrix_data() {
        using Datasets = QMap<QString, Extent>;
        QTest::addColumn<Datasets>("datasets");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<bool>("obvious");
        QTest::newRow("benchmark")
            << Datasets{{"/train", {9, 4}}, {"/distances", {9, 9}}} << "/train" << true;
        QTest::newRow("with labels")
            << Datasets{{"/points", {9, 2}}, {"/labels", {9}}} << "/points" << true;
        QTest::newRow("lone vector") << Datasets{{"/v", {9}}} << "/v" << true;
        QTest::newRow("two tables") << Datasets{{"/a", {9, 2}}, {"/b", {9, 3}}} << "/b" << false;
        QTest::newRow("long vector") << Datasets{{"/a", {3, 3}}, {"/v", {99}}} << "/a" << false;
        QTest::newRow("vectors") << Datasets{{"/g/x", {9}}, {"/g/y", {9}}} << "/g" << true;
        QTest::newRow("vectors in the root") << Datasets{{"/x", {9}}, {"/y", {9}}} << "/" << true;
        Datasets sparse{{"/X/data", {5}}, {"/X/indices", {5}}, {"/X/indptr", {4}}};
        QTest::newRow("sparse") << sparse << "" << false;
        sparse["/obsm/X_pca"] = {3, 2};
        QTest::newRow("beside sparse") << sparse << "/obsm/X_pca" << false;
    }
    void choosesTheLikeliestMatrix() {
        using Datasets = QMap<QString, Extent>;
        QFETCH(Datasets, datasets);
        {
            FileWriter file(m_file);
            file.addText("/names");
            for (const auto& [path, extent] : datasets.asKeyValueRange())
                file.add(path.toStdString(), extent);
        }
        const Catalogue all = catalogue();
        QTEST(QString::fromStdString(all.likeliest ? all.entries[*all.likeliest].path : ""),
              "expected");
        QTEST(all.likeliestIsObvious, "obvious");
    }

    void prefersMeasurementsToFlagsAndIndexes() {
        FileWriter(m_file)
            .add("/flags", {3, 2}, counting(6), H5T_STD_I8LE)
            .add("/index", {3, 2}, counting(6), H5T_STD_I64LE)
            .add("/values", {3, 2});
        const Catalogue all = catalogue();
        QCOMPARE(all.entries.at(all.likeliest.value_or(0)).path, "/values");
    }

    void outlinesALargeFileFirst() {
        {
            FileWriter file(m_file);
            for (int index = 0; index < 1200; ++index)
                file.declare("/v" + std::to_string(index), {2}, H5T_IEEE_F32LE);
            file.add("/a/b/c", {2});
            check(H5Lcreate_hard(file, "/a", file, "/a/self", H5P_DEFAULT, H5P_DEFAULT));
            check(H5Lcreate_soft("/nowhere", file, "/dangling", H5P_DEFAULT, H5P_DEFAULT));
        }
        Monitor monitor;
        Catalogue outline;
        const Catalogue all =
            readCatalogue(m_file, monitor, [&](Catalogue paths) { outline = std::move(paths); });
        for (const CatalogueEntry& entry : outline.entries) {
            const auto same = std::ranges::find(all.entries, entry.path, &CatalogueEntry::path);
            QVERIFY(same != all.entries.end());
            QVERIFY(entry.kind == same->kind || entry.kind == CatalogueEntry::Kind::Other);
        }
        QVERIFY(outline.entries.size() > 1200);
    }

    void namesWhyAFileCannotBeOpened() {
        Monitor monitor;
        VERIFY_REFUSES(readCatalogue(m_folder / "absent.h5", monitor),
                       "absent.h5: there is no such");
        VERIFY_REFUSES(readCatalogue(m_folder / "", monitor), "is a folder");
        FileWriter(m_file).add("/X", {100, 100});
        const QByteArray whole = bytesOf(m_file);
        for (const qsizetype size : {qsizetype(20), qsizetype(500), whole.size() - 1}) {
            writeBytes(m_file, whole.left(size));
            VERIFY_REFUSES(catalogue(), "cut short");
        }
        writeBytes(m_file, QByteArray(600, '\0'));
        VERIFY_REFUSES(catalogue(), "données 1.h5: it is not an HDF5 file");
        writeBytes(m_file, "");
        VERIFY_REFUSES(catalogue(), "it is empty");
    }

    void saysWhenAWriterHoldsTheFile() {
        const std::string held = m_folder / "held.h5";
        const Handle access(H5Pcreate(H5P_FILE_ACCESS));
        check(H5Pset_libver_bounds(access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST));
        const Handle writer(H5Fcreate(held.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
        check(H5Fflush(writer, H5F_SCOPE_LOCAL));
        // A copy is what another process would see.
        writeBytes(m_file, bytesOf(held));
        VERIFY_REFUSES(catalogue(), "in use");
    }

    void takesNoLockAndKeepsNothingOpen() {
        FileWriter(m_file).add("/X", {4, 2});
        auto source = openRows(m_file, "/X");
        const int descriptor = open(m_file.c_str(), O_RDWR);
        QCOMPARE(flock(descriptor, LOCK_EX | LOCK_NB), 0);
        source.reset();
        QCOMPARE(lines(), QStringList("/X 4x2"));
        close(descriptor);
        QCOMPARE(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_DATASET | H5F_OBJ_GROUP), 0);
    }

    void arraysAndTablesAgreeOnWhatIsComplex() {
        const auto pair = [](const char* first, const char* second, hid_t member) {
            Handle type(H5Tcreate(H5T_COMPOUND, 8));
            check(H5Tinsert(type, first, 0, member));
            check(H5Tinsert(type, second, 4, member));
            return type;
        };
        const auto listed = [&](hid_t type) {
            {
                FileWriter file(m_file);
                const hsize_t length = 2;
                const std::array<std::int32_t, 12> zeros{};
                const Handle array(H5Tarray_create2(type, 1, &length));
                for (const auto& [path, stored] :
                     {std::pair("/array", hid_t(array)), {"/plain", type}})
                    check(H5Dwrite(file.declare(path, {3}, stored), stored, H5S_ALL, H5S_ALL,
                                   H5P_DEFAULT, zeros.data()));
            }
            return lines();
        };
        const QStringList complex{"/array 0x0 holds complex numbers",
                                  "/plain 0x0 holds complex numbers"};
        QCOMPARE(listed(H5T_COMPLEX_IEEE_F32LE), complex);
        QCOMPARE(listed(pair("r", "i", H5T_IEEE_F32LE)), complex);
        QCOMPARE(listed(pair("re", "im", H5T_IEEE_F32LE)), complex);
        QCOMPARE(listed(pair("real", "imag", H5T_IEEE_F32LE)), complex);
        QCOMPARE(listed(pair("Real", "Imag", H5T_IEEE_F32LE)), complex);

        const QStringList records{"/array 0x0 holds compound[2] values", "/plain 3x2"};
        QCOMPARE(listed(pair("r", "i", H5T_STD_I32LE)), records);
        QCOMPARE(listed(pair("i", "r", H5T_IEEE_F32LE)), records);
        QCOMPARE(listed(pair("x", "y", H5T_IEEE_F32LE)), records);
    }

    void readsTextAttributesOfEveryForm() {
        const FileWriter file(m_file);
        hdf5::writeText(file, "scalar", "größe");
        hdf5::writeTexts(file, "array", {"größe"});
        const Handle type(H5Tcopy(H5T_C_S1));
        check(H5Tset_size(type, 7));
        check(H5Tset_strpad(type, H5T_STR_NULLPAD));
        hdf5::writeScalar(file, "fixed", type, "größe");
        for (const char* name : {"scalar", "array", "fixed"})
            QCOMPARE(hdf5::readText(file, name), "größe");
    }

    void canBeCancelled() {
        FileWriter(m_file).add("/X", {4, 2});
        Monitor monitor;
        monitor.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled, readCatalogue(m_file, monitor));
    }
};

LLOYDSCOPE_SUITE(CatalogueTest)
#include "CatalogueTest.moc"
