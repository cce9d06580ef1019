#include "core/sources/hdf5/Objects.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"
#include "widgets/Theme.h"
#include "widgets/clusters/ClusterProfilePanel.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QTableView>
#include <QTest>

#include <cmath>

namespace lloydscope {
namespace {

constexpr int tableRows = 60;
constexpr int gapRow = 7;

double northing(int row) {
    return 5'000'000 + 0.01 * (row % 10);
}

double depth(int row) {
    return 100.0 * std::floor(row / 10.0);
}

/// Only `signal` tells clusters apart, and slowly. Row 7 lacks its `ratio` and its `kind`.
QByteArray survey() {
    QByteArray text = "signal,north,depth,ratio,kind,tag\n";
    for (int row = 0; row < tableRows; ++row) {
        text += QString("%1,%2,%3,%4,%5,tag %6\n")
                    .arg(row * row + 0.5)
                    .arg(northing(row), 0, 'f', 2)
                    .arg(depth(row))
                    .arg(row == gapRow ? "" : QString::number(0.25 * (row % 5)))
                    .arg(row == gapRow  ? ""
                         : row % 2 == 0 ? "<b>even</b>"
                                        : "odd & R")
                    .arg(row)
                    .toUtf8();
    }
    return text;
}

/// A NeXus cube of 2 planes of 3 x 4 pixels, on uneven axes of which `energy` falls. Pixels peak in
/// the first channel at x < 2 in the first plane and at x >= 2 in the second; else in the last.
/// The very first pixel has a gap.
void writeCube(const QString& path) {
    std::vector<double> values;
    for (int pixel = 0; pixel < 24; ++pixel) {
        const bool peaksFirst = (pixel % 4 < 2) == (pixel < 12);
        values.insert(values.end(), {peaksFirst ? 9.0 : 1.0, 2, 3, peaksFirst ? 1.0 : 19.0});
    }
    values[0] = std::nan("");
    test::FileWriter file(path.toStdString());
    file.add("/scan/counts", {2, 3, 4, 4}, values)
        .add("/scan/time", {2}, {0, 2.5})
        .add("/scan/y", {3}, {10, 20, 30})
        .add("/scan/x", {4}, {0, 1, 9, 40})
        .add("/scan/energy", {4}, {900, 800, 750, 100});
    const auto describe = [&](const char* object, const char* name,
                              const std::vector<std::string>& texts) {
        hdf5::writeTexts(hdf5::Handle(H5Oopen(file, object, H5P_DEFAULT)), name, texts);
    };
    describe("/scan", "NX_class", {"NXdata"});
    describe("/scan", "signal", {"counts"});
    describe("/scan", "axes", {"time", "y", "x", "energy"});
    describe("/scan/time", "units", {"s"});
    describe("/scan/y", "units", {"mm"});
    describe("/scan/x", "units", {"mm"});
    describe("/scan/energy", "units", {"eV"});
}

} // namespace

/// Show, Colour and the profile, worked as a user would.
class InspectorTest : public QObject {
    Q_OBJECT

    /// Clusters only `columns`, as they are.
    bool open(const QString& name, const std::string& columns = {}) {
        if (!m_user->drop(m_user->path(name)))
            return false;
        Recipe recipe;
        recipe.columns = columns;
        return apply(recipe);
    }

    bool apply(const Recipe& recipe) {
        m_user->model().browser.setRecipe(recipe);
        m_user->model().loader.applyRecipe();
        if (!m_user->wait())
            return false;
        m_user->click("showPicture");
        return m_user->wait() && m_user->model().browser.isApplied();
    }

    bool openSurvey() {
        test::writeContents(m_user->path("survey.csv"), survey());
        return open("survey.csv", "signal");
    }

    int label(int row) { return m_user->timeline().snapshot().labels[row]; }

