// How a session goes from one run of its list to another, and into a run's rows.

#include "app/jobs/Session.h"
#include "core/analysis/SourceRows.h"
#include "core/data/Error.h"
#include "core/data/Format.h"

#include <QScopedValueRollback>

#include <algorithm>

namespace lloydscope {
namespace {

RowSet membersOf(const Snapshot& snapshot, int cluster) {
    RowSet members(std::ssize(snapshot.labels));
    for (std::int64_t row = 0; row < std::ssize(snapshot.labels); ++row)
        members.insertIf(snapshot.labels[row] == cluster, row);
    return members;
}

} // namespace

const RowChoice& Session::within() const {
    return m_source || !m_data ? m_recipe.within : m_data->info.recipe.within;
}

void Session::showRun(int number) {
    const KeptRun* kept = m_runs.find(number);
    if (!kept || isRunning())
        return;
    if (!kept->data->isShelved) {
        m_reader.abandon();
        recall(number);
        return;
    }
    m_reader.start([this, number, shelved = kept->data,
                    stored = kept->finished.details](Job& job) -> Delivery {
        std::shared_ptr<const OpenData> data;
        try {
            data =
                std::make_shared<const OpenData>(unshelve(*shelved, stored.get(), job.monitor()));
        } catch (const SourceLost& loss) {
            data = std::make_shared<const OpenData>(
                withoutSource(*shelved, loss.what(), offersFor(loss.cause())));
        }
        return [this, number, shelved, data] {
            m_runs.exchangeData(shelved, data);
            recall(number);
        };
    });
}

void Session::removeRun(int number) {
    const KeptRun* kept = m_runs.find(number);
    if (!kept || isRunning())
        return;
    const int parent = kept->within().parent;
    const bool isShown = number == m_shown;
    if (isShown) {
        m_shown = 0;
        m_timeline.clear();
    }
    m_runs.remove(number);
    if (!isShown)
        return;
    emit runChanged();
    emit activityChanged();
    if (const KeptRun* next = m_runs.find(parent) ? m_runs.find(parent) : m_runs.latest())
        showRun(next->number);
}

void Session::addSavedRun(const QString& file) {
    if (!m_data || isRunning())
        return;
    m_reader.start([this, file, data = m_data](Job& job) -> Delivery {
        const KeptRun kept = readRunOf(data, file.toStdString(), job.monitor());
        return [this, kept] { showRun(m_runs.add(kept)); };
    });
}

void Session::goDeeper(std::optional<int> cluster, Options options) {
    if (!m_data || !m_data->source || isRunning() || (cluster ? !run() : !m_selection))
        return;
    const Moment moment = m_timeline.moment();
    RowChoice choice{.rows = nullptr, .title = "a selection", .parent = m_shown};
    if (cluster) {
        const std::string name = clusterName(finished().names, *cluster);
        choice.title = finished().names.contains(*cluster) ? name : "cluster " + name;
        if (moment.iteration() == run()->iterations())
            choice.cluster = *cluster;
    }
    if (const KeptRun* parent = shownRun())
        choice.title += " of " + parent->name;

    m_reader.start([=, this, data = m_data, selection = m_selection](Job& job) mutable -> Delivery {
        requireSameRows(data->info, choice.title, job.monitor());
        choice.rows = std::make_shared<const std::vector<std::int64_t>>(sourceRowsOf(
            cluster ? membersOf(*moment.snapshot(job.monitor()), *cluster) : *selection,
            data->info));
        if (choice.rows->empty())
            throw Error("There is no row in " + choice.title + ", and so nothing to cluster.");
        options.k = int(std::min<std::int64_t>(options.k, std::ssize(*choice.rows)));
        Recipe recipe = data->info.recipe;
        recipe.within = choice;
        return
            [this, data, recipe, options, info = std::make_shared<const DatasetInfo>(data->info)] {
                returnTo(data->source, recipe);
                m_withinOf = info;
                // That has just been checked.
                load(options, nullptr);
                emit wentDeeper(options.k);
            };
    });
}

void Session::useAllRows() {
    Recipe recipe = m_recipe;
    recipe.within = {};
    setRecipe(recipe);
    applyRecipe();
}

void Session::locateSource(const QString& file, const ReadOptions& more) {
    if (!shownRun() || isRunning())
        return;
    std::vector<std::shared_ptr<const OpenData>> olds{m_data};
    for (const KeptRun& kept : m_runs.all()) {
        if (std::ranges::count(olds, kept.data) == 0)
            olds.push_back(kept.data);
    }
    // An encoding that was given while the source was lost has yet to be applied to the names.
    const ReadOptions given =
        ReadOptions{.encoding = m_data->info.source.reading.encoding}.with(more);
    const auto locate = [this, olds, given, number = m_shown,
                         stored = decodedAs(more, shownRun()->finished.details),
                         path = file.toStdString()](Job& job) -> Delivery {
        std::vector<std::shared_ptr<const OpenData>> moved;
        for (const auto& old : olds) {
            OpenData data = shelve(*old, job.monitor());
            moveSource(data.info.source, path);
            // The encoding is that of the file, and any other option that of one dataset.
            const bool isOfSame = data.info.source.dataset == olds[0]->info.source.dataset;
            tryToReadAs(data.info, isOfSame ? given : ReadOptions{.encoding = given.encoding},
                        job.monitor());
            data.source.reset();
            moved.push_back(std::make_shared<const OpenData>(std::move(data)));
        }
        try {
            moved[0] =
                std::make_shared<const OpenData>(unshelve(*moved[0], stored.get(), job.monitor()));
        } catch (const SourceLost& loss) {
            if (!offersFor(loss.cause()).empty())
                throw;
            throw Error(
                formatText("{} does not hold the data that was clustered. {}", path, loss.what()));
        }
        const SourceInfo& source = moved[0]->info.source;
        const Listing listing{std::make_shared<const Catalogue>(catalogueOf(source, job.monitor())),
                              source.moreFiles, source.reading.encoding};
        return [this, olds, moved, listing, given, number] {
            m_runs.decodeAs(given);
            for (std::size_t index = 0; index < olds.size(); ++index)
                m_runs.exchangeData(olds[index], moved[index]);
            m_dataListing = listing;
            const std::shared_ptr<const RowSet> selection = m_selection;
            recall(number);
            select(selection);
            emit sourceLocated();
        };
    };
    // After a wrong choice among the offers, the others are still at hand.
    m_reader.start(offering(
        locate, [this, file](const ReadOptions& other) { locateSource(file, other); },
        more == ReadOptions() ? std::vector<ReadOffer>() : m_data->offers));
}

void Session::adopt(Reopened reopened, const OpenRequest& request, const std::string& file) {
    m_reader.abandon();
    const auto shown = std::ranges::find(reopened.runs, reopened.shown, &KeptRun::number);
    const std::shared_ptr<const OpenData> data = shown->data;
    m_awaitsCatalogue = true;
    showListing({std::make_shared<const Catalogue>(std::move(reopened.catalogue)),
                 data->info.source.moreFiles, data->info.source.reading.encoding},
                false);
    setSource(data->source, request.amended(data->info.recipe));
    setData(data);
    m_runs.replace(std::move(reopened.runs), reopened.view ? file : "");
    takeRun(reopened.shown);
    emit runReopened();
    select(reopened.selection);
    if (reopened.view)
        emit viewReopened(*reopened.view);
    emit fileOpened(QString::fromStdString(file));
    if (reopened.damage.empty())
        offerToReadSource();
    else
        emit failed(QString::fromStdString(reopened.damage));
}

void Session::offerToReadSource() {
    if (m_data->offers.empty())
        return;
    m_retry = [this, file = m_data->info.source.file](const ReadOptions& more) {
        locateSource(QString::fromStdString(file), more);
    };
    emit offered(tr("The run's source does not say how it is to be read."), m_data->offers);
}

void Session::recall(int number) {
    const KeptRun* kept = m_runs.find(number);
    if (!kept)
        return;
    const std::shared_ptr<const OpenData> data = kept->data;
    returnTo(data->source, data->info.recipe);
    if (data != m_data)
        setData(data);
    m_loadedSource = data->source;
    if (number != m_shown)
        takeRun(number);
    emit runRecalled();
    offerToReadSource();
    emit activityChanged();
}

void Session::returnTo(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe) {
    const QScopedValueRollback returning(m_isReturning, true);
    if (m_catalogue != m_dataListing.catalogue || m_awaitsCatalogue) {
        m_awaitsCatalogue = false;
        m_lister.abandon();
        showListing(Listing(m_dataListing), false);
    }
    if (source == m_source)
        setRecipe(recipe);
    else
        setSource(source, recipe);
}

void Session::takeRun(int number) {
    const KeptRun kept = *m_runs.find(number);
    m_shown = 0;
    m_timeline.clear();
    m_shown = number;
    m_runs.markShown(number);
    m_timeline.complete(kept.finished.run);
    m_timeline.show(kept.iteration);
    emit runChanged();
}

} // namespace lloydscope
