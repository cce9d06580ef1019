#include "app/gui/ExportMenu.h"

#include "app/gui/Inspector.h"
#include "app/gui/SourceNames.h"
#include "core/export/CrossTableCsv.h"
#include "core/export/Markers.h"
#include "widgets/PlainText.h"
#include "widgets/Workbench.h"

#include <QFileDialog>

namespace lloydscope {

ExportMenu::ExportMenu(Session& session, Exporter& exporter, Workbench& bench,
                       const Inspector& inspector, QWidget* window)
    : QMenu(tr("&Export"), window),
      m_session(session),
      m_exporter(exporter),
      m_bench(bench),
      m_inspector(inspector) {
    setToolTipsVisible(true);
    addFormats();
    addSeparator();
    addFigures();

    // The session is the context, since the widgets outlive it and may still signal.
    const auto enable = [this] { enableActions(); };
    connect(bench.clusterPanel, &ClusterPanel::clusterChosen, &session, enable);
    connect(bench.clusterPanel->details().profile, &ClusterProfilePanel::profileChanged, &session,
            enable);
    connect(bench.comparePanel, &ComparePanel::comparisonChanged, &session, enable);
    for (const auto signal :
         {&Session::activityChanged, &Session::runChanged, &Session::selectionChanged})
        connect(&session, signal, this, enable);
    connect(&exporter, &Exporter::busyChanged, this, enable);
    enableActions();
}

QAction* ExportMenu::addCommand(const char* name, const QString& text, const QString& help,
                                const std::function<void()>& ask,
                                std::function<QString()> objection) {
    QAction* action = addAction(plainCaption(text) + "…", this, ask);
    action->setObjectName(name);
    m_enablers.emplace_back([this, action, help, objection = std::move(objection)] {
        QString reason = objection();
        if (reason.isEmpty() && m_exporter.isBusy())
            reason = tr("Wait for the export under way to end.");
        action->setEnabled(reason.isEmpty());
        action->setToolTip(plainToolTip(reason.isEmpty() ? help : reason));
    });
    return action;
}

void ExportMenu::addFormats() {
    const auto add = [this](const ExportFormat& format, const QString& name, const QString& text,
                            const QString& help, bool ofSelection) {
        return addCommand(
            qPrintable("export" + name), text, help,
            [this, &format, ofSelection] { askForFormat(format, ofSelection); },
            [this, &format, ofSelection] { return objection(format, ofSelection); });
    };
    for (const ExportFormat& format : exportFormats()) {
        const QString name = QString::fromStdString(format.name);
        QAction* action =
            add(format, name.left(1).toUpper() + name.mid(1), QString::fromStdString(format.label),
                QString::fromStdString(format.help), false);
        if (name == "labels")
            action->setShortcut(Qt::CTRL | Qt::Key_L);
    }
    addSeparator();
    add(formatOf({{}, "labels"}, {}), "SelectedLabels", tr("Selected rows' labels (CSV)"),
        tr("The name, cluster and distance of each selected row."), true);
    add(formatOf({{}, "rows"}, {}), "SelectedRows", tr("Selected rows (HDF5)"),
        tr("The selected rows' values, names and annotations, as a new dataset."), true);
    addCommand(
        "exportMarkers", tr("Markers (CSV)"),
        tr("The columns by Welch's t, for the profile that is shown."), [this] { askForMarkers(); },
        [this] {
            return m_bench.clusterPanel->details().profile->isCurrent() && m_inspector.origin()
                       ? QString()
                       : tr("Show the profile of a cluster or a selection first.");
        });
    addCommand(
        "exportComparison", tr("Comparison (CSV)"),
        tr("The rows that the groups on the Compare page share."), [this] { askForComparison(); },
        [this] {
            return m_bench.comparePanel->comparison() ? QString()
                                                      : tr("Open the Compare page first.");
        });
}

void ExportMenu::addFigures() {
    const auto objection = [this] {
        return m_session.data() ? QString() : tr("There is no data yet.");
    };
    const auto askForPicture = [this] {
        askForFigure(figuresOf(m_bench, m_inspector).front(), screenSize(m_bench), "png");
    };
    const auto askWhich = [this] {
        m_session.timeline().rest();
        const std::vector<Figure> figures = figuresOf(m_bench, m_inspector);
        QList<FigureDialog::Offer> offers;
        for (const Figure& figure : figures)
            offers << figure.offer;
        auto* dialog = new FigureDialog(offers, parentWidget());
        connect(dialog, &QDialog::accepted, this, [this, dialog, figures] {
            askForFigure(figures[dialog->figure()], FigureSize::magnified(dialog->pixels()),
                         dialog->format());
        });
        open(dialog);
    };
    addCommand("exportPicture", tr("Picture (PNG)"), tr("The picture at its size on the screen."),
               askForPicture, objection)
        ->setShortcut(Qt::CTRL | Qt::Key_P);
    addCommand("exportFigure", tr("Figure or frames"),
               tr("The picture or a chart at any size, or the run as numbered frames."), askWhich,
               objection)
        ->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_P);
}

