#include "app/model/Loader.h"

#include "core/analysis/RowMask.h"
#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/pipeline/ChosenRows.h"
#include "core/pipeline/PreparedData.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lloydscope {
namespace {

void checkWithin(const Recipe& recipe, const std::shared_ptr<const DatasetInfo>& withinOf,
                 Monitor& monitor) {
    if (recipe.within && withinOf)
        requireSameRows(*withinOf, recipe.within.title, monitor);
}

struct RunWithData {
    OpenData data;
    FinishedRun finished;
};

/// Prepares the rows that `recipe` chooses as the run in `runFile` had its own prepared, and labels
/// them with its centroids. `options` only chooses the engine.
RunWithData labelWithRun(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe,
                         const std::string& runFile, const Options& options,
                         const SourceOpener& open, Monitor& monitor) {
    const Result model = readResult(runFile, monitor);
    RunWithData labelled{readData(source, recipe, &model.info, open, monitor), {}};
    const std::shared_ptr<const Dataset>& dataset = labelled.data.dataset;
    labelled.finished = judgeRun(PreparedData(dataset).assign(model, options, monitor), *dataset);
    labelled.finished.names = model.names;
    labelled.finished.origin = runFile;
    labelled.data.provenance =
        "Labelled with the preparation and the centroids of " + runFile + ".";
    return labelled;
}

} // namespace

Loader::Loader(Activity& activity, Document& document, SourceBrowser& browser, ViewState& viewState)
    : m_activity(activity), m_document(document), m_browser(browser), m_viewState(viewState) {
    connect(&browser, &SourceBrowser::readyToLoad, this, &Loader::applyRecipe);
    connect(&browser, &SourceBrowser::runsRead, this, &Loader::adopt);
    connect(&document, &Document::dataChanged, this, [this] {
        // A copy, since the matrix must be free to go.
        if (const auto& data = m_document.data())
            m_withinOf = data->info.recipe.within ? std::make_shared<const DatasetInfo>(data->info)
                                                  : nullptr;
    });
}

void Loader::applyRecipe() {
    if (m_browser.source() && !m_browser.isApplied())
        guarded([this] { load(std::nullopt, m_withinOf); });
}

void Loader::startRun(const Options& options) {
    if (!m_browser.source())
        m_document.failForLackOfData();
    else if (m_browser.isApplied())
        m_document.startRun(options);
    else
        guarded([this, options] { load(options, m_withinOf); });
}

void Loader::labelWith(const QString& runFile, const Options& options) {
    if (!m_browser.source()) {
        m_document.failForLackOfData();
        return;
    }
    const auto label = [=, this, source = m_browser.source(), recipe = m_browser.recipe(),
                        withinOf = m_withinOf, open = m_document.opener()](Job& job) -> Delivery {
        checkWithin(recipe, withinOf, job.monitor());
        const auto made = std::make_shared<RunWithData>(
            labelWithRun(source, recipe, runFile.toStdString(), options, open, job.monitor()));
        return [this, made] {
            m_document.setData(std::make_shared<const OpenData>(std::move(made->data)));
            m_document.showRun(m_document.keep(made->finished));
            emit labelled();
        };
    };
    guarded([this, label] { m_activity.reader.start(label); });
}

void Loader::annotate(const QString& file) {
    if (!m_browser.source() || m_activity.isRunning())
        return;
    SourceAddress address = m_browser.source()->address;
    address.reading.annotations = file.toStdString();
    const auto loaded = m_browser.isSourceLoaded() ? m_document.data() : nullptr;
    m_activity.reader.start([this, address, loaded](Job& job) -> Delivery {
        const auto source = previewSource(address, job.monitor());
        std::shared_ptr<OpenData> data;
        if (loaded && loaded->origin) {
            data = std::make_shared<OpenData>(*loaded);
            SourceInfo& info = data->info.source;
            info.reading.annotations = source->overview.source.reading.annotations;
            info.annotations = source->overview.source.annotations;
            for (const std::string& note : source->overview.source.notes) {
                if (std::ranges::count(info.notes, note) == 0)
                    data->info.warnings.push_back(info.notes.emplace_back(note));
            }
            data->source = source;
            data->origin = std::make_shared<const DatasetOrigin>(loaded->origin->annotated(info));
        }
        return [this, source, loaded, data] {
            const Recipe recipe = m_browser.recipe();
            if (!data || loaded != m_document.data()) {
                m_browser.setSource(source, recipe);
                return;
            }
            const int shown = m_document.shownRun() ? m_document.shownRun()->number : 0;
            m_document.runs().exchangeData(loaded, data);
            m_document.runs().touchRunsWith(*data->map);
            m_browser.returnTo(source, recipe);
            m_document.setData(data);
            if (shown > 0)
                m_document.showRun(shown);
        };
    });
}

