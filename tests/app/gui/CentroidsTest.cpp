#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"
#include "widgets/picture/Marks.h"

#include <QTest>

#include <cmath>
#include <numeric>
#include <random>

namespace lloydscope {

/// Where centroids are drawn under the cosine, and what placing them by hand starts from.
class CentroidsTest : public QObject {
    Q_OBJECT

    const Picture& picture() { return m_user->picture().picture(); }
    QAction& placing() { return m_user->find<QAction>("seeds"); }
    bool isPlacing() {
        return placing().isChecked() || picture().seeds ||
               m_user->find<QWidget>("runFromSeeds").isVisible();
    }
    bool place() {
        m_user->click("seeds");
        return m_user->wait() && picture().seeds;
    }

    /// Three loose groups of directions, whose means are far shorter than 1.
    bool runCosine(int columns) {
        std::mt19937 generator(1);
        const QString file = m_user->path("directions.h5");
        test::addArray(file, "/X", {300, std::size_t(columns)}, [&](int at) {
            const float noise = float(generator() % 2001) / 1000 - 1;
            return noise + (at % columns == at / columns % 3 ? 2.0F : 0);
        });
        if (!m_user->drop(file))
            return false;
        Recipe recipe;
        recipe.metric = "cosine";
        m_user->model().browser.setRecipe(recipe);
        return m_user->run(3);
    }