void ExportMenu::askForFormat(const ExportFormat& format, bool ofSelection) {
    ExportRequest request{{}, format.name};
    if (ofSelection)
        request.selection = m_session.selection();
    else if (format.takesCluster)
        request.cluster = m_bench.clusterPanel->chosen();
    const std::string what = ofSelection       ? "selection"
                             : request.cluster ? "cluster" + std::to_string(*request.cluster)
                                               : format.name;
    QStringList patterns;
    for (const std::string& extension : format.extensions)
        patterns << QString::fromStdString('*' + extension);
    ask(QString::fromStdString('-' + what + format.extensions.front()),
        QString::fromStdString(format.label).section(" (", 0, 0) + " (" + patterns.join(' ') + ")",
        [this, request](const QString& file) {
            ExportRequest named = request;
            named.file = file.toStdString();
            m_exporter.exportRun(named);
        });
}

void ExportMenu::askForMarkers() {
    const ClusterProfile profile = m_bench.clusterPanel->details().profile->profile();
    const bool ofSelection = profile.cluster == ClusterProfile::selection;
    ask((ofSelection ? "-selection" : "-cluster" + QString::number(profile.cluster)) +
            "-markers.csv",
        tr("CSV (*.csv)"), [this, profile, origin = m_inspector.origin()](const QString& file) {
            m_exporter.exportBytes(file, [profile, origin](int, const Monitor&) {
                return QByteArray::fromStdString(markersAsCsv(profile, origin->source()));
            });
        });
}

void ExportMenu::askForComparison() {
    ask("-comparison.csv", tr("CSV (*.csv)"),
        [this, compared = m_bench.comparePanel->comparison()](const QString& file) {
            m_exporter.exportBytes(file, [compared](int, const Monitor&) {
                return QByteArray::fromStdString(crossTableAsCsv(
                    compared->table, compared->first.names, compared->second.names));
            });
        });
}

void ExportMenu::askForFigure(const Figure& figure, FigureSize size, const QString& format) {
    m_session.timeline().rest();
    ask(figure.ending + '.' + format, QString("%1 (*.%2)").arg(format.toUpper(), format),
        [this, format, frames = figure.frames,
         encode = figure.encoder(size, format)](const QString& file) {
            if (const QString ending = QFileInfo(file).suffix().toLower();
                ending != format &&
                QStringList{"png", "svg", "pdf", "jpg", "jpeg", "tif", "tiff"}.contains(ending)) {
                m_bench.banner->showMessage(
                    tr("%1 was not written: the figure's format is %2, so end its name in .%3.")
                        .arg(file, format.toUpper(), format));
                return;
            }
            if (frames > 0)
                m_exporter.exportFrames(frameNames(file, frames), encode);
            else
                m_exporter.exportBytes(file, encode);
        });
}

void ExportMenu::ask(const QString& ending, const QString& filter,
                     const std::function<void(const QString&)>& write) {
    // The iteration shown should stay while the dialog is open.
    m_session.timeline().rest();
    auto* dialog = new QFileDialog(parentWidget(), tr("Export"), suggestion(ending), filter);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(ending.section('.', -1));
    connect(dialog, &QFileDialog::fileSelected, this, [this, write](const QString& file) {
        m_folder = QFileInfo(file).path();
        write(file);
    });
    open(dialog);
}

void ExportMenu::open(QDialog* dialog) {
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(&m_session.timeline(), &Timeline::cleared, dialog, [this, dialog] {
        if (!dialog->isVisible())
            return;
        dialog->reject();
        m_bench.banner->showMessage(
            tr("Nothing was exported, as other data or another run has come. Export again."));
    });
    dialog->open();
}

QString ExportMenu::suggestion(const QString& ending) const {
    const int k = m_session.timeline().snapshot().k();
    return suggestedFile(m_session.data()->info.source,
                         k > 0 ? "-k" + QString::number(k) + ending : ending, m_folder);
}

QString ExportMenu::objection(const ExportFormat& format, bool ofSelection) const {
    if (!m_session.run())
        return tr("There is no finished run yet.");
    if (const std::string unsuited = format.objection(m_session.data()->info.source);
        !unsuited.empty())
        return QString::fromStdString(unsuited);
    if (ofSelection && !m_session.selection())
        return tr("Select rows with the lasso first.");
    if (!ofSelection && format.takesCluster && !m_bench.clusterPanel->chosen())
        return tr("Click a cluster in the table first.");
    return m_exporter.canExportRun() ? QString() : tr("Wait for the work under way to end.");
}

void ExportMenu::enableActions() {
    for (const auto& enable : m_enablers)
        enable();
}

} // namespace lloydscope
