#include "core/store/RunFile.h"
#include "tests/app/cli/CliProcess.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <QJsonArray>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

using namespace lloydscope;
using namespace lloydscope::test;

class CliTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    Folder m_folder;
    const std::string m_data = m_folder / "données 1:2.h5";
    const std::string m_out = m_folder / "run.h5";
    const Sample m_noise = uniformRows(20'000, 6, 1);

    Words cluster(const char* dataset, const Words& options) const {
        Words words{"cluster", m_data, "--dataset", dataset};
        words.insert(words.end(), options.begin(), options.end());
        return words;
    }

    SavedRun saved() const {
        Monitor monitor;
        return readRunFile(m_out, monitor);
    }

private slots:
    void initTestCase() {
        FileWriter(m_data)
            .add("/X", {5}, {0, 1, qQNaN(), 10, 11})
            .add("/map", {4}, {5e6 + 0.01, 5e6 + 0.02, 5e6 + 0.11, 5e6 + 0.12}, H5T_IEEE_F64LE)
            .add("/start:map", {2}, {5e6 + 0.1, 5e6}, H5T_IEEE_F64LE)
            .add("/noise", {20'000, 6}, {m_noise.values.begin(), m_noise.values.end()})
            .add("/other", {2, 2})
            .addText("/a\x1b[2J\n\xff\xc2\x9bü");
    }

    void init() { QFile::remove(QString::fromStdString(m_out)); }

    void printsHelpAndVersion() {
        CliProcess version({"--version"});
        QCOMPARE(version.status(), 0);
        QCOMPARE(version.output(), "lloydscope-cli " LLOYDSCOPE_VERSION "\n");
        CliProcess help({"cluster", "--help"});
        QCOMPARE(help.status(), 0);
        for (const OptionSpec& option : optionTable())
            VERIFY_SAYS(help.output(), ('-' + option.name + ' ').c_str());
    }

    void listsWithoutSteeringTheTerminal() {
        CliProcess text({"list", m_data});
        VERIFY_SAYS(text.output(), "/a\\x1b[2J\\x0a\\xff\\xc2\\x9bü ");
        VERIFY_SAYS(text.output().simplified(), "/noise 20,000 x 6 float32");
        VERIFY_SAYS(CliProcess(cluster("/no\x1b", {"-k", "1"})).errors(), "/no\\x1b");

        const QJsonObject list = CliProcess({"list", m_data, "--json"}).json();
        QCOMPARE(list["likeliest"], "/noise");
        QCOMPARE(list["obvious"], false);
        QCOMPARE(list["entries"][2]["problem"], "holds text");
        QCOMPARE(list["entries"][4]["shape"].toArray(), QJsonArray({20'000, 6}));
    }

    void reportsAsJson() {
        CliProcess cli(cluster(
            "/X", {"-k", "2", "--init", "first", "--engine", "reference", "--json", "-o", m_out}));
        QCOMPARE(cli.status(), 0);
        const QJsonObject report = cli.json();
        const QJsonObject expected{{"rows", 5},          {"columns", 1},
                                   {"rows_left_out", 1}, {"k", 2},
                                   {"inertia", 1},       {"engine", "reference"},
                                   {"iterations", 3},    {"stop_reason", "converged"}};
        for (const QString& key : expected.keys())
            QCOMPARE(report[key], expected[key]);
        QCOMPARE(report["seconds"].toObject().keys(),
                 QStringList({"iterations", "read", "seeding", "upload", "write"}));
        const QString warning = report["warnings"][0].toString();
        VERIFY_SAYS(warning, "1 of 5 rows");
        QCOMPARE(cli.errors(), "warning: " + warning +
                                   "\niteration 1: 4 reassignments\niteration 2: 1 reassignments"
                                   "\niteration 3: 0 reassignments\n");
        QCOMPARE(valuesOf(m_out, "/labels"), (std::vector<double>{0, 0, -1, 1, 1}));
        QCOMPARE(valuesOf(m_out, "/centroids"), (std::vector{0.5, 10.5}));
    }

    void summarisesAndWritesLabels() {
        CliProcess cli(cluster("X", {"-k", "2", "--init", "first", "-o", m_folder / "out.CSV"}));
        VERIFY_SAYS(cli.output(), "K = 2, converged after 3 iterations");
        QCOMPARE(bytesOf(m_folder / "out.CSV"),
                 "row,label,distance\n0,0,0.5\n1,0,0.5\n2,-1,\n3,1,0.5\n4,1,0.5\n");
    }

    void passesEveryOptionOn() {
        for (const bool history : {true, false}) {
            Words words{"-k7",
                        "--seed",
                        "18446744073709551615",
                        "--init=random",
                        "--tolerance",
                        "-1",
                        "--max-iterations",
                        "4",
                        "--engine",
                        "cpu",
                        "--threads",
                        "1",
                        "--device",
                        "2",
                        "-o",
                        m_out};
            if (!history)
                words.emplace_back("--no-history");
            QCOMPARE(CliProcess(cluster("/noise", words)).status(), 0);
            const Options options{7,   ~0ULL, Init::Random, -1, 4, EngineKind::Cpu, 1,
                                  {2}, 0,     history};
            QVERIFY(saved().run.options == options);
            QCOMPARE(saved().run.history.canStep(), history);
            QVERIFY(saved().run.last == referenceRun(m_noise.matrix(), options).last);
        }
    }

    void startsFromCentroidsInSourceUnits() {
        for (const std::string& start : {m_data + ":/start:map", m_out}) {
            QCOMPARE(CliProcess(cluster("/map", {"--centroids", start, "-o", m_out})).status(), 0);
            QCOMPARE(valuesOf(m_out, "/labels"), (std::vector<double>{1, 1, 0, 0}));
            QCOMPARE_LT(std::abs(valuesOf(m_out, "/centroids")[0] - 5'000'000.115), 1e-7);
            QCOMPARE(saved().run.options.init, Init::Given);
        }
    }

    void refuses_data() {
        QTest::addColumn<Words>("words");
        QTest::addColumn<int>("status");
        const auto add = [](const char* message, int status, const Words& words) {
            QTest::newRow(message) << words << status;
        };
        add("Name a subcommand", 2, {});
        add("dance", 2, {"dance"});
        add("FILE is required", 2, {"list"});
        add("with -k", 2, cluster("/X", {}));
        add("not '0'", 2, cluster("/X", {"-k", "0"}));
        add("not '2.5'", 2, cluster("/X", {"-k", "2.5"}));
        add("not 'nan'", 2, cluster("/X", {"-k", "2", "--tolerance", "nan"}));
        add("given", 2, cluster("/X", {"-k", "2", "--init", "given"}));
        add("excludes", 2, cluster("/X", {"--init", "first", "--centroids", m_out}));
        add("blur", 2, cluster("/X", {"-k", "2", "--prepare", "blur"}));
        add(".npy", 1, cluster("/X", {"-k", "2", "-o", m_folder / "out.xlsx"}));
        add("no cluster 2", 1,
            cluster("/X", {"-k", "2", "--cluster", "2", "-o", m_folder / "rows.h5"}));
        add("no such file", 1, {"list", m_folder / "absent.h5"});
        add("not an HDF5 file", 1, {"list", QCoreApplication::applicationFilePath().toStdString()});
        add("(--dataset /noise)", 1, {"cluster", m_data, "-k", "2"});
        add("has no dataset /Y", 1, cluster("/Y", {"-k", "2", "-o", m_out}));
        add("K = 5 is more than the 4 rows", 1, cluster("/X", {"-k", "5", "-o", m_out, "--force"}));
        add("data comes from", 1, cluster("/X", {"-k", "2", "-o", m_data}));
        add("does not exist", 1, cluster("/X", {"-k", "2", "-o", m_folder / "no/run.h5"}));
        add("cuda", 1, cluster("/X", {"-k", "2", "--engine", "cuda", "--device", "1000"}));
        add("are 2 x 2", 1, cluster("/X", {"--centroids", m_data + ":/other"}));
        add("K is 3", 1, cluster("/X", {"-k", "3", "--centroids", m_data + ":/map"}));
        add("Row 2 of the centroids", 1, cluster("/X", {"--centroids", m_data + ":/X"}));
    }
    void refuses() {
        QFETCH(Words, words);
        writeBytes(m_out, "old");
        CliProcess cli(words);
        QTEST(cli.status(), "status");
        VERIFY_SAYS(cli.errors(), QTest::currentDataTag());
        QVERIFY(!cli.errors().contains("HDF5-DIAG") && !cli.errors().contains("iteration 1"));
        QCOMPARE(cli.output(), "");
        QCOMPARE(bytesOf(m_out), "old");
    }

    void writesTheLastIterationWhenInterrupted() {
        for (const int signal : {SIGINT, SIGTERM}) {
            CliProcess cli(cluster("/noise", {"-k", "50", "--tolerance", "-1", "--max-iterations",
                                              "2000000000", "--json", "-o", m_out}));
            QVERIFY(cli.waitFor("iteration 2:"));
            cli.send(signal);
            QCOMPARE(cli.status(), 130);
            const Run run = saved().run;
            QCOMPARE(cli.json().value("stop_reason"), "cancelled");
            QCOMPARE(cli.json().value("iterations"), run.iterations());
            QCOMPARE(wrongLabel(m_noise.matrix(), run.last), QString());
        }
    }

    void keepsTheOldFileWhenSpaceRunsOut() {
        for (const std::string& target : {m_out, m_folder / "out.csv"}) {
            writeBytes(target, "old");
            const QStringList before = m_folder.names();
            CliProcess cli(
                cluster("/noise", {"-k", "2", "--engine", "cpu", "-o", target, "--force"}), [] {
                    const rlimit limit{10'000, 10'000};
                    setrlimit(RLIMIT_FSIZE, &limit);
                });
            QCOMPARE(cli.status(), 1);
            VERIFY_SAYS(cli.errors(), "error: Cannot write");
            QCOMPARE(bytesOf(target), "old");
            QCOMPARE(m_folder.names(), before);
        }
    }

    void refusesWhatDoesNotFitInMemory() {
        const std::string file = m_folder / "huge.h5";
        FileWriter(file).addVast("/X");
        CliProcess cli({"cluster", file, "-k", "2"});
        QCOMPARE(cli.status(), 1);
        VERIFY_SAYS(cli.errors(), "TB of memory, but only");
    }

    void drawsABarOnATerminal() {
        const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
        if (terminal < 0 || grantpt(terminal) != 0 || unlockpt(terminal) != 0)
            QSKIP("There is no pseudo-terminal here.");
        const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
        qputenv("TERM", "xterm");
        CliProcess cli(cluster("/X", {"-k", "2", "-o", m_out}),
                       [=] { dup2(screen, STDERR_FILENO); });
        QCOMPARE(cli.status(), 0);
        QByteArray shown;
        const auto barIsErased = [&] {
            char bytes[4096];
            shown.append(bytes, std::max<ssize_t>(0, read(terminal, bytes, sizeof bytes)));
            return shown.contains("\rWriting    [") && shown.endsWith("\r\x1b[K");
        };
        QTRY_VERIFY(barIsErased());
        close(screen);
        close(terminal);
    }
};

LLOYDSCOPE_SUITE(CliTest)
#include "CliTest.moc"