    double meanOf(int cluster, double (*value)(int)) {
        double sum = 0;
        for (int row = 0; row < tableRows; ++row)
            sum += label(row) == cluster ? value(row) : 0;
        return sum / double(m_user->timeline().snapshot().counts[cluster]);
    }

    /// What `image`, or else the screen, has at those values on the axes.
    QRgb pixel(double x, double y, QPointF offset = {}, const QImage& image = {}) {
        PictureView& picture = m_user->picture();
        const auto axes = picture.picture().scales().axes;
        const QImage shown = image.isNull() ? picture.grab().toImage() : image;
        const QPointF at =
            picture.camera().toScreen({axes[0].coordinate(x), axes[1].coordinate(y), 0});
        return shown.pixel(((at + offset) * picture.devicePixelRatio()).toPoint());
    }

    QString axisName(int axis) {
        return QString::fromStdString(m_user->picture().picture().scales().axes[axis].name);
    }

    const QAbstractItemModel& profile() { return m_user->model("profile"); }
    QString profileText(int row, int column) {
        return profile().index(row, column).data().toString();
    }

    bool showNorthAndDepth() {
        return m_user->show("Columns") && m_user->search("axisX", "north") &&
               m_user->search("axisY", "depth");
    }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() { m_user.reset(); }

    void showsUntickedColumnsSharplyWithCentroidsAtTheirMembersMean() {
        QVERIFY(openSurvey() && showNorthAndDepth());
        QCOMPARE(axisName(0), "north");
        QCOMPARE(axisName(1), "depth");
        QCOMPARE(pixel(northing(3), depth(0)), unlabelledColour);
        QVERIFY(pixel(northing(3) + 0.005, depth(0)) != unlabelledColour);

        QVERIFY(m_user->run(3));
        QCOMPARE_GT(m_user->timeline().iterations(), 1);
        m_user->click("trails");
        for (const int iteration : {1, m_user->timeline().iterations()}) {
            m_user->timeline().show(iteration);
            for (const int row : {0, 30, 59}) {
                const QRgb colour = clusterColour(label(row));
                QCOMPARE(pixel(northing(row), depth(row)), colour);
                QCOMPARE(pixel(meanOf(label(row), northing), meanOf(label(row), depth), {-6, 0}),
                         colour);
            }
        }

        QVERIFY(!m_user->search("axisZ", "kind"));
        QVERIFY(m_user->search("axisZ", "ratio"));
        QVERIFY(m_user->picture().camera().is3d());
        QCOMPARE(m_user->picture().note(), "Not drawn: 1 row with a gap");
        m_user->click("view2d");
        QVERIFY(pixel(northing(gapRow), depth(gapRow)) != clusterColour(label(gapRow)));
        QCOMPARE(pixel(northing(9), depth(9)), clusterColour(label(9)));
    }

    void coloursByAnnotationsAndColumnsBeforeARun() {
        QVERIFY(openSurvey() && showNorthAndDepth() && m_user->search("colour", "KIND"));
        QCOMPARE(m_user->legend(), (QStringList{"kind", "<b>even</b>", "odd & R", "missing"}));
        QCOMPARE(pixel(northing(2), depth(2)), clusterColour(0));
        QCOMPARE(pixel(northing(3), depth(3)), clusterColour(1));
        QCOMPARE(pixel(northing(gapRow), depth(gapRow)), qRgb(200, 200, 200));

        QVERIFY(m_user->search("colour", "tag"));
        QCOMPARE(m_user->legend().size(), 1 + tableRows);
        QCOMPARE(m_user->legend().last(), "tag 59");

        QVERIFY(m_user->search("colour", "ratio"));
        QVERIFY(m_user->legend().contains("1.0") && m_user->legend().contains("0"));
        QCOMPARE(pixel(northing(0), depth(0)), scaleColour(0));
        QCOMPARE(pixel(northing(4), depth(4)), scaleColour(1));
        QCOMPARE(pixel(northing(gapRow), depth(gapRow)), qRgb(200, 200, 200));

        QVERIFY(m_user->exportAs("exportPicture", m_user->path("picture.png")));
        const QImage saved(m_user->path("picture.png"));
        QCOMPARE(pixel(northing(4), depth(4), {}, saved), scaleColour(1));
        const QPoint onBar = m_user->picture().picture().legend().area().topLeft() + QPoint(5, 50);
        QCOMPARE_LT(qBlue(saved.pixel(onBar * m_user->picture().devicePixelRatio())), 150);

        // Another recipe keeps both choices, and they follow its rows.
        Recipe recipe;
        recipe.where = "depth>50";
        QVERIFY(apply(recipe));
        QCOMPARE(pixel(northing(14), depth(14)), scaleColour(1));
        QVERIFY(m_user->search("colour", "cluster"));
        QCOMPARE(m_user->picture().picture().legend().area().width(), 0);
        QCOMPARE(pixel(northing(14), depth(14)), unlabelledColour);
    }

