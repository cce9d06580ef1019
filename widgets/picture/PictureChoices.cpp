#include "widgets/picture/PictureChoices.h"

#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QApplication>
#include <QFrame>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScreen>
#include <QSlider>
#include <QStandardItemModel>
#include <QStyle>
#include <QStylePainter>
#include <QToolTip>

#include <algorithm>

namespace lloydscope {
namespace {

using Kind = ViewChoice::Kind;

constexpr int embeddingRole = Qt::UserRole + 1;

QHBoxLayout* rowIn(QWidget* bar) {
    QHBoxLayout* row = hBox({}, 5);
    bar->setLayout(row);
    return row;
}

void addControl(QHBoxLayout* row, const QString& caption, QWidget* control, const char* name,
                const QString& help) {
    if (row->count() > 0)
        row->addSpacing(7);
    named(control, name, caption, help);
    // A click leaves the focus where it is, and so the arrow keys still step.
    control->setFocusPolicy(Qt::TabFocus);
    row->addWidget(plainLabel(caption, "faint"));
    row->addWidget(control, 1);
}

/// Two numeric fields, clustered columns before all others; fewer if there are not two.
std::vector<RowField> firstAxes(const PictureChoices::Offer& offer) {
    std::vector<RowField> fields = offer.fields;
    std::erase_if(
        fields, [&](RowField field) { return field.isOfRun() || holdsText(*offer.source, field); });
    const std::vector<std::int32_t>& clustered = offer.info->preparation.columns;
    const bool takesAll = clustered.empty() || offer.source->dataset != offer.info->source.dataset;
    std::ranges::stable_partition(fields, [&](RowField field) {
        return field.kind == RowField::Kind::Column &&
               (takesAll || std::ranges::binary_search(clustered, field.index));
    });
    fields.resize(std::min<std::size_t>(fields.size(), 2));
    return fields;
}

} // namespace

struct NamedField {
    /// None for the entry that stands for no field.
    std::optional<RowField> field;
    QString name;
    bool suitsAxis = true;
    /// A gene's id, by which it is found too.
    QString id = {};

    bool isAnnotation() const { return field && field->kind == RowField::Kind::Annotation; }
};

class FieldMatches : public TableModel {
public:
    explicit FieldMatches(QObject* parent) : TableModel(parent, std::vector<Heading>(1)) {}

    const NamedField& at(int row) const { return *m_entries[row]; }

    void set(std::vector<const NamedField*> entries) {
        beginResetModel();
        m_entries = std::move(entries);
        endResetModel();
    }

private:
    int rows() const override { return int(m_entries.size()); }

    Cell cell(int row, int /*column*/) const override {
        return {at(row).name, at(row).isAnnotation() ? theme::now().accent : QColor()};
    }

    QString toolTip(int row, int /*column*/) const override {
        const QString more = at(row).isAnnotation() ? tr("annotation") : at(row).id;
        return more.isEmpty() ? at(row).name : at(row).name + " (" + more + ')';
    }

    std::vector<const NamedField*> m_entries;
};

/// A drop-down list of fields with a search box, quick among a million names. Typing on it opens
/// it and searches. A user's choice emits activated().
class PictureChoices::FieldChooser : public QComboBox {
public:
    enum class Takes { Anything, Axes };

    /// `noField` names the first entry, which chooses none; if it is empty, there is no such entry.
    FieldChooser(Takes takes, QString noField)
        : m_takes(takes),
          m_noField{std::nullopt, std::move(noField)},
          m_popup(new QFrame(this, Qt::Popup)),
          m_search(new QLineEdit),
          m_matches(new FieldMatches(this)),
          m_list(setUpList(new QTableView, "fields", tr("Fields"), m_matches)) {
        setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
        setMinimumContentsLength(10);
        addItem(m_noField.name);

        m_search->setPlaceholderText(tr("Search"));
        m_search->installEventFilter(this);
        m_list->setSelectionMode(QAbstractItemView::SingleSelection);
        m_list->setMinimumHeight(0);
        m_list->horizontalHeader()->hide();
        m_popup->setFrameShape(QFrame::StyledPanel);
        m_popup->setAttribute(Qt::WA_NoMouseReplay);
        m_popup->setLayout(vBox({m_search, m_list}, 4, {4, 4, 4, 4}));

        connect(m_search, &QLineEdit::textChanged, this, &FieldChooser::search);
        connect(m_list, &QAbstractItemView::clicked, this, &FieldChooser::choose);
        setFields(std::make_shared<std::vector<NamedField>>());
    }

