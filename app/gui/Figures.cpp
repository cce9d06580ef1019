#include "app/gui/Figures.h"

#include "app/gui/Inspector.h"
#include "widgets/Workbench.h"
#include "widgets/clusters/ClusterSpectrum.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPainter>

namespace lloydscope {
namespace {

/// The window's picture, to be drawn on a worker.
class PictureCopy {
public:
    PictureCopy(const Workbench& bench, const Inspector& inspector, FigureSize size)
        : picture(bench.picturePanel->view().picture()),
          m_field(inspector.colouredBy()),
          m_origin(inspector.origin()) {
        picture.size = size.logical();
        picture.pixelRatio = size.ratio;
        picture.listsClusters = true;
        picture.chosenRow.reset();
        picture.layOut();
    }

    /// The window's paths and colours may lag behind its iteration, so these are made for it.
    Drawing draw(const Monitor& monitor) {
        if (picture.paths.iterations() == 0)
            picture.paths = CentroidPaths(picture.arrangement.placement);
        picture.paths.extend(picture.moment, monitor);
        if (m_field && m_field->isOfRun()) {
            Monitor quiet(&monitor);
            picture.paint.setColouring(std::make_shared<const Colouring>(
                colourRows(fieldName(m_origin->source(), *m_field),
                           readField(m_origin->dataset(), nullptr, picture.moment, *m_field, quiet),
                           false, quiet)));
        }
        return picture.drawWhole(m_raster, monitor);
    }

    Picture picture;

private:
    std::optional<RowField> m_field;
    std::shared_ptr<const DatasetOrigin> m_origin;
    Raster m_raster;
};

FigurePainter painterOf(Drawing drawing) {
    return [drawing = std::move(drawing)](QPainter& painter) { drawing.paint(painter); };
}

Exporter::Encoder pictureEncoder(const std::shared_ptr<PictureCopy>& copy, FigureSize size,
                                 const QString& format) {
    return [=](int, const Monitor& monitor) {
        return encodeFigure(painterOf(copy->draw(monitor)), size, format);
    };
}

Exporter::Encoder frameEncoder(const std::shared_ptr<PictureCopy>& copy, FigureSize size) {
    copy->picture.glide = 0;
    copy->picture.seeds.reset();
    return [=](int index, const Monitor& monitor) {
        copy->picture.moment = copy->picture.moment.at(index + 1);
        Drawing drawing = copy->draw(monitor);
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
                       [&](FigureSize size, const QString& format) {
                           return pictureEncoder(
                               std::make_shared<PictureCopy>(bench, inspector, size), size, format);
                       }});
    if (const History& history = bench.picturePanel->view().picture().moment.history();
        history.canStep()) {
        figures.push_back({{QObject::tr("The run, as numbered frames"), {"png"}, {1920, 1080}},
                           "-frame",
                           [&](FigureSize size, const QString&) {
                               return frameEncoder(
                                   std::make_shared<PictureCopy>(bench, inspector, size), size);
                           },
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

JobRunner::Work copyingOfPicture(const Workbench& bench, const Inspector& inspector) {
    const FigureSize size = screenSize(bench);
    return
        [size, copy = std::make_shared<PictureCopy>(bench, inspector, size)](Job& job) -> Delivery {
            return [image = figureImage(painterOf(copy->draw(job.monitor())), size)] {
                QGuiApplication::clipboard()->setImage(image);
            };
        };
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
