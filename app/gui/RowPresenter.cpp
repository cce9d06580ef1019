#include "app/gui/Presenters.h"

#include "app/model/RowJobs.h"
#include "core/analysis/Statistics.h"
#include "core/export/Curate.h"
#include "core/texts/RowSearch.h"
#include "widgets/Texts.h"
#include "widgets/rows/CurationDialogs.h"

#include <utility>

namespace lloydscope {
namespace {

/// All that decides what the table lists.
struct ListRequest {
    std::shared_ptr<const DatasetOrigin> origin;
    RowScope scope;
    /// Of no run, unless the scope or the order depends on it.
    Moment moment;
    /// Null, or the groups that the selection is made of.
    std::shared_ptr<const DuplicateGroups> duplicates;
    std::optional<RowColumn> sortColumn;
    bool isFalling = false;

    bool operator==(const ListRequest&) const = default;
};

/// One for each of the listing's rows.
std::vector<double> keysOf(const RowListing& listing, RowColumn column, const DatasetOrigin& origin,
                           const Snapshot& shown, Monitor& monitor) {
    using Kind = RowColumn::Kind;
    const std::vector<std::int64_t>& rows = listing.rows;
    if (column.kind == Kind::Group && !listing.groups.empty())
        return {listing.groups.begin(), listing.groups.end()};
    std::vector<double> keys(rows.begin(), rows.end());
    if (column.kind == Kind::Annotation) {
        std::vector<std::int64_t> ascending = rows;
        if (!listing.groups.empty())
            std::ranges::sort(ascending);
        std::vector<double> found = sortKeys(*origin.reopen(monitor), column.annotation,
                                             origin.dataset().info, ascending, monitor);
        if (listing.groups.empty())
            return found;
        std::ranges::transform(rows, keys.begin(), [&](std::int64_t row) {
            return found[std::ranges::lower_bound(ascending, row) - ascending.begin()];
        });
    } else if (column.kind == Kind::Cluster && !shown.labels.empty()) {
        std::ranges::transform(rows, keys.begin(),
                               [&](std::int64_t row) { return shown.labels[row]; });
    } else if (column.kind == Kind::Distance && !shown.labels.empty()) {
        const std::vector<double> distances =
            rowDistances(origin.dataset().matrix.view(), shown.labels, shown.centroids, monitor);
        std::ranges::transform(rows, keys.begin(),
                               [&](std::int64_t row) { return distances[row]; });
    }
    return keys;
}

/// Null for all rows in their order.
std::shared_ptr<const RowListing> listRows(const ListRequest& request, Monitor& monitor) {
    if (!request.scope.isNarrowed() && !request.sortColumn)
        return nullptr;
    const auto shown = request.moment.snapshot(monitor);
    const DuplicateGroups* duplicates = request.duplicates.get();
    const std::int64_t count = duplicates != nullptr ? std::ssize(duplicates->rows)
                                                     : request.origin->dataset().info.rows();
    RowListing listing;
    for (std::int64_t place = 0; place < count; ++place) {
        if (const std::int64_t row = duplicates != nullptr ? duplicates->rows[place] : place;
            request.scope.contains(row, *shown)) {
            listing.rows.push_back(row);
            if (duplicates != nullptr)
                listing.groups.push_back(duplicates->groups[place]);
        }
    }
    if (!request.sortColumn || listing.rows.size() > INT_MAX)
        return std::make_shared<const RowListing>(std::move(listing));
    const auto sorted = std::make_shared<RowListing>();
    sorted->rows.reserve(listing.rows.size());
    for (const int place :
         ranking(keysOf(listing, *request.sortColumn, *request.origin, *shown, monitor),
                 request.isFalling)) {
        sorted->rows.push_back(listing.rows[place]);
        if (duplicates != nullptr)
            sorted->groups.push_back(listing.groups[place]);
    }
    return sorted;
}

class RowPresenter : public Presenter, private RowParts {
public:
    explicit RowPresenter(const RowParts& parts) : RowParts(parts) {
        m_typing.setSingleShot(true);
        m_typing.setInterval(350);
        connect(bench.excerpts, &Excerpts::columnsChanged, this, &RowPresenter::takeData);
        connect(&document, &Document::dataClosing, this, [this] {
            selectNothing();
            setOrigin(nullptr);
        });
        connect(&viewState.timeline(), &Timeline::changed, this, &RowPresenter::update);
        connect(&viewState, &ViewState::clusterChanged, this, [this] {
            if (m_found.isEmpty && viewState.cluster())
                selectNothing();
            update();
        });
        connect(&viewState, &ViewState::selectionChanged, this, &RowPresenter::takeSelection);
        connect(&viewState, &ViewState::rowChanged, this,
                [this] { table.showRow(viewState.row()); });
        connect(&activity, &Activity::changed, this, &RowPresenter::update);
        connect(&curator, &Curator::changed, this, &RowPresenter::update);
        connect(&undoStack, &UndoStack::changed, this, &RowPresenter::showState);
        connect(&bench, &Workbench::pageChanged, this, &RowPresenter::update);
        connect(&browser, &SourceBrowser::listingChanged, this, [this] {
            if (!browser.listing().catalogue)
                curator.restore({});
        });
        connect(&table, &RowTable::sortChanged, this, &RowPresenter::update);
        connect(&table, &RowTable::rowChosen, this, &RowPresenter::pickRow);
        connect(bench.clusterPanel, &ClusterPanel::clusterToggled, this, &RowPresenter::toggle);
        for (const Lane* lane : {&m_lister, &m_finder}) {
            connect(lane, &Lane::busyChanged, this, &RowPresenter::showState);
            connect(lane, &Lane::progressed, this, [this, lane](Phase, double fraction) {
                const QString work =
                    lane == &m_finder ? tr("Searching… %1 %. Esc stops it.") : tr("Sorting… %1 %");
                bar.setListed(work.arg(int(100 * fraction)));
            });
        }
        connectCommands();
        update();
    }

