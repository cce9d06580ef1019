#include "widgets/compare/ComparePanel.h"

#include "core/data/Text.h"
#include "widgets/PlainText.h"
#include "widgets/Tables.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace lloydscope {
namespace {

QString factsOf(const Comparison& comparison) {
    const int groups = comparison.second.moment.k();
    QString facts = comparison.isWithAnnotation
                        ? QString::fromStdString(formatCount(groups, "group"))
                        : ComparePanel::tr("K = %1").arg(groups);
    if (comparison.table.onlyInFirst > 0)
        facts += ComparePanel::tr("  ·  grey rows are not in it");
    return facts;
}

} // namespace

ComparePanel::ComparePanel()
    : m_screens(new QStackedWidget),
      m_placeholder(paragraph({}, "faint")),
      m_title(new ElidedLabel("strong", Qt::ElideRight)),
      m_with(new QComboBox),
      m_secondFacts(new ElidedLabel("faint", Qt::ElideRight)),
      m_scores(new ElidedLabel("strong", Qt::ElideRight)),
      m_rows(paragraph({}, "faint")),
      m_selected(plainLabel({}, "strong")) {
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_placeholder->setObjectName("comparePlaceholder");
    m_placeholder->setAlignment(Qt::AlignCenter);
    m_placeholder->setMargin(60);

    const int line = fontMetrics().height();
    auto* below = new QSplitter;
    below->addWidget(makeTable());
    below->addWidget(makeCharts());
    below->setSizes({40 * line, 22 * line});
    auto* whole = new QSplitter(Qt::Vertical);
    whole->addWidget(makePictures());
    whole->addWidget(below);
    whole->setSizes({27 * line, 22 * line});
    for (QSplitter* splitter : {below, whole}) {
        splitter->setHandleWidth(1);
        splitter->setChildrenCollapsible(false);
    }
    m_screens->addWidget(m_placeholder);
    m_screens->addWidget(whole);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_screens);
}

void ComparePanel::setPlaceholder(const QString& text) {
    m_placeholder->setText(text);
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
    m_rows->setText(breakable(clipped(note)));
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
    m_traces = traces;
    showTraces();
}

void ComparePanel::setKey(const ClusterKey& key) {
    m_key.rowName = key.rowName;
    showKeys();
    showTraces();
}

void ComparePanel::setSelection(const std::shared_ptr<const RowSet>& selection) {
    for (PictureView* view : m_views)
        view->setSelection(selection);
    m_selected->setText(
        selection ? tr("%1 selected").arg(formatCount(selection->count(), "row").c_str()) : "");
    m_selected->parentWidget()->setVisible(selection != nullptr);
}

QWidget* ComparePanel::makePictures() {
    m_title->setObjectName("compared");
    m_with->setObjectName("compareWith");
    m_with->setAccessibleName(tr("Compare with"));
    m_with->setToolTip(tr("Another run of the list, or an annotation of the source"));
    m_with->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_with->setMinimumContentsLength(18);
    m_with->setMaxVisibleItems(20);
    m_with->setPlaceholderText(tr("Nothing yet"));
    connect(m_with, &QComboBox::activated, this,
            [this] { emit offerChosen(m_with->currentData().toString()); });

    auto* second = new QHBoxLayout;
    second->setContentsMargins(14, 0, 0, 0);
    second->setSpacing(8);
    second->addWidget(plainLabel(tr("Compare with"), "faint"));
    second->addWidget(m_with);
    second->addWidget(m_secondFacts, 1);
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
    m_scores->setObjectName("scores");
    m_scores->setToolTip(plainToolTip(
        tr("Both are 1 where the groups are the same. The adjusted Rand index is about 0 for "
           "groups that agree only by chance. NMI is the mutual information over the mean of the "
           "two entropies.")));
    m_rows->setObjectName("rowsCompared");
    connect(m_table, &QTableView::clicked, this, [this](const QModelIndex& index) {
        const int first = m_model->firstAt(index.row());
        const int second = m_model->secondAt(index.column());
        if (first >= 0 && second >= 0)
            emit cellClicked(first, second);
    });

    auto* selection = new QWidget;
    auto* links = new QHBoxLayout(selection);
    links->setContentsMargins({});
    links->setSpacing(12);
    links->addWidget(m_selected);
    QPushButton* deeper = linkButton("clusterCell", tr("Cluster them"));
    QPushButton* drop = linkButton("dropCell", tr("Clear"));
    links->addWidget(deeper);
    links->addWidget(drop);
    connect(deeper, &QPushButton::clicked, this, &ComparePanel::deeperRequested);
    connect(drop, &QPushButton::clicked, this, &ComparePanel::selectionDropped);
    selection->hide();
    m_scores->setMinimumHeight(drop->sizeHint().height());

    auto* heading = new QHBoxLayout;
    heading->addWidget(m_scores, 1);
    heading->addWidget(selection);
    auto* part = new QWidget;
    auto* layout = new QVBoxLayout(part);
    layout->setContentsMargins(14, 5, 12, 8);
    layout->setSpacing(3);
    layout->addLayout(heading);
    layout->addWidget(m_rows);
    layout->addWidget(m_table, 1);
    return part;
}

