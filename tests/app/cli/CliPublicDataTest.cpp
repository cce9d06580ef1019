#include "tests/app/cli/CliProcess.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QFileInfo>

using namespace lloydscope::test;

class CliPublicDataTest : public QObject {
    Q_OBJECT

    std::string m_folder;
    QList<QMap<QByteArray, QByteArray>> m_manifest;

private slots:
    void initTestCase() {
        const QString manifest = publicData("hdf5/manifest.tsv");
        if (manifest.isEmpty())
            return;
        m_folder = QFileInfo(manifest).path().toStdString() + '/';
        QByteArrayList lines = bytesOf(manifest.toStdString()).trimmed().split('\n');
        const QByteArrayList names = lines.takeFirst().split('\t');
        for (const QByteArray& line : lines) {
            const QByteArrayList cells = line.split('\t');
            auto& entry = m_manifest.emplace_back();
            for (qsizetype index = 0; index < names.size(); ++index)
                entry[names[index]] = cells.value(index);
        }
    }

    void matchesTheManifest_data() {
        QTest::addColumn<qsizetype>("line");
        const QByteArrayList plain{
            "h5ad-old-dense", "h5ad-dense",  "h5ad-obsm",          "ann",     "nbody-phantom",
            "filter-gzip",    "filter-szip", "filter-scaleoffset", "float16", "float16-1d",
            "longdouble",     "big-endian",  "big-endian-1d"};
        for (qsizetype line = 0; line < m_manifest.size(); ++line) {
            const auto& entry = m_manifest[line];
            if (plain.contains(entry["kind"]) && entry["missing"] == "drop")
                QTest::newRow((entry["file"] + entry["dataset"]).constData()) << line;
        }
    }
    void matchesTheManifest() {
        QFETCH(qsizetype, line);
        const auto& entry = m_manifest[line];
        CliProcess cli({"cluster", m_folder + entry["file"].toStdString(), "--dataset",
                        entry["dataset"].toStdString(), "-k", "1", "--json"});
        QVERIFY2(cli.status() == 0, qPrintable(cli.errors()));
        const QJsonObject report = cli.json();
        for (const char* key : {"rows", "columns", "rows_left_out"})
            QCOMPARE(report[key].toInteger(), entry[key].toLongLong());
        const double expected = entry["total_ss"].toDouble();
        QCOMPARE_LE(std::abs(report["inertia"].toDouble() - expected), 1e-5 * expected);
    }

    void listsEveryFile() {
        for (const auto& entry : m_manifest) {
            CliProcess cli({"list", m_folder + entry["file"].toStdString()});
            QCOMPARE(cli.status(), 0);
            QCOMPARE(cli.errors(), "");
            VERIFY_SAYS(cli.output(), '/' + entry["dataset"].split('/').at(1));
        }
    }

    void findsTheObviousMatrix() {
        for (const auto& [file, dataset] : {std::pair("scanpy_pbmc68k_reduced.h5ad", "/X"),
                                            std::pair("ann_opensearch_knn.hdf5", "/train")}) {
            CliProcess cli({"cluster", m_folder + file, "-k", "3", "--json"});
            QCOMPARE(cli.json().value("dataset").toString(), dataset);
        }
    }
};

LLOYDSCOPE_SUITE(CliPublicDataTest)
#include "CliPublicDataTest.moc"
