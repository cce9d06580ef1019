#pragma once

#include "app/model/SourceBrowser.h"
#include "app/model/ViewState.h"

namespace lloydscope {

/// The commands that read data into the document: for the browser's source and recipe, or for a
/// run of the list, to whose source and recipe the browser then goes.
class Loader : public QObject {
    Q_OBJECT

public:
    Loader(Activity& activity, Document& document, SourceBrowser& browser, ViewState& viewState);

    /// Is asked before data is read that would end the list of runs, and calls `proceed` at once,
    /// later or never.
    using Guard = std::function<void(const std::function<void()>& proceed)>;
    void setGuard(Guard guard) { m_guard = std::move(guard); }

    /// Loads the source by the recipe, unless that has been done.
    void applyRecipe();
    /// Applies the recipe first, and replaces a run that is under way.
    void startRun(const Options& options);
    /// Labels the source with a saved run's centroids. Of the recipe, only `where` counts.
    void labelWith(const QString& runFile, const Options& options);
    /// Adds a table's columns to the source, in place of any that were added before. Its data and
    /// runs stay.
    void annotate(const QString& file);
    /// Takes the recipe's `within` away, and applies it.
    void useAllRows();

    // These do nothing while a run is under way.

    /// Goes to a run of the list, with its data, source and recipe.
    void showRun(int number);
    /// If it is shown, its parent or else the one shown before takes its place.
    void removeRun(int number);
    /// Puts the run of a run file on the same source into the list, and shows it.
    void addSavedRun(const QString& file);
    /// Prepares and clusters the rows of a cluster in the iteration shown, or else of the
    /// selection. K is cut to their number.
    void goDeeper(std::optional<int> cluster, Options options);
    /// Says where the source of a saved run is now. It must give the same matrix, if it is read
    /// with `more` options.
    void locateSource(const QString& file, const ReadOptions& more = {});

signals:
    /// The recipe could not be applied to the source, which stays open.
    void refused(const QString& message);
    /// labelWith() has arrived.
    void labelled();
    /// The run came from a run file.
    void runReopened();
    /// That was a workspace. Follows runReopened().
    void viewReopened(const lloydscope::SavedView& view);
    /// showRun() has arrived.
    void runRecalled();
    /// locateSource() has arrived. Follows runRecalled().
    void sourceLocated();
    /// goDeeper() has found its rows, and reads them for a run with this K.
    void wentDeeper(int k);

private:
    void guarded(const std::function<void()>& read);
    void load(const std::optional<Options>& thenRun,
              const std::shared_ptr<const DatasetInfo>& withinOf);
    void adopt(const Reopened& reopened, const std::string& file);
    void recall(int number);
    void offerToReadSource();

    Activity& m_activity;
    Document& m_document;
    SourceBrowser& m_browser;
    ViewState& m_viewState;
    Guard m_guard;
    /// A dataset for which the row numbers of the recipe's `within` are right; or null.
    std::shared_ptr<const DatasetInfo> m_withinOf;
};

} // namespace lloydscope