QWidget* ComparePanel::makeCharts() {
    auto* pages = new QStackedWidget;
    auto* tabs = new QHBoxLayout;
    tabs->setSpacing(0);
    m_charts = {new CurveChart("inertias", tr("Inertia"), Curve::Scale::Linear),
                new CurveChart("allReassignments", tr("Reassignments"), Curve::Scale::Counts)};
    addTab(tabs, pages, m_charts[0], "showInertias", tr("Inertia"),
           tr("By iteration. Only that of runs on the same matrix can be compared"));
    addTab(tabs, pages, m_charts[1], "showAllReassignments", tr("Reassignments"),
           tr("The rows that changed cluster in each iteration"));
    tabs->addStretch();
    auto* part = new QWidget;
    auto* layout = new QVBoxLayout(part);
    layout->setContentsMargins(10, 2, 12, 4);
    layout->setSpacing(2);
    layout->addLayout(tabs);
    layout->addWidget(pages, 1);
    return part;
}

void ComparePanel::showKeys() {
    std::array keys{m_key, m_key};
    for (int side = 0; side < 2; ++side) {
        if (m_comparison) {
            const Comparison::Side& own = side == 0 ? m_comparison->first : m_comparison->second;
            keys[side].names = own.names;
            keys[side].palette =
                &theme::now() == &theme::dark ? own.palette.forDarkPaper() : own.palette;
            keys[side].hasNumbers = side == 0 || !m_comparison->isWithAnnotation;
        }
        m_views[side]->setKey(keys[side]);
    }
    m_model->setKeys(keys[0], keys[1]);
}

void ComparePanel::showTraces() {
    const theme::Colours& colours = theme::now();
    const std::array inks{colours.accent, colours.errorInk, colours.disabledInk};
    std::array<std::vector<Curve::Series>, 2> series;
    for (const auto& [role, name, history] : std::as_const(m_traces)) {
        Curve::Series inertia{{}, inks.at(std::size_t(role)), {}};
        Curve::Series moves = inertia;
        for (int iteration = 1; iteration <= history.iterations(); ++iteration) {
            inertia.values.push_back(history.step(iteration).inertia);
            moves.values.push_back(double(history.step(iteration).reassignments));
        }
        if (role != Trace::Role::Other) {
            moves.name = fontMetrics().elidedText(name, Qt::ElideRight, 9 * fontMetrics().height());
            inertia.name = moves.name + ": " + fiveDigits(inertia.values.back());
        }
        series[0].push_back(std::move(inertia));
        series[1].push_back(std::move(moves));
    }
    for (std::size_t chart = 0; chart < m_charts.size(); ++chart)
        m_charts[chart]->setSeries(std::move(series[chart]));
}

} // namespace lloydscope
