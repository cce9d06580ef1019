#include "core/raster/Colouring.h"
#include "tests/support/Suites.h"
#include "widgets/clusters/ClusterModel.h"
#include "widgets/drawing/Axes.h"
#include "widgets/drawing/Chart.h"
#include "widgets/panels/DataPanel.h"
#include "widgets/panels/RunPanel.h"
#include "widgets/preview/ColumnModel.h"
#include "widgets/preview/PreviewPanel.h"

#include <QAbstractItemModelTester>
#include <QLineEdit>
#include <QSignalSpy>
#include <QTest>
#include <QTextDocumentFragment>
#include <QTreeView>

#include <set>

namespace lloydscope {

/// The parts of the widgets that draw nothing.
class ModelTest : public QObject {
    Q_OBJECT

private slots:
    void catalogueIsATree() {
        using Kind = CatalogueEntry::Kind;
        const auto catalogue = std::make_shared<Catalogue>();
        catalogue->entries = {
            {"/X", Kind::Group, {}, "float32", 7000, 5, "CSR", {}, false, ""},
            {"/X/data", Kind::Dataset, {90}, "float32", 90, 1, "", {}, true, ""},
            {"/obsm", Kind::Group, {}, "", 0, 0, "", {}, false, ""},
            {"/obsm/<i>a", Kind::Dataset, {7}, "text", 0, 0, "", {}, false, "holds text"},
            {"/obsm/b", Kind::Dataset, {7}, "int8", 7, 1, "", {}, false, ""},
            {"/obsm2", Kind::Link, {}, "", 0, 0, "", {}, false, "broken link to /a"}};
        DataPanel panel;
        QAbstractItemModel& model = *panel.findChild<QTreeView*>()->model();
        const QAbstractItemModelTester tester(&model);
        panel.setCatalogue(catalogue, false, 0);

        QCOMPARE(model.rowCount(), 3);
        QCOMPARE(model.index(0, DataPanel::Shape).data().toString(), "7,000×5");
        QCOMPARE(model.rowCount(panel.indexOf("/X")), 0);
        QCOMPARE(panel.indexOf("/obsm/b").parent(), panel.indexOf("/obsm"));
        QVERIFY(panel.indexOf("/obsm/b").flags().testFlag(Qt::ItemIsSelectable));
        const QModelIndex text = panel.indexOf("/obsm/<i>a");
        QVERIFY(!text.flags().testFlag(Qt::ItemIsSelectable));
        QVERIFY(QTextDocumentFragment::fromHtml(text.data(Qt::ToolTipRole).toString())
                    .toPlainText()
                    .startsWith("/obsm/<i>a"));
        panel.setCatalogue(nullptr, false, 0);
        QCOMPARE(model.rowCount(), 0);
    }

    void sharesFollowTheTicks() {
        const auto overview = std::make_shared<Overview>();
        overview->source.columns = 3;
        overview->source.columnNames = {"b", "<i>a", "c"};
        overview->rowsSeen = 8;
        overview->columns = {{.variance = 1}, {.missing = 2, .variance = 3}, {.variance = 4}};
        ColumnModel model;
        const QAbstractItemModelTester tester(&model);
        const auto texts = [&](int column) {
            QStringList all;
            for (int row = 0; row < model.rowCount(); ++row)
                all << model.index(row, column).data().toString();
            return all.join('|');
        };
        model.setOverview(overview);
        QCOMPARE(texts(ColumnModel::Share), "12.5 %|37.5 %|50.0 %");
        QCOMPARE(texts(ColumnModel::Missing), "|25.0 %|");
        QVERIFY(model.setData(model.index(2, 0), Qt::Unchecked, Qt::CheckStateRole));
        QCOMPARE(texts(ColumnModel::Share), "25.0 %|75.0 %|50.0 %");
        model.sort(ColumnModel::Share, Qt::AscendingOrder);
        QCOMPARE(texts(ColumnModel::Name), "c|<i>a|b");
        QVERIFY(QTextDocumentFragment::fromHtml(model.index(1, 0).data(Qt::ToolTipRole).toString())
                    .toPlainText()
                    .startsWith("<i>a"));
        model.setOverview(nullptr);
        QCOMPARE(model.rowCount(), 0);
    }

    void valuesKeepTheDigitsThatMatter() {
        const auto overview = std::make_shared<Overview>();
        overview->source.columns = 2;
        overview->headRows = 2;
        overview->head = {0.1F, 5'000'000.01, 123'456'789,
                          std::numeric_limits<double>::quiet_NaN()};
        overview->columns.resize(2);
        PreviewPanel panel;
        QAbstractItemModel& model = *panel.findChild<QTableView*>("values")->model();
        const QAbstractItemModelTester tester(&model);
        panel.setOverview(overview);
        QCOMPARE(model.index(0, 0).data().toString(), "0.1");
        QCOMPARE(model.index(0, 1).data().toString(), "5000000.01");
        QCOMPARE(model.index(1, 0).data().toString(), "123456789");
        QCOMPARE(model.index(1, 1).data().toString(), "missing");
    }