    /// Chooses none. Like setField(), it emits nothing.
    void setFields(std::shared_ptr<const std::vector<NamedField>> fields) {
        m_popup->hide();
        m_matches->set({});
        m_fields = std::move(fields);
        setEnabled(!m_fields->empty());
        setField(std::nullopt);
    }

    void setField(std::optional<RowField> field) {
        const auto entry = std::ranges::find(*m_fields, field, &NamedField::field);
        const NamedField& chosen = entry == m_fields->end() ? m_noField : *entry;
        m_field = chosen.field;
        setItemText(0, chosen.name);
        updateGeometry();
    }

    std::optional<RowField> field() const { return m_field; }

    /// Wide enough for the name chosen, within reason.
    QSize sizeHint() const override {
        QStyleOptionComboBox option;
        initStyleOption(&option);
        const QFontMetrics metrics = fontMetrics();
        const int name = std::min(metrics.horizontalAdvance(currentText()), 16 * metrics.height());
        return style()
            ->sizeFromContents(QStyle::CT_ComboBox, &option, {name + metrics.height() / 2, 0}, this)
            .expandedTo(QComboBox::sizeHint());
    }

    void showPopup() override {
        m_search->clear();
        search({});
        const int line = m_list->verticalHeader()->defaultSectionSize();
        QRect place(
            mapToGlobal(rect().bottomLeft()),
            QSize(std::max(width(), 12 * line),
                  m_search->sizeHint().height() + 18 + line * std::min(m_matches->rowCount(), 14)));
        const QRect room = screen()->availableGeometry();
        place.moveRight(std::min(place.right(), room.right()));
        place.moveBottom(std::min(place.bottom(), room.bottom()));
        m_popup->setGeometry(place);
        m_popup->show();
        m_list->scrollTo(m_list->currentIndex(), QAbstractItemView::PositionAtCenter);
        m_search->setFocus();
    }

    void hidePopup() override {
        m_popup->hide();
        QComboBox::hidePopup();
    }

protected:
    bool event(QEvent* event) override {
        if (event->type() != QEvent::ToolTip)
            return QComboBox::event(event);
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(),
                           plainToolTip(clipped(currentText()) + '\n' + toolTip()), this);
        return true;
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QStylePainter painter(this);
        QStyleOptionComboBox option;
        initStyleOption(&option);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        const QRect room = style()->subControlRect(QStyle::CC_ComboBox, &option,
                                                   QStyle::SC_ComboBoxEditField, this);
        option.currentText =
            fontMetrics().elidedText(currentText(), Qt::ElideMiddle, room.width() - 2);
        painter.drawControl(QStyle::CE_ComboBoxLabel, option);
    }

    void keyPressEvent(QKeyEvent* event) override {
        const QString text = event->text().trimmed();
        if (!text.isEmpty() && text.front().isPrint()) {
            showPopup();
            m_search->setText(text);
        } else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
            showPopup();
        } else {
            QComboBox::keyPressEvent(event);
        }
    }

    bool eventFilter(QObject* watched, QEvent* event) override {
        if (watched != m_search || event->type() != QEvent::KeyPress)
            return QComboBox::eventFilter(watched, event);
        switch (static_cast<QKeyEvent*>(event)->key()) {
        case Qt::Key_Up:
        case Qt::Key_Down:
        case Qt::Key_PageUp:
        case Qt::Key_PageDown:
            QApplication::sendEvent(m_list, event);
            return true;
        case Qt::Key_Return:
        case Qt::Key_Enter:
            choose(m_list->currentIndex());
            return true;
        default:
            return false;
        }
    }

