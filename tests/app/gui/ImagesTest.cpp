#include "core/sources/hdf5/Objects.h"
#include "tests/app/Models.h"
#include "tests/app/gui/User.h"
#include "tests/core/io/TestFiles.h"
#include "tests/support/Suites.h"

#include <QComboBox>
#include <QTest>

#include <cmath>

namespace lloydscope {
namespace {

constexpr int sceneWidth = 12;
constexpr int sceneHeight = 8;
constexpr int scenePixels = sceneWidth * sceneHeight;

/// No two pixels are alike, and k-means takes several iterations to part them.
Rgb photoColour(int pixel) {
    return rgb(pixel * pixel / 40, 20 * (pixel % sceneWidth), 250 - 2 * pixel);
}

void writePhotoAsArray(const QString& path) {
    std::vector<double> values;
    for (int pixel = 0; pixel < scenePixels; ++pixel) {
        for (const auto channel : {redOf, greenOf, blueOf})
            values.push_back(channel(photoColour(pixel)));
    }
    test::FileWriter(path.toStdString())
        .add("/photo", {sceneHeight, sceneWidth, 3}, values, H5T_STD_U8LE);
}

/// Three upright stripes of 4 pixels. Of six bands, stripe s is bright in band 1 + s, and the last
/// stripe in band 5 too. Every other line is a tenth brighter, and the first pixel has a gap.
double sceneValue(int pixel, int band) {
    const int stripe = pixel % sceneWidth / 4;
    const bool isBright = band == 1 + stripe || (band == 5 && stripe == 2);
    return (isBright ? 200 + 10 * band : 100) * (pixel / sceneWidth % 2 == 0 ? 1 : 1.1);
}

void writeScene(const QString& path, const std::vector<double>& wavelengths, const char* unit) {
    std::vector<double> values(6L * scenePixels, std::nan(""));
    for (int at = 1; at < std::ssize(values); ++at)
        values[at] = sceneValue(at / 6, at % 6);
    std::vector<double> across = test::counting(sceneWidth);
    for (double& x : across)
        x *= 0.1;
    test::FileWriter file(path.toStdString());
    file.add("/scene/radiance", {sceneHeight, sceneWidth, 6}, values)
        .add("/scene/east", {sceneWidth}, across)
        .add("/scene/wavelength", {6}, wavelengths);
    const auto describe = [&](const char* object, const char* name,
                              const std::vector<std::string>& texts) {
        hdf5::writeTexts(hdf5::Handle(H5Oopen(file, object, H5P_DEFAULT)), name, texts);
    };
    describe("/scene", "NX_class", {"NXdata"});
    describe("/scene", "signal", {"radiance"});
    describe("/scene", "axes", {".", "east", "wavelength"});
    describe("/scene/east", "units", {"km"});
    describe("/scene/wavelength", "units", {unit});
}

} // namespace

/// Photographs and cubes as images, and the spectra of their clusters.
class ImagesTest : public QObject {
    Q_OBJECT

    bool open(const QString& name, const QString& steps) {
        if (!m_user->drop(m_user->path(name)))
            return false;
        m_user->click("showPreview");
        m_user->type("prepare", steps);
        m_user->model().loader.applyRecipe();
        if (!m_user->wait())
            return false;
        m_user->click("showPicture");
        return m_user->wait();
    }

    bool openPhoto(const QString& steps = {}) {
        QImage photo(sceneWidth, sceneHeight, QImage::Format_RGB32);
        for (int pixel = 0; pixel < scenePixels; ++pixel)
            photo.setPixel(pixel % sceneWidth, pixel / sceneWidth, photoColour(pixel));
        return photo.save(m_user->path("photo.png")) && open("photo.png", steps);
    }

    bool openScene(const QString& steps = {}) {
        writeScene(m_user->path("scene.nxs"), {400, 465, 545, 650, 800, 1600}, "nm");
        return open("scene.nxs", steps);
    }

    static QPointF placeOf(const Picture& picture, int pixel) {
        const PixelGrid& grid = *picture.arrangement.grid;
        return picture.camera.toScreen(
            {grid.middle(0, pixel % sceneWidth), grid.middle(1, pixel / sceneWidth), 0});
    }

