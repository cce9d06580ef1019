#include "app/gui/ExportCommands.h"
#include "app/gui/Presenters.h"
#include "core/export/Csv.h"
#include "core/export/Records.h"
#include "widgets/Texts.h"
#include "widgets/clusters/ClusterProfilePanel.h"
#include "widgets/rows/CurationDialogs.h"

#include <QMenu>

namespace lloydscope {
namespace {

class ExportPresenter : public Presenter, private ExportParts {
public:
    explicit ExportPresenter(const ExportParts& parts) : ExportParts(parts) {
        addFormats();
        const auto enable = [this] {
            commands.enable();
            keptAction.setEnabled(exporter.canExportRun() && document.data()->origin);
        };
        connect(&document, &Document::runChanged, this, enable);
        connect(&exporter, &Exporter::busyChanged, this, enable);
        connect(&profilePanel, &ClusterProfilePanel::profileChanged, this, enable);
        connect(&comparePanel, &ComparePanel::comparisonChanged, this, enable);
        connect(&viewState, &ViewState::clusterChanged, this, enable);
        connect(&viewState, &ViewState::selectionChanged, this, enable);
        connect(&activity, &Activity::changed, this, enable);
        connect(&mapper, &Mapper::busyChanged, this, enable);
        connect(&excerpts, &Excerpts::columnsChanged, this, enable);
        enable();
    }

private:
    void addFormats() {
        const auto add = [this](const ExportFormat& format, const QString& name,
                                const QString& text, const QString& help, bool ofSelection) {
            return commands.add(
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
        commands.menu().addAction(&keptAction);
        connect(&keptAction, &QAction::triggered, this, &ExportPresenter::askForKeptRows);
        commands.menu().addSeparator();
        add(*labels, "SelectedLabels", tr("Selected rows' labels (CSV)"),
            tr("The name, cluster and distance of each selected row."), true);
        add(formatOf({{}, "rows"}, {}), "SelectedRows", tr("Selected rows (HDF5)"),
            tr("The selected rows' values, names and annotations, as a new dataset."), true);
        commands.add(
            "exportProfile", tr("Profile (CSV)"),
            tr("The columns by Welch's t, for the profile that is shown."),
            [this] { askForProfile(); },
            [this] {
                return profilePanel.isCurrent() && viewState.origin()
                           ? QString()
                           : tr("Show the profile of a cluster or a selection first.");
            });
        commands.add(
            "exportComparison", tr("Comparison (CSV)"),
            tr("The rows that the groups on the Compare page share."),
            [this] { askForComparison(); },
            [this] {
                return comparePanel.comparison() ? QString() : tr("Open the Compare page first.");
            });
    }

    /// Neither a pass nor the seeds alone can be written, and the window should show what is
    /// instead.
    void restAtIteration() {
        Timeline& timeline = viewState.timeline();
        timeline.rest();
        if (timeline.pass() > 0)
            timeline.show(timeline.iterations());
        else if (timeline.seedsChosen())
            timeline.show(1);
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
        commands.open(recordsDialog(commands.window(), curator.keptOrAll().count(), offered, use));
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
        commands.askWhere(QString::fromStdString('-' + what + format.extensions.front()),
                          QString::fromStdString(format.label).section(" (", 0, 0) + " (" +
                              patterns.join(' ') + ")",
                          [this, request](const QString& file) mutable {
                              request.file = file.toStdString();
                              exporter.exportRun(request);
                          });
    }

    void askForProfile() {
        const ClusterProfile profile = profilePanel.profile();
        const bool ofSelection = profile.cluster == ClusterProfile::selection;
        commands.askWhere(
            (ofSelection ? "-selection" : "-cluster" + QString::number(profile.cluster)) +
                "-profile.csv",
            tr("CSV (*.csv)"), [this, profile, origin = viewState.origin()](const QString& file) {
                exporter.exportBytes(file, [profile, origin](int, const Monitor&) {
                    return QByteArray::fromStdString(markersAsCsv(profile, origin->source()));
                });
            });
    }

    void askForComparison() {
        commands.askWhere("-comparison.csv", tr("CSV (*.csv)"),
                          [this, compared = comparePanel.comparison()](const QString& file) {
                              exporter.exportBytes(file, [compared](int, const Monitor&) {
                                  return QByteArray::fromStdString(
                                      crossTableAsCsv(compared->table, compared->first.names,
                                                      compared->second.names));
                              });
                          });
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
};

} // namespace

std::unique_ptr<Presenter> present(const ExportParts& parts) {
    return std::make_unique<ExportPresenter>(parts);
}

} // namespace lloydscope
