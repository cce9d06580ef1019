#include "app/model/Document.h"

#include "core/base/Error.h"
#include "core/pipeline/PreparedData.h"

#include <algorithm>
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

/// Run files keep a run's warnings as text, so that is all there is to tell this one by.
bool saysWhyCpu(const std::string& warning) {
    return warning.starts_with("The run used the CPU.");
}

} // namespace

Document::Document(Scheduler& scheduler, Activity& activity)
    : m_activity(activity), m_runs(scheduler) {
    connect(this, &Document::runChanged, this, [this] {
        emit namesChanged();
        m_runs.makeRoom(m_shown, m_data.get());
    });
    connect(&activity.clusterer, &Lane::failed, this, &Document::returnFromLive);
}

const FinishedRun& Document::finished() const {
    static const FinishedRun none;
    return shownRun() ? shownRun()->finished : none;
}

bool Document::isEndingStart() const {
    return m_activity.clusterer.isStopping() && !m_isLive && m_liveOptions.init == Init::Auto;
}

const Options& Document::shownOptions() const {
    return m_isLive || !run() ? m_liveOptions : run()->options;
}

QStringList Document::warnings() const {
    if (!m_data)
        return {};
    std::vector<std::string> all = m_data->info.warnings;
    all.insert(all.begin(), finished().totalsWarning);
    return withoutRepeats(all);
}

QStringList Document::notes() const {
    if (!run())
        return {};
    std::vector<std::string> all = run()->warnings;
    std::erase_if(all, saysWhyCpu);
    std::erase(all, finished().totalsWarning);
    return withoutRepeats(all);
}

QStringList Document::remarks() const {
    if (!m_data)
        return {};
    std::vector<std::string> all{m_data->provenance};
    if (run()) {
        if (run()->options.init == Init::Given)
            all.emplace_back("This run began from given centroids. Run chooses new seeds.");
        std::ranges::copy_if(run()->warnings, std::back_inserter(all), saysWhyCpu);
    }
    return withoutRepeats(all);
}

SourceOpener Document::opener() const {
    return [gpu = m_gpu](const SourceAddress& address, const Monitor& monitor) {
        std::unique_ptr<RowSource> source = openRows(address, monitor);
        source->accelerator = gpu;
        return source;
    };
}

void Document::setData(std::shared_ptr<const OpenData> data) {
    // The history goes first, so that no view pairs one dataset's labels with another's points.
    m_isLive = false;
    m_shown = 0;
    emit historyCleared();
    emit dataClosing();
    // The runs keep their data, but only the data shown keeps the GPU's memory.
    if (m_data && m_data != data)
        m_data->engine->drop();
    m_data = std::move(data);
    if (m_data) {
        if (!m_runs.admits(m_data->info.source))
            m_runs.replace({});
        m_runs.share(m_data);
    }
    emit dataChanged();
    emit runChanged();
    m_activity.clusterer.abandon();
}

void Document::startRun(Options options, std::vector<double> seeds) {
    if (!m_data || !m_data->dataset) {
        failForLackOfData();
        return;
    }
    if (!seeds.empty()) {
        options.k = int(std::ssize(seeds) / m_data->info.columns());
        options.init = Init::Given;
        options.quick = false;
    }
    returnFromLive();
    m_liveOptions = underRecipe(options, m_data->info.recipe);
    emit runStarted();
    m_activity.clusterer.start([this, options, seeds = std::move(seeds), dataset = m_data->dataset,
                                engine = m_data->engine](Job& job) -> Delivery {
        const auto publish = [&](const History& history) {
            if (job.hasUpdateWaiting())
                return;
            job.publish([this, history] {
                goLive();
                emit historyExtended(history);
            });
        };
        Run ended =
            PreparedData(dataset, engine.get()).cluster(options, job.monitor(), seeds, publish);
        return [this, judged = judgeRun(std::move(ended), *dataset)] {
            goLive();
            m_shown = keep(judged);
            m_runs.markShown(m_shown);
            m_isLive = false;
            emit historyCompleted(run(), 0);
            emit runChanged();
        };
    });
}

int Document::keep(const FinishedRun& ended) {
    return m_runs.add({.data = m_data, .finished = ended, .iteration = ended.run->iterations()});
}

void Document::showRun(int number) {
    const KeptRun kept = *m_runs.find(number);
    m_shown = 0;
    emit historyCleared();
    m_shown = number;
    m_runs.markShown(number);
    emit historyCompleted(kept.finished.run, kept.iteration);
    emit runChanged();
}

void Document::removeRun(int number) {
    const bool isShown = number == m_shown;
    if (isShown) {
        m_shown = 0;
        emit historyCleared();
    }
    m_runs.remove(number);
    if (isShown)
        emit runChanged();
}

void Document::setNames(int number, ClusterNames names) {
    m_runs.setNames(number, std::move(names));
    emit namesChanged();
}

void Document::recolour(int number, const Palette& palette) {
    m_runs.setPalette(number, palette);
    emit namesChanged();
}

void Document::noteIteration(int iteration) {
    if (!m_isLive && iteration > 0)
        m_runs.setIteration(m_shown, iteration);
}

void Document::failForLackOfData() {
    emit m_activity.failed(m_data ? tr("Only a run's preview is at hand. Open its source to go on.")
                                  : tr("There is no data yet. Open a file and pick a dataset."));
}

void Document::goLive() {
    if (std::exchange(m_isLive, true))
        return;
    emit historyCleared();
    if (m_liveOptions.init == Init::Given)
        emit historyHeld();
}

void Document::returnFromLive() {
    if (!std::exchange(m_isLive, false))
        return;
    emit historyCleared();
    if (run())
        emit historyCompleted(run(), 0);
}

} // namespace lloydscope
