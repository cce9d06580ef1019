#include "app/gui/Settings.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QComboBox>
#include <QDir>
#include <QGuiApplication>
#include <QLabel>
#include <QSpinBox>
#include <QSplitter>
#include <QTest>
#include <QToolButton>

namespace lloydscope {

/// Themes, layout and figures.
class LookTest : public QObject {
    Q_OBJECT

    bool runBlobs() {
        m_user->click("blobs");
        m_user->find<RunPanel>().setOptions({.maxIterations = 11});
        return m_user->wait() && m_user->run(12);
    }

    static int countOf(const QImage& image, QRgb colour, int fromX = 0) {
        int count = 0;
        for (int y = 0; y < image.height(); ++y) {
            for (int x = fromX; x < image.width(); ++x)
                count += image.pixel(x, y) == colour;
        }
        return count;
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() {
        m_user.reset();
        saveLayout({});
        saveTheme(theme::Choice::Light);
        theme::apply();
    }

    void theDarkThemeReachesEveryPanelAndIsRemembered() {
        test::User& user = *m_user;
        QVERIFY(runBlobs() && user.clickRow("clusters", 6));
        user.find<QAction>("darkTheme").trigger();
        QVERIFY(user.wait());
        const QImage dark = user.window().grab().toImage();
        QCOMPARE(countOf(dark, theme::light.panel.rgb()), 0);
        QCOMPARE_LT(countOf(dark, theme::light.paper.rgb()), 300);
        QCOMPARE_GT(countOf(dark, theme::dark.paper.rgb()), dark.width() * dark.height() / 2);
        QCOMPARE_GT(countOf(dark, forDarkPaper(clusterColour(6))), 300);
        QCOMPARE(savedTheme(), theme::Choice::Dark);
        user.find<QAction>("lightTheme").trigger();
        QVERIFY(user.wait());
        QCOMPARE(countOf(user.window().grab().toImage(), theme::dark.paper.rgb()), 0);
    }

    void everythingFitsASmallScreenAndTheLayoutIsRemembered() {
        test::User& user = *m_user;
        user.window().resize(1366, 700);
        user.click("digits");
        QVERIFY(user.wait() && user.run(10) && user.clickRow("clusters", 1));
        user.click("showTypical");
        QVERIFY(user.wait() && user.clickRow("typical", 0));
        QCOMPARE_GE(user.find<DetailsPanel>().width(), user.find<DetailsPanel>().widthOfTabs());
        user.click("moreColumns");
        user.model().annotator.nameCluster(1, "A name of some length");
        user.click("lasso");
        user.drag({{60, 60}, {300, 60}, {300, 300}});
        QVERIFY(user.wait() && user.model().viewState.selection());
        user.click("seeds");
        QVERIFY(user.wait());
        QCOMPARE(user.window().size(), QSize(1366, 700));
        for (const QWidget* button : user.window().findChildren<QAbstractButton*>()) {
            if (button->isVisible() && button->inherits("QToolButton")) {
                QCOMPARE(button->visibleRegion().boundingRect(), button->rect());
                QCOMPARE_GE(button->width(), button->minimumSizeHint().width());
            }
        }
        for (const QToolButton* button : user.find<PicturePanel>().findChildren<QToolButton*>())
            QVERIFY(button->toolTip().contains("Ctrl+"));

        auto* splitter = qobject_cast<QSplitter*>(user.find<PicturePanel>().parent()->parent());
        QVERIFY(splitter != nullptr && splitter->orientation() == Qt::Vertical);
        splitter->setSizes({380, 250});
        const int height = user.find<TimelinePanel>().height();
        user.window().close();
        QVERIFY(user.answer("discard"));
        test::User later;
        later.click("iris");
        QVERIFY(later.wait() && later.run(3));
        QCOMPARE(later.window().size(), QSize(1366, 700));
        QCOMPARE(later.find<TimelinePanel>().height(), height);
        QVERIFY(later.find<QAction>("moreColumns").isChecked());
    }

    void tickBoxesShowInTheDarkTheme() {
        test::User& user = *m_user;
        user.find<QAction>("darkTheme").trigger();
        user.click("iris");
        QVERIFY(user.wait());
        user.click("advanced");
        QVERIFY(user.wait());
        const QImage ticked = user.find<QWidget>("history").grab().toImage();
        const QImage clear = user.find<QWidget>("refine").grab().toImage();
        QCOMPARE_GT(countOf(ticked, theme::dark.accent.rgb()), 60);
        QCOMPARE(countOf(clear, theme::dark.accent.rgb()), 0);
        QCOMPARE_GT(countOf(clear, theme::dark.disabledInk.rgb()), 40);
    }

    void theColourBoxFitsItsText() {
        test::User& user = *m_user;
        QVERIFY(runBlobs() && user.search("colour", "Distance to centroid"));
        const auto& box = user.find<QComboBox>("colour");
        QCOMPARE_GE(box.width(), box.fontMetrics().horizontalAdvance(box.currentText()) + 24);
    }

    void theFirstViewHoldsTheCentroids() {
        test::User& user = *m_user;
        // On the sphere, the centroid of these two lies far from the line between them.
        test::addArray(user.path("two.h5"), "/X", {2, 2},
                       [](int at) { return std::array{0.2F, 1.0F, 0.2F, -1.0F}[at]; });
        QVERIFY(user.drop(user.path("two.h5")));
        user.choose("metric", 1);
        QVERIFY(user.run(1));
        const Picture& picture = user.picture().picture();
        const Vector3 centroid = picture.paths.at(user.timeline().iterations())[0];
        QCOMPARE_GT(centroid[0], picture.arrangement.placement->box.high[0]);
        QCOMPARE_LT(centroid[0], picture.camera.box().high[0]);
        QVERIFY(picture.camera.viewport().contains(picture.camera.toScreen(centroid)));
    }

    void theStatusLineHasRoomForTheMemoryPlan() {
        test::User& user = *m_user;
        user.window().resize(1400, 700);
        QVERIFY(runBlobs());
        Run run = *user.model().document.run();
        run.device = "NVIDIA H100 80GB HBM3";
        run.gpuBytesUsed = 15'900'000'000;
        run.gpuBytesTotal = 85'000'000'000;
        run.plan =
            "2 GPUs share the rows; 35.2 GB of 51.2 GB stream to the GPU in each pass, as its "
            "free memory holds no more";
        user.find<StatusLine>().setRun(&run);
        const auto& summary = user.find<QLabel>("summary");
        QVERIFY(summary.text().endsWith(QString::fromStdString(run.plan)));
        QCOMPARE_LE(summary.fontMetrics().horizontalAdvance(summary.text()), summary.width());
    }

    void figuresComeAtTheSizeAndInTheFormatChosen() {
        test::User& user = *m_user;
        QVERIFY(runBlobs() && user.exportFigure("Picture", "PNG", {3000, 1500}, "picture"));
        const QImage picture(user.path("picture.png"));
        QCOMPARE(picture.size(), QSize(3000, 1500));
        for (int cluster = 0; cluster < 12; ++cluster) {
            QCOMPARE_GT(countOf(picture, clusterColour(cluster), 2700), 500); // Its legend.
            QCOMPARE_GT(countOf(picture, clusterColour(cluster)), 5000);
        }
        QVERIFY(user.exportFigure("Reassignments", "SVG", {800, 400}, "curve"));
        const QByteArray svg = test::contents(user.path("curve.svg"));
        QVERIFY(svg.contains(">Reassignments</text>") && svg.contains("viewBox=\"0 0 800 400\""));
        QVERIFY(svg.contains("<polyline") && !svg.contains("<image"));
        QVERIFY(user.exportFigure("Inertia", "PDF", {960, 480}, "inertia.png"));
        QVERIFY(user.error().contains("end its name in .pdf") &&
                !QFile::exists(user.path("inertia.png")));
        QVERIFY(user.exportFigure("Inertia", "PDF", {960, 480}, "inertia"));
        QVERIFY(test::contents(user.path("inertia.pdf")).contains("/MediaBox [0 0 720"));

        test::FileWriter(user.path("cube.h5").toStdString()).add("/cube", {4, 4, 9});
        QVERIFY(user.drop(user.path("cube.h5")) && user.run(2) && user.clickRow("clusters", 1));
        user.click("showProfile");
        QVERIFY(user.wait() && user.exportFigure("Spectrum", "SVG", {800, 400}, "spectrum"));
        QVERIFY(test::contents(user.path("spectrum.svg")).contains(">Cluster 1</text>"));
        QCOMPARE(user.error(), "");
    }

    void aThousandClustersDifferFromTheirNearest() {
        test::User& user = *m_user;
        user.click("honeycomb");
        QVERIFY(user.wait() && user.run(1000));
        const HostMatrix& centroids = user.timeline().snapshot().centroids;
        const Palette& palette = user.picture().picture().paint.palette;
        for (int cluster = 0; cluster < 1000; ++cluster) {
            const Neighbour nearest = nearestClusters(centroids, std::array{cluster}, Monitor())[0];
            QCOMPARE_GT(colourDistance(palette.of(cluster), palette.of(int(nearest.index))), 0.05);
        }
    }

    void thePictureNamesItsComponentsAndGoesToTheClipboard() {
        test::User& user = *m_user;
        user.click("iris");
        QVERIFY(user.wait() && user.run(3) && user.show("PCA"));
        QVERIFY(std::ranges::any_of(user.picture().drawing().captions, [](const Caption& caption) {
            return caption.text.startsWith("PC") && caption.text.contains("92");
        }));
        user.press(Qt::Key_C, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(user.wait());
        const QImage copy = QGuiApplication::clipboard()->image();
        QCOMPARE(copy.size(), user.picture().grab().size());
        QCOMPARE_GT(countOf(copy, clusterColour(2)), 500);
    }

    void anExportIsCalledOffWhenOtherDataArrives() {
        test::User& user = *m_user;
        QVERIFY(runBlobs());
        user.window().files().openExample("galaxy");
        user.find<QAction>("exportFigure").trigger();
        QVERIFY(QGuiApplication::modalWindow());
        QVERIFY(user.wait() && !QGuiApplication::modalWindow());
        QVERIFY(user.error().startsWith("Nothing was exported"));
    }

    void theRunBecomesNumberedFramesThatReplaceNoFile() {
        test::User& user = *m_user;
        QVERIFY(runBlobs() && user.exportFigure("frames", "PNG", {640, 480}, "film"));
        QCOMPARE(QDir(user.path("")).entryList(QDir::Files).size(), 11);
        const QImage first(user.path("film-01.png"));
        QCOMPARE(first.size(), QSize(640, 480));
        QVERIFY(first != QImage(user.path("film-02.png")) &&
                QFile::exists(user.path("film-11.png")));
        QVERIFY(user.exportFigure("frames", "PNG", {320, 240}, "film"));
        QVERIFY(user.error().contains("film-01.png exists already"));
        QCOMPARE(QImage(user.path("film-01.png")), first);

        // Nobody is asked about the name of a single frame either.
        user.model().exporter.exportFrames({user.path("film-01.png")},
                                           [](int, const Monitor&) { return QByteArray("x"); });
        QVERIFY(user.wait());
        QCOMPARE(QImage(user.path("film-01.png")), first);
    }

    void settingsOfFormat1OpenWhole() {
        m_user.reset();
        const QString folder = qEnvironmentVariable("XDG_CONFIG_HOME") + "/lloydscope";
        QVERIFY(QDir().mkpath(folder));
        const QByteArray sample = test::contents(qEnvironmentVariable("LLOYDSCOPE_SOURCE_DIR") +
                                                 "/tests/app/gui/settings-format-1.ini");
        test::writeContents(folder + "/lloydscope.ini", sample);
        const auto forget = qScopeGuard([&] { QFile::remove(folder + "/lloydscope.ini"); });
        QCOMPARE(recentFiles(), QStringList({"/data/cells.h5ad", "/data/a, b.csv"}));
        QCOMPARE(savedTheme(), theme::Choice::Dark);
        m_user = std::make_unique<test::User>();
        QCOMPARE(m_user->window().size(), QSize(1400, 900));
        QVERIFY(runBlobs());
        QCOMPARE(m_user->window().workbench().clusterPanel->width(), 330);
    }
};

LLOYDSCOPE_SUITE(LookTest)

} // namespace lloydscope

#include "LookTest.moc"
