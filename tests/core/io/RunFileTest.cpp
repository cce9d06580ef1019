#include "core/io/runfile/RunFile.h"
#include "core/analysis/ProjectRows.h"
#include "core/io/Catalogue.h"
#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <random>

using namespace lloydscope;
using namespace lloydscope::test;
using hdf5::check;
using hdf5::Handle;

class RunFileTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    const std::string m_file = m_folder / "run.h5";
    Monitor m_monitor;

    /// Has rows left out, a shift, column names and no option at its default.
    SavedRun makeRun(std::int64_t rows, bool history = true) {
        const Sample sample = uniformRows(rows, 4, 1);
        Dataset dataset{{}, HostMatrix(sample.values, 4)};
        dataset.info = {{"/data/größe 1.h5", "/X", rows + 3, 4, {"a", "b", "ü", ""}},
                        {0, 7, rows + 2},
                        {5e6, 0, -0.5, 0},
                        "hash"};
        const Options options{.k = 5,
                              .seed = ~0ULL,
                              .init = Init::Random,
                              .tolerance = -0.1,
                              .maxIterations = 6,
                              .engine = EngineKind::Reference,
                              .threads = 3,
                              .device = 1,
                              .history = history};
        SavedRun saved{
            dataset.info, referenceRun(sample.matrix(), options), history ? 3 : 6,
            projectRows(sample.matrix(), fitProjection(dataset, m_monitor), 500, m_monitor)};
        saved.run.warnings = {"One.", "Two."};
        return saved;
    }

    static Snapshot shownOf(const SavedRun& saved) {
        Snapshot shown = saved.run.last;
        if (saved.run.history.canStep())
            seek(shown, saved.run.history, saved.shownIteration);
        return shown;
    }

    void write(const SavedRun& saved) {
        writeRunFile(m_file, saved.dataset, saved.run, shownOf(saved), saved.preview, m_monitor);
    }

    Handle openForChange() const {
        return Handle(H5Fopen(m_file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    }

private slots:
    void init() { QFile::remove(QString::fromStdString(m_file)); }

    void readsBackWhatItWrote_data() {
        QTest::addColumn<int>("rows");
        QTest::addColumn<bool>("history");
        QTest::newRow("small") << 60 << true;
        QTest::newRow("several chunks") << 300'000 << true;
        QTest::newRow("no history") << 900 << false;
    }
    void readsBackWhatItWrote() {
        QFETCH(int, rows);
        QFETCH(bool, history);
        const SavedRun saved = makeRun(rows, history);
        write(saved);
        const SavedRun read = readRunFile(m_file, m_monitor);
        QCOMPARE(difference(read.run, saved.run), QString());
        QCOMPARE(read.run.history.canStep(), history);
        QCOMPARE(read.shownIteration, saved.shownIteration);
        QVERIFY(shownOf(read) == shownOf(saved));
        const auto facts = [](const SavedRun& of) {
            const SourceInfo& source = of.dataset.source;
            const Projection& projection = of.preview.projection;
            return std::tie(of.run.options, of.run.engine, of.run.device, of.run.stopReason,
                            of.run.warnings, of.run.seconds.iterations, source.file, source.dataset,
                            source.rows, source.columns, source.columnNames, of.dataset.rowsLeftOut,
                            of.dataset.shift, of.dataset.contentHash, of.preview.rows,
                            of.preview.coordinates, projection.dimensions, projection.centre,
                            projection.axes, projection.origin, projection.axisNames);
        };
        QVERIFY(facts(read) == facts(saved));

        const Snapshot shown = shownOf(saved);
        QVERIFY(std::ranges::equal(valuesOf(m_file, "/labels"),
                                   saved.dataset.sourceLabels(shown.labels)));
        QCOMPARE(valuesOf(m_file, "/centroids")[0], shown.centroids[0] + 5e6);
        QCOMPARE(valuesOf(m_file, "/history/reassignments")[0], rows);
        QVERIFY(readCatalogue(m_file, m_monitor).isRunFile);
    }

    void writesArraysLargerThanABatch() {
        const std::vector<double> values = counting(2'400'003);
        hdf5::writeArray(FileWriter(m_file), "/values", values, m_monitor, 3);
        QVERIFY(valuesOf(m_file, "/values") == values);
        QVERIFY(hdf5::readArray<double>(hdf5::openFile(m_file), "/values", 800'001, m_monitor, 3) ==
                values);
    }

    void theOrderOfMovesChangesNoByte() {
        SavedRun saved = makeRun(20'000);
        write(saved);
        const QByteArray expected = bytesOf(m_file);
        History shuffled;
        for (int iteration = 1; iteration <= saved.run.iterations(); ++iteration) {
            Step step = saved.run.history.step(iteration);
            std::ranges::shuffle(step.moves, std::mt19937(1));
            shuffled.append(std::move(step));
        }
        saved.run.history = shuffled;
        write(saved);
        QVERIFY(bytesOf(m_file) == expected);
    }

    void cancelKeepsTheOldFile() {
        const SavedRun saved = makeRun(60);
        writeBytes(m_file, "old");
        for (const double moment : {0.0, 0.5, 1.0}) {
            Monitor monitor([&](Phase, double fraction) {
                if (fraction >= moment)
                    monitor.cancel();
            });
            QVERIFY_THROWS_EXCEPTION(Cancelled, writeRunFile(m_file, saved.dataset, saved.run,
                                                             saved.run.last, {}, monitor));
            QCOMPARE(bytesOf(m_file), "old");
        }
        QCOMPARE(m_folder.names(), QStringList("run.h5"));
    }

    void namesAWrongValue_data() {
        QTest::addColumn<double>("value");
        for (const auto& [path, value] : std::initializer_list<std::pair<const char*, double>>{
                 {"/labels", 5},
                 {"/counts", 1000},
                 {"/centroids", 7},
                 {"/model/centroids", qQNaN()},
                 {"/model/shift", qInf()},
                 {"/preview/rows", 63},
                 {"/preview/coordinates", qQNaN()},
                 {"/history/reassignments", -1},
                 {"/history/inertia", -1},
                 {"/history/kind", 0},
                 {"/history/k", 4},
                 {"/history/changed_clusters", 5},
                 {"/history/start_labels", -1},
                 {"/history/move_gaps", 60},
                 {"/history/move_labels", 5}})
            QTest::newRow(path) << value;
    }
    void namesAWrongValue() {
        QFETCH(double, value);
        const char* path = QTest::currentDataTag();
        write(makeRun(60));
        std::vector<double> values = valuesOf(m_file, path);
        values.back() = value;
        check(H5Dwrite(Handle(H5Dopen2(openForChange(), path, H5P_DEFAULT)), H5T_NATIVE_DOUBLE,
                       H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
        VERIFY_REFUSES(readRunFile(m_file, m_monitor), QString("is damaged: ") + path);
    }

    void refusesEveryArrayMissingOrMisshapen() {
        write(makeRun(60));
        const QByteArray whole = bytesOf(m_file);
        for (const CatalogueEntry& entry : readCatalogue(m_file, m_monitor).entries) {
            writeBytes(m_file, whole);
            check(H5Ldelete(openForChange(), entry.path.c_str(), H5P_DEFAULT));
            VERIFY_REFUSES(readRunFile(m_file, m_monitor), "is damaged");
            hdf5::writeArray(openForChange(), entry.path, std::vector<std::int32_t>(2), m_monitor);
            VERIFY_REFUSES(readRunFile(m_file, m_monitor), "is damaged");
        }
    }

    void refusesOtherFilesAndVersions() {
        const auto readWith = [&](const char* attribute, std::int64_t value) {
            write(makeRun(60));
            check(H5Adelete(openForChange(), attribute));
            hdf5::writeNumber(openForChange(), attribute, value);
            readRunFile(m_file, m_monitor);
        };
        VERIFY_REFUSES(readWith("format_version", 2), "newer Lloydscope");
        VERIFY_REFUSES(readWith("iteration", 7), "iteration is out of range");
        VERIFY_REFUSES(readWith("iteration", 1), "does not lead to /labels");
        VERIFY_REFUSES(readWith("max_iterations", -4), "max_iterations");
        VERIFY_REFUSES(readWith("format", 1), "not a Lloydscope run file");
    }

    /// The sample must never be written anew: it stands for the files that users have. It is the
    /// run of `cluster -k 2 --init first` on the values below, stored as float64.
    void opensTheSampleOfFormat1() {
        const SavedRun saved =
            readRunFile(QFINDTESTDATA("run-format-1.h5").toStdString(), m_monitor);
        QCOMPARE(saved.dataset.source.dataset, "/points");
        QCOMPARE(saved.dataset.rowsLeftOut, std::vector<std::int64_t>{2});
        QCOMPARE(saved.run.options.init, Init::First);
        QCOMPARE(saved.run.stopReason, StopReason::Converged);
        QCOMPARE(saved.shownIteration, 3);
        QCOMPARE(saved.run.history.step(2).moves, (Bulk<Move>{{1, 1, 0}}));
        QCOMPARE(saved.run.last.labels, (std::vector{0, 0, 1, 1}));
        QCOMPARE(saved.dataset.inSourceUnits(saved.run.last.centroids),
                 (std::vector{5'000'000.125, 0.5, 5'000'000.125, 10.5}));
        QCOMPARE(saved.run.inertia(), 1.0625);

        FileWriter(m_file).add("/points", {5, 2},
                               {5e6, 0, 5e6 + 0.25, 1, qQNaN(), 5, 5e6, 10, 5e6 + 0.25, 11},
                               H5T_IEEE_F64LE);
        const Dataset dataset = loadDataset(*openRows(m_file, "/points"), {}, m_monitor);
        QCOMPARE(dataset.info.contentHash, saved.dataset.contentHash);
        QCOMPARE(difference(saved.run, referenceRun(dataset.matrix.view(), saved.run.options)),
                 QString());
        QCOMPARE(
            saved.preview.coordinates,
            projectRows(dataset.matrix.view(), saved.preview.projection, 4, m_monitor).coordinates);
    }
};

LLOYDSCOPE_SUITE(RunFileTest)
#include "RunFileTest.moc"