void Loader::useAllRows() {
    Recipe recipe = m_browser.recipe();
    recipe.within = {};
    m_browser.setRecipe(recipe);
    applyRecipe();
}

void Loader::showRun(int number) {
    const KeptRun* kept = m_document.runs().find(number);
    if (!kept || m_activity.isRunning())
        return;
    if (!kept->data->isShelved) {
        m_activity.reader.abandon();
        recall(number);
        return;
    }
    m_activity.reader.start([this, number, shelved = kept->data, stored = kept->finished.details,
                             open = m_document.opener()](Job& job) -> Delivery {
        std::shared_ptr<const OpenData> data;
        try {
            data = std::make_shared<const OpenData>(
                unshelve(*shelved, stored.get(), open, job.monitor()));
        } catch (const SourceLost& loss) {
            data = std::make_shared<const OpenData>(
                withoutSource(*shelved, loss.what(), offersFor(loss.cause())));
        }
        return [this, number, shelved, data] {
            m_document.runs().exchangeData(shelved, data);
            recall(number);
        };
    });
}

void Loader::removeRun(int number) {
    const RunList& runs = m_document.runs();
    const KeptRun* kept = runs.find(number);
    if (!kept || m_activity.isRunning())
        return;
    const int parent = kept->within().parent;
    const bool isShown = kept == m_document.shownRun();
    m_document.removeRun(number);
    if (!isShown)
        return;
    emit m_activity.changed();
    if (const KeptRun* next = runs.find(parent) ? runs.find(parent) : runs.latest())
        showRun(next->number);
}

void Loader::addSavedRun(const QString& file) {
    if (!m_document.data() || m_activity.isRunning())
        return;
    m_activity.reader.start(
        [this, file, data = m_document.data(), open = m_document.opener()](Job& job) -> Delivery {
            const KeptRun kept = readRunOf(data, file.toStdString(), open, job.monitor());
            return [this, kept] { showRun(m_document.runs().add(kept)); };
        });
}

void Loader::goDeeper(std::optional<int> cluster, Options options) {
    const std::shared_ptr<const OpenData> data = m_document.data();
    const std::shared_ptr<const RowMask> selection = m_viewState.selection();
    const KeptRun* parent = m_document.shownRun();
    if (!data || !data->source || m_activity.isRunning() || (cluster ? !parent : !selection))
        return;
    const Moment moment = m_viewState.timeline().moment();
    RowChoice choice{
        .rows = nullptr, .title = "a selection", .parent = parent ? parent->number : 0};
    if (cluster) {
        const FinishedRun& finished = parent->finished;
        const std::string name = clusterName(finished.names, *cluster);
        choice.title = finished.names.contains(*cluster) ? name : "cluster " + name;
        if (moment.iteration() == finished.run->iterations())
            choice.cluster = *cluster;
    }
    if (parent)
        choice.title += " of " + parent->name;

    m_activity.reader.start([=, this](Job& job) mutable -> Delivery {
        requireSameRows(data->info, choice.title, job.monitor());
        choice =
            withRows(choice, cluster ? rowsInClusters(data->info, *moment.snapshot(job.monitor()),
                                                      std::array{*cluster})
                                     : sourceRowsOf(*selection, data->info));
        options.k = int(std::min<std::int64_t>(options.k, std::ssize(*choice.rows)));
        Recipe recipe = data->info.recipe;
        recipe.within = choice;
        return
            [this, data, recipe, options, info = std::make_shared<const DatasetInfo>(data->info)] {
                m_browser.returnTo(data->source, recipe);
                m_withinOf = info;
                // That has just been checked.
                load(options, nullptr);
                emit wentDeeper(options.k);
            };
    });
}

