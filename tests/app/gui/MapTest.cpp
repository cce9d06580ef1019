#include "core/prepare/FitProjection.h"
#include "tests/app/gui/Simulated.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"
#include "widgets/picture/Marks.h"

#include <QComboBox>
#include <QProgressBar>
#include <QSpinBox>
#include <QTest>

#include <algorithm>
#include <set>

namespace lloydscope {

/// The map in the window, and the marks that make a picture readable.
class MapTest : public QObject {
    Q_OBJECT

    const OpenData& data() { return *m_user->model().document.data(); }
    const Placement& placement() { return *m_user->picture().picture().arrangement.placement; }
    const std::vector<Badge>& badges() { return m_user->picture().drawing().badges; }
    QString shown() { return m_user->find<QComboBox>("show").currentText(); }

    bool openDigits() {
        m_user->click("digits");
        return m_user->wait();
    }

    bool openOther() {
        test::writeCloud(m_user->path("other.npy"), 50);
        return m_user->drop(m_user->path("other.npy"));
    }

    void verifyBadgesStandApart() {
        for (const Badge& badge : badges()) {
            QCOMPARE(std::ranges::count_if(
                         badges(),
                         [&](const Badge& other) { return other.area.intersects(badge.area); }),
                     1);
            QVERIFY(m_user->picture().drawing().frame.contains(badge.area));
        }
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void componentsShowAtOnceAndFlowIntoTheMap() {
        test::User& user = *m_user;
        std::vector<std::pair<bool, bool>> seen;
        connect(&user.picture(), &PictureView::arranged, this, [&] {
            const Picture& picture = user.picture().picture();
            if (picture.arrangement.placement)
                seen.emplace_back(picture.scales().isMap, picture.flow != nullptr);
        });
        QVERIFY(openDigits());
        user.picture().disconnect(this);
        QVERIFY(seen.front() == std::pair(false, false) && seen.back() == std::pair(true, true));
        QCOMPARE(shown(), "Map");
        Monitor monitor;
        QVERIFY(*data().map->get() == fitMap(*data().dataset, {}, monitor));
        QCOMPARE(placement().at(7)[1], data().map->get()->at(7, 1));
        QVERIFY(user.picture().drawing().captions.empty());
        QVERIFY(user.toolTipAt({25, 30}).contains("Distances between islands"));
        QVERIFY(!user.find<QProgressBar>("mapProgress").isVisible());
    }

    void fewColumnsStayAsTheyAre() {
        m_user->click("blobs");
        QVERIFY(m_user->wait());
        QCOMPARE(shown(), "As clustered");
        QVERIFY(!data().map->get() && !m_user->find<QAction>("mapSettings").isEnabled());
    }

    void nothingWaitsForAMapAndItCanBeCancelled() {
        test::User& user = *m_user;
        test::writeCloud(user.path("wide.npy"), 600'000, 16);
        user.window().files().openFile(user.path("wide.npy"));
        QTRY_VERIFY_WITH_TIMEOUT(user.model().document.data(), 60'000);
        user.click("showPicture");
        QTRY_VERIFY_WITH_TIMEOUT(user.find<QProgressBar>("mapProgress").isVisible(), 60'000);
        user.model().document.startRun({.k = 2, .quick = true});
        QTRY_VERIFY_WITH_TIMEOUT(user.model().document.run(), 60'000);
        QVERIFY(user.model().mapper.isBusy());
        user.click("cancelMap");
        QVERIFY(user.wait());
        QCOMPARE(shown(), "PCA");
        QVERIFY(placement().projection && !data().map->get() && user.error().isEmpty());
        QVERIFY(!user.find<QProgressBar>("mapProgress").isVisible());
    }

    void theFilmTheLassoAndGoingDeeperWorkOnIt() {
        test::User& user = *m_user;
        QVERIFY(openDigits() && user.run(10));
        for (const int iteration : {user.timeline().iterations(), 1}) {
            user.timeline().show(iteration);
            QVERIFY(user.wait());
            const std::vector<std::int32_t>& labels = user.timeline().snapshot().labels;
            const std::vector<Vector3> places = centroidPlaces(user.picture().picture());
            std::set<int> amid;
            for (std::int64_t row = 0; row < std::ssize(labels); ++row) {
                if (QLineF(user.placeOfRow(row),
                           user.picture().camera().toScreen(places.at(labels[row])))
                        .length() < 15)
                    amid.insert(labels[row]);
            }
            QCOMPARE(amid.size(), 10U);
        }
        user.click("lasso");
        const QPoint centre = user.placeOfRow(0).toPoint();
        user.drag(QPolygon(QRect(centre - QPoint(40, 40), QSize(80, 80))));
        QVERIFY(user.wait() && user.model().viewState.selection()->contains(0));
        const std::int64_t rows = user.model().viewState.selection()->count();
        user.model().loader.goDeeper(std::nullopt, {.k = 2});
        QVERIFY(user.wait() && placement().scales.isMap);
        QCOMPARE(data().map->get()->rows(), rows);
    }

    void itsSettingsAreKeptInAWorkspaceWithoutTheSource() {
        test::User& user = *m_user;
        test::writeCloud(user.path("wide.npy"), 900, 6);
        QVERIFY(user.drop(user.path("wide.npy")) && user.run(3) && user.run(4));
        user.find<QAction>("saveWorkspace").trigger();
        QVERIFY(user.answerDialog(user.path("all.h5")) && !user.window().isWindowModified());
        user.find<QAction>("mapSettings").trigger();
        user.find<QSpinBox>("mapNeighbours").setValue(30);
        user.find<QComboBox>("mapDimensions").setCurrentIndex(1);
        user.click("layOut");
        QVERIFY(user.wait() && user.picture().camera().is3d() && user.window().isWindowModified());
        const RowMap map = *data().map->get();
        QVERIFY(map.options == MapOptions({.neighbours = 30, .dimensions = 3}));
        user.picture().zoom(2);
        const Camera::Pose pose = user.picture().camera().pose();
        user.find<QAction>("saveWorkspace").trigger();
        QVERIFY(user.wait() && QFile::remove(user.path("wide.npy")));

        user.window().files().closeFile();
        QVERIFY(user.drop(user.path("all.h5")) && !data().dataset);
        QCOMPARE(shown(), "Map");
        QVERIFY(*data().map->get() == map && user.picture().camera().pose() == pose);
        for (const KeptRun& run : user.model().document.runs().all())
            QCOMPARE(run.finished.details->map, data().map->get());
    }

    void aSavedRunBringsItsMap() {
        test::User& user = *m_user;
        test::writeCloud(user.path("wide.npy"), 900, 6);
        QVERIFY(user.drop(user.path("wide.npy")) && user.run(3));
        user.model().mapper.layOut({.seed = 7});
        QVERIFY(user.wait() && user.exportAs("exportRun", user.path("run.h5")));
        QVERIFY(openOther() && user.drop(user.path("wide.npy")));
        QCOMPARE(data().map->get()->options.seed, 0U);
        user.model().loader.addSavedRun(user.path("run.h5"));
        QVERIFY(user.wait());
        QCOMPARE(data().map->get()->options.seed, 7U);
        QCOMPARE(placement().at(0)[0], data().map->get()->at(0, 0));
    }

    void aMapInTheFileComesFirst() {
        const QString file = test::publicData("hdf5/scanpy_pbmc68k_reduced.h5ad");
        if (file.isEmpty())
            return;
        test::User& user = *m_user;
        QVERIFY(user.drop(file) && user.run(4));
        QCOMPARE(shown(), "X_umap");
        QVERIFY(isNamedAsMap("/obsm/X_tsne3d") && !isNamedAsMap("/phosphate") &&
                user.show("X_umap"));
        QVERIFY(placement().scales.isMap && !data().map->get());
        user.model().loader.goDeeper(1, {.k = 2});
        QVERIFY(user.wait());
        QCOMPARE(shown(), "Map");
    }

    void centroidsArePlacedOnTheComponents() {
        QVERIFY(openDigits());
        m_user->click("seeds");
        QCOMPARE(shown(), "PCA");
        QVERIFY(m_user->picture().picture().seeds);
    }

    void namesStandApartWithMoreAsOneZoomsIn() {
        test::User& user = *m_user;
        QVERIFY(openDigits() && user.run(300));
        user.model().annotator.nameCluster(299, "<b>Sevens</b>");
        QVERIFY(user.wait());
        verifyBadgesStandApart();
        QCOMPARE(badges().front().text, "<b>Sevens</b>");
        const QPointF spot = user.placeOfRow(0);
        std::set<int> before;
        for (const Badge& badge : badges())
            before.insert(badge.cluster);
        user.turnWheel(spot, 10);
        QVERIFY(user.wait());
        verifyBadgesStandApart();
        QCOMPARE_GT(
            std::ranges::count_if(
                badges(), [&](const Badge& badge) { return !before.contains(badge.cluster); }),
            2);
    }

    void noBadgeHidesASmallIsland() {
        test::User& user = *m_user;
        QVERIFY(openDigits() && user.run(24));
        user.picture().zoom(0.4);
        QVERIFY(user.wait());
        verifyBadgesStandApart();
        QCOMPARE_GT(badges().size(), 15U);
        const Snapshot& snapshot = user.timeline().snapshot();
        for (const Badge& badge : badges()) {
            std::vector<std::int64_t> hidden(24);
            for (std::int64_t row = 0; row < std::ssize(snapshot.labels); ++row)
                hidden[snapshot.labels[row]] += badge.area.contains(user.placeOfRow(row)) ? 1 : 0;
            for (int cluster = 0; cluster < 24; ++cluster)
                QCOMPARE_LE(2 * hidden[cluster], snapshot.counts[cluster]);
        }
    }

    void spectralPartsTheMoonsAndTheStripes_data() {
        QTest::addColumn<int>("k");
        QTest::newRow("moons") << 2;
        QTest::newRow("stripes") << 3;
    }
    void spectralPartsTheMoonsAndTheStripes() {
        QFETCH(const int, k);
        test::User& user = *m_user;
        user.click(QTest::currentDataTag());
        QVERIFY(user.wait());
        user.click("showPreview");
        user.type("prepare", QString("spectral:%1").arg(k));
        QVERIFY(user.run(k));
        QCOMPARE(shown(), "Columns");
        // The examples deal their rows to the groups in turn.
        const std::vector<std::int32_t>& labels = user.timeline().snapshot().labels;
        QCOMPARE(std::ssize(std::set(labels.begin(), labels.begin() + k)), k);
        std::size_t wrong = 0;
        for (std::size_t row = 0; row < labels.size(); ++row)
            wrong += labels[row] == labels[row % k] ? 0 : 1;
        QCOMPARE_LE(wrong, labels.size() / 70);
    }
};

LLOYDSCOPE_SUITE(MapTest)

} // namespace lloydscope

#include "MapTest.moc"
