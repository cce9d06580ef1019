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
    SourceAddress address{catalogue.file, {}, {}, followingFiles(request), request.featureAxis};
    if (!request.datasets.empty())
        nameDatasets(address, request.datasets);
    else if (const CatalogueEntry* entry = entryToTry(catalogue))
        address.dataset = entry->path;
    else
        throw Error(catalogue.file + " has no matrix of numbers.");
    return address;
}

Recipe amended(Recipe recipe, const OpenRequest& request) {
    if (request.amend)
        request.amend(recipe);
    return recipe;
}

} // namespace

void Session::open(const OpenRequest& request) {
    m_awaitsCatalogue = true;
    m_lister.start([this, request](Job& job) { return list(request, job); });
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
        SourceAddress address{m_catalogue->file, {}, {}, m_moreFiles};
        nameDatasets(address, datasets);
        choose(address);
    } catch (const Error& error) {
        emit failed(QString::fromUtf8(error.what()));
        emit activityChanged();
    }
}

void Session::chooseFeatureAxis(int axis) {
    if (!m_source)
        return;
    SourceAddress address = m_source->address;
    address.featureAxis = std::to_string(axis);
    choose(address);
}

void Session::close() {
    m_lister.abandon();
    m_reader.abandon();
    setData(nullptr);
    m_awaitsCatalogue = true;
    showListing({}, false);
}

/// Runs on the worker, and so touches no member but in the deliveries that it makes.
Delivery Session::list(const OpenRequest& request, Job& job) {
    const auto listing = [&](Catalogue catalogue) {
        return Listing{std::make_shared<const Catalogue>(std::move(catalogue)),
                       followingFiles(request)};
    };
    const auto publishOutline = [&](Catalogue outline) {
        job.publish([this, early = listing(std::move(outline))] { showListing(early, true); });
    };
    const Listing whole =
        listing(request.files.empty()
                    ? exampleCatalogue()
                    : readCatalogue(request.files.front(), job.monitor(), publishOutline));
    if (!whole.catalogue->isRunFile || !request.datasets.empty() || !whole.moreFiles.empty())
        return [this, whole, request] { openListed(whole, request); };

    const std::string file = whole.catalogue->file;
    const auto reopened = std::make_shared<ReopenedRun>(reopenRun(file, job.monitor()));
    return [this, reopened, request, file] {
        m_reader.abandon();
        const DatasetInfo& info = reopened->data.info;
        m_awaitsCatalogue = true;
        showListing({std::make_shared<const Catalogue>(std::move(reopened->catalogue)),
                     info.source.moreFiles},
                    false);
        setSource(reopened->source, amended(info.recipe, request));
        adopt(std::move(*reopened), false);
        emit fileOpened(QString::fromStdString(file));
    };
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
    m_hasOutline = isOutline;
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
    m_reader.start([=, this](Job& job) -> Delivery {
        std::shared_ptr<const SourcePreview> source;
        try {
            source = std::make_shared<const SourcePreview>(
                previewSource(firstSource(*listing.catalogue, request), job.monitor()));
        } catch (const Error& error) {
            throw Error(error.what() + advice);
        }
        return [=, this] {
            if (waits)
                show();
            setSource(source, amended(source->suggestion.recipe, request));
            if (source->isSmall)
                applyRecipe();
        };
    });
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
    m_reader.start([this, address](Job& job) -> Delivery {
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
    });
}

void Session::setSource(std::shared_ptr<const SourcePreview> source, const Recipe& recipe) {
    m_source = std::move(source);
    m_recipe = recipe;
    m_refusal.clear();
    emit sourceChanged();
}

} // namespace lloydscope
