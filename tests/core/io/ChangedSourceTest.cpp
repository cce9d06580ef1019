#include "core/export/Export.h"
#include "core/kmeans/Engines.h"
#include "core/kmeans/Lloyd.h"
#include "core/prepare/LoadDataset.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <filesystem>
#include <random>

using namespace lloydscope;
using namespace lloydscope::test;

/// A file that is changed or removed while it is read gives an error, and never wrong rows.
class ChangedSourceTest : public QObject {
    Q_OBJECT

    static constexpr hsize_t rows = 20'000;
    static constexpr hsize_t columns = 4;

    Folder m_folder;
    std::vector<double> m_values;

    void writeCsv(const std::string& file) const {
        QByteArray text;
        for (std::size_t index = 0; const double value : m_values)
            text += QByteArray::number(value) + (++index % columns == 0 ? '\n' : ',');
        writeBytes(file, text);
    }

    void writeNpy(const std::string& file) const {
        const QString header =
            QString("{'descr': '<f8', 'fortran_order': False, 'shape': (%1, %2)}")
                .arg(rows)
                .arg(columns);
        writeBytes(file, QByteArray("\x93NUMPY\x01\x00\x76\x00", 10) +
                             header.leftJustified(0x75).toLatin1() + '\n' +
                             QByteArrayView(reinterpret_cast<const char*>(m_values.data()),
                                            qsizetype(m_values.size() * sizeof(double))));
    }

    void writeSparse(const std::string& file) const {
        std::vector<double> indices = counting(m_values.size());
        std::vector<double> offsets = counting(rows + 1);
        for (double& index : indices)
            index = std::fmod(index, columns);
        for (double& offset : offsets)
            offset *= columns;
        FileWriter(file)
            .add("/X/shape", {2}, {rows, columns}, H5T_STD_I64LE)
            .add("/X/indptr", {offsets.size()}, offsets, H5T_STD_I64LE)
            .add("/X/indices", {indices.size()}, indices, H5T_STD_I32LE)
            .add("/X/data", {m_values.size()}, m_values);
    }

    std::unique_ptr<RowSource> openThroughAnother(const std::string& file, bool links) const {
        FileWriter(file).add("/X", {rows, columns}, m_values);
        const std::string top = m_folder / "top.h5";
        if (FileWriter writer(top); links)
            H5Lcreate_external(file.c_str(), "/X", writer, "/X", H5P_DEFAULT, H5P_DEFAULT);
        else
            writer.addVirtual("/X", {rows, columns}, file, "/X");
        return openRows(top, "/X");
    }

    std::unique_ptr<RowSource> writeAndOpen(const std::string& name) const {
        const std::string file = m_folder / name;
        if (name == "rows.csv")
            writeCsv(file);
        else if (name == "rows.npy")
            writeNpy(file);
        else if (name == "mapped.h5" || name == "linked.h5")
            return openThroughAnother(file, name == "linked.h5");
        else if (name == "sparse.h5")
            writeSparse(file);
        else
            FileWriter(file).add("/X", {rows, columns}, m_values, H5T_IEEE_F32LE,
                                 name == "chunked.h5" ? Extent{500, columns} : Extent{});
        return openRows(file, name.ends_with(".h5") ? "/X" : "/");
    }

    static void halve(const std::string& file) {
        std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"plain.h5", "chunked.h5", "sparse.h5", "mapped.h5", "linked.h5",
                                 "rows.npy", "rows.csv"})
            QTest::newRow(name) << name;
    }

    void initTestCase() {
        std::mt19937 random(1);
        for (hsize_t index = 0; index < rows * columns; ++index)
            m_values.push_back(double(1 + random() % 9999));
    }

    void whileItIsLoaded() {
        QFETCH_GLOBAL(const QString, name);
        const std::string file = m_folder / name.toStdString();
        for (const bool removes : {false, true}) {
            for (const char* steps : {"", "standardize"}) {
                const std::unique_ptr<RowSource> source = writeAndOpen(name.toStdString());
                source->bufferBytes = 50'000;
                bool isChanged = false;
                Monitor monitor([&](Phase, double fraction) {
                    if (fraction > 0 && !std::exchange(isChanged, true))
                        removes ? void(std::filesystem::remove(file)) : halve(file);
                });
                Recipe recipe;
                recipe.prepare = steps;
                VERIFY_REFUSES(loadDataset(*source, recipe, monitor), name);
                QVERIFY(isChanged);
            }
        }
    }

    void whileItIsExported() {
        QFETCH_GLOBAL(const QString, name);
        const std::string file = m_folder / name.toStdString();
        Monitor quiet;
        const auto dataset = std::make_shared<const Dataset>(
            loadDataset(*writeAndOpen(name.toStdString()), {}, quiet));
        const auto run = std::make_shared<const Run>(runLloyd(
            *makeReferenceEngine(dataset->matrix.view()), {.k = 1, .maxIterations = 1}, quiet));
        const Result result{.info = dataset->info, .run = run, .shown = run->last};
        Monitor monitor([&](Phase phase, double) {
            if (phase == Phase::Writing)
                std::filesystem::last_write_time(file, {});
        });
        const ExportRequest request{.file = m_folder / "out.h5", .cluster = 0};
        VERIFY_REFUSES(exportResult(request, result, monitor), name + " has changed");
        QVERIFY(!std::filesystem::exists(request.file));
    }

    // libhdf5 itself would read zeros past the end.
    void betweenOpeningAndLoading() {
        QFETCH_GLOBAL(const QString, name);
        const std::string file = m_folder / name.toStdString();
        const std::unique_ptr<RowSource> source = writeAndOpen(name.toStdString());
        Monitor monitor;
        QCOMPARE(loadDataset(*source, {}, monitor).matrix.at(rows - 1, columns - 1),
                 double(float(m_values.back())));
        halve(file);
        VERIFY_REFUSES(loadDataset(*source, {}, monitor), name);
    }
};

LLOYDSCOPE_SUITE(ChangedSourceTest)

#include "ChangedSourceTest.moc"
