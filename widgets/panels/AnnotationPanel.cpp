#include "widgets/panels/AnnotationPanel.h"

#include "core/raster/Colouring.h"
#include "widgets/Dialogs.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QColorDialog>
#include <QCompleter>
#include <QLineEdit>

#include <numeric>

namespace lloydscope {
namespace {

QDialog* askForName(QWidget* window, const QString& title, const QString& help,
                    const QString& present, const QStringList& known,
                    const std::function<void(const QString&)>& use) {
    auto* box = new QDialog(window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setWindowTitle(title);
    QLineEdit* name = named(new QLineEdit(present), "typedName", QObject::tr("Name"));
    name->selectAll();
    name->setCompleter(new QCompleter(known, name));
    name->completer()->setCaseSensitivity(Qt::CaseInsensitive);
    QWidget* buttons = dialogButtons(box, pushButton("giveName", QObject::tr("Name"), "primary"));
    QLabel* text = paragraph(help, "faint");
    text->setMinimumWidth(21 * box->fontMetrics().height());
    box->setLayout(vBox({name, text, buttons}, 10, {14, 14, 14, 12}));
    QObject::connect(box, &QDialog::accepted, window, [name, use] { use(name->text()); });
    box->open();
    return box;
}

} // namespace

/// A line for each group, and a last one for any rows that are in none.
class AnnotationPanel::Model : public TableModel {
public:
    explicit Model(QObject* parent) : TableModel(parent, std::vector<Heading>(2)) {}

    const OwnAnnotation* annotation() const { return m_annotation.get(); }
    bool isGroup(int line) const {
        return m_annotation && line >= 0 && line < std::ssize(m_annotation->groups);
    }

    void set(std::shared_ptr<const OwnAnnotation> annotation) {
        beginResetModel();
        m_annotation = std::move(annotation);
        m_counts.clear();
        if (m_annotation) {
            m_counts = m_annotation->counts();
            const std::int64_t rest =
                std::ssize(m_annotation->labels) - std::reduce(m_counts.begin(), m_counts.end());
            if (rest > 0)
                m_counts.push_back(rest);
        }
        endResetModel();
    }

private:
    int rows() const override { return int(m_counts.size()); }

    Heading heading(int column) const override {
        if (column == 1)
            return {tr("Rows"), Qt::AlignRight, tr("Of all rows of the source")};
        return {m_annotation ? QString::fromStdString(m_annotation->name) : QString(),
                Qt::AlignLeft, tr("The name of its column in exports")};
    }

    Cell cell(int row, int column) const override {
        const QColor ink = isGroup(row) ? QColor() : theme::now().faintInk;
        if (column == 1)
            return {countText(m_counts[row]), ink};
        if (!isGroup(row))
            return {OwnAnnotation::restName, ink, QColor(OwnAnnotation::restColour)};
        const auto& [name, colour] = m_annotation->groups[row];
        return {QString::fromStdString(name), ink,
                QColor(theme::isDark() ? forDarkPaper(colour) : colour)};
    }

    QString toolTip(int row, int /*column*/) const override {
        return clipped(cell(row, 0).text) + '\n' + tr("Click to select its rows.") +
               (isGroup(row) ? tr(" Double-click to rename it, and right-click for more.") : "");
    }

    std::optional<QString> editableName(int row) const override {
        return isGroup(row) ? std::optional(cell(row, 0).text) : std::nullopt;
    }

    std::shared_ptr<const OwnAnnotation> m_annotation;
    std::vector<std::int64_t> m_counts;
};

AnnotationPanel::AnnotationPanel()
    : m_model(new Model(this)),
      m_table(setUpList(new FittedTable(12, 1), "groups", tr("Groups"), m_model)) {
    makeSelectable(m_table);
    m_table->setMinimumHeight(0);
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Maximum);
    stretchColumn(m_table, 0, QHeaderView::ResizeToContents);
    addGroupActions();
    markerGroups->addItems({tr("Clusters"), tr("Annotation")});

