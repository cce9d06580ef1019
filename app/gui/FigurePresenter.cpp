#include "app/gui/ExportCommands.h"
#include "app/gui/PictureCopy.h"
#include "app/gui/Presenters.h"
#include "widgets/clusters/ClusterProfilePanel.h"
#include "widgets/figures/FigureDialog.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QMenu>

#include <functional>
#include <utility>

namespace lloydscope {
namespace {

/// Something that the window shows, and that can become files.
struct Figure {
    FigureDialog::Offer offer;
    /// Follows the source's name in the name that is suggested: "-inertia".
    QString ending;
    /// Takes what it needs from the window, as that is now, and leaves the drawing to the worker.
    std::function<Exporter::Encoder(FigureSize size, const QString& format,
                                    const FigureStyle& style)>
        encoder;
    /// One file for each pass and iteration, numbered, if this is not 0.
    int frames = 0;
    /// Whether it is the film, of which the encoder gives only a preview.
    bool isFilm = false;
};

FigurePainter painterOf(Drawing drawing) {
    return [drawing = std::move(drawing)](QPainter& painter) { drawing.paint(painter); };
}

/// "run.png" becomes "run-01.png" to "run-12.png".
QStringList frameNames(const QString& file, int frames) {
    const QString stem = file.endsWith(".png", Qt::CaseInsensitive) ? file.chopped(4) : file;
    const auto digits = int(QString::number(frames).size());
    QStringList names;
    for (int frame = 1; frame <= frames; ++frame)
        names << stem + '-' + QString::number(frame).rightJustified(digits, '0') + ".png";
    return names;
}

class FigurePresenter : public Presenter, private FigureParts {
public:
    explicit FigurePresenter(const FigureParts& parts) : FigureParts(parts) {
        commands.menu().addSeparator();
        addFigures();
        connect(&copyAction, &QAction::triggered, this, &FigurePresenter::copyPicture);
        const auto enable = [this] {
            commands.enable();
            copyAction.setEnabled(document.data() != nullptr);
        };
        connect(&document, &Document::runChanged, this, enable);
        enable();
    }

private:
    void addFigures() {
        const auto objection = [this] {
            return document.data() ? QString() : tr("There is no data yet.");
        };
        const auto askForPicture = [this] {
            askForFigure(availableFigures().front(), screenSize(), "png", {});
        };
        const auto askWhich = [this] { askWhichFigure(); };
        commands
            .add("exportPicture", tr("Picture (PNG)"), tr("The picture at its size on the screen."),
                 askForPicture, objection)
            ->setShortcut(Qt::CTRL | Qt::Key_P);
        commands.add(
            "exportFilm", tr("Film (GIF)"),
            tr("The run from its seeds on, with its half-steps and curves."),
            [this] {
                const Figure figure = film();
                askForFigure(figure, FigureSize::magnified(figure.offer.size), "gif",
                             figure.offer.style);
            },
            [this] {
                return hasFilm() ? QString() : tr("There is no finished run with a history yet.");
            });
        commands
            .add("exportFigure", tr("Figure or frames"),
                 tr("The picture, a chart or the film at any size, or the run as numbered frames."),
                 askWhich, objection)
            ->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_P);
    }

    void askWhichFigure() {
        viewState.timeline().rest();
        const std::vector<Figure> figures = availableFigures();
        QList<FigureDialog::Offer> offers;
        for (const Figure& figure : figures) {
            offers << figure.offer;
            if (figure.offer.style == m_styleOffered)
                offers.back().style = m_styleChosen;
        }
        auto* dialog = new FigureDialog(offers, banner.window());
        const auto preview = [this, dialog, figures] {
            const Exporter::Encoder encode = figures[dialog->figure()].encoder(
                dialog->previewSize(), "png", dialog->figureStyle());
            m_previewer.start([encode](const Monitor& monitor) { return encode(0, monitor); },
                              std::bind_front(&FigureDialog::setPreview, dialog));
        };
        connect(dialog, &FigureDialog::changed, this, preview);
        connect(dialog, &QDialog::finished, this, [this, dialog] {
            disconnect(dialog, &FigureDialog::changed, this, nullptr);
            m_previewer.abandon();
        });
        connect(dialog, &QDialog::accepted, this, [this, dialog, figures] {
            const Figure& figure = figures[dialog->figure()];
            if (dialog->figureStyle() != figure.offer.style ||
                figure.offer.style == m_styleOffered) {
                m_styleOffered = figure.offer.style;
                m_styleChosen = dialog->figureStyle();
            }
            askForFigure(figure, dialog->figureSize(), dialog->format(), dialog->figureStyle());
        });
        preview();
        commands.open(dialog);
    }

