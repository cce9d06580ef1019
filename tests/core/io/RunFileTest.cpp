#include "core/store/RunFile.h"
#include "core/prepare/FitProjection.h"
#include "core/prepare/LoadDataset.h"
#include "core/raster/Placement.h"
#include "core/sources/Sources.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/RunChecks.h"
#include "tests/support/Samples.h"
#include "tests/support/Suites.h"

#include <random>

using namespace lloydscope;
using namespace lloydscope::test;
using hdf5::check;
using hdf5::Handle;

namespace {

auto partsOf(const DatasetInfo& info) {
    const SourceInfo& source = info.source;
    return std::tie(static_cast<const SourceAddress&>(source), source.layout, source.layoutType,
                    source.subject, source.rows, source.columns, source.columnNames, source.axes,
                    source.columnAxis, source.annotations, source.rowNames, source.notes,
                    info.recipe, info.preparation, info.rowsLeftOut, info.rowsFiltered,
                    info.columnNames, info.shift, info.warnings, info.contentHash);
}

auto namesOf(const SavedRun& saved) {
    const Annotation names = saved.details.rowNames.value_or(Annotation());
    return std::tuple(names.type, names.categories, names.codes, names.numbers);
}

} // namespace

class RunFileTest : public QObject {
    Q_OBJECT

    Folder m_folder;
    const std::string m_file = m_folder / "run.h5";
    Monitor m_monitor;

    /// Has every part, and none at its default.
    static DatasetInfo makeInfo(std::int64_t rows) {
        DatasetInfo info;
        SourceInfo& source = info.source;
        static_cast<SourceAddress&>(source) = {
            "/data/größe 1.h5", "/X", {"u", "v"}, {"/data/2.h5", "/data/3.h5"}, "energy"};
        source.layout = "Some, CSR";
        source.layoutType.compressed = LayoutType::Compressed::Rows;
        source.subject = Subject::Spectra;
        source.rows = rows + 3;
        source.columns = 6;
        source.columnNames = {"a", "b", "ü", "", "a", "=1"};
        source.axes = {{"y", "µm", 3, {0, 0.5, 1}},
                       {"energy", "eV", 6, {1, 2, 4, 8, 16, 32}},
                       {"", "", rows / 3 + 1, {}}};
        source.columnAxis = 1;
        source.annotations = {{"depth", false, 0}, {"name", true, 6}};
        source.rowNames = 1;
        source.notes = {"A note."};
        info.recipe = {"!b", "1:32", "depth>0", "mean", "log1p,top:4", "euclidean", "/w"};
        info.preparation = {{0, 2, 3, 4, 5},
                            {1, 2, 3, 4, 5},
                            {{"log1p", {}}, {"top:4", {{"columns", {0, 1, 2, 4}}, {"more", {}}}}}};
        info.rowsLeftOut = {0, 7, rows + 2};
        info.rowsFiltered = 2;
        info.columnNames = {"a", "ü", "", "=1"};
        info.shift = {5e6, 0, -0.5, 0};
        info.warnings = {"A note.", "A warning."};
        info.contentHash = "hash";
        return info;
    }