    QPushButton* rename =
        linkButton("renameAnnotation", tr("Rename"), tr("Name its column in exports"));
    QPushButton* colour =
        linkButton("showAnnotation", tr("Show"), tr("Colour the picture by its groups"));
    QPushButton* carry = triggering(
        carryAction, linkButton("carry", tr("Carry the names to this run"),
                                tr("Name each cluster after the group that has most of its rows")));
    carry->hide();
    carryAction->setEnabled(false);
    connect(carryAction, &QAction::enabledChanged, carry, &QWidget::setVisible);
    for (QPushButton* link : {rename, colour})
        link->setFocusPolicy(Qt::TabFocus);
    setLayout(vBox({hBox({{plainLabel(tr("Annotation"), "heading"), 1}, rename, colour}, 10),
                    m_table, hBox({{hGap(0), 1}, carry})},
                   2));

    connect(colour, &QPushButton::clicked, this, &AnnotationPanel::colouringRequested);
    connect(rename, &QPushButton::clicked, this, [this] {
        askForName(window(), tr("Rename the Annotation"),
                   tr("Exports have it as a column of this name."),
                   QString::fromStdString(m_model->annotation()->name), {},
                   [this](const QString& name) { emit renamed(name); });
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const int line = marked(); line >= 0)
            emit groupChosen(m_model->isGroup(line) ? line : -1);
    });
    // The editor must have closed before the groups change under it.
    connect(m_model, &Model::nameEdited, this, &AnnotationPanel::groupRenamed,
            Qt::QueuedConnection);
    setAnnotation(nullptr);
}

void AnnotationPanel::setAnnotation(std::shared_ptr<const OwnAnnotation> annotation) {
    setVisible(annotation != nullptr);
    markerGroups->setVisible(annotation != nullptr);
    m_model->set(std::move(annotation));
    m_table->updateGeometry();
    for (QAction* action : m_table->actions())
        action->setEnabled(false);
}

void AnnotationPanel::unmark() {
    m_table->clearSelection();
}

QDialog* AnnotationPanel::askForGroup(std::int64_t rows,
                                      const std::function<void(const QString&)>& use) {
    QStringList known;
    for (int group = 0; m_model->isGroup(group); ++group)
        known << QString::fromStdString(m_model->annotation()->groups[group].name);
    return askForName(window(), tr("Name %1").arg(countText(rows, "Row")),
                      tr("Equal names are one group of the annotation. Without a name, the rows "
                         "are in none."),
                      {}, known, use);
}

void AnnotationPanel::addGroupActions() {
    QAction* rename = makeAction(this, "renameGroup", tr("Re&name the Group"));
    QAction* recolour = makeAction(this, "recolourGroup", tr("Choose Its &Colour…"));
    QAction* remove =
        makeAction(this, "removeGroup", tr("Re&move the Group"), QKeySequence::Delete);
    remove->setShortcutContext(Qt::WidgetShortcut);
    m_table->addActions({rename, recolour, remove});
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        for (QAction* action : m_table->actions())
            action->setEnabled(m_model->isGroup(marked()));
    });
    connect(m_table, &QTableView::doubleClicked, rename, &QAction::trigger);
    connect(rename, &QAction::triggered, this,
            [this] { m_table->edit(m_model->index(marked(), 0)); });
    connect(recolour, &QAction::triggered, this, &AnnotationPanel::askForColour);
    connect(remove, &QAction::triggered, this, [this] { emit groupRenamed(marked(), {}); });
}

void AnnotationPanel::askForColour() {
    const int group = marked();
    auto* dialog = new QColorDialog(QColor(m_model->annotation()->groups[group].colour), window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(m_model, &Model::modelReset, dialog, &QDialog::reject);
    connect(
        dialog, &QColorDialog::colorSelected, this,
        [this, group](const QColor& colour) { emit groupRecoloured(group, colour.rgb()); },
        Qt::QueuedConnection);
    dialog->open();
}

int AnnotationPanel::marked() const {
    return m_table->selectionModel()->selectedRows().value(0).row();
}

} // namespace lloydscope
