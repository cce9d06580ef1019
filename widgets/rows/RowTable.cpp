#include "widgets/rows/RowTable.h"

#include "core/kmeans/Distance.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"
#include "widgets/clusters/RowViews.h"
#include "widgets/rows/Excerpts.h"

#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <cmath>

namespace lloydscope {

class RowTable::Model : public TableModel {
public:
    using Kind = RowColumn::Kind;
    static constexpr int thumbnailSide = 44;

    explicit Model(QObject* parent) : TableModel(parent) {}

    std::shared_ptr<const Dataset> dataset;
    std::vector<AnnotationInfo> annotations;
    std::optional<int> rowNames;
    bool hasPixels = false;
    TextColumns texts;
    std::shared_ptr<const RowListing> listing;
    std::shared_ptr<const Snapshot> snapshot;
    std::shared_ptr<const RowMask> kept;
    ClusterKey key;
    std::vector<RowColumn> shown;
    std::optional<RowColumn> sortColumn;
    bool isFalling = false;

    /// `change` may set the data and the listing.
    void rebuild(const std::function<void()>& change) {
        beginResetModel();
        change();
        shown.clear();
        if (listing && !listing->groups.empty())
            shown.push_back({Kind::Group});
        shown.push_back(rowNames ? RowColumn{Kind::Annotation, *rowNames} : RowColumn());
        if (texts.text() && texts.text() != rowNames)
            shown.push_back({Kind::Annotation, texts.texts[0]});
        shown.insert(shown.end(), {{Kind::Cluster}, {Kind::Distance}});
        for (int index = 0; index < std::ssize(annotations); ++index) {
            if (index != rowNames && index != texts.text())
                shown.push_back({Kind::Annotation, index});
        }
        endResetModel();
    }

    std::int64_t rowAt(int place) const { return listing ? listing->rows[place] : place; }
    int nameColumn() const { return shown[0].kind == Kind::Group ? 1 : 0; }
    bool isText(int column) const {
        return shown[column] == RowColumn{Kind::Annotation, texts.text().value_or(-1)};
    }

private:
    int rows() const override {
        return int(std::min<std::int64_t>(mostRows, listing   ? std::ssize(listing->rows)
                                                    : dataset ? dataset->matrix.rows()
                                                              : 0));
    }
    int columns() const override { return int(shown.size()); }

    Heading heading(int column) const override {
        const auto [kind, annotation] = shown[column];
        Heading result{tr("Row"), Qt::AlignLeft, tr("Its number in the source")};
        if (kind == Kind::Row && hasPixels)
            result = {tr("Pixel"), Qt::AlignLeft, tr("Its place on the picture's axes")};
        else if (kind == Kind::Group)
            result = {tr("Group"), Qt::AlignLeft, tr("Its group of duplicates")};
        else if (kind == Kind::Cluster)
            result = {tr("Cluster")};
        else if (kind == Kind::Distance)
            result = {tr("Distance"), Qt::AlignLeft, tr("To its centroid")};
        else if (kind == Kind::Annotation)
            result = {QString::fromStdString(annotations[annotation].name), Qt::AlignLeft,
                      QString::fromStdString(annotations[annotation].name)};
        if (shown[column] == sortColumn)
            result.text += isFalling ? " ↓" : " ↑";
        return result;
    }

    Cell cell(int place, int column) const override {
        const std::int64_t row = rowAt(place);
        const auto [kind, annotation] = shown[column];
        const int cluster =
            snapshot && row < std::ssize(snapshot->labels) ? snapshot->labels[row] : -1;
        Cell result{.ink = kept && !kept->contains(row) ? theme::now().disabledInk : QColor()};
        if (listing && !listing->groups.empty() && listing->groups[place] % 2 != 0)
            result.background = theme::now().panel;
        if (kind == Kind::Group) {
            result.text = countText(listing->groups[place]);
        } else if (kind == Kind::Row) {
            result.text =
                hasPixels ? key.rowName(row) : QString::number(dataset->info.sourceRow(row));
        } else if (kind == Kind::Annotation) {
            if (const Excerpt* excerpt = key.excerpts->find(row))
                result.text = excerpt->cells.value(annotation);
        } else if (kind == Kind::Cluster && cluster >= 0) {
            result.text = key.label(cluster);
            result.decoration = key.colour(cluster);
        } else if (cluster >= 0) {
            const HostMatrix values = dataset->matrix.view().copyRows({&row, 1});
            result.text =
                roughNumber(std::sqrt(squaredDistance(values, 0, snapshot->centroids, cluster)));
        }
        if (column == nameColumn() && texts.image)
            result.decoration = squarePixmap(key.excerpts->thumbnailOf(row), thumbnailSide);
        return result;
    }