    static RunDetails makeDetails(std::int64_t rows) {
        std::vector<std::string> names(rows + 3);
        for (std::size_t row = 1; row < names.size(); ++row)
            names[row] = "zelle ä" + std::to_string(row % 100'000);
        return {Annotation::fromTexts(names), counting(rows), counting(5 * 6)};
    }

    /// `rows` is a multiple of 3. No option is at its default.
    SavedRun makeRun(std::int64_t rows, bool history = true) {
        const Sample sample = uniformRows(rows, 4, 1);
        const Dataset dataset{makeInfo(rows), HostMatrix(sample.matrix()), {}};
        const Options options{.k = 5,
                              .seed = ~0ULL,
                              .init = Init::Random,
                              .tolerance = -0.1,
                              .maxIterations = 6,
                              .engine = EngineKind::Reference,
                              .threads = 3,
                              .devices = {1},
                              .history = history};
        SavedRun saved{
            dataset.info, referenceRun(sample.matrix(), options), history ? 3 : 6,
            projectRows(sample.matrix(), fitProjection(dataset, m_monitor), 500, m_monitor),
            makeDetails(rows)};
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
        writeRunFile({m_file, {.force = true}}, saved.dataset, saved.run, shownOf(saved),
                     saved.preview, m_monitor, saved.details);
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
            const Projection& projection = of.preview.projection;
            return std::tie(of.run.options, of.run.engine, of.run.device, of.run.stopReason,
                            of.run.warnings, of.run.seconds.iterations, of.preview.rows,
                            of.preview.coordinates, projection.dimensions, projection.centre,
                            projection.axes, projection.origin, projection.axisNames,
                            of.details.distances);
        };
        QVERIFY(facts(read) == facts(saved));
        QCOMPARE(read.details.means.size(), saved.details.means.size());
        for (std::size_t cell = 0; cell < read.details.means.size(); ++cell) {
            const bool isLeftOut = cell % 6 == 1;
            QCOMPARE(read.details.means[cell], isLeftOut ? qQNaN() : saved.details.means[cell]);
        }
        QVERIFY(partsOf(read.dataset) == partsOf(saved.dataset));
        QVERIFY(namesOf(read) == namesOf(saved));

        const Snapshot shown = shownOf(saved);
        QVERIFY(std::ranges::equal(valuesOf(m_file, "/labels"),
                                   saved.dataset.sourceLabels(shown.labels)));
        QCOMPARE(valuesOf(m_file, "/centroids")[0], shown.centroids.at(0, 0) + 5e6);
        QCOMPARE(valuesOf(m_file, "/history/reassignments")[0], rows);
        QVERIFY(readCatalogue(m_file, m_monitor).isRunFile);
    }

    void readsBackTheFastStart() {
        SavedRun saved = makeRun(900);
        for (const Options& options : {Options{.k = 5}, Options{.k = 5, .quick = true}}) {
            saved.run = referenceRun(uniformRows(900, 4, 1).matrix(), options);
            saved.shownIteration = 1;
            write(saved);
            const Run read = readRunFile(m_file, m_monitor).run;
            QCOMPARE_GT(read.history.passes(), 0);
            QCOMPARE(difference(read, saved.run), QString());
            QVERIFY(read.options == options);
        }
    }

