#include "widgets/panels/ComparePanel.h"

#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QComboBox>
#include <QGridLayout>
#include <QPainter>
#include <QSplitter>
#include <QStackedWidget>

#include <algorithm>
#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

constexpr int headerPadding = 5;
constexpr int band = 5;
constexpr int mostMeasured = 200;

/// A group's colour is a band on the side of the cells, and its name may take two lines.
class GroupHeader : public QHeaderView {
public:
    explicit GroupHeader(Qt::Orientation orientation) : QHeaderView(orientation) {
        setSectionResizeMode(Fixed);
        setMinimumSectionSize(0);
    }

    void setThickness(int pixels) {
        m_thickness = pixels;
        updateGeometry();
    }
    QSize sizeHint() const override { return {m_thickness, m_thickness}; }

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override {
        const bool isAcross = orientation() == Qt::Horizontal;
        const auto ask = [&](int role) {
            return model()->headerData(section, orientation(), role);
        };
        painter->fillRect(rect, theme::now().paper);
        if (const QVariant colour = ask(Qt::DecorationRole); colour.isValid()) {
            painter->fillRect(isAcross ? rect.adjusted(1, rect.height() - band - 1, -2, -1)
                                       : rect.adjusted(rect.width() - band - 1, 1, -1, -2),
                              colour.value<QColor>());
        }
        const QRect room =
            rect.adjusted(isAcross ? 1 : headerPadding, 0, isAcross ? -1 : -band - headerPadding,
                          isAcross ? -band - 2 : 0);
        const QFontMetrics metrics = fontMetrics();
        QString text = ask(Qt::DisplayRole).toString().simplified();
        QString top;
        if (isAcross && room.height() >= 2 * metrics.height() &&
            metrics.horizontalAdvance(text) > room.width()) {
            qsizetype fitting = metrics.elidedText(text, Qt::ElideRight, room.width()).size();
            for (qsizetype at = std::min(fitting, text.size()) - 1; at > 0 && top.isEmpty(); --at) {
                if (text[at] == ' ' || text[at - 1] == '/')
                    top = text.left(at);
            }
            text = text.mid(top.size()).trimmed();
        }
        text = metrics.elidedText(text, Qt::ElideRight, room.width());
        painter->setPen(theme::now().ink);
        painter->drawText(
            room, isAcross ? Qt::AlignHCenter | Qt::AlignBottom : Qt::AlignRight | Qt::AlignVCenter,
            top.isEmpty() ? text : top + '\n' + text);
    }

private:
    int m_thickness = 0;
};

QString factsOf(const Comparison& comparison) {
    const int groups = comparison.second.moment.k();
    QString facts = comparison.isWithAnnotation ? countText(groups, "group")
                                                : ComparePanel::tr("K = %1").arg(groups);
    if (comparison.table.onlyInFirst > 0)
        facts += ComparePanel::tr("  ·  grey rows are not in it");
    return facts;
}

} // namespace

/// The first side's groups down, the second's across in the order of their partners, and the totals
/// last. A group without any of the rows compared is left out.
class ComparePanel::Model : public TableModel {
public:
    explicit Model(QObject* parent) : TableModel(parent) {}

    /// -1 for the totals.
    int firstAt(int row) const { return row < std::ssize(m_firsts) ? m_firsts[row] : -1; }
    int secondAt(int column) const {
        return column < std::ssize(m_seconds) ? m_seconds[column] : -1;
    }

    /// `comparison` may be null.
    void setComparison(std::shared_ptr<const Comparison> comparison) {
        beginResetModel();
        m_comparison = std::move(comparison);
        m_firsts.clear();
        m_seconds.clear();
        if (m_comparison) {
            const CrossTable& table = m_comparison->table;
            m_firsts.resize(table.firstTotals.size());
            std::iota(m_firsts.begin(), m_firsts.end(), 0);
            m_seconds = table.matchedOrder();
            std::erase_if(m_firsts, [&](int group) { return table.firstTotals[group] == 0; });
            std::erase_if(m_seconds, [&](int group) { return table.secondTotals[group] == 0; });
        }
        endResetModel();
    }

    void setKeys(const std::array<ClusterKey, 2>& keys) {
        m_keys = keys;
        if (rows() > 0) {
            emit headerDataChanged(Qt::Vertical, 0, rows() - 1);
            emit headerDataChanged(Qt::Horizontal, 0, columns() - 1);
        }
    }

private:
    int rows() const override { return m_firsts.empty() ? 0 : int(m_firsts.size()) + 1; }
    int columns() const override { return m_seconds.empty() ? 0 : int(m_seconds.size()) + 1; }
    Heading rowHeading(int row) const override { return headingOf(m_keys[0], firstAt(row)); }
    Heading heading(int column) const override { return headingOf(m_keys[1], secondAt(column)); }

