#include "app/gui/Figures.h"

#include "app/gui/Inspector.h"
#include "widgets/Workbench.h"
#include "widgets/clusters/ClusterSpectrum.h"

#include <QFileInfo>
#include <QPainter>

namespace lloydscope {
namespace {

Picture pictureAt(const Workbench& bench, FigureSize size) {
    Picture picture = bench.picturePanel->view().picture();
    picture.size = size.logical();
    picture.pixelRatio = size.ratio;
    picture.listsClusters = true;
    picture.layOut();
    return picture;
}

FigurePainter painterOf(Drawing drawing) {
    return [drawing = std::move(drawing)](QPainter& painter) { drawing.paint(painter); };
}

Exporter::Encoder pictureEncoder(const Workbench& bench, FigureSize size, const QString& format) {
    return [=, picture = pictureAt(bench, size)](int, const Monitor& monitor) {
        Raster raster;
        return encodeFigure(painterOf(picture.drawWhole(raster, monitor)), size, format);
    };
}

Exporter::Encoder frameEncoder(const Workbench& bench, const Inspector& inspector,
                               FigureSize size) {
    const auto picture = std::make_shared<Picture>(pictureAt(bench, size));
    picture->glide = 0;
    picture->seeds.reset();
    return [=, raster = std::make_shared<Raster>(), field = inspector.colouredBy(),
            origin = inspector.origin()](int index, const Monitor& monitor) {
        picture->moment = picture->moment.at(index + 1);
        picture->paths.extend(picture->moment, monitor);
        if (field && field->isOfRun()) {
            Monitor quiet(&monitor);
            picture->paint.setColouring(std::make_shared<const Colouring>(
                colourRows(fieldName(origin->source(), *field),
                           readField(origin->dataset(), nullptr, picture->moment, *field, quiet),
                           false, quiet)));
        }
        Drawing drawing = picture->drawWhole(*raster, monitor);
        drawing.note = QObject::tr("Iteration %1").arg(index + 1) +
                       (drawing.note.isEmpty() ? "" : " · " + drawing.note);
        return encodeFigure(painterOf(std::move(drawing)), size, "png");
    };
}

Exporter::Encoder encoderOf(FigurePainter paint, FigureSize size, const QString& format) {
    return [=, paint = std::move(paint)](int, const Monitor&) {
        return encodeFigure(paint, size, format);
    };
}

} // namespace

std::vector<Figure> figuresOf(const Workbench& bench, const Inspector& inspector) {
    const QStringList anyFormat{"png", "svg", "pdf"};
    const QSize chartSize(1600, 1000);
    std::vector<Figure> figures;
    figures.push_back({{QObject::tr("Picture"), anyFormat, {2400, 1600}},
                       "",
                       [&bench](FigureSize size, const QString& format) {
                           return pictureEncoder(bench, size, format);
                       }});
    if (const History& history = bench.picturePanel->view().picture().moment.history();
        history.canStep()) {
        figures.push_back(
            {{QObject::tr("The run, as numbered frames"), {"png"}, {1920, 1080}},
             "-frame",
             [&](FigureSize size, const QString&) { return frameEncoder(bench, inspector, size); },
             history.iterations()});
    }
    for (const CurveChart* chart : bench.timelinePanel->charts()) {
        if (chart->curve().values.empty())
            continue;
        figures.push_back(
            {{chart->curve().title, anyFormat, chartSize},
             '-' + chart->objectName(),
             [chart](FigureSize size, const QString& format) {
                 const Curve::Sheet sheet{size.logical(), chart->font(), &theme::now(), true};
                 return encoderOf(painterOf(chart->curve().draw(sheet)), size, format);
             }});
    }
    if (const ClusterSpectrum* spectrum = bench.clusterPanel->details().profile->spectrum()) {
        figures.push_back({{QObject::tr("Spectrum"), anyFormat, chartSize},
                           "-spectrum",
                           [spectrum](FigureSize size, const QString& format) {
                               const auto play =
                                   [record = spectrum->record(size.logical())](QPainter& painter) {
                                       painter.drawPicture(0, 0, record);
                                   };
                               return encoderOf(play, size, format);
                           }});
    }
    return figures;
}

FigureSize screenSize(const Workbench& bench) {
    const PictureView& view = bench.picturePanel->view();
    return {view.size().expandedTo({480, 320}) * view.devicePixelRatio(), view.devicePixelRatio()};
}

QImage takePicture(const Workbench& bench) {
    Raster raster;
    const FigureSize size = screenSize(bench);
    return figureImage(painterOf(pictureAt(bench, size).drawWhole(raster, Monitor())), size);
}

QStringList frameNames(const QString& file, int frames) {
    const QString stem = file.endsWith(".png", Qt::CaseInsensitive) ? file.chopped(4) : file;
    const auto digits = int(QString::number(frames).size());
    QStringList names;
    for (int frame = 1; frame <= frames; ++frame)
        names << stem + '-' + QString::number(frame).rightJustified(digits, '0') + ".png";
    return names;
}

} // namespace lloydscope