private:
    void search(const QString& text) {
        const QString sought = text.trimmed();
        // The very name comes first, then it in another case, then names that begin with it.
        // Those that only have an id which begins with it come last.
        std::array<std::vector<const NamedField*>, 5> ranks;
        const auto consider = [&](const NamedField& entry) {
            const qsizetype at = entry.name.indexOf(sought, 0, Qt::CaseInsensitive);
            if (!entry.suitsAxis && m_takes == Takes::Axes)
                return;
            if (at < 0) {
                if (entry.id.startsWith(sought, Qt::CaseInsensitive))
                    ranks[entry.id.size() == sought.size() ? 1 : 4].push_back(&entry);
                return;
            }
            const bool isWhole = entry.name.size() == sought.size();
            ranks[entry.name == sought ? 0 : isWhole ? 1 : at == 0 ? 2 : 3].push_back(&entry);
        };
        if (!m_noField.name.isEmpty())
            consider(m_noField);
        std::ranges::for_each(*m_fields, consider);

        std::vector<const NamedField*> entries;
        for (const auto& rank : ranks)
            entries.insert(entries.end(), rank.begin(), rank.end());
        const auto chosen = std::ranges::find(entries, m_field, &NamedField::field);
        const int row =
            sought.isEmpty() && chosen != entries.end() ? int(chosen - entries.begin()) : 0;
        m_matches->set(std::move(entries));
        m_list->setCurrentIndex(m_matches->index(row, 0));
    }

    void choose(const QModelIndex& index) {
        if (!index.isValid())
            return;
        setField(m_matches->at(index.row()).field);
        hidePopup();
        emit activated(0);
    }

    Takes m_takes;
    NamedField m_noField;
    std::shared_ptr<const std::vector<NamedField>> m_fields;
    std::optional<RowField> m_field;
    QFrame* m_popup;
    QLineEdit* m_search;
    FieldMatches* m_matches;
    /// A table, since a list view lays out every one of its rows.
    QTableView* m_list;
};

PictureChoices::PictureChoices(QWidget* parent)
    : QObject(parent),
      m_mainBar(new QWidget(parent)),
      m_detailBar(new QWidget(parent)),
      m_axesBar(new QWidget),
      m_planeBar(new QWidget),
      m_show(new QComboBox),
      m_colour(new FieldChooser(FieldChooser::Takes::Anything, tr("Cluster"))),
      m_plane(new QSlider(Qt::Horizontal)),
      m_planeName(new ElidedLabel("")) {
    m_show->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_show->setMinimumContentsLength(8);
    m_show->setMinimumHeight(m_colour->sizeHint().height());
    QHBoxLayout* main = rowIn(m_mainBar);
    addControl(main, tr("Show"), m_show, "show", tr("What the axes are"));
    addControl(main, tr("Colour"), m_colour, "colour",
               tr("The clusters, an annotation or any column of the source"));

    main->setStretchFactor(m_show, 0);

    QHBoxLayout* axes = rowIn(m_axesBar);
    const std::array names{"axisX", "axisY", "axisZ"};
    for (int axis = 0; axis < 3; ++axis) {
        m_axes[axis] = new FieldChooser(FieldChooser::Takes::Axes, axis == 2 ? tr("None") : "");
        addControl(axes, QChar('X' + axis), m_axes[axis], names[axis],
                   tr("Any column or numeric annotation, clustered or not"));
        connect(m_axes[axis], &QComboBox::activated, this, &PictureChoices::viewChosen);
    }
    QHBoxLayout* planes = rowIn(m_planeBar);
    addControl(planes, tr("Plane"), m_plane, "plane", tr("Which of the grid's images is shown"));
    planes->addWidget(named(m_planeName, "planeName"), 1);
    m_detailBar->setLayout(hBox({m_axesBar, m_planeBar}, 5, {14, 4, 14, 2}));

    connect(m_show, &QComboBox::activated, this, [this] {
        showDetails();
        emit viewChosen();
    });
    connect(m_colour, &QComboBox::activated, this, &PictureChoices::colourChosen);
    connect(m_plane, &QSlider::valueChanged, this, [this](int plane) {
        showDetails();
        emit planeChosen(plane);
    });
    offer({});
}