    QPointF placeOf(int pixel) { return placeOf(m_user->picture().picture(), pixel); }
    QRgb shown(int pixel) { return m_user->pixelAt(placeOf(pixel)); }

    bool pick(int pixel) {
        QTest::mouseClick(&m_user->picture(), Qt::LeftButton, {}, placeOf(pixel).toPoint());
        return m_user->wait();
    }

    /// Of the photograph's pixels that have the label of this one.
    static Rgb meanColour(const std::vector<std::int32_t>& labels, int pixel) {
        const auto mean = [&](int (*channel)(Rgb)) {
            double sum = 0;
            for (int other = 0; other < scenePixels; ++other)
                sum += labels[other] == labels[pixel] ? channel(photoColour(other)) : 0;
            return int(std::lround(sum / double(std::ranges::count(labels, labels[pixel]))));
        };
        return rgb(mean(redOf), mean(greenOf), mean(blueOf));
    }

    static bool contains(const QImage& image, Rgb colour) {
        const QImage plain = image.convertToFormat(QImage::Format_RGB32);
        const std::span pixels(reinterpret_cast<const QRgb*>(plain.constBits()),
                               plain.sizeInBytes() / sizeof(QRgb));
        // More than a legend's swatch has.
        return std::ranges::count(pixels, colour) > 500;
    }

    const std::vector<std::int32_t>& labels() { return m_user->timeline().snapshot().labels; }
    QString chosen(const char* chooser) { return m_user->find<QComboBox>(chooser).currentText(); }
    SpectraView& spectra() { return m_user->find<SpectraView>("spectra"); }

    std::unique_ptr<test::User> m_user;

private slots:
    void init() { m_user = std::make_unique<test::User>(); }
    void cleanup() {
        QCOMPARE(m_user->error(), "");
        m_user.reset();
    }

    void aPhotographLooksLikeItselfUntilItIsClustered() {
        test::User& user = *m_user;
        QVERIFY(openPhoto("standardize"));
        QCOMPARE(chosen("colour"), "Image");
        QCOMPARE(user.picture().picture().legend().area().width(), 0);
        QVERIFY(!user.find<QComboBox>("bandRed").isVisible());
        for (const int pixel : {0, 11, 50, 95})
            QCOMPARE(shown(pixel), photoColour(pixel));
        QCOMPARE_LT(placeOf(0).y(), placeOf(95).y());
        QCOMPARE_LT(placeOf(0).x(), placeOf(95).x());

        QVERIFY(user.run(3));
        QCOMPARE(chosen("colour"), "Cluster");
        QCOMPARE(shown(50), clusterColour(labels()[50]));
        QVERIFY(!spectra().isVisible() && user.search("colour", "over"));
        const Rgb cluster = clusterColour(labels()[50]);
        for (const auto channel : {redOf, greenOf, blueOf})
            QCOMPARE_LE(std::abs(channel(shown(50)) - 0.4 * channel(cluster) -
                                 0.6 * channel(photoColour(50))),
                        1);
        QVERIFY(user.clickRow("clusters", (labels()[50] + 1) % 3));
        QCOMPARE(shown(50), photoColour(50));

        // Only the grid has an image.
        QVERIFY(user.show("As clustered"));
        QCOMPARE(chosen("colour"), "Cluster");
        QVERIFY(user.search("colour", "Image"));
        QCOMPARE(chosen("show"), "Pixel grid");
    }

    void theLabelsAreExportedAsAnImage() {
        test::User& user = *m_user;
        QVERIFY(openPhoto() && user.run(3));
        QVERIFY(!user.find<QAction>("exportPly").isEnabled());
        QVERIFY(user.exportAs("exportPng", user.path("labels")));
        const QImage image(user.path("labels.png"));
        QCOMPARE(image.size(), QSize(sceneWidth, sceneHeight));
        for (int pixel = 0; pixel < scenePixels; ++pixel) {
            const QPoint at(pixel % sceneWidth, pixel / sceneWidth);
            QCOMPARE(image.pixelIndex(at), labels()[pixel]);
            QCOMPARE(image.pixel(at), clusterColour(labels()[pixel]));
        }
    }

