#include "core/export/CsvExport.h"
#include "core/io/AtomicFile.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

using namespace lloydscope;
using namespace lloydscope::test;
namespace fs = std::filesystem;

class ExportTest : public QObject {
    Q_OBJECT

    static void replace(const std::string& target, const std::string& source = {}) {
        writeAtomically(target, source, [](const std::string& file) { writeBytes(file, "new"); });
    }

    static DatasetInfo dataset() {
        DatasetInfo info;
        info.source.rows = 5;
        info.source.columns = 4;
        info.source.columnNames = {"=1+1", "a,\"b\"", " @x", "größe"};
        info.rowsLeftOut = {0, 3};
        info.shift = {5'000'000, 0, 0, 0};
        return info;
    }

    static Snapshot snapshot() {
        return {1, {1, 0, 1}, {0.25F, -2, 0, 1, 0.1F, 1e30F, -1e-40F, 1 / 3.0F}, {1, 2}};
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
        VERIFY_REFUSES(streamAtomically(folder / "out", "", failHalfWay), "broke");
        Monitor monitor;
        monitor.cancel();
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 writeLabelsCsv(folder / "out", dataset(), snapshot(), monitor));
        checkWritable(folder / "other", "");
        QCOMPARE(bytesOf(folder / "out"), "old");
        QCOMPARE(folder.names(), QStringList("out"));
    }

    void refusesTheSourceUnderAnyName() {
        const Folder folder;
        writeBytes(folder / "data", "old");
        fs::create_symlink("data", folder / "soft");
        fs::create_hard_link(folder / "data", folder / "hard");
        for (const char* name : {"data", "./data", "soft", "hard"}) {
            VERIFY_REFUSES(replace(folder / name, folder / "data"), "data comes from");
            VERIFY_REFUSES(checkWritable(folder / "data", folder / name), "data comes from");
        }
        QCOMPARE(bytesOf(folder / "data"), "old");
    }

    void refusesAnHdf5FileThatALinkMightLeadTo() {
        const Folder folder;
        FileWriter(folder / "behind.h5").add("/X", {3, 2});
        const QByteArray before = bytesOf(folder / "behind.h5");
        VERIFY_REFUSES(replace(folder / "behind.h5", folder / "links.h5"), "may hold data");
        QCOMPARE(bytesOf(folder / "behind.h5"), before);
    }

    void namesWhyATargetCannotBeWritten() {
        const Folder folder;
        QCOMPARE(mkfifo((folder / "pipe").c_str(), 0600), 0);
        fs::create_symlink("loop", folder / "loop");
        VERIFY_REFUSES(checkWritable(folder / "no/out", ""), "no/out: its folder does not exist");
        VERIFY_REFUSES(checkWritable(folder / "", ""), "is a folder");
        VERIFY_REFUSES(checkWritable(folder / "pipe", ""), "a device or a pipe");
        VERIFY_REFUSES(checkWritable(folder / "loop", ""), "symbolic links");
        VERIFY_REFUSES(checkWritable(folder / std::string(300, 'n'), ""), "too long");
        VERIFY_REFUSES(checkWritable("", ""), "empty");
    }

    void refusesAReadOnlyFile() {
        if (geteuid() == 0)
            QSKIP("Nothing is read-only for root.");
        const Folder folder;
        writeBytes(folder / "out", "old");
        fs::permissions(folder / "out", fs::perms::owner_read);
        VERIFY_REFUSES(replace(folder / "out"), "read-only");
    }

    void writesALabelForEachSourceRow() {
        const Folder folder;
        Monitor monitor;
        writeLabelsCsv(folder / "out", dataset(), snapshot(), monitor);
        QCOMPARE(bytesOf(folder / "out"), "row,label\n0,-1\n1,1\n2,0\n3,-1\n4,1\n");

        DatasetInfo large;
        large.source.rows = 300'000;
        writeLabelsCsv(folder / "out", large, {1, std::vector(300'000, 7), {}, {}}, monitor);
        QCOMPARE(bytesOf(folder / "out").count(",7\n"), 300'000);
    }

    void writesCentroidsExactlyUnderHarmlessNames() {
        const Folder folder;
        Monitor monitor;
        writeCentroidsCsv(folder / "out", dataset(), snapshot(), monitor);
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
