#pragma once

#include "app/model/Document.h"
#include "core/matrix/Recipe.h"
#include "core/matrix/SourceInfo.h"

namespace lloydscope {

/// What to open, and how far the window is to choose for the user.
struct OpenRequest {
    /// Several make one matrix. With none, `datasets` names an example.
    std::vector<std::string> files;
    /// Several, of one group, are combined as columns. With none, the likeliest matrix is taken, or
    /// a run file brings back its run.
    std::vector<std::string> datasets = {};
    ReadOptions reading = {};
    /// The parts of a recipe that are given. They replace those of the suggested one or a run
    /// file's.
    std::vector<std::pair<std::string Recipe::*, std::string>> recipeParts = {};
    /// The folder that was named, once its shards are the files.
    std::string folder = {};

    Recipe amended(Recipe recipe) const {
        for (const auto& [part, value] : recipeParts)
            recipe.*part = part == &Recipe::prepare && value == "none" ? "" : value;
        return recipe;
    }

    /// As suggestRecipe() takes them, where an empty part would be left open.
    Recipe givenRecipe() const {
        Recipe recipe;
        for (const auto& [part, value] : recipeParts) {
            recipe.*part = !value.empty()             ? value
                           : part == &Recipe::prepare ? "none"
                           : part == &Recipe::columns ? ":"
                                                      : "";
        }
        return recipe;
    }
};

/// A file as it has been listed.
struct Listing {
    /// Null while nothing is open. The examples are a catalogue with an empty file name.
    std::shared_ptr<const Catalogue> catalogue;
    /// The files whose rows follow those of the catalogue's.
    std::vector<std::string> moreFiles;
    std::string encoding = {};
    /// Whether the catalogue has only paths, since its listing has not ended.
    bool isOutline = false;
};

/// The open file, the source that is picked in it, and the recipe by which the next run will read
/// that. Browsing drops the document's data only if that has no run.
class SourceBrowser : public QObject {
    Q_OBJECT

public:
    SourceBrowser(Activity& activity, Document& document);

    const Listing& listing() const { return m_listing; }
    /// What the next run will read, or null.
    const std::shared_ptr<const SourcePreview>& source() const { return m_source; }
    /// The catalogue's paths for that, or for the dataset of a run that has come without it.
    std::vector<std::string> pickedPaths() const;
    const Recipe& recipe() const { return m_recipe; }
    /// Why that recipe could not be applied; else empty.
    const QString& refusal() const { return m_refusal; }
    /// The rows that the next run is confined to or, without a source, that the data is.
    const RowChoice& within() const;

    /// Whether the document's data was read from source().
    bool isSourceLoaded() const { return m_source && m_source == m_loadedSource; }
    /// Whether it was read by recipe(), too.
    bool isApplied() const;
    /// Whether the source changes because a run of the list, or its rows, have been asked for.
    bool isReturning() const { return m_isReturning; }
    /// Whether the request is for the source that the runs are of, so that they would stay.
    bool keepsRuns(const OpenRequest& request) const;

    /// Lists a file and previews a source in it.
    void open(const OpenRequest& request);
    /// Previews other datasets of the open catalogue.
    void chooseDatasets(const std::vector<std::string>& datasets);
    /// Previews the source, read in another way.
    void chooseReading(const ReadOptions& reading);
    /// Tries again what has failed or found no source, with one of the offers that came of that.
    void takeOffer(const ReadOffer& offer);
    void setRecipe(const Recipe& recipe);
    /// Empties the document, too.
    void close();

signals:
    /// A file has turned out to be readable; `file` is absolute.
    void fileOpened(const QString& file);
    void listingChanged();
    /// The recipe changes with it.
    void sourceChanged();
    /// The recipe or its refusal.
    void recipeChanged();
    /// Follows a failure, or the arrival of a run whose source cannot be read.
    void offered(const QString& message, const std::vector<lloydscope::ReadOffer>& offers);
    /// The new source is so small that it is to be loaded without being asked for.
    void readyToLoad();
    /// The file was a run file. The listing, the source and the recipe are now those of its run.
    void runsRead(const lloydscope::Reopened& reopened, const std::string& file);

private:
    /// The loader takes the browser to the source of a run, and makes the same offers.
    friend class Loader;

    /// Opens a file again, with these options added.
    using Retry = std::function<void(const ReadOptions& more)>;

    Retry retryOf(const OpenRequest& request);
    Lane::Work offering(Lane::Work work, Retry retry, std::vector<ReadOffer> standing = {});
    void offer(const QString& message, const std::vector<ReadOffer>& offers, Retry retry);
    Delivery list(OpenRequest request, const SourceOpener& opener, Job& job);
    void showListing(const Listing& listed);
    void openListed(const Listing& listed, const OpenRequest& request);
    void choose(const SourceAddress& address);
    void setSource(std::shared_ptr<const SourcePreview> source, const Recipe& recipe);
    void setRefusal(const QString& refusal);
    void setDataListing(const Listing& listed) { m_dataListing = listed; }
    void returnTo(const std::shared_ptr<const SourcePreview>& source, const Recipe& recipe);

    Activity& m_activity;
    Document& m_document;
    Listing m_listing;
    std::shared_ptr<const SourcePreview> m_source;
    Recipe m_recipe;
    QString m_refusal;
    /// What the last offers were for.
    Retry m_retry;
    /// What the document's data was read from; null if that is not in the open catalogue.
    std::shared_ptr<const SourcePreview> m_loadedSource;
    /// That of the file which the data and the runs are of.
    Listing m_dataListing;
    bool m_isReturning = false;
};

} // namespace lloydscope