    void clustersResetOnlyWithK() {
        using Counts = std::vector<std::int64_t>;
        ClusterModel model;
        const QAbstractItemModelTester tester(&model);
        const QSignalSpy resets(&model, &ClusterModel::modelReset);
        model.setCounts(Counts{1, 0, 3});
        model.setCounts(Counts{2999, 1, 1000});
        QCOMPARE(resets.size(), 1);
        QCOMPARE(model.index(0, ClusterModel::Rows).data().toString(), "2,999");
        QCOMPARE(model.index(1, ClusterModel::Share).data().toString(), "<0.1 %");
        QCOMPARE(model.index(2, ClusterModel::Share).data().toString(), "25.0 %");
        model.sort(ClusterModel::Share, Qt::AscendingOrder);
        QCOMPARE(model.clusterAt(0), 1);
        QCOMPARE(model.rowOf(0), 2);
        model.setCounts({});
        QCOMPARE(model.rowCount(), 0);
    }

    void runPanelHoldsEveryOption() {
        RunPanel panel;
        QVERIFY(panel.options() == Options());
        const Options unusual{.k = 1'000'000,
                              .seed = std::numeric_limits<std::uint64_t>::max(),
                              .init = Init::First,
                              .tolerance = 1.0 / 3,
                              .maxIterations = 7,
                              .engine = EngineKind::Reference,
                              .threads = 3,
                              .devices = {2, 0},
                              .gpuMemoryLimit = 1'500'000'000,
                              .history = false,
                              .historyMemory = 12,
                              .refine = true,
                              .restarts = 4,
                              .sample = 99};
        panel.setOptions(unusual);
        QVERIFY(panel.options() == unusual);
        panel.setOptions({.init = Init::Given});
        QVERIFY(panel.options() == Options());
        const auto* memory = panel.findChild<QLineEdit*>("gpu-memory-limit");
        QCOMPARE(memory->text() + memory->placeholderText(), "what is free");
    }

    void coloursDoNotRepeat() {
        std::set<QRgb> colours;
        for (int cluster = 0; cluster < 1000; ++cluster)
            colours.insert(clusterColour(cluster));
        QCOMPARE(colours.size(), 1000U);
    }

    void aChartKeepsPeaksAndGaps() {
        Chart chart{.series = std::vector<Chart::Series>(1)};
        for (int x = 0; x < 100'000; ++x) {
            const bool isGap = x >= 60'000 && x < 80'000 && x != 70'000;
            chart.series[0].points.emplace_back(x, isGap ? std::nan("") : x == 31'234 ? 9 : 1);
        }
        const Drawing drawing = chart.drawFigure({{500, 300}, {}});
        const auto isCurve = [&](const Drawing::Layer& layer) {
            const auto* lines = std::get_if<Lines>(&layer);
            return lines && lines->colour == drawing.colours->accent;
        };
        const auto curve = std::ranges::find_if(drawing.layers, isCurve);
        QVERIFY(curve != drawing.layers.end());
        const std::vector<QLineF>& lines = std::get<Lines>(*curve).lines;
        QCOMPARE_LT(lines.size(), 1000U);
        QCOMPARE_GT(std::abs(std::ranges::max(lines, {}, &QLineF::length).dy()), 150);
        QCOMPARE_LT(std::ranges::max(lines, {}, &QLineF::dx).dx(), 2);
        // The point in the middle of the gap has no line to show it.
        QCOMPARE(std::get<Dots>(curve[1]).centres.size(), 1U);
    }

    void ticksAreRoundAndDistinct() {
        const auto labels = [](double low, double high) {
            QStringList all;
            for (const Tick& tick : roundTicks(low, high, 3))
                all << tick.label;
            return all.join(' ');
        };
        QCOMPARE(labels(-0.25, 0.25), "-0.2 0 0.2");
        QCOMPARE(labels(5'000'000.005, 5'000'000.032), "5000000.01 5000000.02 5000000.03");
        QCOMPARE(labels(-1e29, 1.1e30), "0 5e29 1.0e30");
        QCOMPARE(labels(1e-21, 2.5e-20), "1e-20 2e-20");
        QCOMPARE(labels(4, 4), "");
    }
};

LLOYDSCOPE_SUITE(ModelTest)

} // namespace lloydscope

#include "ModelTest.moc"
