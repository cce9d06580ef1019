#include "app/gui/Presenters.h"
#include "app/model/ViewJobs.h"
#include "core/export/Csv.h"
#include "core/export/Records.h"
#include "widgets/Texts.h"
#include "widgets/clusters/ClusterProfilePanel.h"
#include "widgets/figures/FigureDialog.h"
#include "widgets/rows/CurationDialogs.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QPainter>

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
};

/// The window's picture, to be drawn on a worker.
class PictureCopy {
public:
    PictureCopy(const PictureView& view, ViewState& viewState, FigureSize size,
                const FigureStyle& style = {})
        : picture(view.picture()),
          m_field(viewState.picture().colouredBy),
          m_origin(viewState.origin()) {
        picture.size = size.logical();
        picture.pixelRatio = size.ratio;
        picture.isFigure = true;
        if (style.marks)
            style.applyTo(picture);
        picture.chosenRow.reset();
        picture.flow.reset();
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

/// "run.png" becomes "run-01.png" to "run-12.png".
QStringList frameNames(const QString& file, int frames) {
    const QString stem = file.endsWith(".png", Qt::CaseInsensitive) ? file.chopped(4) : file;
    const auto digits = int(QString::number(frames).size());
    QStringList names;
    for (int frame = 1; frame <= frames; ++frame)
        names << stem + '-' + QString::number(frame).rightJustified(digits, '0') + ".png";
    return names;
}

class ExportPresenter : public Presenter, private ExportParts {
public:
    explicit ExportPresenter(const ExportParts& parts) : ExportParts(parts) {
        menu.setToolTipsVisible(true);
        addFormats();
        menu.addSeparator();
        addFigures();
        connect(&copyAction, &QAction::triggered, this, &ExportPresenter::copyPicture);

        const auto enable = [this] {
            for (const auto& enabler : m_enablers)
                enabler();
            copyAction.setEnabled(document.data() != nullptr);
        };
        connect(&profilePanel, &ClusterProfilePanel::profileChanged, this, enable);
        connect(&comparePanel, &ComparePanel::comparisonChanged, this, enable);
        connect(&viewState, &ViewState::clusterChanged, this, enable);
        connect(&viewState, &ViewState::selectionChanged, this, enable);
        connect(&document, &Document::runChanged, this, enable);
        connect(&activity, &Activity::changed, this, enable);
        connect(&exporter, &Exporter::busyChanged, this, enable);
        connect(&mapper, &Mapper::busyChanged, this, enable);
        connect(&excerpts, &Excerpts::columnsChanged, this, enable);
        enable();
    }

private:
    QAction* addCommand(const char* name, const QString& text, const QString& help,
                        const std::function<void()>& command, std::function<QString()> objection) {
        QAction* action = menu.addAction(plainCaption(text) + "…", this, command);
        action->setObjectName(name);
        m_enablers.emplace_back([this, action, help, objection = std::move(objection)] {
            QString reason = objection();
            if (reason.isEmpty() && exporter.isBusy())
                reason = tr("Wait for the export under way to end.");
            action->setEnabled(reason.isEmpty());
            action->setToolTip(plainToolTip(reason.isEmpty() ? help : reason));
        });
        return action;
    }

    void addFormats() {
        const auto add = [this](const ExportFormat& format, const QString& name,
                                const QString& text, const QString& help, bool ofSelection) {
            return addCommand(
                qPrintable("export" + name), text, help,
                [this, &format, ofSelection] { askForFormat(format, ofSelection); },
                [this, &format, ofSelection] { return objectionTo(format, ofSelection); });
        };
        const ExportFormat* labels = &formatOf({{}, "labels"}, {});
        for (const ExportFormat& format : exportFormats()) {
            if (format.takesCuration)
                continue;
            const QString name = QString::fromStdString(format.name);
            QAction* action = add(format, name.left(1).toUpper() + name.mid(1),
                                  QString::fromStdString(format.label),
                                  QString::fromStdString(format.help), false);
            if (&format == labels)
                action->setShortcut(Qt::CTRL | Qt::Key_L);
        }
        menu.addAction(&keptAction);
        connect(&keptAction, &QAction::triggered, this, &ExportPresenter::askForKeptRows);
        m_enablers.emplace_back(
            [this] { keptAction.setEnabled(exporter.canExportRun() && document.data()->origin); });
        menu.addSeparator();
        add(*labels, "SelectedLabels", tr("Selected rows' labels (CSV)"),
            tr("The name, cluster and distance of each selected row."), true);
        add(formatOf({{}, "rows"}, {}), "SelectedRows", tr("Selected rows (HDF5)"),
            tr("The selected rows' values, names and annotations, as a new dataset."), true);
        addCommand(
            "exportProfile", tr("Profile (CSV)"),
            tr("The columns by Welch's t, for the profile that is shown."),
            [this] { askForProfile(); },
            [this] {
                return profilePanel.isCurrent() && viewState.origin()
                           ? QString()
                           : tr("Show the profile of a cluster or a selection first.");
            });
        addCommand(
            "exportComparison", tr("Comparison (CSV)"),
            tr("The rows that the groups on the Compare page share."),
            [this] { askForComparison(); },
            [this] {
                return comparePanel.comparison() ? QString() : tr("Open the Compare page first.");
            });
    }

    void addFigures() {
        const auto objection = [this] {
            return document.data() ? QString() : tr("There is no data yet.");
        };
        const auto askForPicture = [this] {
            askForFigure(availableFigures().front(), screenSize(), "png", {});
        };
        const auto askWhich = [this] { askWhichFigure(); };
        addCommand("exportPicture", tr("Picture (PNG)"),
                   tr("The picture at its size on the screen."), askForPicture, objection)
            ->setShortcut(Qt::CTRL | Qt::Key_P);
        addCommand("exportFigure", tr("Figure or frames"),
                   tr("The picture or a chart at any size, or the run as numbered frames."),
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
        open(dialog);
    }

    /// The picture comes first.
    std::vector<Figure> availableFigures() {
        const QStringList anyFormat{"png", "svg", "pdf"};
        const FigureStyle style(pictureView.picture());
        std::vector<Figure> figures{{{tr("Picture"), anyFormat, {2400, 1600}, style},
                                     "",
                                     std::bind_front(&ExportPresenter::pictureEncoder, this)}};
        if (const History& history = pictureView.picture().moment.history(); history.canStep()) {
            figures.push_back({{tr("The run, as numbered frames"), {"png"}, {1920, 1080}, style},
                               "-frame",
                               std::bind_front(&ExportPresenter::frameEncoder, this),
                               history.passes() + history.iterations()});
        }
        QList<const ChartView*> views(timelinePanel.charts().begin(), timelinePanel.charts().end());
        views << profilePanel.spectrum();
        for (const ChartView* view : std::as_const(views)) {
            if (view && !view->chart().isEmpty()) {
                figures.push_back({{view->chart().title, anyFormat, {1600, 1000}},
                                   '-' + view->objectName(),
                                   std::bind_front(chartEncoder, view)});
            }
        }
        const DotPlot& dots = markerPanel.dotPlot();
        if (!dots.table)
            return figures;
        const auto addPlot = [&](const QString& name, const char* ending, QSize pixels,
                                 const auto& draw) {
            const auto encoder = [draw, key = dots.key,
                                  font = markerPanel.font()](FigureSize size, const QString& format,
                                                             const FigureStyle& chosen) {
                ClusterKey styled = key;
                chosen.applyTo(styled.palette, styled.names);
                const FigurePainter paint =
                    painterOf(draw({size.logical(), font, &theme::now()}, styled));
                return [=](int, const Monitor&) { return encodeFigure(paint, size, format); };
            };
            const FigureStyle ofClusters(dots.key, int(dots.table->groups.size()));
            figures.push_back({{name, anyFormat, pixels, ofClusters}, ending, encoder});
        };
        addPlot(tr("Dot plot of the markers"), "-dots", {2400, 1400},
                [dots](const Sheet& sheet, const ClusterKey& key) {
                    return DotPlot{dots.table, dots.names, key, dots.columns}.draw(sheet);
                });
        addPlot(tr("Violins"), "-violins", {1600, 1000},
                [violins = markerPanel.violins()](const Sheet& sheet, const ClusterKey& key) {
                    return violins.draw(sheet, key);
                });
        return figures;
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
        copy->picture.glide = 0;
        copy->picture.seeds.reset();
        return [copy, size, format,
                dataset = viewState.timeline().dataset()](int index, const Monitor& monitor) {
            Monitor quiet(&monitor);
            Moment& moment = copy->picture.moment;
            moment = momentAt(moment, moment.firstPosition() + index, dataset.get(), quiet);
            Drawing drawing = copy->draw(monitor);
            const QString step = moment.pass() > 0
                                     ? tr("Pass %1 of the fast start").arg(moment.pass())
                                     : tr("Iteration %1").arg(moment.iteration());
            drawing.note = step + (drawing.note.isEmpty() ? "" : " · " + drawing.note);
            return encodeFigure(painterOf(std::move(drawing)), size, format);
        };
    }

    static Exporter::Encoder chartEncoder(const ChartView* view, FigureSize size,
                                          const QString& format, const FigureStyle& /*style*/) {
        const Sheet sheet{size.logical(), view->font(), &theme::now()};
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

    /// A pass cannot be written, and the window should show the end that is written instead.
    void restAtIteration() {
        Timeline& timeline = viewState.timeline();
        timeline.rest();
        if (timeline.pass() > 0)
            timeline.show(timeline.iterations());
    }

    ExportRequest requestFor(const std::string& format) const {
        ExportRequest request{{}, format};
        if (const std::optional<int> text = excerpts.columns().text())
            request.text = document.data()->origin->source().annotations[*text].name;
        request.palette = document.palette();
        if (const auto& origin = viewState.origin(); format == "markers" || format == "anndata") {
            request.markers = markerPanel.options();
            request.testsAnnotation = viewState.testsGroups();
            request.valuesFrom = origin && !origin->isOwnSource() ? origin->source().dataset : "";
        }
        return request;
    }

    void askForKeptRows() {
        constexpr int mostColumnsOffered = 100;
        restAtIteration();
        const OpenData& data = *document.data();
        const auto map = data.map->get();
        std::vector<std::pair<std::string, bool>> offered;
        for (const RecordField& field :
             recordFieldsOf(requestFor("csv"), data.origin->source(), excerpts.columns(),
                            map ? map->options.dimensions : 0, annotator.annotation().get())) {
            if (field.kind != RecordField::Kind::Column ||
                data.info.source.columns <= mostColumnsOffered)
                offered.emplace_back(field.name, field.isDefault);
        }
        const auto use = [this, kept = curator.kept()](const std::string& format,
                                                       const std::vector<std::string>& fields) {
            ExportRequest request = requestFor(format);
            request.selection = kept;
            request.fields = fields;
            askForFile(request, "kept");
        };
        open(recordsDialog(banner.window(), curator.keptOrAll().count(), offered, use));
    }

    void askForFormat(const ExportFormat& format, bool ofSelection) {
        restAtIteration();
        ExportRequest request = requestFor(format.name);
        if (ofSelection)
            request.selection = viewState.selection();
        else if (format.takesCluster)
            request.cluster = viewState.cluster();
        const std::string what = ofSelection       ? "selection"
                                 : request.cluster ? "cluster" + std::to_string(*request.cluster)
                                                   : format.name;
        askForFile(request, what);
    }

    /// `what` goes into the name that is suggested.
    void askForFile(ExportRequest request, const std::string& what) {
        const ExportFormat& format = formatOf(request, document.data()->info.source);
        QStringList patterns;
        for (const std::string& extension : format.extensions)
            patterns << QString::fromStdString('*' + extension);
        ask(QString::fromStdString('-' + what + format.extensions.front()),
            QString::fromStdString(format.label).section(" (", 0, 0) + " (" + patterns.join(' ') +
                ")",
            [this, request](const QString& file) mutable {
                request.file = file.toStdString();
                exporter.exportRun(request);
            });
    }

    void askForProfile() {
        const ClusterProfile profile = profilePanel.profile();
        const bool ofSelection = profile.cluster == ClusterProfile::selection;
        ask((ofSelection ? "-selection" : "-cluster" + QString::number(profile.cluster)) +
                "-profile.csv",
            tr("CSV (*.csv)"), [this, profile, origin = viewState.origin()](const QString& file) {
                exporter.exportBytes(file, [profile, origin](int, const Monitor&) {
                    return QByteArray::fromStdString(markersAsCsv(profile, origin->source()));
                });
            });
    }

    void askForComparison() {
        ask("-comparison.csv", tr("CSV (*.csv)"),
            [this, compared = comparePanel.comparison()](const QString& file) {
                exporter.exportBytes(file, [compared](int, const Monitor&) {
                    return QByteArray::fromStdString(crossTableAsCsv(
                        compared->table, compared->first.names, compared->second.names));
                });
            });
    }

    void askForFigure(const Figure& figure, FigureSize size, const QString& format,
                      const FigureStyle& style) {
        viewState.timeline().rest();
        ask(figure.ending + '.' + format, QString("%1 (*.%2)").arg(format.toUpper(), format),
            [this, format, frames = figure.frames,
             encode = figure.encoder(size, format, style)](const QString& file) {
                if (const QString ending = QFileInfo(file).suffix().toLower();
                    ending != format &&
                    QStringList{"png", "svg", "pdf", "jpg", "jpeg", "tif", "tiff"}.contains(
                        ending)) {
                    banner.showMessage(
                        tr("%1 was not written: the figure's format is %2, so end its name in .%3.")
                            .arg(file, format.toUpper(), format));
                    return;
                }
                if (frames > 0)
                    exporter.exportFrames(frameNames(file, frames), encode);
                else
                    exporter.exportBytes(file, encode);
            });
    }

    /// `ending` follows the source's name in the name that is suggested: "-labels.csv".
    void ask(const QString& ending, const QString& filter,
             const std::function<void(const QString&)>& write) {
        // The iteration shown should stay while the dialog is open.
        viewState.timeline().rest();
        auto* dialog = new QFileDialog(banner.window(), tr("Export"), suggestion(ending), filter);
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(ending.section('.', -1));
        connect(dialog, &QFileDialog::fileSelected, this, [this, write](const QString& file) {
            m_folder = QFileInfo(file).path();
            write(file);
        });
        open(dialog);
    }

    /// Takes the dialog over, and closes it if what it was opened for goes away.
    void open(QDialog* dialog) {
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(&viewState.timeline(), &Timeline::cleared, dialog, [this, dialog] {
            if (!dialog->isVisible())
                return;
            dialog->reject();
            banner.showMessage(
                tr("Nothing was exported, as other data or another run has come. Export again."));
        });
        dialog->open();
    }

    QString suggestion(const QString& ending) const {
        const int k = viewState.timeline().moment().k();
        return suggestedFile(document.data()->info.source,
                             k > 0 ? "-k" + QString::number(k) + ending : ending, m_folder);
    }

    /// Why `format` cannot be written now; else empty.
    QString objectionTo(const ExportFormat& format, bool ofSelection) const {
        if (format.name == "map" && mapper.isBusy())
            return tr("Wait for the map to settle.");
        if (!document.run())
            return tr("There is no finished run yet.");
        if (const std::string unsuited = format.objection(document.data()->info.source);
            !unsuited.empty())
            return withCaptions(QString::fromStdString(unsuited));
        if (format.name == "keywords" && !excerpts.columns().text())
            return tr("Say where the texts are first, in the menu Rows.");
        if (ofSelection && !viewState.selection())
            return tr("Select rows with the lasso first.");
        if (!ofSelection && format.takesCluster && !viewState.cluster())
            return tr("Click a cluster in the table first.");
        return exporter.canExportRun() ? QString() : tr("Wait for the work under way to end.");
    }

    /// Each enables one action, or has its tool tip say why not.
    std::vector<std::function<void()>> m_enablers;
    /// Of the last export.
    QString m_folder;
    /// The last style that a user has changed. It is offered again for as long as it suits.
    FigureStyle m_styleOffered;
    FigureStyle m_styleChosen;
    Lane m_previewer{scheduler, this, showIn(banner)};
    Lane m_copier{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const ExportParts& parts) {
    return std::make_unique<ExportPresenter>(parts);
}

} // namespace lloydscope
