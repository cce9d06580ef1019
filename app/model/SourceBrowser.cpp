#include "app/model/SourceBrowser.h"

#include "app/model/Examples.h"
#include "core/base/Error.h"
#include "core/sources/Sources.h"

#include <QFileInfo>
#include <QScopedValueRollback>

#include <algorithm>
#include <utility>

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
    SourceRequest source{followingFiles(request), request.datasets, request.reading};
    source.files.insert(source.files.begin(), catalogue.file);
    return likeliestSource(source, request.givenRecipe().columns, catalogue);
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

SourceBrowser::SourceBrowser(Activity& activity, Document& document)
    : m_activity(activity), m_document(document) {
    connect(&document, &Document::dataChanged, this, [this] {
        const auto& data = m_document.data();
        m_loadedSource = data ? data->source : nullptr;
        if (data)
            m_dataListing = m_listing;
    });
}

std::vector<std::string> SourceBrowser::pickedPaths() const {
    const SourceAddress* address = m_source ? &m_source->address : nullptr;
    if (const auto& data = m_document.data(); !address && data && !data->dataset)
        address = &data->info.source;
    if (!address)
        return {};
    if (address->members.empty()) {
        const bool isWhole = address->file.empty() || address->dataset.starts_with('/');
        return {isWhole ? address->dataset : '/' + address->dataset};
    }
    return address->memberPaths();
}

const RowChoice& SourceBrowser::within() const {
    const auto& data = m_document.data();
    return m_source || !data ? m_recipe.within : data->info.recipe.within;
}

bool SourceBrowser::isApplied() const {
    const auto& data = m_document.data();
    return isSourceLoaded() && data && !data->isReplayed && data->info.recipe == m_recipe;
}

bool SourceBrowser::keepsRuns(const OpenRequest& request) const {
    const auto& own = m_dataListing.catalogue;
    if (!own || request.files.empty())
        return own && own->file.empty();
    // A run file that is open as data would come back as a run.
    return !own->isRunFile && followingFiles(request) == m_dataListing.moreFiles &&
           QFileInfo(QString::fromStdString(request.files.front())).absoluteFilePath() ==
               QString::fromStdString(own->file);
}

void SourceBrowser::open(const OpenRequest& request) {
    m_activity.awaitsCatalogue = true;
    m_activity.lister.start(offering([this, request, opener = m_document.opener()](
                                         Job& job) { return list(request, opener, job); },
                                     retryOf(request)));
    m_activity.reader.abandon();
}

void SourceBrowser::chooseDatasets(const std::vector<std::string>& datasets) {
    if (!m_listing.catalogue || datasets.empty())
        return;
    try {
        SourceAddress address{m_listing.catalogue->file,
                              {},
                              {},
                              m_listing.moreFiles,
                              {.encoding = m_listing.encoding}};
        nameDatasets(address, datasets);
        if (m_source && datasets == pickedPaths())
            address.reading = m_source->address.reading;
        choose(address);
    } catch (const Error& error) {
        emit m_activity.failed(QString::fromUtf8(error.what()));
        emit m_activity.changed();
    }
}

void SourceBrowser::chooseReading(const ReadOptions& reading) {
    if (!m_source)
        return;
    SourceAddress address = m_source->address;
    address.reading = reading;
    choose(address);
}

void SourceBrowser::takeOffer(const ReadOffer& offer) {
    if (const Retry retry = m_retry)
        retry(offer.reading);
}

void SourceBrowser::setRecipe(const Recipe& recipe) {
    if (recipe == m_recipe)
        return;
    m_recipe = recipe;
    m_refusal.clear();
    emit recipeChanged();
}

void SourceBrowser::close() {
    m_activity.lister.abandon();
    m_activity.reader.abandon();
    m_document.setData(nullptr);
    m_document.runs().replace({});
    m_dataListing = {};
    m_activity.awaitsCatalogue = true;
    showListing({});
}

SourceBrowser::Retry SourceBrowser::retryOf(const OpenRequest& request) {
    return [this, request](const ReadOptions& more) {
        OpenRequest again = request;
        again.reading = request.reading.with(more);
        open(again);
    };
}

/// `work`, but a failure that a read option may mend is followed by offered(). Any other failure
/// gets the `standing` offers, if there are any.
Lane::Work SourceBrowser::offering(Lane::Work work, Retry retry, std::vector<ReadOffer> standing) {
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
                emit m_activity.failed(message);
                offer(message, offers, retry);
            };
        }
    };
}

void SourceBrowser::offer(const QString& message, const std::vector<ReadOffer>& offers,
                          Retry retry) {
    m_retry = std::move(retry);
    emit offered(message, offers);
}