    /// The picture comes first.
    std::vector<Figure> availableFigures() {
        const QStringList anyFormat{"png", "svg", "pdf"};
        const FigureStyle style(pictureView.picture());
        std::vector<Figure> figures{{{tr("Picture"), anyFormat, {2400, 1600}, style},
                                     "",
                                     std::bind_front(&FigurePresenter::pictureEncoder, this)}};
        if (const History& history = pictureView.picture().moment.history(); history.canStep()) {
            figures.push_back({{tr("The run, as numbered frames"), {"png"}, {1920, 1080}, style},
                               "-frame",
                               std::bind_front(&FigurePresenter::frameEncoder, this),
                               history.passes() + history.iterations()});
        }
        if (hasFilm())
            figures.push_back(film());
        QList<const ChartView*> views(timelinePanel.charts().begin(), timelinePanel.charts().end());
        views << profilePanel.spectrum();
        for (const ChartView* view : std::as_const(views)) {
            if (view && !view->chart().isEmpty()) {
                figures.push_back({{view->chart().title, anyFormat, {1600, 1000}},
                                   '-' + view->objectName(),
                                   std::bind_front(&FigurePresenter::chartEncoder, this, view)});
            }
        }
        const auto addPlot = [&](const QString& name, const char* ending, QSize pixels,
                                 const ClusterKey& key, int k, const auto& draw) {
            const auto encoder = [draw, key, font = markerPanel.font()](FigureSize size,
                                                                        const QString& format,
                                                                        const FigureStyle& chosen) {
                ClusterKey styled = key;
                chosen.applyTo(styled.palette, styled.names);
                const FigurePainter paint =
                    painterOf(draw({size.logical(), font, &theme::now()}, styled));
                return [=](int, const Monitor&) { return encodeFigure(paint, size, format); };
            };
            figures.push_back({{name, anyFormat, pixels, FigureStyle(key, k)}, ending, encoder});
        };
        // Out of sight, the spectra do not follow the iteration.
        if (const SpectraPlot& plot = spectraView.plot();
            spectraView.isVisible() && !plot.isEmpty()) {
            addPlot(tr("Spectra of all clusters"), "-spectra", {1600, 1000}, spectraView.key(),
                    plot.k, [plot](const Sheet& sheet, const ClusterKey& key) {
                        return plot.draw(sheet, key, true);
                    });
        }
        const DotPlot& dots = markerPanel.dotPlot();
        if (!dots.table)
            return figures;
        const int groups = int(dots.table->groups.size());
        addPlot(tr("Dot plot of the markers"), "-dots", {2400, 1400}, dots.key, groups,
                [dots](const Sheet& sheet, const ClusterKey& key) {
                    return DotPlot{dots.table, dots.names, key, dots.columns}.draw(sheet);
                });
        addPlot(tr("Violins"), "-violins", {1600, 1000}, dots.key, groups,
                [violins = markerPanel.violins()](const Sheet& sheet, const ClusterKey& key) {
                    return violins.draw(sheet, key);
                });
        return figures;
    }

    bool hasFilm() const {
        return document.run() && !document.isRunning() && document.run()->history.canStep();
    }

    Figure film() {
        const auto preview = [this](FigureSize size, const QString& format,
                                    const FigureStyle& style) -> Exporter::Encoder {
            return [copy = copyFilm(size, style), size, format,
                    step = timelinePanel.step()](int, const Monitor& monitor) {
                return encodeFigure(copy->draw({step, step.isHalfway ? 1.0 : 0.0}, monitor), size,
                                    format);
            };
        };
        return {.offer = {tr("The run, as a film"),
                          {"gif"},
                          {1280, 720},
                          FigureStyle(pictureView.picture())},
                .ending = "-film",
                .encoder = preview,
                .isFilm = true};
    }

