#include "core/raster/Raster.h"
#include "tests/app/Models.h"
#include "tests/app/gui/Simulated.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"
#include "widgets/picture/CutPlane.h"
#include "widgets/picture/Marks.h"

#include <QMenu>
#include <QTest>

namespace lloydscope {

/// A mug in the 3-D view, drawn by the processor and by the graphics card.
class SolidViewTest : public QObject {
    Q_OBJECT

    PictureView& view() { return m_user->picture(); }
    const Placement& placement() { return *view().picture().arrangement.placement; }
    int labelOf(std::int64_t row) { return m_user->timeline().snapshot().labels[row]; }

    /// From the side, with the handle to the right, so the front has the lower y.
    bool showMug() {
        QFETCH(const int, rows);
        QFETCH(const bool, usesCard);
        test::writeMug(m_user->path("mug.npy"), rows);
        view().setUsesCard(usesCard);
        if (!m_user->drop(m_user->path("mug.npy")) || !m_user->run(8))
            return false;
        Camera::Pose pose = view().camera().pose();
        pose[4] = pose[5] = 0;
        view().setPose(pose);
        m_user->click("moves");
        m_user->click("trails");
        m_user->find<QAction>("centroids").toggle();
        return m_user->wait() && view().picture().isResident() == usesCard;
    }

    /// In the mug's own units.
    Vector3 placeOf(const Vector3& values) {
        Vector3 place{};
        for (int axis = 0; axis < 3; ++axis)
            place[axis] = placement().scales.axes[axis].coordinate(values[axis]);
        return place;
    }
    double yOf(std::int64_t row) {
        return placement().scales.axes[1].value(placement().at(row)[1]);
    }

    /// Spread over the middle of the mug's wall.
    std::vector<QPoint> targets() {
        std::vector<QPoint> found;
        found.reserve(16);
        for (int index = 0; index < 16; ++index)
            found.push_back(view()
                                .camera()
                                .toScreen(placeOf({index % 4 * 0.4 - 0.6, 0,
                                                   std::floor(index / 4.0) * 0.4 + 0.6}))
                                .toPoint());
        return found;
    }

    std::optional<std::int64_t> click(QPoint position) {
        QTest::mouseClick(&view(), Qt::LeftButton, {}, position);
        return m_user->model().viewState.row();
    }

    /// Shadows leave the hue as it is.
    static bool hasHueOf(QColor seen, QColor expected) {
        return std::abs(std::remainder(seen.hsvHue() - expected.hsvHue(), 360)) <= 3 &&
               std::abs(seen.hsvSaturation() - expected.hsvSaturation()) <= 6;
    }

    /// How many of the targets show the cluster of the row that a click takes, which must lie on
    /// that side of the mug.
    int targetsOn(int side) {
        const QImage image = view().grab().toImage();
        int hits = 0;
        for (const QPoint target : targets()) {
            const std::optional<std::int64_t> row = click(target);
            hits += int(row && side * yOf(*row) > 0 &&
                        hasHueOf(image.pixelColor(target * view().devicePixelRatio()),
                                 view().picture().paint.palette.of(labelOf(*row))));
        }
        view().chooseRow(std::nullopt);
        m_user->model().viewState.chooseCluster(std::nullopt);
        return hits;
    }