/// Runs on the worker, and so touches no member but in the deliveries that it makes.
Delivery SourceBrowser::list(OpenRequest request, const SourceOpener& opener, Job& job) {
    if (std::vector<std::string> files = withShards(request.files); files != request.files) {
        request.folder = request.files.size() == 1 ? request.files.front() : "";
        request.files = std::move(files);
    }
    const auto listingOf = [&](Catalogue catalogue, bool isOutline) {
        return Listing{std::make_shared<const Catalogue>(std::move(catalogue)),
                       followingFiles(request), request.reading.encoding, isOutline};
    };
    const auto publishOutline = [&](Catalogue outline) {
        job.publish([this, early = listingOf(std::move(outline), true)] { showListing(early); });
    };
    const Listing whole =
        listingOf(request.files.empty() ? exampleCatalogue()
                                        : readCatalogue(request.files.front(), job.monitor(),
                                                        publishOutline, request.reading),
                  false);
    if (!whole.catalogue->isRunFile || !request.datasets.empty() || !whole.moreFiles.empty())
        return [this, whole, request] { openListed(whole, request); };

    const std::string file = whole.catalogue->file;
    return
        [this, request, file, reopened = reopenRuns(file, request.reading, opener, job.monitor())] {
            const OpenData& data =
                *std::ranges::find(reopened.runs, reopened.shown, &KeptRun::number)->data;
            m_activity.reader.abandon();
            m_activity.awaitsCatalogue = true;
            showListing({std::make_shared<const Catalogue>(reopened.catalogue),
                         data.info.source.moreFiles, data.info.source.reading.encoding});
            setSource(data.source, request.amended(data.info.recipe));
            emit runsRead(reopened, file);
            emit fileOpened(QString::fromStdString(file));
        };
}

void SourceBrowser::showListing(const Listing& listed) {
    if (std::exchange(m_activity.awaitsCatalogue, false)) {
        if (!m_document.holdsRun())
            m_document.setData(nullptr);
        m_loadedSource.reset();
        setSource(nullptr, {});
    }
    m_listing = listed;
    // The shapes of a large file arrive after its data may have.
    if (const auto& known = m_dataListing.catalogue;
        known && listed.catalogue && !listed.isOutline && known->file == listed.catalogue->file &&
        m_dataListing.moreFiles == listed.moreFiles)
        m_dataListing = listed;
    emit listingChanged();
}

void SourceBrowser::openListed(const Listing& listed, const OpenRequest& request) {
    const auto show = [this, listed, folder = QString::fromStdString(request.folder)] {
        showListing(listed);
        if (!listed.catalogue->file.empty())
            emit fileOpened(folder.isEmpty() ? QString::fromStdString(listed.catalogue->file)
                                             : QFileInfo(folder).canonicalFilePath());
    };
    // Beside a run, a file takes the open one's place only when it has something to show.
    const bool waits = m_activity.awaitsCatalogue && m_document.holdsRun();
    if (!waits) {
        show();
        const bool pickedFromOutline = m_source || m_activity.reader.isBusy();
        if (pickedFromOutline)
            return;
    }
    const std::string advice = waits ? " Your run is kept; close it to look inside this file."
                               : listed.catalogue->entries.size() > 1
                                   ? " Point at an entry in the tree to see what it holds."
                                   : "";
    const auto preview = [=, this](Job& job) -> Delivery {
        std::shared_ptr<const SourcePreview> source;
        try {
            source = previewSource(firstSource(*listed.catalogue, request), job.monitor());
        } catch (const Error& error) {
            if (!offersFor(std::current_exception()).empty())
                throw;
            throw Error(error.what() + advice);
        }
        return [=, this] {
            if (waits)
                show();
            setSource(source, firstRecipe(*source, request));
            if (isSmall(*source))
                emit readyToLoad();
        };
    };
    m_activity.reader.start(offering(preview, retryOf(request)));
}

void SourceBrowser::choose(const SourceAddress& address) {
    // A pick in the old tree outranks a file that is still on its way.
    if (std::exchange(m_activity.awaitsCatalogue, false))
        m_activity.lister.abandon();
    if (m_loadedSource && m_loadedSource->address == address) {
        setSource(m_loadedSource, m_document.data()->info.recipe);
        m_activity.reader.abandon();
        return;
    }
    const auto preview = [this, address](Job& job) -> Delivery {
        const auto source = previewSource(address, job.monitor());
        return [this, source] {
            if (!m_document.holdsRun())
                m_document.setData(nullptr);
            setSource(source, source->suggestion.recipe);
            const bool isExample = source->address.file.empty();
            if (isSmall(*source) && (isExample || !m_document.holdsRun()))
                emit readyToLoad();
        };
    };
    m_activity.reader.start(offering(preview, [this, address](const ReadOptions& more) {
        SourceAddress again = address;
        again.reading = address.reading.with(more);
        choose(again);
    }));
}

void SourceBrowser::setSource(std::shared_ptr<const SourcePreview> source, const Recipe& recipe) {
    m_source = std::move(source);
    m_recipe = recipe;
    m_refusal.clear();
    emit sourceChanged();
}

void SourceBrowser::setRefusal(const QString& refusal) {
    if (std::exchange(m_refusal, refusal) != refusal)
        emit recipeChanged();
}

/// Goes back to the file that the document's runs are of.
void SourceBrowser::returnTo(const std::shared_ptr<const SourcePreview>& source,
                             const Recipe& recipe) {
    const QScopedValueRollback returning(m_isReturning, true);
    if (m_listing.catalogue != m_dataListing.catalogue || m_activity.awaitsCatalogue) {
        m_activity.awaitsCatalogue = false;
        m_activity.lister.abandon();
        m_dataListing.isOutline = false;
        showListing(Listing(m_dataListing));
    }
    if (m_document.data() && m_document.data()->source == source)
        m_loadedSource = source;
    if (source == m_source)
        setRecipe(recipe);
    else
        setSource(source, recipe);
}

} // namespace lloydscope
