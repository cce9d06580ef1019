// How a session gets from a file's name to the preview of a source.

#include "app/jobs/Examples.h"
#include "app/jobs/Session.h"
#include "core/data/Error.h"
#include "core/io/LikeliestMatrix.h"
#include "core/io/NameDatasets.h"

#include <QFileInfo>

namespace lloydscope {
namespace {

std::vector<std::string> followingFiles(const OpenRequest& request) {
    std::vector<std::string> files;
    for (std::size_t index = 1; index < request.files.size(); ++index) {
        const QFileInfo file(QString::fromStdString(request.files[index]));
        files.push_back(file.absoluteFilePath().toStdString());
    }
    return files;
}

/// The source that opening a file previews. Throws Error if there is none to try.
SourceAddress firstSource(const Catalogue& catalogue, const OpenRequest& request) {
    SourceAddress address{catalogue.file, {}, {}, followingFiles(request), request.reading};
    if (!request.datasets.empty())
        nameDatasets(address, request.datasets);
    else if (const CatalogueEntry* entry = entryToTry(catalogue))
        address.dataset = entry->path;
    else
        throw Error(catalogue.file + " has no matrix of numbers.");
    return address;
}

Recipe firstRecipe(const SourcePreview& source, const OpenRequest& request) {
    if (source.address.file.empty())
        return request.amended({});
    try {
        return suggestRecipe(source.overview, request.givenRecipe()).recipe;
    } catch (const Error&) {
        // The preview shows the recipe with what is wrong with it.
        return request.amended(source.suggestion.recipe);
    }
}

} // namespace

std::vector<std::string> Session::pickedPaths() const {
    const SourceAddress* address = m_source ? &m_source->address : nullptr;
    if (!address && m_data && !m_data->dataset)
        address = &m_data->info.source;
    if (!address)
        return {};
    if (address->members.empty()) {
        const bool isWhole = address->file.empty() || address->dataset.starts_with('/');
        return {isWhole ? address->dataset : '/' + address->dataset};
    }
    return address->memberPaths();
}

bool Session::keepsRuns(const OpenRequest& request) const {
    const auto& own = m_dataListing.catalogue;
    if (!own || request.files.empty())
        return own && own->file.empty();
    // A run file that is open as data would come back as a run.
    return !own->isRunFile && followingFiles(request) == m_dataListing.moreFiles &&
           QFileInfo(QString::fromStdString(request.files.front())).absoluteFilePath() ==
               QString::fromStdString(own->file);
}

void Session::open(const OpenRequest& request) {
    m_awaitsCatalogue = true;
    m_lister.start(
        offering([this, request](Job& job) { return list(request, job); }, retryOf(request)));
    m_reader.abandon();
}

void Session::openFile(const QString& file, const QString& dataset) {
    OpenRequest request{{file.toStdString()}};
    if (!dataset.isEmpty())
        request.datasets = {dataset.toStdString()};
    open(request);
}

void Session::openExample(const QString& name) {
    open({{}, {name.toStdString()}});
}

void Session::chooseDatasets(const std::vector<std::string>& datasets) {
    if (!m_catalogue || datasets.empty())
        return;
    try {
        SourceAddress address{m_catalogue->file, {}, {}, m_moreFiles, {.encoding = m_encoding}};
        nameDatasets(address, datasets);
        if (m_source && datasets == pickedPaths())
            address.reading = m_source->address.reading;
        choose(address);
    } catch (const Error& error) {
        emit failed(QString::fromUtf8(error.what()));
        emit activityChanged();
    }
}

void Session::chooseReading(const ReadOptions& reading) {
    if (!m_source)
        return;
    SourceAddress address = m_source->address;
    address.reading = reading;
    choose(address);
}

void Session::takeOffer(const ReadOffer& offer) {
    if (const Retry retry = m_retry)
        retry(offer.reading);
}

void Session::close() {
    m_lister.abandon();
    m_reader.abandon();
    setData(nullptr);
    m_runs.replace({});
    m_dataListing = {};
    m_awaitsCatalogue = true;
    showListing({}, false);
}

Session::Retry Session::retryOf(const OpenRequest& request) {
    return [this, request](const ReadOptions& more) {
        OpenRequest again = request;
        again.reading = request.reading.with(more);
        open(again);
    };
}

JobRunner::Work Session::offering(JobRunner::Work work, Retry retry,
                                  std::vector<ReadOffer> standing) {
    return [this, work = std::move(work), retry = std::move(retry),
            standing = std::move(standing)](Job& job) -> Delivery {
        try {
            return work(job);
        } catch (const Error& error) {
            std::vector<ReadOffer> offers = offersFor(std::current_exception());
            if (offers.empty())
                offers = standing;
            if (offers.empty())
                throw;
            return [this, retry, offers, message = QString::fromUtf8(error.what())] {
                m_retry = retry;
                emit failed(message);
                emit offered(message, offers);
            };
        }
    };
}

/// Runs on the worker, and so touches no member but in the deliveries that it makes.
Delivery Session::list(const OpenRequest& request, Job& job) {
    const auto listing = [&](Catalogue catalogue) {
        return Listing{std::make_shared<const Catalogue>(std::move(catalogue)),
                       followingFiles(request), request.reading.encoding};
    };
    const auto publishOutline = [&](Catalogue outline) {
        job.publish([this, early = listing(std::move(outline))] { showListing(early, true); });
    };
    const Listing whole =
        listing(request.files.empty() ? exampleCatalogue()
                                      : readCatalogue(request.files.front(), job.monitor(),
                                                      publishOutline, request.reading));
    if (!whole.catalogue->isRunFile || !request.datasets.empty() || !whole.moreFiles.empty())
        return [this, whole, request] { openListed(whole, request); };

    const std::string file = whole.catalogue->file;
    const auto reopened =
        std::make_shared<Reopened>(reopenRuns(file, job.monitor(), request.reading));
    return [this, reopened, request, file] { adopt(std::move(*reopened), request, file); };
}

void Session::showListing(const Listing& listing, bool isOutline) {
    if (std::exchange(m_awaitsCatalogue, false)) {
        if (!holdsRun())
            setData(nullptr);
        m_loadedSource.reset();
        setSource(nullptr, {});
    }
    m_catalogue = listing.catalogue;
    m_moreFiles = listing.moreFiles;
    m_encoding = listing.encoding;
    m_hasOutline = isOutline;
    // The shapes of a large file arrive after its data may have.
    if (const auto& known = m_dataListing.catalogue; known && m_catalogue && !isOutline &&
                                                     known->file == m_catalogue->file &&
                                                     m_dataListing.moreFiles == m_moreFiles)
        m_dataListing = listing;
    emit catalogueChanged();
}

void Session::openListed(const Listing& listing, const OpenRequest& request) {
    const auto show = [this, listing] {
        showListing(listing, false);
        if (!listing.catalogue->file.empty())
            emit fileOpened(QString::fromStdString(listing.catalogue->file));
    };
    // Beside a run, a file takes the open one's place only when it has something to show.
    const bool waits = m_awaitsCatalogue && holdsRun();
    if (!waits) {
        show();
        const bool pickedFromOutline = m_source || m_reader.isBusy();
        if (pickedFromOutline)
            return;
    }
    const std::string advice = waits ? " Your run is kept; close it to look inside this file."
                               : listing.catalogue->entries.size() > 1
                                   ? " Point at an entry in the tree to see what it holds."
                                   : "";
    const auto preview = [=, this](Job& job) -> Delivery {
        std::shared_ptr<const SourcePreview> source;
        try {
            source = std::make_shared<const SourcePreview>(
                previewSource(firstSource(*listing.catalogue, request), job.monitor()));
        } catch (const Error& error) {
            if (!offersFor(std::current_exception()).empty())
                throw;
            throw Error(error.what() + advice);
        }
        return [=, this] {
            if (waits)
                show();
            setSource(source, firstRecipe(*source, request));
            if (source->isSmall)
                applyRecipe();
        };
    };
    m_reader.start(offering(preview, retryOf(request)));
}

void Session::choose(const SourceAddress& address) {
    // A pick in the old tree outranks a file that is still on its way.
    if (std::exchange(m_awaitsCatalogue, false))
        m_lister.abandon();
    if (m_loadedSource && m_loadedSource->address == address) {
        setSource(m_loadedSource, m_data->info.recipe);
        m_reader.abandon();
        return;
    }
    const auto preview = [this, address](Job& job) -> Delivery {
        const auto source =
            std::make_shared<const SourcePreview>(previewSource(address, job.monitor()));
        return [this, source] {
            if (!holdsRun())
                setData(nullptr);
            setSource(source, source->suggestion.recipe);
            const bool isExample = source->address.file.empty();
            if (source->isSmall && (isExample || !holdsRun()))
                applyRecipe();
        };
    };
    m_reader.start(offering(preview, [this, address](const ReadOptions& more) {
        SourceAddress again = address;
        again.reading = address.reading.with(more);
        choose(again);
    }));
}

void Session::setSource(std::shared_ptr<const SourcePreview> source, const Recipe& recipe) {
    m_source = std::move(source);
    m_recipe = recipe;
    m_refusal.clear();
    emit sourceChanged();
}

} // namespace lloydscope
