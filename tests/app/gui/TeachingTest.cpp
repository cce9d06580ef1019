#include "core/kmeans/Distance.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"
#include "widgets/Texts.h"
#include "widgets/film/Film.h"
#include "widgets/film/GifWriter.h"
#include "widgets/picture/Marks.h"

#include <QBuffer>
#include <QImageReader>
#include <QMenuBar>
#include <QTest>

#include <algorithm>

namespace lloydscope {

/// What a lecturer needs: the seeds, the half-steps, the narration, full screen and the film.
class TeachingTest : public QObject {
    Q_OBJECT

    const Picture& picture() { return m_user->picture().picture(); }
    const History& history() { return m_user->timeline().history(); }
    QString narration() { return m_user->text("narration"); }

    bool runExample(const char* name, int k) {
        m_user->click(name);
        return m_user->wait() && m_user->run(k);
    }

    bool go(Qt::Key key) {
        m_user->press(key);
        return m_user->wait();
    }

    static int pixelsOf(const QImage& image, QRgb colour) {
        int count = 0;
        for (int pixel = 0; pixel < image.width() * image.height(); ++pixel)
            count += int(image.pixel(pixel % image.width(), pixel / image.width()) == colour);
        return count;
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void theSeedsComeOneByOneAndShadeTheRows() {
        test::User& user = *m_user;
        QVERIFY(runExample("moons", 3) && go(Qt::Key_Home));
        const HostMatrix seeds = centroidsAt(history(), 1);
        const Matrix rows = user.timeline().rows();
        for (const int count : {1, 2}) {
            QCOMPARE(user.text("position"), QString("Seed %1 of 3").arg(count));
            QVERIFY(narration().startsWith("k-means++") && narration().contains("are red"));
            QCOMPARE(std::ssize(user.picture().drawing().badges), count);
            QCOMPARE(user.cell("clusters", 0, ClusterModel::Rows), "0");
            std::vector<std::pair<double, int>> reds;
            reds.reserve(rows.rows);
            for (std::int64_t row = 0; row < rows.rows; ++row) {
                reds.emplace_back(std::min(exactDistance(rows, row, seeds, 0),
                                           exactDistance(rows, row, seeds, count - 1)),
                                  -qGreen(picture().paint.full(row, -1)));
            }
            std::ranges::sort(reds);
            QVERIFY(std::ranges::is_sorted(reds, {}, &std::pair<double, int>::second));
            QCOMPARE_GT(reds.back().second, reds.front().second + 100);
            QVERIFY(go(Qt::Key_Right));
        }
        QCOMPARE(user.picture().drawing().badges.size(), 3U);
        QVERIFY(narration().endsWith("No row has a cluster yet."));
        const QImage alone = user.picture().grab().toImage();
        QCOMPARE_GT(pixelsOf(alone, unlabelledColour), 1000);
        QVERIFY(go(Qt::Key_Right) && user.text("position").startsWith("Iteration 1 of"));
        QCOMPARE_LT(pixelsOf(user.picture().grab().toImage(), unlabelledColour), 100);
        QVERIFY(go(Qt::Key_Left) && user.picture().grab().toImage() == alone);

        QVERIFY(user.search("colour", "Distance"));
        user.picture().setFocus();
        QVERIFY(go(Qt::Key_Home) && picture().paint.colouring()->scale);
        QVERIFY(!narration().contains("red"));
        QVERIFY(user.exportAs("exportLabels", user.path("labels.csv")));
        QVERIFY(!picture().seedsChosen && user.timeline().iteration() == 1);

        QVERIFY(go(Qt::Key_End));
        user.click("play");
        QCOMPARE(user.text("position"), "Seed 1 of 3");
        QTRY_COMPARE_WITH_TIMEOUT(user.timeline().position(), 1, test::patienceMs);
    }

    void onAMapTheSeedsLieOnTheirRows() {
        test::User& user = *m_user;
        QVERIFY(runExample("iris", 3));
        QTRY_VERIFY_WITH_TIMEOUT(!user.model().mapper.isBusy(), test::patienceMs);
        QVERIFY(user.wait() && picture().scales().isMap);
        const std::vector<Vector3> atTheEnd = centroidPlaces(picture());
        user.timeline().show(0);
        QVERIFY(user.wait());
        const HostMatrix seeds = centroidsAt(history(), 1);
        for (int seed = 0; seed < 3; ++seed) {
            std::int64_t row = 0;
            while (exactDistance(user.timeline().rows(), row, seeds, seed) > 0)
                ++row;
            QVERIFY(centroidPlaces(picture()).at(seed) == picture().arrangement.placement->at(row));
        }
        QVERIFY(user.exportFigure("frames", "PNG", {320, 240}, "frame"));
        QCOMPARE(user.error(), "");
        QVERIFY(go(Qt::Key_End) && centroidPlaces(picture()) == atTheEnd);
    }

    void bothHalfStepsLowerTheInertia() {
        test::User& user = *m_user;
        QVERIFY(runExample("blobs", 12));
        QVERIFY(narration().contains("so the run has converged"));
        QVERIFY(go(Qt::Key_F4));
        const std::vector<double> curve = user.curve("inertia");
        QCOMPARE(std::ssize(curve), 2 * history().iterations() - 1);
        QVERIFY(std::ranges::is_sorted(curve, std::greater()));

        auto& chart = user.find<ChartView>("inertia");
        QTest::mouseClick(&chart, Qt::LeftButton, {}, {int(chart.placeOf(1.5).x()), 30});
        QCOMPARE(chart.chart().cursor, 1.5);
        QCOMPARE(narration(), QString("Update: each centroid moved to the mean of its rows. The "
                                      "inertia fell by %1 to %2.")
                                  .arg(roughNumber(curve[0] - curve[1]), fiveDigits(curve[1])));
        QVERIFY(go(Qt::Key_Right));
        QCOMPARE(narration(), QString("Assign: %1 changed cluster. The inertia fell by %2 to %3.")
                                  .arg(countText(history().step(2).reassignments, "row"),
                                       roughNumber(curve[1] - curve[2]), fiveDigits(curve[2])));
        QVERIFY(go(Qt::Key_F4));
        QCOMPARE(std::ssize(user.curve("inertia")), history().iterations());
    }

    void aRunFromHereStartsAtItsFirstIterationAndTellsOfAJump() {
        test::User& user = *m_user;
        QVERIFY(runExample("moons", 2));
        emit user.find<PicturePanel>().runRequested({0, 0, 50, 50, 0.5, 0});
        QVERIFY(user.wait() && history().iterations() > 2);
        QVERIFY(user.text("position").startsWith("Iteration 1 of"));
        QCOMPARE(user.timeline().snapshot().counts.at(1), 0);
        QVERIFY(go(Qt::Key_Right));
        QVERIFY2(narration().startsWith("Empty cluster 1 jumped"), qPrintable(narration()));
        QVERIFY(go(Qt::Key_Right) && !narration().contains("jumped"));
        QVERIFY(go(Qt::Key_Home) && narration().contains("3 given centroids"));

        user.model().document.startRun(test::endlessOptions(2), {0, 0, 1, 1});
        QTRY_VERIFY_WITH_TIMEOUT(user.timeline().snapshot().k() == 2 && history().iterations() > 3,
                                 test::patienceMs);
        QCOMPARE(user.timeline().iteration(), 1);
        user.model().activity.cancel();
        QVERIFY(user.wait() && user.timeline().iteration() == 1);
        QVERIFY(user.run(4) && user.timeline().iteration() == history().iterations());
    }

    void fullScreenIsLargeAndLeavesNoTrace() {
        test::User& user = *m_user;
        QVERIFY(!user.find<QAction>("fullScreen").isEnabled());
        QVERIFY(runExample("moons", 2) && user.exportFigure("Picture", "PNG", {600, 400}, "desk"));
        const QSize size = user.picture().size();
        const auto letters = [&] {
            return std::pair{QFontMetrics(picture().font).height(),
                             user.find<QLabel>("narration").fontMetrics().height()};
        };
        const auto usual = letters();
        QVERIFY(go(Qt::Key_F11) && user.window().isFullScreen());
        QVERIFY(!user.find<RunPanel>().isVisible() && !user.find<ClusterPanel>().isVisible());
        QCOMPARE(user.window().menuBar()->height(), 0);
        QVERIFY(letters().first > usual.first && letters().second > usual.second);
        QCOMPARE_GT(picture().paint.dotScale, 1.2);
        QVERIFY(user.exportFigure("Picture", "PNG", {600, 400}, "hall"));
        QCOMPARE(QImage(user.path("hall.png")), QImage(user.path("desk.png")));
        QVERIFY(go(Qt::Key_Home) && user.text("position") == "Seed 1 of 2");

        QVERIFY(go(Qt::Key_Escape) && !user.window().isFullScreen());
        QVERIFY(user.find<RunPanel>().isVisible() && letters() == usual);
        QTRY_COMPARE(user.picture().size(), size);
        QVERIFY(go(Qt::Key_F11) && go(Qt::Key_F2) && !user.window().isFullScreen());
    }

    void theFilmIsOneGifFromTheSeedsToTheEnd() {
        test::User& user = *m_user;
        user.click("moons");
        QVERIFY(user.wait() && !user.find<QAction>("exportFilm").isEnabled());
        user.type("max-iterations", "3");
        QVERIFY(user.run(3) && user.exportFigure("film", "GIF", {640, 360}, "film"));
        QCOMPARE(user.error(), "");
        const std::vector<FilmFrame> frames = framesOf(user.find<TimelinePanel>().storyboard());
        QImageReader reader(user.path("film.gif"));
        QCOMPARE(reader.imageCount(), std::ssize(frames));
        QCOMPARE(reader.loopCount(), -1);
        QImage before;
        for (const FilmFrame& frame : frames) {
            const QImage image = reader.read();
            QCOMPARE(image.size(), QSize(640, 360));
            QCOMPARE(reader.nextImageDelay(), frame.milliseconds);
            QCOMPARE(pixelsOf(image, clusterColour(2)) > 400, frame.step.position >= 1);
            QVERIFY(frame.glide > 0 || image != before);
            before = image;
        }
        QCOMPARE(std::ranges::count(frames, 1.0, &FilmFrame::glide), 2);
    }

    void aGifKeepsFlatColoursAndStaysNearAllOthers() {
        QImage ramp(200, 200, QImage::Format_RGB32);
        for (int pixel = 0; pixel < 200 * 200; ++pixel)
            ramp.setPixel(pixel % 200, pixel / 200,
                          pixel < 2000 ? qRgb(255, 255, 255) : qRgb(pixel % 200, pixel / 200, 0));
        QImage dotted = ramp;
        dotted.setPixel(70, 90, qRgb(0, 0, 0));
        QBuffer buffer;
        GifWriter gif(ramp.size(), [&](std::string_view bytes) { buffer.buffer().append(bytes); });
        for (const QImage& frame : {ramp, ramp, dotted})
            gif.add(frame, 100);
        gif.finish();

        QImageReader reader(&buffer);
        QImage first = reader.read();
        QCOMPARE(pixelsOf(first, qRgb(255, 255, 255)), 2000);
        for (int pixel = 0; pixel < 200 * 200; ++pixel) {
            const QPoint at(pixel % 200, pixel / 200);
            QCOMPARE_LE(std::abs(qRed(first.pixel(at)) - qRed(ramp.pixel(at))), 24);
        }
        QCOMPARE(reader.read(), first);
        first.setPixel(70, 90, qRgb(0, 0, 0));
        QCOMPARE(reader.read(), first);
    }

    void whatAsksNothingStaysOutOfTheYellowBox() {
        test::User& user = *m_user;
        QVERIFY(runExample("moons", 2) && user.exportAs("exportRun", user.path("run.h5")));
        QVERIFY(user.drop(user.path("run.h5")));
        QVERIFY2(user.text("summary").contains("unchanged"), qPrintable(user.text("summary")));
        QVERIFY(!user.find<QLabel>("notes").isVisible());

        // This much work is worth a GPU, so a run that has none says why.
        user.window().files().openExample("blobs");
        QVERIFY(user.wait());
        user.type("max-iterations", "2");
        QVERIFY(user.run(600));
        const Run& run = *user.model().document.run();
        QVERIFY(user.text("notes").startsWith("The limit of 2 iterations"));
        QCOMPARE(user.text("summary").contains("The run used the CPU"), run.engine != "cuda");
    }

    void emptyGroupsStayOutOfTheTree() {
        test::User& user = *m_user;
        {
            test::FileWriter file(user.path("groups.h5").toStdString());
            file.add("/full/inner/points", {5, 2})
                .add("/void/inner/gone", {1})
                .add("/void2", {3, 2});
            QVERIFY(H5Ldelete(file, "/void/inner/gone", H5P_DEFAULT) >= 0);
        }
        QVERIFY(user.drop(user.path("groups.h5")));
        const auto& tree = user.find<DataPanel>();
        QVERIFY(tree.indexOf("/full/inner").isValid() && tree.indexOf("/void2").isValid());
        QVERIFY(!tree.indexOf("/void").isValid() && !tree.indexOf("/void/inner").isValid());
    }
};

LLOYDSCOPE_SUITE(TeachingTest)

} // namespace lloydscope

#include "TeachingTest.moc"