    void centroidsColoursAreMeansOfTheSourceAtEachIteration() {
        test::User& user = *m_user;
        writePhotoAsArray(user.path("photo.h5"));
        QVERIFY(open("photo.h5", "standardize,pca:2"));
        QCOMPARE(shown(50), photoColour(50));
        user.click("textbook");
        QVERIFY(user.run(4) && user.search("colour", "Centroids"));
        const std::vector last = labels();
        const int pixel = int(user.timeline().history().step(2).moves.front().row);
        QCOMPARE(shown(pixel), meanColour(last, pixel));
        user.timeline().show(1);
        QVERIFY(user.wait());
        const std::vector first = labels();
        QCOMPARE_NE(meanColour(first, pixel), meanColour(last, pixel));
        QCOMPARE(shown(pixel), meanColour(first, pixel));

        QVERIFY(user.exportFigure("frames", "PNG", {400, 300}, "film"));
        const QStringList frames = QDir(user.path("")).entryList({"film*"});
        QVERIFY(contains(QImage(user.path(frames.first())), meanColour(first, pixel)));
        QVERIFY(contains(QImage(user.path(frames.last())), meanColour(last, pixel)));

        // Each side of a comparison has the means of its own clusters.
        QVERIFY(user.run(2));
        user.click("showCompare");
        QVERIFY(user.wait());
        for (const auto& [name, own] :
             {std::pair{"firstPicture", labels()}, {"secondPicture", first}}) {
            auto& side = user.find<PictureView>(name);
            const QPointF at = placeOf(side.picture(), pixel) * side.devicePixelRatio();
            QCOMPARE(side.grab().toImage().pixel(at.toPoint()), meanColour(own, pixel));
        }
    }

    void aCubeShowsInTrueColourOrInChosenBands() {
        test::User& user = *m_user;
        QVERIFY(openScene("normalize"));
        QCOMPARE(user.legend(), (QStringList{"Bands", "650 nm", "545 nm", "465 nm"}));
        QCOMPARE(shown(0), theme::now().paper.rgb());
        // The brighter lines are at the top of each band's stretch, and 110 is near its bottom.
        QCOMPARE(shown(12), rgb(17, 18, 255));
        QCOMPARE(shown(23), rgb(255, 18, 19));
        QVERIFY(!user.find<QPushButton>("usualBands").isEnabled());

        user.picture().zoom(1.1);
        const auto pose = user.picture().camera().pose();
        QVERIFY(user.search("bandGreen", "1600"));
        QCOMPARE(user.picture().camera().pose(), pose);
        QCOMPARE(shown(21), rgb(255, 255, 19));
        QVERIFY(user.run(3) && !user.find<QComboBox>("bandGreen").isVisible());
        QVERIFY(user.search("colour", "Centroids"));
        // The stripe's mean is 1.05 times its darker lines.
        QCOMPARE(shown(21), rgb(236, 237, 10));

        user.press(Qt::Key_S, Qt::ControlModifier);
        QVERIFY(user.answerDialog(user.path("work.h5")));
        QVERIFY(openPhoto() && user.drop(user.path("work.h5")));
        QCOMPARE(chosen("colour"), "Centroids' colours");
        QCOMPARE(chosen("bandGreen"), "1600 nm");
        QCOMPARE(shown(21), rgb(236, 237, 10));
        QVERIFY(!user.picture().camera().is3d());
        QCOMPARE(user.text("usualBands"), "True colour");
        user.click("usualBands");
        QVERIFY(user.wait());
        QCOMPARE(chosen("bandGreen"), "545 nm");
    }

    void otherCubesGetTheBandsThatDifferMost() {
        test::User& user = *m_user;
        writeScene(user.path("ore.nxs"), {1, 1.25, 1.5, 1.75, 2, 2.25}, "um");
        QVERIFY(open("ore.nxs", ""));
        QCOMPARE(user.legend().first(), "Row total");
        QVERIFY(user.search("colour", "Image"));
        // Bands 3 and 5 say the same, and 0 and 4 say little.
        QCOMPARE(user.legend(), (QStringList{"Bands", "2.25 um", "1.5 um", "1.25 um"}));
        writeScene(user.path("leaf.nxs"), {0.4, 0.46, 0.55, 0.64, 0.8, 1.6}, "Micrometers");
        QVERIFY(open("leaf.nxs", ""));
        QCOMPARE(chosen("bandRed"), "0.64 Micrometers");
    }