    QString toolTip(int place, int column) const override {
        const QString text = cell(place, column).text;
        return kept && !kept->contains(rowAt(place)) ? text + tr("\nThis row is dropped.") : text;
    }
};

RowTable::RowTable() : m_model(new Model(this)) {
    setUpList(this, "rowTable", tr("Rows"), m_model);
    makeSelectable(this);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollMode(ScrollPerPixel);
    QHeaderView* headings = horizontalHeader();
    headings->setSectionResizeMode(QHeaderView::Interactive);
    headings->setSectionsClickable(true);
    headings->setTextElideMode(Qt::ElideRight);
    // Clicks go from rising to falling, and then back to no order.
    connect(headings, &QHeaderView::sectionClicked, this, [this](int section) {
        const bool isSame = m_model->sortColumn == m_model->shown[section];
        m_model->sortColumn =
            isSame && m_model->isFalling ? std::nullopt : std::optional(m_model->shown[section]);
        m_model->isFalling = isSame && !m_model->isFalling;
        emit m_model->headerDataChanged(Qt::Horizontal, 0, m_model->columnCount() - 1);
        emit sortChanged();
    });
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!rows.empty() && !m_isShowingRow)
                    emit rowChosen(m_model->rowAt(rows.first().top()));
            });
    setData(nullptr, {}, {});
}

void RowTable::setData(std::shared_ptr<const Dataset> dataset, const SourceInfo& source,
                       const TextColumns& columns) {
    m_model->rebuild([&] {
        m_model->dataset = std::move(dataset);
        m_model->annotations = source.annotations;
        m_model->rowNames = source.rowNames;
        m_model->hasPixels = m_model->dataset && !m_model->dataset->info.source.grid().empty();
        m_model->texts = columns;
        m_model->listing.reset();
        m_model->sortColumn.reset();
        m_model->isFalling = false;
    });
    verticalHeader()->setDefaultSectionSize(columns.image ? Model::thumbnailSide + 4
                                                          : fontMetrics().height() + 6);
    fitColumns();
}

void RowTable::setListing(std::shared_ptr<const RowListing> listing) {
    const int before = m_model->columnCount();
    m_model->rebuild([&] { m_model->listing = std::move(listing); });
    if (m_model->columnCount() != before)
        fitColumns();
}

void RowTable::setSnapshot(std::shared_ptr<const Snapshot> snapshot) {
    m_model->snapshot = std::move(snapshot);
    viewport()->update();
}

void RowTable::setKey(const ClusterKey& key) {
    m_model->key = key;
    viewport()->update();
}

void RowTable::setKept(std::shared_ptr<const RowMask> kept) {
    m_model->kept = std::move(kept);
    viewport()->update();
}

void RowTable::showRow(std::optional<std::int64_t> row) {
    const QScopedValueRollback showing(m_isShowingRow, true);
    const auto& listing = m_model->listing;
    const std::int64_t place = !row ? -1
                               : listing
                                   ? std::ranges::find(listing->rows, *row) - listing->rows.begin()
                                   : *row;
    if (place < 0 || place >= m_model->rowCount()) {
        clearSelection();
        return;
    }
    const int across = horizontalScrollBar()->value();
    setCurrentIndex(m_model->index(int(place), 0));
    scrollTo(currentIndex());
    horizontalScrollBar()->setValue(across);
}

std::optional<RowColumn> RowTable::sortColumn() const {
    return m_model->sortColumn;
}

bool RowTable::isFalling() const {
    return m_model->isFalling;
}

bool RowTable::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress) {
        // Here these go to the ends of the list, and not to those of the run.
        if (const int key = static_cast<QKeyEvent*>(event)->key();
            key == Qt::Key_Home || key == Qt::Key_End) {
            if (event->type() == QEvent::KeyPress)
                setCurrentIndex(
                    m_model->index(key == Qt::Key_Home ? 0 : m_model->rowCount() - 1, 0));
            event->accept();
            return true;
        }
    }
    return QTableView::event(event);
}

void RowTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        fitColumns();
}

/// The text takes the room that the other columns leave, and at least two fifths.
void RowTable::fitColumns() {
    const int line = fontMetrics().height();
    int room = viewport()->width();
    std::optional<int> text;
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const auto [kind, annotation] = m_model->shown[column];
        int width = kind == RowColumn::Kind::Cluster && m_model->texts.text() ? 10 * line
                    : kind == RowColumn::Kind::Annotation && m_model->annotations[annotation].isText
                        ? 8 * line
                        : 5 * line;
        if (kind == RowColumn::Kind::Row && m_model->hasPixels)
            width = 7 * line * (int(m_model->dataset->info.source.axes.size()) - 1);
        width += column == m_model->nameColumn() && m_model->texts.image ? Model::thumbnailSide : 0;
        if (m_model->isText(column))
            text = column;
        else
            room -= width;
        setColumnWidth(column, width);
    }
    if (text)
        setColumnWidth(*text, std::max(room, viewport()->width() * 2 / 5));
}

} // namespace lloydscope