    bool isSettled() const override { return Presenter::isSettled() && !m_typing.isActive(); }

private:
    void connectCommands() {
        const auto on = [this](QAction* action, const std::function<void()>& command) {
            connect(action, &QAction::triggered, this, command);
        };
        on(bar.findAction, [this] {
            bringTableUp();
            bar.search->setFocus();
            bar.search->selectAll();
        });
        on(bar.keepAction, [this] { dropListed(false); });
        on(bar.dropAction, [this] { dropListed(true); });
        on(bar.keepOneAction, [this] { keepOneOfEach(); });
        on(bar.undoAction, [this] { undoStack.undo(); });
        on(bar.restoreAction, [this] { curator.keepAll(); });
        on(bar.duplicatesAction, [this] {
            const bool hasDirections =
                m_origin->dataset().info.recipe.isCosine() || m_wasEmbeddingSet;
            open(duplicatesDialog(
                bar.window(),
                m_closeness.value_or(hasDirections ? Closeness{true, 0.95} : Closeness()),
                [this](Closeness closeness) { findDuplicates(closeness); }));
        });
        on(bar.sampleAction, [this] {
            open(sampleDialog(bar.window(), m_sample,
                              [this](SampleOptions options) { drawSample(options); }));
        });
        on(m_stop, [this] { m_finder.abandon(); });
        m_stop->setShortcut(Qt::Key_Escape);
        bar.addAction(m_stop);
        connect(bar.search, &QLineEdit::textEdited, this, [this] {
            m_typing.start();
            showState();
        });
        connect(bar.search, &QLineEdit::returnPressed, this, &RowPresenter::search);
        connect(&m_typing, &QTimer::timeout, this, &RowPresenter::search);
    }

    void open(QDialog* dialog) {
        connect(&viewState.timeline(), &Timeline::cleared, dialog, &QDialog::reject);
        dialog->open();
    }

    void bringTableUp() {
        bench.showPage(Workbench::Page::Picture);
        bench.showRows(true);
    }

    /// Follows the excerpts, which know the text that the user has chosen.
    void takeData() {
        const auto& data = document.data();
        setOrigin(data ? data->origin : nullptr);
        if (const bool isEmbeddingSet = m_origin && data->isEmbeddingSet();
            m_origin && std::exchange(m_wasEmbeddingSet, isEmbeddingSet) != isEmbeddingSet) {
            bench.showRows(isEmbeddingSet);
            // They would cover the map that the keywords stand on.
            bench.picturePanel->findChild<QAction*>("trails")->setChecked(!isEmbeddingSet);
        }
    }

    void setOrigin(std::shared_ptr<const DatasetOrigin> origin) {
        m_finder.abandon();
        m_lister.abandon();
        m_typing.stop();
        m_origin = std::move(origin);
        m_request = {};
        m_listing.reset();
        table.setData(m_origin ? m_origin->sharedDataset() : nullptr,
                      m_origin ? m_origin->source() : SourceInfo(),
                      m_origin ? bench.excerpts->columns() : TextColumns());
        update();
    }