    /// How far the centroids' marks are, all together, from the means of their members' points.
    double distanceFromMembers() {
        const Placement& placement = *picture().arrangement.placement;
        const Snapshot& snapshot = m_user->timeline().snapshot();
        std::vector<Vector3> gaps = centroidPlaces(picture());
        for (std::int64_t row = 0; row < placement.points; ++row) {
            const int cluster = snapshot.labels[row];
            for (int axis = 0; axis < 3; ++axis)
                gaps.at(cluster)[axis] -=
                    placement.at(row)[axis] / double(snapshot.counts[cluster]);
        }
        double squares = 0;
        for (const Vector3& gap : gaps)
            squares += dot(gap, gap);
        return std::sqrt(squares);
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void theCosinesCentroidsLieAmidTheirMembers() {
        test::User& user = *m_user;
        QVERIFY(runCosine(30) && user.show("PCA"));
        QCOMPARE_LT(distanceFromMembers(), 1e-9);
        user.timeline().show(1);
        QVERIFY(user.wait());
        QCOMPARE_LT(distanceFromMembers(), 1e-9);
        QVERIFY(user.show("Separation"));
        QCOMPARE_LT(distanceFromMembers(), 1e-9);

        QVERIFY(user.exportAs("exportRun", user.path("run.h5")));
        QVERIFY(QFile::remove(user.path("directions.h5")) && user.drop(user.path("run.h5")));
        QVERIFY(!user.model().document.data()->dataset && user.show("PCA"));
        QCOMPARE_LT(distanceFromMembers(), 1e-9);
    }

    void theCosinesCentroidsArePlacedFromWhereTheyAreDrawn() {
        test::User& user = *m_user;
        QVERIFY(runCosine(30) && user.show("PCA"));
        const std::vector<double> centroids = user.timeline().snapshot().centroids.toDoubles();
        const std::vector<Vector3> drawn = centroidPlaces(picture());
        QVERIFY(place() && centroidPlaces(picture()) == drawn);
        QCOMPARE(user.picture().seeds(), centroids);

        const QPoint from = picture().camera.toScreen(drawn[0]).toPoint();
        user.drag({from, from + QPoint(6, 0)});
        const QPointF moved = picture().camera.toScreen(centroidPlaces(picture())[0]);
        QCOMPARE_LT(QLineF(moved, from + QPoint(6, 0)).length(), 1);
        const std::vector<double> seeds = user.picture().seeds();
        const auto with = [&](const std::vector<double>& other) {
            return std::inner_product(seeds.begin(), seeds.begin() + 30, other.begin(), 0.0);
        };
        QCOMPARE_GT(with(centroids) / std::sqrt(with(seeds)), 0.999);
    }

    void theCosinesBordersRunThroughTheOrigin() {
        test::User& user = *m_user;
        QVERIFY(runCosine(2) && place());
        const auto& scales = picture().arrangement.placement->scales.axes;
        const QPointF origin = picture().camera.toScreen({-scales[0].origin, -scales[1].origin, 0});
        const QPointF from = picture().camera.toScreen(centroidPlaces(picture())[0]);
        user.drag({from.toPoint(), ((from + origin) / 2).toPoint()});
        int rays = 0;
        for (const auto& layer : user.picture().drawing().layers) {
            const auto* lines = std::get_if<Lines>(&layer);
            if (!lines || lines->colour != picture().colours->faintInk)
                continue;
            for (const QLineF& line : lines->lines) {
                rays += int(std::min(QLineF(origin, line.p1()).length(),
                                     QLineF(origin, line.p2()).length()) < 0.01);
            }
        }
        QCOMPARE(rays, 3);
    }

    void rowsTakeTheirColoursWhileACentroidIsDragged_data() {
        QTest::addColumn<bool>("isCosine");
        QTest::newRow("Euclidean") << false;
        QTest::newRow("cosine") << true;
    }
    void rowsTakeTheirColoursWhileACentroidIsDragged() {
        QFETCH(const bool, isCosine);
        test::User& user = *m_user;
        if (!isCosine)
            user.click("moons");
        QVERIFY(user.wait() && (isCosine ? runCosine(2) : user.run(3)));
        const std::vector<std::int32_t> before = user.timeline().snapshot().labels;
        QVERIFY(place());
        const auto centre = [&](int seed) {
            return picture().camera.toScreen(centroidPlaces(picture())[seed]);
        };
        const QPoint target = (0.25 * centre(0) + 0.75 * centre(1)).toPoint();
        QTest::mousePress(&user.picture(), Qt::LeftButton, {}, centre(0).toPoint());
        QTest::mouseMove(&user.picture(), target);
        QVERIFY(user.wait());
        const std::vector<std::int32_t> tried =
            picture().content().moment.snapshot(Monitor())->labels;
        const QImage image = user.picture().grab().toImage();
        int changed = 0;
        int recoloured = 0;
        for (int row = 0; row < std::ssize(tried); ++row) {
            changed += int(tried[row] != before[row]);
            recoloured +=
                int(tried[row] != before[row] && image.pixel(user.placeOfRow(row).toPoint()) ==
                                                     picture().paint.palette.of(tried[row]));
        }
        QCOMPARE_GT(changed, 10);
        QCOMPARE_GT(recoloured, changed / 2);

        QTest::mouseRelease(&user.picture(), Qt::LeftButton, {}, target);
        user.click("runFromSeeds");
        QVERIFY(user.wait() && !picture().trial);
        user.timeline().show(1);
        QVERIFY(user.wait() && user.timeline().snapshot().labels == tried);
    }

    void placingEndsWithTheStepThatItBeganOn() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait());
        user.click("showPicture");
        QVERIFY(place() && user.run(5) && !isPlacing());
        QVERIFY(place() && user.run(7) && !isPlacing());
        QCOMPARE(centroidPlaces(picture()).size(), 7U);
        QVERIFY(place() && user.clickRow("runs", 0) && !isPlacing());
        QVERIFY(place());
        user.timeline().step(-1);
        QVERIFY(user.wait() && !isPlacing() && place());
        user.model().loader.removeRun(user.model().document.shownRun()->number);
        QVERIFY(user.wait() && !isPlacing());
        QVERIFY(place() && user.runEndlessly(5) && !isPlacing() && !placing().isEnabled());
        user.model().activity.cancel();
        QVERIFY(user.wait() && placing().isEnabled());
    }

    void placingStartsFromTheCentroidsOfAHalfStep() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait() && user.run(12));
        Timeline& timeline = user.timeline();
        timeline.setHalfSteps(true);
        timeline.show(1);
        timeline.step(1);
        QVERIFY(user.wait() && timeline.iteration() == 1);
        const std::vector<Vector3> drawn = centroidPlaces(picture());
        QVERIFY(place() && centroidPlaces(picture()) == drawn);
        QCOMPARE(user.picture().seeds(), centroidsAt(timeline.history(), 2).toDoubles());

        timeline.step(-1);
        QVERIFY(!isPlacing());
        timeline.setPlaying(true);
        QVERIFY(place() && !timeline.isPlaying());
    }
};

LLOYDSCOPE_SUITE(CentroidsTest)

} // namespace lloydscope

#include "CentroidsTest.moc"
