#include "core/raster/Colouring.h"
#include "tests/app/Models.h"
#include "tests/support/Suites.h"

#include <QImage>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include <sys/resource.h>

namespace lloydscope {

/// The `lloydscope` program and its flags.
class ProgramTest : public QObject {
    Q_OBJECT

    /// The exit status, or -1 for a crash or a hang.
    int launch(const QString& arguments, bool withDisplay = true, rlim_t fileBytes = 0) {
        QProcess process;
        if (fileBytes > 0) {
            process.setChildProcessModifier(
                [limit = rlimit{fileBytes, fileBytes}] { setrlimit(RLIMIT_FSIZE, &limit); });
        }
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"}) {
            if (!withDisplay)
                environment.remove(name);
        }
        process.setProcessEnvironment(environment);
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.setWorkingDirectory(m_folder.path());
        process.start(QCoreApplication::applicationDirPath() + "/lloydscope",
                      QProcess::splitCommand(arguments));
        const bool ended = process.waitForFinished(test::patienceMs);
        m_output = process.readAll();
        return ended && process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
    }

    int pixelsOfCluster(const QString& file, int cluster) const {
        const QImage image = QImage(m_folder.filePath(file)).convertedTo(QImage::Format_RGB32);
        const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
        return int(std::count(pixels, pixels + image.sizeInBytes() / 4, clusterColour(cluster)));
    }

    QTemporaryDir m_folder;
    QByteArray m_output;

private slots:
    void initTestCase() { test::writePointsFile(m_folder.filePath("points.h5"), 3000); }

    void takesAScreenshot() {
        QCOMPARE(launch("points.h5 --dataset points -k 4 --run --iteration 2 --screenshot a.png"),
                 0);
        // More than the table's swatch and bar could account for.
        for (int cluster = 0; cluster < 4; ++cluster)
            QCOMPARE_GT(pixelsOfCluster("a.png", cluster), 1500);
        QCOMPARE(pixelsOfCluster("a.png", 4), 0);
    }

    void changesOnlyTheNamedPartsOfTheRecipe() {
        test::writeTableFile(m_folder.filePath("table.csv"), 60);
        QCOMPARE(launch("table.csv --where kind==a -k 31 --run --screenshot no.png"), 1);
        QVERIFY2(m_output.contains("30 rows"), m_output.constData());

        // The identifier starts at 0, which has no logarithm.
        QString numbered = "id,size\n";
        for (int row = 0; row < 60; ++row)
            numbered += QString("%1,%2\n").arg(row).arg(1.5 + row % 13);
        test::writeContents(m_folder.filePath("numbered.csv"), numbered.toUtf8());
        QCOMPARE(launch("numbered.csv --prepare log10 --run --preview --screenshot d.png"), 0);
        QCOMPARE(pixelsOfCluster("d.png", 1), 0);
        QCOMPARE(launch("numbered.csv --prepare log10 --columns= --screenshot e.png"), 1);
        QVERIFY2(m_output.contains("'id'"), m_output.constData());
    }

    void givesAnExampleItsK() {
        QCOMPARE(launch("--example iris --run --screenshot b.png"), 0);
        QCOMPARE_GT(pixelsOfCluster("b.png", 2), 0);
        QCOMPARE(pixelsOfCluster("b.png", 3), 0);
    }

    void needsNoDisplayForHelp() {
        QCOMPARE(launch("--help", false), 0);
        QVERIFY(m_output.contains("--screenshot"));
        QCOMPARE(launch("points.h5", false), 1);
        QVERIFY(m_output.contains("lloydscope-cli"));
    }

    void refuses_data() {
        QTest::addColumn<int>("status");
        QTest::addColumn<QByteArray>("cause");
        const auto row = [](const char* arguments, int status, const char* cause) {
            QTest::newRow(arguments) << status << QByteArray(cause);
        };
        row("--colour", 2, "colour");
        row("points.h5 -k 0", 2, "-k");
        row("points.h5 -k many", 2, "many");
        row("points.h5 --example iris", 2, "either");
        row("points.h5 --prepare polish", 2, "polish");
        row("points.h5 --missing guess", 2, "guess");
        row("points.h5 --dataset a/x --dataset b/y", 2, "one group");
        row("--where total>0", 2, "FILE");
        row("points.h5 --where weight>0", 1, "weight");
        row("points.h5 --feature-axis 5", 1, "axis");
        row("points.h5 points.h5 -k 6001 --run", 1, "6,000 rows");
        row("--run", 2, "FILE");
        row("--example roses", 2, "iris");
        row("absent.h5", 1, "absent.h5");
        row("points.h5 --dataset /name", 1, "text");
        row("points.h5 -k 3001 --run", 1, "3,000 rows");
        row("points.h5 --run --iteration 999", 1, "iteration 999");
        row("points.h5 --iteration 1", 1, "no run");
    }
    void refuses() {
        QFETCH(const int, status);
        QFETCH(const QByteArray, cause);
        QCOMPARE(launch(QTest::currentDataTag() + QString(" --screenshot no.png")), status);
        QVERIFY2(m_output.contains(cause), m_output.constData());
        QVERIFY(!QFile::exists(m_folder.filePath("no.png")));
    }

    void outlivesALimitOnFileSize() {
        QCOMPARE(launch("--screenshot large.png", true, 8192), 1);
        QVERIFY2(m_output.contains("large.png"), m_output.constData());
        QVERIFY(!QFile::exists(m_folder.filePath("large.png")));
    }

    void takesReadOptions() {
        test::writeContents(m_folder.filePath("turned.csv"),
                            "gene,\xE9,b,c,d\nx,1,2,8,9\ny,2,1,9,7\n");
        QCOMPARE(launch("turned.csv --screenshot read.png"), 1);
        QVERIFY2(m_output.contains("--encoding"), m_output.constData());
        // Only the turned table has four rows.
        QCOMPARE(launch("turned.csv --encoding windows-1252 --header 1 --feature-axis 0 -k 4 --run "
                        "--screenshot read.png"),
                 0);
        QCOMPARE(launch("turned.csv --header 0"), 2);
    }

    void replacesOnlyItsOwnScreenshot() {
        test::writeContents(m_folder.filePath("own.png"), "theirs");
        QCOMPARE(launch("--screenshot own.png"), 1);
        QVERIFY2(m_output.contains("--force"), m_output.constData());
        QCOMPARE(test::contents(m_folder.filePath("own.png")), "theirs");
        QCOMPARE(launch("--screenshot own.png --force"), 0);
        QCOMPARE(QImage(m_folder.filePath("own.png")).text("Software"), "Lloydscope screenshot");
        QCOMPARE(launch("--screenshot own.png"), 0);
    }

    void refusesAnUnwritableScreenshot() {
        QCOMPARE(launch("--screenshot table.csv"), 2);
        QVERIFY2(m_output.contains(".png"), m_output.constData());
        QCOMPARE(launch("--screenshot gone/c.png"), 1);
        QVERIFY2(m_output.contains("gone/c.png"), m_output.constData());
    }
};

LLOYDSCOPE_SUITE(ProgramTest)

} // namespace lloydscope

#include "ProgramTest.moc"