    void onePlotHasAllSpectraAndThePickedPixels() {
        test::User& user = *m_user;
        QVERIFY(openScene("log1p") && pick(23) && spectra().isVisible());
        const SpectraPlot& plot = spectra().plot();
        QVERIFY(plot.clusters.empty());
        QVERIFY(std::abs(plot.row.at(5) - std::log1p(275.0)) < 1e-6);

        QVERIFY(user.run(3) && pick(23) && spectra().isVisible());
        QCOMPARE(plot.clusters.size(), 3U);
        QCOMPARE(spectra().drawing().note, "Mean ± SD · after log1p");
        QVERIFY(user.exportFigure("Spectra of all", "SVG", {900, 500}, "spectra.svg"));
        const QByteArray svg = test::contents(user.path("spectra.svg"));
        QVERIFY(svg.contains(">Cluster 2</text>") && svg.contains("after log1p"));
        const int cluster = labels()[22];
        const double mean = (std::log1p(275.0) + std::log1p(250.0)) / 2;
        const double deviation = std::log1p(275.0) - mean;
        QVERIFY(std::abs(plot.clusters[cluster].means[5] - mean) < 1e-6);
        QVERIFY(std::abs(plot.clusters[cluster].deviations[5] - deviation) < 1e-6);

        // Near the end, that cluster's band is alone.
        const auto colourAt = [&](double deviations) {
            const double dark = (std::log1p(110.0) + std::log1p(100.0)) / 2;
            const QPointF at =
                spectra().placeOf(1520, std::lerp(dark, mean, 0.9) + deviations * deviation);
            return spectra().grab().toImage().pixel((at * spectra().devicePixelRatio()).toPoint());
        };
        QCOMPARE_LT(qGray(colourAt(-0.6)), qGray(colourAt(-1.6)));
        QTest::mouseClick(&spectra(), Qt::LeftButton, {}, spectra().placeOf(1590, mean).toPoint());
        QVERIFY(user.wait() && spectra().isVisible());
        QCOMPARE(user.model().viewState.cluster(), cluster);
        QCOMPARE(plot.chosen, cluster);

        // A run file has the means alone.
        QVERIFY(user.exportAs("exportRun", user.path("run.h5")));
        QVERIFY(QFile::remove(user.path("scene.nxs")) && user.drop(user.path("run.h5")));
        QVERIFY(spectra().isVisible());
        QCOMPARE(spectra().drawing().note, "Mean");
        QVERIFY(std::abs(plot.clusters.at(cluster).means[5] - 262.5) < 1e-3);
    }

    void ofManyClustersThePlotHasTheLargestAndTheChosen() {
        test::User& user = *m_user;
        test::addArray(user.path("cube.h5"), "/cube", {20, 20, 5},
                       [](int at) { return float(std::sin(0.37 * at * at)); });
        QVERIFY(open("cube.h5", "") && user.run(150));
        QCOMPARE(spectra().drawing().note, "100 of 150 clusters · Mean");
        const std::vector<std::int64_t>& counts = user.timeline().snapshot().counts;
        const int smallest = int(std::ranges::min_element(counts) - counts.begin());
        QVERIFY(user.clickRow("clusters", smallest));
        QCOMPARE(std::ranges::count(spectra().plot().clusters, smallest, &ClusterSpectrum::cluster),
                 1);
        QCOMPARE(spectra().drawing().note, "100 of 150 clusters · Mean ± SD");
    }

    void aPixelIsNamedByThePicturesAxes() {
        test::User& user = *m_user;
        QVERIFY(openScene() && user.run(3) && pick(27));
        const auto axes = user.picture().picture().scales().axes;
        QCOMPARE(axes[0].name + ", " + axes[1].name, "east (km), y");
        const QString name = "east = 0.3 km, y = 2";
        QVERIFY(user.toolTipAt(placeOf(27)).startsWith(name + '\n'));
        QCOMPARE(spectra().plot().rowName, name);
        user.click("showNearest");
        user.click("showRows");
        QVERIFY(user.wait());
        QCOMPARE(user.text("rowName"), name);
        QCOMPARE(user.cell("rowTable", 26, 0), name);
        QVERIFY(user.cell("nearest", 0, 0).startsWith("east = 0."));
    }
};

LLOYDSCOPE_SUITE(ImagesTest)

} // namespace lloydscope

#include "ImagesTest.moc"
