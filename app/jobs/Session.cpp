#include "app/jobs/Session.h"

#include "core/data/Error.h"
#include "core/run/Cluster.h"
#include "core/run/RecipeOptions.h"

#include <utility>

namespace lloydscope {
namespace {

QStringList withoutRepeats(const std::vector<std::string>& sentences) {
    QStringList all;
    for (const std::string& sentence : sentences) {
        if (!sentence.empty())
            all << QString::fromStdString(sentence);
    }
    all.removeDuplicates();
    return all;
}

void checkWithin(const Recipe& recipe, const std::shared_ptr<const DatasetInfo>& withinOf,
                 Monitor& monitor) {
    if (recipe.within && withinOf)
        requireSameRows(*withinOf, recipe.within.title, monitor);
}

QString nothingIsOpen(bool hasData) {
    return hasData ? Session::tr("Only a run's preview is at hand. Open its source to go on.")
                   : Session::tr("There is no data yet. Open a file and pick a dataset.");
}

} // namespace

Session::Session() {
    connect(this, &Session::runChanged, this, &Session::namesChanged);
    connect(&m_timeline, &Timeline::cleared, this, &Session::namesChanged);
    connect(this, &Session::runChanged, this, [this] { m_runs.makeRoom(m_shown, m_data.get()); });
    connect(&m_timeline, &Timeline::changed, this, [this] {
        if (!m_timelineIsLive && m_timeline.iteration() > 0)
            m_runs.setIteration(m_shown, m_timeline.iteration());
    });
    for (const JobRunner* runner : {&m_lister, &m_reader, &m_clusterer}) {
        connect(runner, &JobRunner::busyChanged, this, &Session::activityChanged);
        connect(runner, &JobRunner::cancelled, this, &Session::cancelled);
    }
    connect(&m_lister, &JobRunner::progressed, this, [this](Phase phase, double fraction) {
        if (!m_reader.isBusy() && (m_awaitsCatalogue || !isRunning()))
            emit progressed(phase, fraction);
    });
    connect(&m_lister, &JobRunner::failed, this, &Session::failed);
    connect(&m_reader, &JobRunner::progressed, this, &Session::progressed);
    connect(&m_reader, &JobRunner::failed, this, &Session::failed);
    connect(&m_clusterer, &JobRunner::progressed, this, [this](Phase phase, double fraction) {
        if (!isReading())
            emit progressed(phase, fraction);
    });
    connect(&m_clusterer, &JobRunner::failed, this, [this](const QString& message) {
        restoreTimeline();
        emit failed(message);
    });
}

bool Session::isApplied() const {
    return isSourceLoaded() && !m_data->isReplayed && m_data->info.recipe == m_recipe;
}

const Options& Session::shownOptions() const {
    return m_timelineIsLive || !run() ? m_liveOptions : run()->options;
}

Result Session::result() const {
    return resultOf(m_data, finished(), m_timeline.snapshot());
}

QStringList Session::warnings() const {
    if (!m_data)
        return {};
    std::vector<std::string> all = m_data->info.warnings;
    all.insert(all.begin(), finished().totalsWarning);
    return withoutRepeats(all);
}

QStringList Session::notes() const {
    if (!m_data)
        return {};
    std::vector<std::string> all{m_data->provenance};
    if (run()) {
        if (run()->options.init == Init::Given)
            all.emplace_back("This run began from given centroids. Run chooses new seeds.");
        all.insert(all.end(), run()->warnings.begin(), run()->warnings.end());
    }
    std::erase(all, finished().totalsWarning);
    return withoutRepeats(all);
}

void Session::setRecipe(const Recipe& recipe) {
    if (recipe == m_recipe)
        return;
    m_recipe = recipe;
    m_refusal.clear();
    emit recipeChanged();
}

void Session::applyRecipe() {
    if (m_source && !isApplied())
        guarded([this] { load(std::nullopt, m_withinOf); });
}

void Session::startRun(const Options& options) {
    if (!m_source)
        emit failed(nothingIsOpen(m_data != nullptr));
    else if (isApplied())
        runOnData(options);
    else
        guarded([this, options] { load(options, m_withinOf); });
}

void Session::runFrom(std::vector<float> seeds, Options options) {
    if (!m_data || !m_data->dataset) {
        emit failed(nothingIsOpen(m_data != nullptr));
        return;
    }
    options.k = int(std::ssize(seeds) / m_data->info.columns());
    runOnData(options, std::move(seeds));
}

void Session::rename(int cluster, const QString& name) {
    if (m_timelineIsLive || !run() || cluster < 0 || cluster >= run()->last.k())
        return;
    const std::string text = name.simplified().remove(QChar(0)).toStdString();
    ClusterNames names = finished().names;
    if (text.empty() || text == std::to_string(cluster))
        names.erase(cluster);
    else
        names[cluster] = text;
    m_runs.setNames(m_shown, std::move(names));
    emit namesChanged();
}

void Session::select(std::shared_ptr<const RowSet> rows) {
    m_selection.swap(rows);
    if (m_selection != rows)
        emit selectionChanged();
}

void Session::labelWith(const QString& runFile, const Options& options) {
    if (!m_source) {
        emit failed(nothingIsOpen(m_data != nullptr));
        return;
    }
    const auto label = [=, this, source = m_source, recipe = m_recipe,
                        withinOf = m_withinOf](Job& job) -> Delivery {
        checkWithin(recipe, withinOf, job.monitor());
        const auto labelled = std::make_shared<RunWithData>(
            labelWithRun(source, recipe, runFile.toStdString(), options, job.monitor()));
        return [this, labelled] {
            setData(std::make_shared<const OpenData>(std::move(labelled->data)));
            takeRun(keep(labelled->finished));
            emit runStarted();
        };
    };
    guarded([this, label] { m_reader.start(label); });
}

void Session::cancel() {
    for (JobRunner* runner : {&m_lister, &m_reader, &m_clusterer})
        runner->cancel();
}

void Session::guarded(const std::function<void()>& read) {
    if (!m_guard || m_runs.admits(m_source->address)) {
        read();
        return;
    }
    m_guard([this, read, source = m_source] {
        if (source == m_source)
            read();
    });
}

void Session::load(const std::optional<Options>& thenRun,
                   const std::shared_ptr<const DatasetInfo>& withinOf) {
    for (const KeptRun& kept : m_runs.all()) {
        if (const auto data = kept.data; data->dataset && data->source == m_source &&
                                         !data->isReplayed && data->info.recipe == m_recipe) {
            m_reader.abandon();
            setData(data);
            if (thenRun)
                runOnData(*thenRun);
            emit activityChanged();
            return;
        }
    }
    // Data without a run is nothing to lose, and its memory may be needed.
    if (!holdsRun())
        setData(nullptr);
    if (!std::exchange(m_refusal, {}).isEmpty())
        emit recipeChanged();
    m_reader.start([this, thenRun, withinOf, source = m_source, recipe = m_recipe,
                    endsRun = holdsRun()](Job& job) -> Delivery {
        checkWithin(recipe, withinOf, job.monitor());
        std::shared_ptr<const OpenData> data;
        try {
            data = std::make_shared<const OpenData>(readData(source, recipe, job.monitor()));
        } catch (const Error& error) {
            return [this, recipe, message = QString::fromUtf8(error.what())] {
                if (recipe != m_recipe)
                    return;
                m_refusal = message;
                emit recipeChanged();
                emit refused(message);
            };
        }
        if (thenRun && endsRun)
            validate(*thenRun, data->info.rows(), data->info.columns());
        return [this, data, thenRun] {
            setData(data);
            if (thenRun)
                runOnData(*thenRun);
        };
    });
}

void Session::setData(std::shared_ptr<const OpenData> data) {
    // The timeline goes first, so that no view pairs one dataset's labels with another's points.
    m_timelineIsLive = false;
    m_shown = 0;
    m_timeline.clear();
    select(nullptr);
    emit dataClosing();
    m_data = std::move(data);
    m_loadedSource = m_data ? m_data->source : nullptr;
    if (m_data) {
        m_dataListing = {m_catalogue, m_moreFiles, m_encoding};
        // A copy, since the matrix must be free to go.
        m_withinOf = m_data->info.recipe.within ? std::make_shared<const DatasetInfo>(m_data->info)
                                                : nullptr;
        if (!m_runs.admits(m_data->info.source))
            m_runs.replace({});
        m_runs.share(m_data);
    }
    emit dataChanged();
    emit runChanged();
    m_clusterer.abandon();
}

const FinishedRun& Session::finished() const {
    static const FinishedRun none;
    return shownRun() ? shownRun()->finished : none;
}

int Session::keep(const FinishedRun& finished) {
    return m_runs.add(
        {.data = m_data, .finished = finished, .iteration = finished.run->iterations()});
}

void Session::runOnData(Options options, std::vector<float> seeds) {
    options = underRecipe(options, m_data->info.recipe);
    restoreTimeline();
    m_liveOptions = options;
    emit runStarted();
    m_clusterer.start(
        [this, options, seeds = std::move(seeds), dataset = m_data->dataset](Job& job) -> Delivery {
            const auto publish = [&](const History& history) {
                if (job.hasUpdateWaiting())
                    return;
                job.publish([this, history] {
                    claimTimeline();
                    m_timeline.extend(history);
                });
            };
            const auto ended = std::make_shared<const Run>(
                cluster(dataset->matrix.view(), options, job.monitor(), seeds, publish));
            return [this, judged = judgeRun(ended, dataset.get())] {
                claimTimeline();
                m_shown = keep(judged);
                m_runs.markShown(m_shown);
                m_timelineIsLive = false;
                m_timeline.complete(run());
                emit runChanged();
            };
        });
}

void Session::claimTimeline() {
    if (!std::exchange(m_timelineIsLive, true))
        m_timeline.clear();
}

void Session::restoreTimeline() {
    if (!std::exchange(m_timelineIsLive, false))
        return;
    m_timeline.clear();
    if (run())
        m_timeline.complete(run());
}

} // namespace lloydscope
