#include "core/kmeans/Random.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QColorDialog>
#include <QComboBox>
#include <QLineEdit>
#include <QSpinBox>
#include <QTest>

namespace lloydscope {

/// From a table of counts to its markers.
class CellsTest : public QObject {
    Q_OBJECT

    static constexpr int cells = 120;
    static constexpr int genes = 150;

    /// With genes in rows. Three types take turns, and each has ten genes of its own. Every tenth
    /// cell is dying.
    static QString writeCounts(const QString& file) {
        QByteArray text = "gene";
        for (int cell = 0; cell < cells; ++cell)
            text += ",cell-" + QByteArray::number(cell);
        for (int gene = 0; gene < genes; ++gene) {
            text += gene == genes - 1 ? "\nMT-CO1" : "\nRPL" + QByteArray::number(gene);
            for (int cell = 0; cell < cells; ++cell) {
                const int noise = int(randomShare(0, cell, gene) < 0.3);
                const int count = gene == genes - 1       ? (cell % 10 == 0 ? 100 : 2)
                                  : gene / 10 == cell % 3 ? 9 + noise
                                                          : noise;
                text += ',' + QByteArray::number(count);
            }
        }
        QFile output(file);
        return output.open(QIODevice::WriteOnly) && output.write(text) > 0 ? file : QString();
    }

    static bool openTurned(test::User& user) {
        if (!user.drop(writeCounts(user.path("counts.csv"))))
            return false;
        user.click("turnTable");
        return user.wait() && user.model().browser.source()->overview.source.rows == cells;
    }

private slots:
    void aLimitIsDraggedAndCountsWhatPasses() {
        test::User user;
        QVERIFY(openTurned(user));
        user.type("where", "RPL1>=0");
        auto& view = user.find<QualityView>("quality");
        QCOMPARE(view.countText(), "120 of 120 rows are within the limits");
        const QPoint to = view.placeOf(QualityFigure::Mito, 20).toPoint();
        QTest::mousePress(&view, Qt::LeftButton, {},
                          view.placeOf(QualityFigure::Mito, 100).toPoint());
        QTest::mouseMove(&view, to);
        QTest::mouseRelease(&view, Qt::LeftButton, {}, to);
        QCOMPARE(user.model().browser.recipe().where, "mito<=20 and RPL1>=0");
        QCOMPARE(view.countText(), "108 of 120 rows are within the limits");
        QVERIFY(user.run(3));
        QCOMPARE(user.model().document.data()->info.rows(), 108);
    }

    void aGeneIsFoundByItsId() {
        test::User user;
        test::writeContents(user.path("matrix.mtx"),
                            "%%MatrixMarket matrix coordinate integer "
                            "general\n2 3 4\n1 1 5\n2 2 7\n1 3 1\n2 3 2\n");
        test::writeContents(user.path("genes.tsv"), "ENSG017\tCD3E\nENSG02\tNKG7\n");
        test::writeContents(user.path("barcodes.tsv"), "A-1\nC-1\nG-1\n");
        QVERIFY(user.drop(user.path("matrix.mtx")) && user.run(2) &&
                user.search("colour", "ensg02"));
        QCOMPARE(user.legend().first(), "NKG7");
    }

    void aFigureIsAJournalsColumnWide() {
        test::User user;
        QVERIFY(openTurned(user) && user.run(3));
        for (const QString format : {"PNG", "SVG"}) {
            user.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
            user.find<QComboBox>("figureFormat").setCurrentText(format);
            user.click("exportThisFigure");
            QVERIFY(user.answerDialog(user.path("figure." + format.toLower())));
        }
        const QImage image(user.path("figure.png"));
        QCOMPARE(image.width(), 2008);
        QCOMPARE(qRound(1000.0 * image.width() / image.dotsPerMeterX()), 85);
        const QByteArray svg = test::contents(user.path("figure.svg"));
        const qsizetype width = svg.indexOf("width=\"") + 7;
        QCOMPARE(qRound(svg.mid(width, svg.indexOf("mm") - width).toDouble()), 85);
    }