    Cell cell(int row, int column) const override {
        const int first = firstAt(row);
        const int second = secondAt(column);
        const std::int64_t count = rowsIn(first, second);
        if (count == 0)
            return {};
        if (first < 0 || second < 0)
            return {countText(count), theme::now().faintInk};
        QColor shade = theme::now().accent;
        shade.setAlphaF(float(0.06 + 0.44 * double(count) / double(rowsIn(first, -1))));
        return {.text = countText(count), .background = shade};
    }

    QString toolTip(int row, int column) const override {
        const int first = firstAt(row);
        const int second = secondAt(column);
        const std::int64_t count = rowsIn(first, second);
        if (count == 0 || first < 0 || second < 0)
            return {};
        const auto share = [count](std::int64_t all, const QString& group,
                                   const std::string& side) {
            return tr("%1 % of %2 (%3)")
                .arg(QString::number(100.0 * double(count) / double(all), 'f', 1), group,
                     QString::fromStdString(side));
        };
        return QStringList{
            countText(count, "row"),
            share(rowsIn(first, -1), m_keys[0].title(first), m_comparison->first.title),
            share(rowsIn(-1, second), m_keys[1].title(second), m_comparison->second.title),
            tr("Click to select them.")}
            .join('\n');
    }

    static Heading headingOf(const ClusterKey& key, int group) {
        if (group < 0)
            return {tr("All"), Qt::AlignHCenter};
        return {key.label(group), Qt::AlignHCenter, key.title(group), key.colour(group)};
    }

    std::int64_t rowsIn(int first, int second) const {
        const CrossTable& table = m_comparison->table;
        if (first < 0)
            return second < 0 ? table.rows : table.secondTotals[second];
        return second < 0 ? table.firstTotals[first] : table.at(first, second);
    }

    std::shared_ptr<const Comparison> m_comparison;
    std::vector<std::int32_t> m_firsts;
    std::vector<std::int32_t> m_seconds;
    std::array<ClusterKey, 2> m_keys;
};

/// Shows the cross table, with each group's colour beside its name.
class ComparePanel::Table : public QTableView {
public:
    explicit Table(Model* cells) {
        setHorizontalHeader(new GroupHeader(Qt::Horizontal));
        setVerticalHeader(new GroupHeader(Qt::Vertical));
        setUpTable(this, "crossTable", tr("Rows that the groups share"), cells);
        setShowGrid(true);
        setSelectionMode(NoSelection);
        setFocusPolicy(Qt::NoFocus);
        verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
    }

    /// Fits the headers to the model's names and numbers, of which it measures only the first.
    void fitSections() {
        const QFontMetrics metrics = fontMetrics();
        const int line = metrics.height();
        const int rows = model()->rowCount();
        const int columns = model()->columnCount();
        const auto nameWidth = [&](int section, Qt::Orientation orientation) {
            return metrics.horizontalAdvance(model()->headerData(section, orientation).toString());
        };
        int side = nameWidth(std::max(0, rows - 2), Qt::Vertical);
        for (int row = 0; row < std::min(rows, mostMeasured); ++row)
            side = std::max(side, nameWidth(row, Qt::Vertical));
        const int all =
            metrics.horizontalAdvance(model()->index(rows - 1, columns - 1).data().toString());
        const int usual =
            3 * headerPadding + std::max({all, line, nameWidth(columns - 2, Qt::Horizontal) / 2});

        QHeaderView* across = horizontalHeader();
        across->setDefaultSectionSize(std::min(usual, 6 * line));
        bool wraps = false;
        for (int column = 0; column < std::min(columns, mostMeasured); ++column) {
            int width = nameWidth(column, Qt::Horizontal) + 2 * headerPadding;
            if (width > 4 * line) {
                const QString name = model()->headerData(column, Qt::Horizontal).toString();
                const bool canWrap = name.contains(' ') || name.contains('/');
                width = std::clamp(canWrap ? width * 3 / 4 : width, 4 * line, 9 * line);
                wraps |= canWrap;
            }
            across->resizeSection(column, std::max(width, all + 3 * headerPadding));
        }
        static_cast<GroupHeader*>(across)->setThickness((wraps ? 2 : 1) * line + band +
                                                        headerPadding);
        static_cast<GroupHeader*>(verticalHeader())
            ->setThickness(std::min(side, 10 * line) + band + 2 * headerPadding + 2);
        updateGeometries();
    }
};