    void profilesTheIterationShownInTheSourcesUnits() {
        QVERIFY(openSurvey() && m_user->run(3) && m_user->clickRow("clusters", 1));
        for (const Qt::Key key : {Qt::Key_Home, Qt::Key_End}) {
            m_user->picture().setFocus();
            m_user->press(key);
            QVERIFY(m_user->wait());
            QCOMPARE(m_user->find<ClusterProfilePanel>().profile().iteration,
                     m_user->timeline().iteration());
            QCOMPARE(profileText(1, 0), "north");
            QCOMPARE(profileText(1, 1), QString::number(meanOf(1, northing), 'f', 4));
            QCOMPARE(profileText(1, 2), "5000000.0450");
            QCOMPARE(m_user->find<ClusterProfilePanel>().profile().means[2], meanOf(1, depth));
        }
        QCOMPARE(m_user->find<ClusterProfilePanel>().profile().overall[3], 29.5 / 59);
        QCOMPARE(m_user->find<ClusterProfilePanel>().profile().deviation[2],
                 100 * std::sqrt(35.0 / 12));
        QVERIFY(m_user->clickRow("profile", 2));
        QCOMPARE(m_user->legend().first(), "depth");
        QVERIFY(m_user->clickRow("clusters", 1));
        QVERIFY(!m_user->find<QTableView>("profile").isVisible());
    }