    /// A cluster counts only while its rows are known.
    RowScope scope() const {
        const Moment moment = viewState.timeline().moment();
        const bool hasClusters =
            moment.hasLabels() && !activity.isRunning() && viewState.cluster() < moment.k();
        return {hasClusters ? viewState.cluster() : std::nullopt,
                m_found.isEmpty ? m_found.rows : viewState.selection()};
    }

    void update() {
        table.setSnapshot(viewState.timeline().sharedSnapshot());
        table.setKept(curator.kept());
        if (m_origin && bench.page() == Workbench::Page::Picture && bench.showsRows())
            relist();
        showState();
    }

    void relist() {
        ListRequest request{m_origin,           scope(),          {}, m_found.duplicates,
                            table.sortColumn(), table.isFalling()};
        const RowColumn::Kind order = request.sortColumn.value_or(RowColumn()).kind;
        if (!activity.isRunning() && (request.scope.cluster || order == RowColumn::Kind::Cluster ||
                                      order == RowColumn::Kind::Distance))
            request.moment = viewState.timeline().moment();
        if (std::exchange(m_request, request) == request)
            return;
        m_lister.start(std::bind_front(listRows, request),
                       [this](const std::shared_ptr<const RowListing>& listing) {
                           m_listing = listing;
                           table.setListing(listing);
                           table.scrollToTop();
                           table.showRow(viewState.row());
                       });
    }

    void showState() {
        const bool isReady = m_origin && !activity.isRunning();
        const std::int64_t rows = m_origin ? m_origin->dataset().info.rows() : 0;
        const RowScope now = scope();
        const bool hasRows = isReady && now.isNarrowed() && !m_found.isEmpty &&
                             !m_finder.isBusy() && !m_typing.isActive();
        bar.findAction->setEnabled(m_origin != nullptr);
        bar.search->setEnabled(m_origin != nullptr);
        bar.keepAction->setEnabled(hasRows && !m_found.duplicates);
        bar.dropAction->setEnabled(hasRows && !m_found.duplicates);
        bar.keepOneAction->setEnabled(hasRows && m_found.duplicates);
        bar.duplicatesAction->setEnabled(isReady);
        bar.sampleAction->setEnabled(isReady && document.run());
        const UndoStack::Edit* last = undoStack.toUndo();
        bar.undoAction->setEnabled(m_origin && last != nullptr && last->author == &curator);
        bar.restoreAction->setEnabled(m_origin && curator.kept());
        m_stop->setEnabled(m_finder.isBusy() && !activity.isBusy());
        bar.setKept(m_origin && curator.kept() ? curator.kept()->count() : rows, rows);

        const std::int64_t listed = m_listing ? std::ssize(m_listing->rows) : rows;
        QString text = countText(listed, "row");
        if (now.selection)
            text += ' ' + (m_found.rows ? m_found.title : tr("selected"));
        else if (!m_found.title.isEmpty() && !now.cluster)
            text += ", " + m_found.title;
        if (now.cluster)
            text += tr(" in cluster %1").arg(*now.cluster);
        if (listed > RowTable::mostRows)
            text += tr(", of which the first %1 are listed").arg(countText(RowTable::mostRows));
        bar.setListed(!m_origin           ? QString()
                      : m_finder.isBusy() ? tr("Searching…")
                      : m_lister.isBusy() ? tr("Listing…")
                                          : text);
    }

    void pickRow(std::int64_t row) {
        viewState.pickRow(row);
        if (DetailsPanel& details = bench.clusterPanel->details();
            details.page() != details.nearest)
            details.showPage(details.row);
    }

    /// A selection that something else has made ends the search.
    void takeSelection() {
        if (viewState.selection() != m_found.rows && !m_isSelecting) {
            m_finder.abandon();
            m_found = {};
            bar.search->clear();
        }
        update();
    }

    void select(RowMask rows, const QString& title,
                std::shared_ptr<const DuplicateGroups> duplicates = {}) {
        const bool isEmpty = rows.count() == 0;
        m_found = {std::make_shared<const RowMask>(std::move(rows)), isEmpty, title,
                   std::move(duplicates)};
        m_isSelecting = true;
        viewState.chooseCluster(std::nullopt);
        viewState.select(isEmpty ? nullptr : m_found.rows);
        m_isSelecting = false;
        update();
    }

    void selectNothing() {
        m_found = {};
        bar.search->clear();
        viewState.select(nullptr);
        update();
    }