void Loader::locateSource(const QString& file, const ReadOptions& more) {
    if (!m_document.shownRun() || m_activity.isRunning())
        return;
    std::vector<std::shared_ptr<const OpenData>> olds{m_document.data()};
    for (const KeptRun& kept : m_document.runs().all()) {
        if (std::ranges::count(olds, kept.data) == 0)
            olds.push_back(kept.data);
    }
    // An encoding that was given while the source was lost has yet to be applied to the names.
    const ReadOptions given =
        ReadOptions{.encoding = m_document.data()->info.source.reading.encoding}.with(more);
    const auto locate = [this, olds, given, number = m_document.shownRun()->number,
                         stored = decodedAs(more, m_document.shownRun()->finished.details),
                         path = file.toStdString(),
                         open = m_document.opener()](Job& job) -> Delivery {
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
            moved[0] = std::make_shared<const OpenData>(
                unshelve(*moved[0], stored.get(), open, job.monitor()));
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
            m_document.runs().decodeAs(given);
            for (std::size_t index = 0; index < olds.size(); ++index)
                m_document.runs().exchangeData(olds[index], moved[index]);
            m_browser.setDataListing(listing);
            const std::shared_ptr<const RowMask> selection = m_viewState.selection();
            recall(number);
            m_viewState.select(selection);
            emit sourceLocated();
        };
    };
    // After a wrong choice among the offers, the others are still at hand.
    m_activity.reader.start(m_browser.offering(
        locate, [this, file](const ReadOptions& other) { locateSource(file, other); },
        more == ReadOptions() ? std::vector<ReadOffer>() : m_document.data()->offers));
}

/// `read` reads the source.
void Loader::guarded(const std::function<void()>& read) {
    if (!m_guard || m_document.runs().admits(m_browser.source()->address)) {
        read();
        return;
    }
    m_guard([this, read, source = m_browser.source()] {
        if (source == m_browser.source())
            read();
    });
}

/// If the recipe keeps to some rows, the source must still give `withinOf`, unless that is null.
void Loader::load(const std::optional<Options>& thenRun,
                  const std::shared_ptr<const DatasetInfo>& withinOf) {
    for (const KeptRun& kept : m_document.runs().all()) {
        if (const auto data = kept.data; data->dataset && data->source == m_browser.source() &&
                                         !data->isReplayed &&
                                         data->info.recipe == m_browser.recipe()) {
            m_activity.reader.abandon();
            m_document.setData(data);
            if (thenRun)
                m_document.startRun(*thenRun);
            emit m_activity.changed();
            return;
        }
    }
    // Data without a run is nothing to lose, and its memory may be needed.
    if (!m_document.holdsRun())
        m_document.setData(nullptr);
    m_browser.setRefusal({});
    m_activity.reader.start([this, thenRun, withinOf, source = m_browser.source(),
                             recipe = m_browser.recipe(), endsRun = m_document.holdsRun(),
                             open = m_document.opener()](Job& job) -> Delivery {
        checkWithin(recipe, withinOf, job.monitor());
        std::shared_ptr<const OpenData> data;
        try {
            data = std::make_shared<const OpenData>(
                readData(source, recipe, nullptr, open, job.monitor()));
        } catch (const Error& error) {
            return [this, recipe, message = QString::fromUtf8(error.what())] {
                if (recipe != m_browser.recipe())
                    return;
                m_browser.setRefusal(message);
                emit refused(message);
            };
        }
        if (thenRun && endsRun)
            validate(*thenRun, data->info.rows(), data->info.columns());
        return [this, data, thenRun] {
            m_document.setData(data);
            if (thenRun)
                m_document.startRun(*thenRun);
        };
    });
}

void Loader::adopt(const Reopened& reopened, const std::string& file) {
    m_document.setData(std::ranges::find(reopened.runs, reopened.shown, &KeptRun::number)->data);
    m_document.runs().replace(reopened.runs, reopened.view ? file : "", reopened.annotations);
    m_document.showRun(reopened.shown);
    emit runReopened();
    m_viewState.select(reopened.selection);
    if (reopened.view)
        emit viewReopened(*reopened.view);
    if (reopened.damage.empty())
        offerToReadSource();
    else
        emit m_activity.failed(QString::fromStdString(reopened.damage));
}

void Loader::offerToReadSource() {
    if (m_document.data()->offers.empty())
        return;
    const QString file = QString::fromStdString(m_document.data()->info.source.file);
    m_browser.offer(tr("The run's source does not say how it is to be read."),
                    m_document.data()->offers,
                    [this, file](const ReadOptions& more) { locateSource(file, more); });
}

void Loader::recall(int number) {
    const KeptRun* kept = m_document.runs().find(number);
    if (!kept)
        return;
    const std::shared_ptr<const OpenData> data = kept->data;
    m_browser.returnTo(data->source, data->info.recipe);
    if (data != m_document.data())
        m_document.setData(data);
    if (!m_document.shownRun() || m_document.shownRun()->number != number)
        m_document.showRun(number);
    emit runRecalled();
    offerToReadSource();
    emit m_activity.changed();
}

} // namespace lloydscope