    void aFigureTakesNamesColoursAndADotSize() {
        test::User user;
        QVERIFY(openTurned(user) && user.run(3));
        const QColor red(200, 0, 0);
        const auto redPixels = [&](const QString& file) {
            const QImage image(user.path(file));
            const std::span pixels(reinterpret_cast<const QRgb*>(image.constBits()),
                                   image.sizeInBytes() / sizeof(QRgb));
            return std::ranges::count(pixels, red.rgb());
        };
        const auto exportAs = [&](const QString& file) {
            user.find<QComboBox>("figureFormat").setCurrentText(file.section('.', -1).toUpper());
            user.click("exportThisFigure");
            return user.answerDialog(user.path(file));
        };
        user.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        auto& list = user.find<QTableView>("figureCategories");
        const auto click = [&](int row, int column) {
            QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                              list.visualRect(list.model()->index(row, column)).center());
        };
        click(1, 0);
        auto* editor = list.findChild<QLineEdit*>();
        QVERIFY(editor);
        QTest::keyClicks(editor, "<b>NK</b>");
        QTest::keyClick(editor, Qt::Key_Tab);
        click(1, 1);
        user.find<QColorDialog>("figureColour").setCurrentColor(red);
        user.find<QColorDialog>("figureColour").accept();
        user.find<QLineEdit>("figureLegend").setText("Type");
        QVERIFY(user.wait() && !user.find<QLabel>("figurePreview").pixmap().isNull());
        QVERIFY(exportAs("named.svg"));
        const QByteArray svg = test::contents(user.path("named.svg"));
        QVERIFY(svg.count("&lt;b&gt;NK") == 2 && svg.contains(">Type<") && svg.contains("#c80000"));
        QVERIFY(user.picture().picture().names.empty());

        // The next figure starts from that style.
        for (const int size : {100, 200}) {
            user.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
            user.find<QComboBox>("figureLabels").setCurrentText("None");
            user.find<QSpinBox>("figureDots").setValue(size);
            QVERIFY(exportAs(QString("dots%1.png").arg(size)));
        }
        QCOMPARE_GT(redPixels("dots200.png"), 3 * redPixels("dots100.png") / 2);
    }

    void theSearchForMarkersIsCancelledAndStartedAgain() {
        test::User user;
        QVERIFY(openTurned(user) && user.run(3));
        // The result is delivered by the event loop, which does not run in between.
        user.window().workbench().showPage(Workbench::Page::Markers);
        user.find<QPushButton>("cancelMarkers").click();
        QVERIFY(user.wait() && user.text("markerState").contains("cancelled"));
        QCOMPARE(user.model("markers").rowCount(), 0);
        user.click("findMarkers");
        QVERIFY(user.wait());
        QCOMPARE(user.model("markers").rowCount(), 15);
    }

    void markersAreListedDrawnAndExported() {
        test::User user;
        QVERIFY(openTurned(user) && user.run(3));
        const std::vector<std::int32_t> labels = user.timeline().snapshot().labels;
        QVERIFY(user.clickRow("clusters", labels[1]));
        user.press(Qt::Key_F6);
        QVERIFY(user.wait());
        QCOMPARE(user.model("markers").rowCount(), 15);
        for (int type = 0; type < 3; ++type)
            QCOMPARE(user.cell("markers", 5 * labels[type], 1).mid(3).toInt() / 10, type);

        user.type("typedMarkers", "rpl25 nothing");
        const auto& panel = user.find<MarkerPanel>();
        QVERIFY(user.wait() && panel.violins().title == "RPL25, after normalize, log1p");
        QCOMPARE_GT(panel.violins().means[labels[2]], 4 * panel.violins().means[labels[0]]);
        QCOMPARE(user.text("unknownMarkers"), "Not found: nothing");
        QCOMPARE(user.cell("markers", labels[2], 4), "100 %");
        QVERIFY(user.exportFigure("Dot plot", "SVG", {900, 500}, "dots.svg"));
        QVERIFY(test::contents(user.path("dots.svg")).contains("RPL25"));

        user.choose("markersAgainst", 1);
        QVERIFY(user.wait() && user.exportAs("exportMarkers", user.path("markers.csv")));
        QCOMPARE(user.model("markers").rowCount(), 2);
        QCOMPARE(test::contents(user.path("markers.csv")).count('\n'), 1 + 2 * genes);

        user.click("colourByMarker");
        const RowPaint& paint = user.picture().picture().paint;
        QVERIFY(user.wait() && paint.colouring() && paint.colouring()->title == "RPL25");
        QVERIFY(paint.chosen == labels[1] && !paint.isFaded(2, labels[2]));
    }
};

LLOYDSCOPE_SUITE(CellsTest)

} // namespace lloydscope

#include "CellsTest.moc"
