#include "core/export/Export.h"
#include "core/prepare/LoadDataset.h"
#include "core/store/AtomicFile.h"
#include "core/store/RunFile.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Suites.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>

using namespace lloydscope;
using namespace lloydscope::test;
namespace fs = std::filesystem;

class ExportTest : public QObject {
    Q_OBJECT

    static void replace(const std::string& target, const SourceAddress& source = {}) {
        streamAtomically({target, {.inputs = {source}, .force = true}}, Monitor(),
                         [](const ByteSink& append) { append("new"); });
    }

    static void check(const std::string& target, const SourceAddress& source = {}) {
        checkWritable({target, {.inputs = {source}}}, Monitor());
    }

    /// Two clusters among the four pixels of a cube, one of which has a gap. One column is left
    /// out.
    static Result clusterCube(const std::string& file) {
        FileWriter(file).add("/X", {2, 2, 2}, {0, 5, 10, 6, qQNaN(), 7, 2, 8});
        Monitor monitor;
        Recipe recipe;
        recipe.columns = "0";
        const auto dataset =
            std::make_shared<const Dataset>(loadDataset(*openRows(file, "/X"), recipe, monitor));
        const auto run = std::make_shared<const Run>(
            referenceRun(dataset->matrix.view(), {.k = 2, .init = Init::First}));
        return {dataset->info, run, run->last, dataset};
    }

private slots:
    void replacesAFileAndKeepsItsPermissions() {
        const Folder folder;
        writeBytes(folder / "out", "old");
        fs::permissions(folder / "out", fs::perms(0640));
        replace(folder / "out");
        QCOMPARE(bytesOf(folder / "out"), "new");
        QCOMPARE(fs::status(folder / "out").permissions(), fs::perms(0640));
        QCOMPARE(folder.names(), QStringList("out"));

        const mode_t mask = umask(027);
        replace(folder / std::string(255, 'n'));
        umask(mask);
        QCOMPARE(fs::status(folder / std::string(255, 'n')).permissions(), fs::perms(0640));
    }

    void writesThroughLinks() {
        const Folder folder;
        fs::create_symlink("real", folder / "link");
        for (int round = 0; round < 2; ++round) { // The link dangles at first.
            replace(folder / "link");
            QVERIFY(fs::is_symlink(folder / "link"));
            QCOMPARE(bytesOf(folder / "real"), "new");
        }
    }

    void leavesNoTraceOfAFailure() {
        const Folder folder;
        writeBytes(folder / "out", "old");
        const auto failHalfWay = [](const ByteSink& append) {
            append("half");
            throw Error("broke");
        };
        VERIFY_REFUSES(streamAtomically({folder / "out", {.force = true}}, Monitor(), failHalfWay),
                       "broke");
        check(folder / "other");
        QCOMPARE(bytesOf(folder / "out"), "old");
        QCOMPARE(folder.names(), QStringList("out"));
    }

    void refusesTheSourceUnderAnyName() {
        const Folder folder;
        writeBytes(folder / "data", "old");
        fs::create_symlink("data", folder / "soft");
        fs::create_hard_link(folder / "data", folder / "hard");
        for (const char* name : {"data", "./data", "soft", "hard"}) {
            VERIFY_REFUSES(replace(folder / name, {folder / "data", "/"}), "data comes from");
            VERIFY_REFUSES(check(folder / "data", {folder / "first", "/", {}, {folder / name}}),
                           "data comes from");
        }
        QCOMPARE(bytesOf(folder / "data"), "old");
    }

    void refusesAnHdf5FileOfSomebodyElse() {
        const Folder folder;
        FileWriter(folder / "data.h5").add("/X", {3, 2});
        const QByteArray before = bytesOf(folder / "data.h5");
        VERIFY_REFUSES(check(folder / "data.h5"), "may hold data");
        QCOMPARE(bytesOf(folder / "data.h5"), before);
    }

    void keepsAFileThatComesWhileItWrites() {
        const Folder folder;
        const auto write = [&](const ByteSink& append) {
            writeBytes(folder / "out.csv", "theirs");
            append("ours");
        };
        VERIFY_REFUSES(streamAtomically({folder / "out.csv"}, Monitor(), write), "out.new.csv");
        QCOMPARE(bytesOf(folder / "out.csv"), "theirs");
        QCOMPARE(bytesOf(folder / "out.new.csv"), "ours");
    }

    void namesWhyATargetCannotBeWritten() {
        const Folder folder;
        fs::create_symlink("loop", folder / "loop");
        VERIFY_REFUSES(check(folder / "no/out"), "no/out: its folder does not exist");
        VERIFY_REFUSES(check(folder / ""), "is a folder");
        VERIFY_REFUSES(check(folder / "loop"), "symbolic links");
        VERIFY_REFUSES(check(folder / std::string(300, 'n')), "too long");
        VERIFY_REFUSES(check(""), "empty");
    }