    std::shared_ptr<FilmCopy> copyFilm(FigureSize size, const FigureStyle& style) {
        return std::make_shared<FilmCopy>(pictureView, viewState, timelinePanel.storyboard(), size,
                                          style);
    }

    Exporter::Encoder pictureEncoder(FigureSize size, const QString& format,
                                     const FigureStyle& style) {
        const auto copy = std::make_shared<PictureCopy>(pictureView, viewState, size, style);
        return [copy, size, format](int, const Monitor& monitor) {
            return encodeFigure(painterOf(copy->draw(monitor)), size, format);
        };
    }

    Exporter::Encoder frameEncoder(FigureSize size, const QString& format,
                                   const FigureStyle& style) {
        const auto copy = std::make_shared<PictureCopy>(pictureView, viewState, size, style);
        copy->leaveStep();
        return [copy, size, format](int index, const Monitor& monitor) {
            const Moment& moment = copy->picture.moment;
            copy->goTo(moment.firstPosition() + index, monitor);
            Drawing drawing = copy->draw(monitor);
            const QString step = moment.pass() > 0
                                     ? tr("Pass %1 of the fast start").arg(moment.pass())
                                     : tr("Iteration %1").arg(moment.iteration());
            drawing.note = step + (drawing.note.isEmpty() ? "" : " · " + drawing.note);
            return encodeFigure(painterOf(std::move(drawing)), size, format);
        };
    }

    Exporter::Encoder chartEncoder(const ChartView* view, FigureSize size, const QString& format,
                                   const FigureStyle& /*style*/) const {
        const Sheet sheet{size.logical(), QGuiApplication::font(), &theme::now()};
        const FigurePainter paint = painterOf(view->chart().drawFigure(sheet));
        return [=](int, const Monitor&) { return encodeFigure(paint, size, format); };
    }

    FigureSize screenSize() const {
        const double ratio = pictureView.devicePixelRatio();
        return {pictureView.size().expandedTo({480, 320}) * ratio, ratio};
    }

    /// With every point and its legend. It goes on beside any export.
    void copyPicture() {
        const FigureSize size = screenSize();
        m_copier.start(
            [size, copy = std::make_shared<PictureCopy>(pictureView, viewState, size)](
                const Monitor& monitor) {
                return figureImage(painterOf(copy->draw(monitor)), size);
            },
            [](const QImage& image) { QGuiApplication::clipboard()->setImage(image); });
    }

    void askForFigure(const Figure& figure, FigureSize size, const QString& format,
                      const FigureStyle& style) {
        viewState.timeline().rest();
        commands.askWhere(
            figure.ending + '.' + format, QString("%1 (*.%2)").arg(format.toUpper(), format),
            [this, format, frames = figure.frames,
             film = figure.isFilm ? copyFilm(size, style) : nullptr,
             encode = figure.encoder(size, format, style)](const QString& file) {
                if (const QString ending = QFileInfo(file).suffix().toLower();
                    ending != format &&
                    QStringList{"png", "svg", "pdf", "jpg", "jpeg", "tif", "tiff", "gif", "mp4"}
                        .contains(ending)) {
                    banner.showMessage(
                        tr("%1 was not written: the figure's format is %2, so end its name in .%3.")
                            .arg(file, format.toUpper(), format));
                    return;
                }
                if (film)
                    exporter.exportStream(file, std::bind_front(&FilmCopy::writeGif, film));
                else if (frames > 0)
                    exporter.exportFrames(frameNames(file, frames), encode);
                else
                    exporter.exportBytes(file, encode);
            });
    }

    /// The last style that a user has changed. It is offered again for as long as it suits.
    FigureStyle m_styleOffered;
    FigureStyle m_styleChosen;
    Lane m_previewer{scheduler, this, showIn(banner)};
    Lane m_copier{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const FigureParts& parts) {
    return std::make_unique<FigurePresenter>(parts);
}

} // namespace lloydscope
