#include "app/jobs/Session.h"

#include "app/jobs/Examples.h"
#include "core/data/Error.h"
#include "core/io/LikeliestMatrix.h"
#include "core/run/Cluster.h"

#include <utility>

namespace lloydscope {
namespace {

/// The dataset that opening a file reads. Throws Error if there is none to try.
QString firstDataset(const Catalogue& catalogue, const QString& named) {
    if (!named.isEmpty())
        return named;
    const CatalogueEntry* entry = entryToTry(catalogue);
    if (entry == nullptr)
        throw Error(catalogue.file + " has no dense matrix of numbers.");
    return QString::fromStdString(entry->path);
}

/// For a file that may replace what is open only once its data has arrived.
OpenData readFirstDataset(const Catalogue& catalogue, const QString& named, Monitor& monitor) {
    try {
        return readData(catalogue.file, firstDataset(catalogue, named).toStdString(), monitor);
    } catch (const Error& error) {
        throw Error(std::string(error.what()) +
                    " Your run is kept; close it to look inside this file.");
    }
}

} // namespace

Session::Session() {
    for (const JobRunner* runner : {&m_reader, &m_clusterer}) {
        connect(runner, &JobRunner::busyChanged, this, &Session::activityChanged);
        connect(runner, &JobRunner::cancelled, this, &Session::cancelled);
    }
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

QStringList Session::notes() const {
    QStringList all;
    if (!m_data)
        return all;
    all << QString::fromStdString(m_data->provenance);
    for (const std::string& warning : m_data->info.warnings)
        all << QString::fromStdString(warning);
    if (m_run) {
        if (m_run->options.init == Init::Given)
            all << tr("This run began from given centroids. Run chooses new seeds.");
        for (const std::string& warning : m_run->warnings)
            all << QString::fromStdString(warning);
    }
    all.removeAll(QString());
    all.removeDuplicates();
    return all;
}

void Session::openFile(const QString& file, const QString& dataset) {
    const bool holdsRun = m_run || isRunning();
    m_reader.start([this, file, dataset, holdsRun](Job& job) -> Delivery {
        const auto catalogue =
            std::make_shared<const Catalogue>(readCatalogue(file.toStdString(), job.monitor()));
        const QString absolute = QString::fromStdString(catalogue->file);
        if (catalogue->isRunFile && dataset.isEmpty()) {
            const auto reopened =
                std::make_shared<ReopenedRun>(reopenRun(catalogue->file, job.monitor()));
            return [this, reopened, absolute] {
                adopt(std::move(*reopened));
                emit fileOpened(absolute);
            };
        }
        if (holdsRun) {
            const auto data = std::make_shared<const OpenData>(
                readFirstDataset(*catalogue, dataset, job.monitor()));
            return [this, catalogue, data, absolute] {
                setCatalogue(catalogue);
                emit fileOpened(absolute);
                setData(data);
            };
        }
        return [this, catalogue, dataset, absolute] {
            setCatalogue(catalogue);
            emit fileOpened(absolute);
            try {
                chooseDataset(firstDataset(*catalogue, dataset));
            } catch (const Error& error) {
                emit failed(tr("%1 Point at an entry in the tree to see what it holds.")
                                .arg(QString::fromUtf8(error.what())));
            }
        };
    });
}

void Session::openExample(const QString& name) {
    m_reader.start([this, name](Job& job) -> Delivery {
        auto data =
            std::make_shared<const OpenData>(readData({}, name.toStdString(), job.monitor()));
        return [this, data] {
            setCatalogue(std::make_shared<const Catalogue>(exampleCatalogue()));
            setData(data);
        };
    });
}

void Session::chooseDataset(const QString& dataset) {
    if (!m_catalogue)
        return;
    m_reader.start([this, file = m_catalogue->file, dataset](Job& job) -> Delivery {
        auto data =
            std::make_shared<const OpenData>(readData(file, dataset.toStdString(), job.monitor()));
        return [this, data] { setData(data); };
    });
}

void Session::close() {
    m_reader.abandon();
    setCatalogue(nullptr);
}

void Session::startRun(const Options& options) {
    if (!m_data) {
        emit failed(tr("There is nothing to cluster yet. Open a file and pick a dataset."));
        return;
    }
    if (!m_data->dataset) {
        emit failed(tr("A preview cannot be clustered. Open the run's source to run again."));
        return;
    }
    restoreTimeline();
    m_clusterer.start([this, options, dataset = m_data->dataset](Job& job) -> Delivery {
        const auto publish = [&](const History& history) {
            if (job.hasUpdateWaiting())
                return;
            job.publish([this, history] {
                claimTimeline();
                m_timeline.extend(history);
            });
        };
        auto run = std::make_shared<const Run>(
            cluster(dataset->matrix.view(), options, job.monitor(), {}, publish));
        return [this, run] {
            claimTimeline();
            m_timelineIsLive = false;
            m_run = run;
            m_timeline.complete(*run);
            emit runChanged();
        };
    });
}

void Session::cancel() {
    m_reader.cancel();
    m_clusterer.cancel();
}

void Session::setCatalogue(std::shared_ptr<const Catalogue> catalogue) {
    setData(nullptr);
    m_catalogue = std::move(catalogue);
    emit catalogueChanged();
}

void Session::setData(std::shared_ptr<const OpenData> data) {
    // The timeline goes first, so that no view pairs one dataset's labels with another's points.
    m_timelineIsLive = false;
    m_run.reset();
    m_timeline.clear();
    m_data = std::move(data);
    emit dataChanged();
    emit runChanged();
    m_clusterer.abandon();
}

void Session::adopt(ReopenedRun reopened) {
    setCatalogue(std::make_shared<const Catalogue>(std::move(reopened.catalogue)));
    setData(std::make_shared<const OpenData>(std::move(reopened.data)));
    m_run = std::make_shared<const Run>(std::move(reopened.run));
    m_timeline.complete(*m_run);
    m_timeline.show(reopened.shownIteration);
    emit runChanged();
    emit runReopened();
}

void Session::claimTimeline() {
    if (!std::exchange(m_timelineIsLive, true))
        m_timeline.clear();
}

void Session::restoreTimeline() {
    if (!std::exchange(m_timelineIsLive, false))
        return;
    m_timeline.clear();
    if (m_run)
        m_timeline.complete(*m_run);
}

} // namespace lloydscope
