#include "app/model/ViewJobs.h"
#include "tests/app/Models.h"
#include "tests/app/gui/Simulated.h"
#include "tests/app/gui/User.h"
#include "tests/support/Suites.h"
#include "tests/support/Surroundings.h"

#include <QComboBox>
#include <QTest>

namespace lloydscope {

/// Remakes the pictures in docs/images, from the project's root. Not listed for CTest.
class SlowGuidePictures : public QObject {
    Q_OBJECT

    void save(const QString& name) {
        QVERIFY(m_user->wait());
        QCOMPARE(m_user->error(), "");
        QVERIFY(m_user->window().grab().save("docs/images/" + name + ".png"));
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() {
        m_user.reset();
        theme::apply(theme::Choice::Light);
    }

    void window() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait() && user.run(12));
        user.click("borders");
        user.timeline().show(3);
        save("window");
    }

    void film() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait() && user.run(12));
        QVERIFY(user.exportFigure("film", "GIF", {880, 460}, "film.gif"));
        QCOMPARE(user.error(), "");
        test::writeContents("docs/images/film.gif", test::contents(user.path("film.gif")));
    }

    void preview() {
        test::User& user = *m_user;
        user.click("iris");
        QVERIFY(user.wait());
        user.click("showPreview");
        user.type("prepare", "standardize");
        user.click("apply");
        QVERIFY(user.wait());
        user.click("showPreview");
        save("preview");
    }

    void qualityAndMarkers() {
        const QString file = test::publicData("cells/pbmc.h5ad");
        if (file.isEmpty())
            return;
        test::User& user = *m_user;
        QVERIFY(user.drop(file));
        user.type("where", "detected>=500 and mito<=8");
        save("quality");
        QVERIFY(user.run(6));
        user.press(Qt::Key_F6);
        save("markers");
        user.window().workbench().showPage(Workbench::Page::Picture);
        QVERIFY(user.search("colour", "cell_type"));
        user.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        QVERIFY(user.wait());
        QVERIFY(
            user.find<QWidget>("figurePreview").window()->grab().save("docs/images/figure.png"));
    }

    void annotation() {
        const QString file = test::publicData("cells/pbmc.h5ad");
        if (file.isEmpty())
            return;
        test::User& user = *m_user;
        // A cluster is named by the gene that stands out most in it.
        const auto nameBy = [&](const QString& gene, const QString& name) {
            const auto& origin = *user.model().viewState.origin();
            const auto& genes = origin.source().columnNames;
            Monitor monitor;
            const Snapshot shown = user.timeline().snapshot();
            const Annotation values = readTestedColumn(
                origin, int(std::ranges::find(genes, gene.toStdString()) - genes.begin()), monitor);
            std::vector<double> means(shown.k());
            for (std::int64_t row = 0; row < values.size(); ++row)
                means[shown.labels[row]] +=
                    values.number(row) / double(shown.counts[shown.labels[row]]);
            return user.nameLine("clusters", int(std::ranges::max_element(means) - means.begin()),
                                 name);
        };
        QVERIFY(user.drop(file) && user.run(6));
        user.click("trails");
        QVERIFY(nameBy("MS4A1", "B") && nameBy("GNLY", "NK") && nameBy("IL7R", "T") &&
                nameBy("S100A8", "Myeloid"));
        user.type("k", "3");
        user.click("deeper");
        QVERIFY(user.wait() && nameBy("S100A8", "CD14 monocytes"));
        user.click("fold");
        QVERIFY(user.wait());
        user.click("renameAnnotation");
        QVERIFY(user.answerName("cell type"));
        save("annotation");
    }

    void cells() {
        const QString file = test::publicData("hdf5/scanpy_pbmc68k_reduced.h5ad");
        if (file.isEmpty())
            return;
        test::User& user = *m_user;
        QVERIFY(user.drop(file));
        user.model().browser.chooseDatasets({"/obsm/X_pca"});
        QVERIFY(user.wait() && user.run(8) && user.show("X_umap") && user.clickRow("clusters", 1));
        save("cells");
    }

    void map() {
        const QString file = test::publicData("cells/pbmc.h5ad");
        if (file.isEmpty())
            return;
        test::User& user = *m_user;
        QVERIFY(user.drop(file) && user.run(8));
        save("map");
    }

    void texts() {
        test::User& user = *m_user;
        QVERIFY(user.drop("resources/examples/definitions.parquet") && user.run(12));
        QVERIFY(user.clickRow("clusters", 1));
        save("texts");
    }

    void compare() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait() && user.run(9) && user.run(12));
        user.type("seed", "1");
        user.click("advanced");
        QVERIFY(user.run(12) && user.clickRow("runs", 0) && user.clickRow("runs", 1));
        user.click("trails");
        user.click("showCompare");
        save("compare");
    }

    void cube() {
        test::User& user = *m_user;
        test::writeRamanMap(user.path("rock.nxs"));
        QVERIFY(user.drop(user.path("rock.nxs")));
        user.click("offer-prepare");
        QVERIFY(user.run(5));
        QTest::mouseClick(&user.picture(), Qt::LeftButton);
        save("cube");
    }

    void digits() {
        test::User& user = *m_user;
        user.click("digits");
        QVERIFY(user.wait() && user.run(10) && user.show("Separation"));
        QVERIFY(user.clickRow("clusters", 2));
        user.click("showOutliers");
        QVERIFY(user.wait() && user.clickRow("outliers", 0));
        save("digits");
    }

    void sweep() {
        test::User& user = *m_user;
        user.click("blobs");
        QVERIFY(user.wait());
        user.click("chooseK");
        user.click("startSweep");
        QVERIFY(user.wait());
        QVERIFY(user.find<QWidget>("startSweep").window()->grab().save("docs/images/sweep.png"));
    }

    void solid() {
        test::User& user = *m_user;
        theme::apply(theme::Choice::Light);
        test::writeMug(user.path("mug.npy"), 1'000'000);
        QVERIFY(user.drop(user.path("mug.npy")) && user.run(8));
        user.click("trails");
        user.click("moves");
        user.drag({{300, 300}, {290, 280}, {280, 245}});
        user.click("cut");
        QVERIFY(user.wait() && user.picture().grab().save("docs/images/solid.png"));
    }

    void cloud() {
        test::User& user = *m_user;
        theme::apply(theme::Choice::Dark);
        test::writeCloud(user.path("cloud.npy"), 10'000'000);
        QVERIFY(user.drop(user.path("cloud.npy")) && user.run(64));
        user.click("trails");
        user.click("showFlows");
        user.picture().zoom(1.45);
        user.timeline().show(12);
        save("cloud");
    }
};

LLOYDSCOPE_SUITE(SlowGuidePictures)

} // namespace lloydscope

#include "SlowGuidePictures.moc"