    void findsAndRanksAmongThirtyThousandGenes() {
        QByteArray text;
        for (int row = -1; row < 4; ++row) {
            for (int gene = 0; gene < 30'000; ++gene) {
                const int count = gene == 29'000 ? 50 * (row / 2) : (gene + row) % 2;
                text +=
                    row < 0 ? "G" + QByteArray::number(29'999 - gene) : QByteArray::number(count);
                text += gene < 29'999 ? ',' : '\n';
            }
        }
        test::writeContents(m_user->path("genes.csv"), text);
        QVERIFY(open("genes.csv", "G999") && m_user->search("colour", "g12"));
        QCOMPARE(m_user->legend().first(), "G12");
        QVERIFY(m_user->run(2) && m_user->clickRow("clusters", label(3)));
        QCOMPARE(profile().rowCount(), 30'000);
        QCOMPARE(profileText(0, 0), "G999");
        QCOMPARE(profileText(0, 1), "50.0");
        QCOMPARE(profileText(0, 2), "25.0");
        QTest::keyClicks(&m_user->find<QLineEdit>("profileFilter"), "g2999");
        QCOMPARE(profile().rowCount(), 11);
    }

    void showsACubeOnItsOwnAxes() {
        writeCube(m_user->path("cube.nxs"));
        QVERIFY(open("cube.nxs"));
        QCOMPARE(axisName(0), "x (mm)");
        QCOMPARE(axisName(1), "y (mm)");
        QCOMPARE(m_user->legend().first(), "Row total");
        QVERIFY(m_user->run(2));
        const QRgb left = clusterColour(label(0));
        const QRgb right = clusterColour(label(1));
        QCOMPARE(m_user->legend(), (QStringList{"Cluster", "0", "1"}));
        QCOMPARE(pixel(0, 10), theme::now().paper.rgb());
        QCOMPARE(pixel(0, 20), left);
        QCOMPARE(pixel(4.7, 10), left);
        QCOMPARE(pixel(5.3, 10), right);
        QTest::keyClick(&m_user->find<QSlider>("plane"), Qt::Key_PageUp);
        QCOMPARE(m_user->find<QLabel>("planeName").text(), "time = 2.5 s");
        QCOMPARE(pixel(0, 10), right);

        QVERIFY(m_user->clickRow("clusters", label(1)));
        m_user->click("showProfile");
        QVERIFY(m_user->wait());
        auto& spectrum = m_user->find<ChartView>("spectrum");
        QCOMPARE(spectrum.chart().xName, "energy (eV)");
        QCOMPARE_LT(spectrum.placeOf(900, 0).x(), spectrum.placeOf(100, 0).x());
        const auto passesThrough = [&](double energy, double mean) {
            const QPointF at = spectrum.placeOf(energy, mean) * spectrum.devicePixelRatio();
            return qGray(spectrum.grab().toImage().pixel(int(at.x()), int(at.y()))) < 200;
        };
        QVERIFY(passesThrough(425, 11) && !passesThrough(425, 16));

        // Without the source, the labels, the grid and the saved means remain.
        QVERIFY(m_user->exportAs("exportRun", m_user->path("run.h5")));
        QVERIFY(QFile::remove(m_user->path("cube.nxs")) && m_user->drop(m_user->path("run.h5")));
        QCOMPARE(pixel(5.3, 10), right);
        QVERIFY(!m_user->find<QComboBox>("colour").isEnabled());
        QCOMPARE(m_user->find<QComboBox>("show").findText("Columns"), -1);
        QVERIFY(m_user->clickRow("clusters", label(1)));
        m_user->click("showProfile");
        QVERIFY(m_user->wait() && spectrum.isVisible());
        QVERIFY(passesThrough(425, 11));
    }

    void imageFollowsTheTimeline() {
        std::vector<double> squares = test::counting(80);
        std::ranges::transform(squares, squares.begin(), [](double x) { return x * x; });
        test::FileWriter(m_user->path("plain.h5").toStdString()).add("/cube", {5, 8, 2}, squares);
        QVERIFY(open("plain.h5"));
        m_user->click("textbook");
        QVERIFY(m_user->run(4));
        const Move move = m_user->timeline().history().step(2).moves.front();
        const auto [y, x] = std::div(int(move.row), 8);
        m_user->press(Qt::Key_Home);
        QCOMPARE(pixel(x, y), clusterColour(move.from));
        m_user->press(Qt::Key_Right);
        QCOMPARE(pixel(x, y), clusterColour(move.to));
    }

    void keepsThePictureWhenTheSourceHasChanged() {
        QVERIFY(openSurvey() && m_user->search("colour", "kind"));
        test::writeContents(m_user->path("survey.csv"), survey() + "1,2,3,4,odd,last\n");
        QVERIFY(m_user->search("colour", "depth"));
        QVERIFY(m_user->error().contains("has changed since it was read"));
        QCOMPARE(m_user->find<QComboBox>("colour").currentText(), "kind");
        QCOMPARE(m_user->legend().first(), "kind");
        QVERIFY(QFile::remove(m_user->path("survey.csv")) && m_user->show("Columns"));
        QCOMPARE(m_user->find<QComboBox>("show").currentText(), "As clustered");
        QVERIFY(m_user->error().contains("survey.csv"));
    }
};

LLOYDSCOPE_SUITE(InspectorTest)

} // namespace lloydscope

#include "InspectorTest.moc"