    static void addWays() {
        QTest::addColumn<int>("rows");
        QTest::addColumn<bool>("usesCard");
        QTest::newRow("few") << 20'000 << false;
        QTest::newRow("many") << 80'000 << false;
        QTest::newRow("on the card") << 80'000 << true;
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void theFrontHidesTheBackUntilItIsCutAway_data() { addWays(); }
    void theFrontHidesTheBackUntilItIsCutAway() {
        QVERIFY(showMug());
        const Camera& camera = view().camera();
        const auto widthAt = [&](double y) {
            return QLineF(camera.toScreen(placeOf({-1, y, 1})), camera.toScreen(placeOf({1, y, 1})))
                .length();
        };
        QCOMPARE_GT(widthAt(-1), 1.1 * widthAt(1));
        QCOMPARE_GE(targetsOn(-1), 14);
        for (const QPoint target : targets())
            QCOMPARE_LT(yOf(click(target).value_or(0)), 0);
        m_user->model().viewState.chooseCluster(std::nullopt);

        m_user->click("cut");
        QVERIFY(m_user->wait() && view().note().startsWith("Cut at"));
        QCOMPARE_GE(targetsOn(1), 14);

        // Dragged toward the viewer, the plane leaves the mug whole again.
        const QPoint edge =
            camera
                .toScreen({camera.box().low[0], camera.box().centre()[1], camera.box().centre()[2]})
                .toPoint();
        QVERIFY(isOnCutPlane(camera, edge));
        const Camera::Pose pose = camera.pose();
        m_user->drag({edge, edge + QPoint(0, 20), edge + QPoint(0, 400)});
        QVERIFY(m_user->wait() && camera.pose() == pose);
        QCOMPARE_GE(targetsOn(-1), 14);
        m_user->click("view2d");
        QVERIFY(!camera.cut() && !m_user->find<QAction>("cut").isChecked());
    }

    void aHiddenClusterIsNeitherSeenNorPickedNorLassoed_data() { addWays(); }
    void aHiddenClusterIsNeitherSeenNorPickedNorLassoed() {
        QVERIFY(showMug());
        const QPoint target = targets()[5];
        const int front = labelOf(click(target).value_or(0));
        m_user->model().viewState.chooseCluster(std::nullopt);
        view().chooseRow(std::nullopt);
        QVERIFY(m_user->wait());
        QTest::mouseClick(&view(), Qt::RightButton, {}, target);
        auto& menu = m_user->find<QMenu>("pictureMenu");
        QCOMPARE(menu.actions()[0]->text(), QString("Hide Cluster %1").arg(front));
        QTest::mouseClick(&menu, Qt::LeftButton, {},
                          menu.actionGeometry(menu.actions()[0]).center());
        for (const char* dimensions : {"view3d", "view2d"}) {
            m_user->click(dimensions);
            QVERIFY(m_user->wait());
            QCOMPARE(view().note(), "Hidden: 1 cluster");
            const QImage image = view().grab().toImage();
            const QColor colour = view().picture().paint.palette.of(front);
            int seen = 0;
            for (int pixel = 0; pixel < image.width() * image.height(); pixel += 7)
                seen += int(hasHueOf(image.pixelColor(pixel % image.width(), pixel / image.width()),
                                     colour));
            QCOMPARE_LT(seen, 10);
            for (const QPoint other : targets())
                QVERIFY(!m_user->toolTipAt(other).contains(QString("Cluster %1").arg(front)));
        }
        m_user->click("lasso");
        const QRect all = view().rect().adjusted(1, 1, -1, -1);
        m_user->drag({all.topLeft(), all.topRight(), all.bottomRight(), all.bottomLeft()});
        QVERIFY(m_user->wait() && m_user->model().viewState.selection());
        QCOMPARE(m_user->model().viewState.selection()->count(),
                 placement().points - m_user->timeline().snapshot().counts[front]);
        QVERIFY(m_user->run(3));
        QCOMPARE(view().note(), "");
    }

    void centroidsBehindOtherClustersAreFaint_data() { addWays(); }
    void centroidsBehindOtherClustersAreFaint() {
        QVERIFY(showMug());
        m_user->find<QAction>("centroids").toggle();
        const std::vector<Vector3> places = centroidPlaces(view().picture());
        int faint = 0;
        for (const Badge& badge : view().drawing().badges) {
            const double y = placement().scales.axes[1].value(places[badge.cluster][1]);
            QVERIFY(std::abs(y) < 0.6 || badge.isFaint == (y > 0));
            faint += int(badge.isFaint);
        }
        QVERIFY(faint > 0 && faint < std::ssize(view().drawing().badges));
    }

    void aFigureLooksLikeTheScreenAtEachStep_data() { addWays(); }
    void aFigureLooksLikeTheScreenAtEachStep() {
        QVERIFY(showMug());
        m_user->click("fit");
        m_user->click("moves");
        m_user->click("trails");
        for (const int back : {0, 1, m_user->timeline().iterations() - 1}) {
            m_user->timeline().show(std::max(1, m_user->timeline().iterations() - back));
            QVERIFY(m_user->wait());
            const QImage screen = view().grab().toImage();
            Raster raster;
            const Drawing whole = view().picture().drawWhole(raster, Monitor());
            const QImage file = figureImage([&](QPainter& painter) { whole.paint(painter); },
                                            {screen.size(), view().devicePixelRatio()});
            // The card's discs differ from the processor's by single pixels.
            const auto blurred = [](const QImage& image) {
                return image.scaled(image.size() / 6, Qt::IgnoreAspectRatio,
                                    Qt::SmoothTransformation);
            };
            const QImage one = blurred(screen);
            const QImage other = blurred(file);
            int unlike = 0;
            for (int pixel = 0; pixel < one.width() * one.height(); ++pixel) {
                const QPoint at(pixel % one.width(), pixel / one.width());
                unlike += int(colourDistance(one.pixel(at), other.pixel(at)) > 0.1);
            }
            QCOMPARE_LT(unlike, one.width() * one.height() / 300);
        }
    }
};

LLOYDSCOPE_SUITE(SolidViewTest)

} // namespace lloydscope

#include "SolidViewTest.moc"