void PictureChoices::offer(const Offer& offer) {
    const auto fields = std::make_shared<std::vector<NamedField>>();
    m_show->clear();
    const auto add = [this](const QString& name, Kind kind, const QString& help) {
        m_show->addItem(name, int(kind));
        m_show->setItemData(m_show->count() - 1, plainToolTip(help), Qt::ToolTipRole);
    };
    const int columns = offer.info ? offer.info->columns() : 0;
    if (columns > 3)
        add(tr("PCA"), Kind::Projection, tr("The directions in which the rows vary most"));
    else
        add(tr("As clustered"), Kind::Projection, tr("The columns of the matrix"));
    if (offer.hasMap)
        add(tr("Map"), Kind::Map, mapHelp());
    std::vector<RowField> axes;
    if (offer.info) {
        for (const RowField field : offer.fields) {
            const bool hasId =
                field.kind == RowField::Kind::Column && !offer.source->columnIds.empty();
            fields->push_back(
                {field, QString::fromStdString(fieldName(*offer.source, field)),
                 !field.isOfRun() && !holdsText(*offer.source, field),
                 hasId ? QString::fromStdString(offer.source->columnIds[field.index]) : QString()});
        }
        if (columns >= 3 && !offer.fields.empty())
            add(tr("Separation"), Kind::Separation,
                tr("The directions in which the centroids lie farthest apart"));
        for (const std::string& embedding : offer.embeddings) {
            const QString path = QString::fromStdString(embedding);
            add(path.section('/', -1), Kind::Embedding, path);
            m_show->setItemData(m_show->count() - 1, path, embeddingRole);
        }
        axes = firstAxes(offer);
        if (axes.size() == 2)
            add(tr("Columns"), Kind::Fields, tr("Any two or three columns"));
        if (!offer.info->source.grid().empty())
            add(tr("Pixel grid"), Kind::Grid, tr("The cube as an image"));
    }
    m_show->setEnabled(m_show->count() > 1);
    m_colour->setFields(fields);
    for (FieldChooser* axis : m_axes)
        axis->setFields(fields);
    setView({Kind::Projection, axes});
    setHasRun(m_hasRun);
}

void PictureChoices::setHasRun(bool hasRun) {
    m_hasRun = hasRun;
    if (const int entry = m_show->findData(int(Kind::Separation)); entry >= 0)
        static_cast<QStandardItemModel*>(m_show->model())->item(entry)->setEnabled(hasRun);
}

void PictureChoices::setGrid(std::shared_ptr<const PixelGrid> grid) {
    m_grid = std::move(grid);
    const QSignalBlocker quiet(m_plane);
    m_plane->setValue(0);
    m_plane->setMaximum(m_grid ? int(std::min<std::int64_t>(m_grid->planes() - 1, INT_MAX)) : 0);
    showDetails();
}

void PictureChoices::setPlane(std::int64_t plane) {
    m_plane->setValue(int(std::min<std::int64_t>(plane, m_plane->maximum())));
}

ViewChoice PictureChoices::view() const {
    ViewChoice choice{Kind(m_show->currentData().toInt())};
    choice.embedding = m_show->currentData(embeddingRole).toString().toStdString();
    for (const FieldChooser* axis : m_axes) {
        if (const auto field = axis->field(); field && choice.kind == Kind::Fields)
            choice.axes.push_back(*field);
    }
    return choice;
}

void PictureChoices::setView(const ViewChoice& choice) {
    const int entry =
        choice.kind == Kind::Embedding
            ? m_show->findData(QString::fromStdString(choice.embedding), embeddingRole)
            : m_show->findData(int(choice.kind));
    m_show->setCurrentIndex(std::max(0, entry));
    for (std::size_t axis = 0; !choice.axes.empty() && axis < m_axes.size(); ++axis)
        m_axes[axis]->setField(axis < choice.axes.size() ? std::optional(choice.axes[axis])
                                                         : std::nullopt);
    showDetails();
}

std::optional<RowField> PictureChoices::colour() const {
    return m_colour->field();
}

void PictureChoices::setColour(std::optional<RowField> field) {
    m_colour->setField(field);
}

void PictureChoices::showDetails() {
    const bool hasAxes = view().kind == Kind::Fields;
    const bool hasPlanes = !hasAxes && m_grid && m_grid->planes() > 1;
    m_axesBar->setVisible(hasAxes);
    m_planeBar->setVisible(hasPlanes);
    m_detailBar->setVisible(hasAxes || hasPlanes);
    if (hasPlanes)
        m_planeName->setText(QString::fromStdString(m_grid->planeName(m_plane->value())));
}

} // namespace lloydscope