ComparePanel::ComparePanel()
    : m_model(new Model(this)),
      m_table(new Table(m_model)),
      m_inertias(new ChartView("inertias", tr("Inertia"))),
      m_reassignments(new ChartView("allReassignments", tr("Reassignments"))),
      m_screens(new QStackedWidget),
      m_placeholder(named(paragraph({}, "faint"), "comparePlaceholder")),
      m_title(named(new ElidedLabel("strong"), "compared")),
      m_with(named(new QComboBox, "compareWith", tr("Compare with"),
                   tr("Another run of the list, or an annotation of the source"))),
      m_secondFacts(new ElidedLabel("faint")),
      m_scores(named(new ElidedLabel("strong"), "scores")),
      m_rows(named(paragraph({}, "faint"), "rowsCompared")),
      m_selected(plainLabel({}, "strong")),
      m_selectionBar(new QWidget) {
    fillWithPaper(this);
    m_placeholder->setAlignment(Qt::AlignCenter);
    m_placeholder->setMargin(60);
    const int line = fontMetrics().height();
    QSplitter* below = split(Qt::Horizontal, {makeTable(), makeCharts()}, {40 * line, 22 * line});
    m_screens->addWidget(m_placeholder);
    m_screens->addWidget(split(Qt::Vertical, {makePictures(), below}, {27 * line, 22 * line}));
    setLayout(vBox({m_screens}));
}

void ComparePanel::setPlaceholder(const QString& text) {
    m_placeholder->setText(withCaptions(text));
    m_screens->setCurrentIndex(text.isEmpty() ? 1 : 0);
}

void ComparePanel::setOffers(const QString& firstTitle, const QList<Offer>& offers,
                             const QString& chosen) {
    m_title->setText(firstTitle);
    if (std::exchange(m_offers, offers) != offers) {
        m_with->clear();
        for (qsizetype index = 0; index < offers.size(); ++index) {
            if (index > 0 && offers[index].isRun != offers[index - 1].isRun)
                m_with->insertSeparator(m_with->count());
            m_with->addItem(offers[index].name, offers[index].key);
        }
    }
    m_with->setCurrentIndex(m_with->findData(chosen));
    m_with->setEnabled(!offers.empty());
}

void ComparePanel::setComparison(std::shared_ptr<const Comparison> comparison,
                                 const QString& note) {
    m_comparison = std::move(comparison);
    m_model->setComparison(m_comparison);
    m_rows->setText(breakable(clipped(withCaptions(note))));
    m_scores->clear();
    m_secondFacts->clear();
    showKeys();
    emit comparisonChanged();
    if (!m_comparison) {
        for (PictureView* view : m_views)
            view->showIteration({}, std::make_shared<Snapshot>());
        return;
    }
    const auto& [first, second, table, isWithAnnotation, sharesMatrix] = *m_comparison;
    m_views[0]->showIteration(first.moment, first.snapshot);
    m_views[1]->showIteration(second.moment, second.snapshot);
    m_table->fitSections();
    m_secondFacts->setText(factsOf(*m_comparison));
    m_scores->setText(table.rows == 0 ? tr("No row is in both")
                                      : tr("Adjusted Rand index %1  ·  NMI %2")
                                            .arg(table.adjustedRandIndex, 0, 'f', 4)
                                            .arg(table.normalisedMutualInformation, 0, 'f', 4));
    const QString rows =
        QString::fromStdString("Down: " + first.title + ". Across: " + second.title + ". " +
                               describeRows(table, first.title, second.title) + '.');
    m_rows->setText(breakable(clipped(note.isEmpty() ? rows : note + ' ' + rows)));
}

void ComparePanel::setTraces(const QList<Trace>& traces) {
    constexpr std::array inks{&theme::Colours::accent, &theme::Colours::errorInk,
                              &theme::Colours::disabledInk};
    Chart inertias;
    Chart moves{.yScale = Chart::Scale::Counts};
    for (const auto& [role, name, history] : traces) {
        const bool isOther = role == Trace::Role::Other;
        Chart::Series series{pointsByIteration(history, &IterationSummary::reassignments),
                             inks.at(std::size_t(role)), tr("other runs"), isOther};
        if (!isOther)
            series.name =
                fontMetrics().elidedText(name, Qt::ElideRight, 9 * fontMetrics().height());
        moves.series.push_back(series);
        series.points = pointsByIteration(history, &IterationSummary::inertia);
        if (!isOther)
            series.name += ": " + fiveDigits(series.points.back().y());
        inertias.series.push_back(std::move(series));
    }
    m_inertias->setChart(std::move(inertias));
    m_reassignments->setChart(std::move(moves));
}