    void keepsRowNamesOfAnyKind() {
        using Type = Annotation::Type;
        std::vector<std::string> lopsided(63, "a");
        lopsided[5] = std::string(100'000, 'n');
        std::vector<std::int64_t> ids(63, (1LL << 62) + 1);
        ids[3] = Annotation::missing;
        SavedRun saved = makeRun(60);
        for (const Annotation& names :
             {Annotation::fromTexts(lopsided), Annotation{Type::Integer, {}, ids, {}},
              Annotation{Type::Float32, {}, {}, counting(63)},
              Annotation{Type::Float64, {}, {}, counting(63)}}) {
            saved.details.rowNames = names;
            write(saved);
            QVERIFY(namesOf(readRunFile(m_file, m_monitor)) == namesOf(saved));
        }
    }

    void writesArraysLargerThanABatch() {
        const std::vector<double> values = counting(2'400'003);
        hdf5::writeArray(FileWriter(m_file), "/values", values, m_monitor, 3);
        QVERIFY(valuesOf(m_file, "/values") == values);
        QVERIFY(hdf5::readArray<double>(hdf5::openFile(m_file), "/values", 800'001, m_monitor, 3) ==
                values);
    }

    void theOrderOfMovesChangesNoByte() {
        SavedRun saved = makeRun(21'000);
        write(saved);
        const QByteArray expected = bytesOf(m_file);
        History shuffled;
        for (int iteration = 1; iteration <= saved.run.iterations(); ++iteration) {
            const RecordedIteration& old = saved.run.history.step(iteration);
            Iteration step{old,
                           {old.changedClusters.begin(), old.changedClusters.end()},
                           HostMatrix(old.changedCentroids),
                           {old.moves.begin(), old.moves.end()},
                           {old.labels.begin(), old.labels.end()}};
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
            QVERIFY_THROWS_EXCEPTION(Cancelled,
                                     writeRunFile({m_file, {.force = true}}, saved.dataset,
                                                  saved.run, saved.run.last, {}, monitor));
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
                 {"/model/columns", 6},
                 {"/model/fill", qQNaN()},
                 {"/model/steps/1/columns", qQNaN()},
                 {"/source/annotations/positions", 7},
                 {"/distances", 1},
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
            if (entry.path == "/")
                continue;
            writeBytes(m_file, whole);
            check(H5Ldelete(openForChange(), entry.path.c_str(), H5P_DEFAULT));
            if (entry.path == "/row_names" || entry.path == "/distances" || entry.path == "/means")
                readRunFile(m_file, m_monitor);
            else
                VERIFY_REFUSES(readRunFile(m_file, m_monitor), "is damaged");
            hdf5::writeArray(openForChange(), entry.path, std::vector<std::int32_t>(7), m_monitor);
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
        VERIFY_REFUSES(readWith("format_version", 3), "newer Lloydscope");
        VERIFY_REFUSES(readWith("iteration", 7), "iteration is out of range");
        VERIFY_REFUSES(readWith("iteration", 1), "does not lead to /labels");
        VERIFY_REFUSES(readWith("rows_filtered", 4), "rows_filtered is out of range");
        VERIFY_REFUSES(readWith("max_iterations", -4), "max_iterations");
        VERIFY_REFUSES(readWith("format", 1), "not a Lloydscope run file");
    }

    /// The sample must never be written anew: it stands for the files that users have. It is a run
    /// on the source below, which has been given every part that a source can have.
    void opensTheSampleOfFormat1() {
        FileWriter(m_file).add("/cube", {2, 3, 4}, {9, 1, 1,       2, 8, 2, 1, 2, 0, 0, 0, 1,
                                                    7, 4, qQNaN(), 2, 1, 2, 9, 2, 1, 1, 8, 3});
        const auto source = openRows(m_file, "/cube");
        SourceInfo& described = source->describe();
        static_cast<SourceAddress&>(described) = {
            "/data/1.h5", "/cube", {"u"}, {"/data/2.h5"}, "2"};
        described.layout = "Sample";
        described.columnNames = {"Fe", "Ni", "Cu", "Zn"};
        described.axes = {
            {"y", "µm", 2, {0, 0.5}}, {"x", "", 3, {}}, {"E", "keV", 4, {6, 7, 8, 9}}};
        described.notes = {"A note."};
        described.rowNames = source->annotate({"spot"}, [](std::int64_t first, std::int64_t count) {
            const std::vector<std::string> names{"a", "b", "c", "d", "e", "ü"};
            return Annotation::fromTexts(std::span(names).subspan(first, count));
        });
        const Recipe recipe{"Fe:Zn",
                            "6:9",
                            "total>1",
                            "mean",
                            "normalize,log1p,top:3,standardize,clip:10,pca:2",
                            "euclidean",
                            ""};

        const SavedRun saved =
            readRunFile(QFINDTESTDATA("run-format-1.h5").toStdString(), m_monitor);
        DatasetInfo expected = saved.dataset;
        expected.source = source->info();
        expected.recipe = recipe;
        expected.rowsLeftOut = {2};
        expected.rowsFiltered = 1;
        QVERIFY(partsOf(saved.dataset) == partsOf(expected));
        QCOMPARE(saved.run.options.init, Init::First);
        QCOMPARE(saved.run.stopReason, StopReason::Converged);
        QCOMPARE(saved.run.last.labels, (std::vector{0, 1, 1, 1, 0}));
        QCOMPARE(saved.details.rowNames.value_or(Annotation()).text(5), "ü");
        QCOMPARE(saved.details.means,
                 (std::vector<double>{5, 1, 4.5, 2.5, 16.0 / 3, 8.0 / 3, 5, 2}));
        double inertia = 0;
        for (const double distance : saved.details.distances)
            inertia += distance * distance;
        QCOMPARE(inertia, saved.run.inertia());

        const Dataset dataset = replayDataset(*source, saved.dataset, recipe.where, m_monitor);
        QCOMPARE(dataset.info.contentHash, saved.dataset.contentHash);
        QCOMPARE(difference(saved.run, referenceRun(dataset.matrix.view(), saved.run.options)),
                 QString());
        QCOMPARE(
            saved.preview.coordinates,
            projectRows(dataset.matrix.view(), saved.preview.projection, 5, m_monitor).coordinates);
    }
};

LLOYDSCOPE_SUITE(RunFileTest)
#include "RunFileTest.moc"