    void search() {
        m_typing.stop();
        const QString query = bar.search->text().trimmed();
        if (query.isEmpty() || !m_origin) {
            m_finder.abandon();
            selectNothing();
            return;
        }
        m_finder.start(
            [origin = m_origin, columns = bench.excerpts->columns(),
             words = query.toStdString()](Monitor& monitor) {
                return findRows(*origin->reopen(monitor), columns, origin->dataset().info, words,
                                monitor);
            },
            [this, query](const RowMask& rows) { select(rows, tr("with “%1”").arg(query)); });
    }

    void findDuplicates(Closeness closeness) {
        m_closeness = closeness;
        bar.search->clear();
        bringTableUp();
        m_finder.start(
            [closeness, origin = m_origin, among = curator.keptOrAll()](Monitor& monitor) {
                return std::make_shared<const DuplicateGroups>(
                    lloydscope::findDuplicates(origin->dataset(), among, closeness, monitor));
            },
            [this](const std::shared_ptr<const DuplicateGroups>& found) {
                if (found->count() == 0) {
                    viewState.chooseCluster(std::nullopt);
                    selectNothing();
                    m_found.title = tr("without duplicates");
                    showState();
                    return;
                }
                RowMask rows(m_origin->dataset().info.rows());
                for (const std::int64_t row : found->rows)
                    rows.insert(row);
                select(std::move(rows), tr("in %1").arg(countText(found->count(), "group")), found);
            });
    }

    void drawSample(SampleOptions options) {
        m_sample = options;
        bar.search->clear();
        bringTableUp();
        if (!document.run() || !viewState.timeline().moment().hasLabels())
            return;
        m_finder.start(
            [options, origin = m_origin, among = curator.keptOrAll(),
             seed = document.run()->options.seed,
             moment = viewState.timeline().moment()](Monitor& monitor) {
                return lloydscope::drawSample(origin->dataset().matrix.view(),
                                              *moment.snapshot(monitor), among, options, seed,
                                              monitor);
            },
            [this](const RowMask& rows) { select(rows, tr("in the sample")); });
    }

    void toggle(int cluster) {
        viewState.timeline().rest();
        const Snapshot& shown = viewState.timeline().snapshot();
        if (activity.isRunning() || shown.labels.empty())
            return;
        const auto rows = toggleCluster(scope(), cluster, shown);
        viewState.chooseCluster(std::nullopt);
        viewState.select(rows);
    }

    /// Or else all others.
    void dropListed(bool dropsListed) {
        viewState.timeline().rest();
        const Snapshot& shown = viewState.timeline().snapshot();
        curator.drop([&, listed = scope()](std::int64_t row) {
            return listed.contains(row, shown) == dropsListed;
        });
        viewState.chooseCluster(std::nullopt);
        selectNothing();
    }

    void keepOneOfEach() {
        const DuplicateGroups& found = *m_found.duplicates;
        // The first row of a group may have been dropped since.
        const RowMask kept = curator.keptOrAll();
        RowMask copies(m_origin->dataset().info.rows());
        for (std::int64_t place = 0, served = -1; place < std::ssize(found.rows); ++place) {
            if (const std::int64_t row = found.rows[place]; kept.contains(row))
                copies.insertIf(std::exchange(served, found.groups[place]) == found.groups[place],
                                row);
        }
        curator.drop([&](std::int64_t row) { return copies.contains(row); });
        selectNothing();
    }

    /// What a search, the duplicates or a sample have selected.
    struct Found {
        std::shared_ptr<const RowMask> rows;
        /// Then the table is empty too, though nothing is selected.
        bool isEmpty = false;
        /// Follows their number: "in 12 groups".
        QString title;
        std::shared_ptr<const DuplicateGroups> duplicates;
    };

    std::shared_ptr<const DatasetOrigin> m_origin;
    ListRequest m_request;
    std::shared_ptr<const RowListing> m_listing;
    Found m_found;
    bool m_isSelecting = false;
    bool m_wasEmbeddingSet = false;
    std::optional<Closeness> m_closeness;
    SampleOptions m_sample;
    QTimer m_typing;
    QAction* m_stop = new QAction(this);
    Lane m_lister{scheduler, this, showIn(banner)};
    Lane m_finder{scheduler, this, showIn(banner)};
};

} // namespace

std::unique_ptr<Presenter> present(const RowParts& parts) {
    return std::make_unique<RowPresenter>(parts);
}

} // namespace lloydscope