void ComparePanel::setKey(const ClusterKey& key) {
    m_key.rowName = key.rowName;
    showKeys();
}

void ComparePanel::setSelection(const std::shared_ptr<const RowMask>& selection) {
    for (PictureView* view : m_views)
        view->setSelection(selection);
    m_selected->setText(selection ? tr("%1 selected").arg(countText(selection->count(), "row"))
                                  : "");
    m_selectionBar->setVisible(selection != nullptr);
}

QWidget* ComparePanel::makePictures() {
    m_with->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_with->setMinimumContentsLength(18);
    m_with->setMaxVisibleItems(20);
    m_with->setPlaceholderText(tr("Nothing yet"));
    connect(m_with, &QComboBox::activated, this,
            [this] { emit offerChosen(m_with->currentData().toString()); });

    QLayout* second = hBox({plainLabel(tr("Compare with"), "faint"), m_with, {m_secondFacts, 1}}, 8,
                           {14, 0, 0, 0});
    m_title->setContentsMargins(14, 0, 0, 0);
    auto* pictures = new QWidget;
    auto* grid = new QGridLayout(pictures);
    grid->setContentsMargins(0, 7, 0, 0);
    grid->setSpacing(0);
    grid->addWidget(m_title, 0, 0);
    grid->addLayout(second, 0, 1);
    for (int side = 0; side < 2; ++side) {
        m_views[side]->setObjectName(side == 0 ? "firstPicture" : "secondPicture");
        m_views[side]->setMinimumSize(200, 160);
        grid->addWidget(m_views[side], 1, side);
        grid->setColumnStretch(side, 1);
    }
    grid->setRowStretch(1, 1);
    return pictures;
}

QWidget* ComparePanel::makeTable() {
    m_scores->setToolTip(plainToolTip(
        tr("Both are 1 where the groups are the same. The adjusted Rand index is about 0 for "
           "groups that agree only by chance. NMI is the mutual information over the mean of the "
           "two entropies.")));
    connect(m_table, &QTableView::clicked, this, [this](const QModelIndex& index) {
        const int first = m_model->firstAt(index.row());
        const int second = m_model->secondAt(index.column());
        if (first >= 0 && second >= 0)
            emit cellClicked(first, second);
    });

    QPushButton* deeper = linkButton("clusterCell", tr("Cluster them"));
    QPushButton* drop = linkButton("dropCell", tr("Clear"));
    connect(deeper, &QPushButton::clicked, this, &ComparePanel::deeperRequested);
    connect(drop, &QPushButton::clicked, this, &ComparePanel::selectionDropped);
    m_selectionBar->setLayout(hBox({m_selected, deeper, drop}, 12));
    m_selectionBar->hide();
    m_scores->setMinimumHeight(drop->sizeHint().height());
    QLayout* heading = hBox({{m_scores, 1}, m_selectionBar});
    return widgetOf(vBox({heading, m_rows, {m_table, 1}}, 3, {14, 5, 12, 8}));
}

QWidget* ComparePanel::makeCharts() {
    auto* pages = new QStackedWidget;
    QHBoxLayout* tabs = hBox({}, 0);
    addTab(tabs, pages, m_inertias, "showInertias", tr("Inertia"),
           tr("By iteration. Only that of runs on the same matrix can be compared"));
    addTab(tabs, pages, m_reassignments, "showAllReassignments", tr("Reassignments"),
           tr("The rows that changed cluster in each iteration"));
    tabs->addStretch();
    return widgetOf(vBox({tabs, {pages, 1}}, 2, {10, 2, 12, 4}));
}

void ComparePanel::showKeys() {
    std::array keys{m_key, m_key};
    for (int side = 0; side < 2; ++side) {
        if (m_comparison) {
            const Comparison::Side& own = side == 0 ? m_comparison->first : m_comparison->second;
            keys[side].names = own.names;
            keys[side].palette = theme::isDark() ? own.palette.forDarkPaper() : own.palette;
            keys[side].hasNumbers = side == 0 || !m_comparison->isWithAnnotation;
        }
        m_views[side]->setKey(keys[side]);
    }
    m_model->setKeys(keys);
}

} // namespace lloydscope