    void refusesAReadOnlyFile() {
        if (geteuid() == 0)
            QSKIP("Nothing is read-only for root.");
        const Folder folder;
        writeBytes(folder / "out", "old");
        fs::permissions(folder / "out", fs::perms::owner_read);
        VERIFY_REFUSES(replace(folder / "out"), "read-only");
    }

    void cancelAtAnyReportKeepsTheOldFile() {
        const Folder folder;
        const Result result = clusterCube(folder / "cube.h5");
        for (const ExportFormat& format : exportFormats()) {
            if (!format.objection(result.info.source).empty())
                continue;
            ExportRequest request{folder / "out", format.name,
                                  format.takesCluster ? std::optional(0) : std::nullopt};
            request.rules.force = true;
            int reports = 0;
            Monitor counter([&](Phase, double) { ++reports; });
            QVERIFY(exportResult(request, result, counter).empty());
            QVERIFY2(reports > 0, format.name.c_str());
            writeBytes(request.file, "old");
            for (int moment = 0; moment < reports; ++moment) {
                int left = moment;
                Monitor monitor([&](Phase, double) {
                    if (left-- == 0)
                        monitor.cancel();
                });
                QVERIFY_THROWS_EXCEPTION(Cancelled, exportResult(request, result, monitor));
                QCOMPARE(bytesOf(request.file), "old");
            }
        }
        QCOMPARE(folder.names(), (QStringList{"cube.h5", "out"}));
        QCOMPARE(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE), 0);
    }

    void savesTheRunWhateverBecameOfItsSource_data() {
        QTest::addColumn<bool>("isRewritten");
        QTest::newRow("is not there") << false;
        QTest::newRow("has changed") << true;
    }
    void savesTheRunWhateverBecameOfItsSource() {
        QFETCH(bool, isRewritten);
        const Folder folder;
        const Result result = clusterCube(folder / "cube.h5");
        Monitor monitor;
        exportResult({folder / "run.h5"}, result, monitor);
        const std::vector<double> means = readRunFile(folder / "run.h5", monitor).details.means;
        QVERIFY(means.size() == 4 && means[0] == 1 && means[2] == 10);
        QVERIFY(std::isnan(means[1]) && std::isnan(means[3]));

        fs::remove(folder / "cube.h5");
        if (isRewritten)
            FileWriter(folder / "cube.h5").add("/X", {2, 2, 2});
        const std::vector<std::string> warnings =
            exportResult({folder / "run.h5"}, result, monitor);
        QCOMPARE(warnings.size(), 1);
        VERIFY_SAYS(QString::fromStdString(warnings[0]), "lacks the cluster means");
        VERIFY_SAYS(QString::fromStdString(warnings[0]), QTest::currentDataTag());
        const Result read = readResult(folder / "run.h5", monitor);
        QVERIFY(read.shown == result.shown);
        QCOMPARE(read.details->distances, (std::vector<double>{1, 0, 1}));
        QVERIFY(read.details->means.empty());
        VERIFY_REFUSES(exportResult({folder / "out", "means"}, read, monitor),
                       QTest::currentDataTag());
    }

    void writesCentroidsExactlyUnderHarmlessNames() {
        const Folder folder;
        Result result;
        result.info.source.columns = 4;
        result.info.source.columnNames = {"=1+1", "a,\"b\"", " @x", "größe"};
        result.info.shift = {5'000'000, 0, 0, 0};
        const std::vector<float> centroids{0.25F, -2, 0, 1, 0.1F, 1e30F, -1e-40F, 1 / 3.0F};
        result.shown = {1, {1, 0, 1}, HostMatrix({centroids.data(), 2, 4}), {1, 2}};
        Monitor monitor;
        exportResult({folder / "out", "centroids"}, result, monitor);
        const QByteArrayList lines = bytesOf(folder / "out").split('\n');
        QCOMPARE(lines.size(), 4);
        QCOMPARE(lines[0], "cluster,count,'=1+1,\"a,\"\"b\"\"\",' @x,größe");
        QCOMPARE(lines[1], "0,1,5000000.25,-2,0,1");
        std::vector<double> values;
        for (const QByteArray& cell : lines[2].split(','))
            values.push_back(cell.toDouble());
        QCOMPARE(values, (std::vector<double>{1, 2, 5e6 + 0.1F, 1e30F, -1e-40F, 1 / 3.0F}));
    }
};

LLOYDSCOPE_SUITE(ExportTest)
#include "ExportTest.moc"
