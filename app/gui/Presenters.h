#pragma once

#include "app/model/Annotator.h"
#include "app/model/Curator.h"
#include "app/model/Exporter.h"
#include "app/model/Mapper.h"
#include "app/model/Sweeper.h"
#include "widgets/Workbench.h"

class QFileDialog;
class QMenu;

// A presenter connects one feature's widgets to the model. Its Parts name all that it may use, and
// must outlive it. Presenters that nothing calls are known only to their own files.
namespace lloydscope {

class ExportCommands;

class Presenter : public QObject {
public:
    /// Whether its views have all that they are waiting for. The lanes below it count.
    virtual bool isSettled() const;
};

/// For a lane whose failures go to the banner.
Lane::OnFailure showIn(Banner& banner);
/// Dismisses the banner, and shows there the Error that `command` may throw.
void attempt(Banner& banner, const std::function<void()>& command);

/// The dataset's path, or the datasets that are combined.
QString datasetName(const SourceAddress& source);

/// The path to suggest for a new file: the source's name with this ending, in `folder` or else
/// beside the source.
QString suggestedFile(const SourceAddress& source, const QString& ending,
                      const QString& folder = {});

/// Keeps the picture and the table at the timeline's step, and serves the
/// picture's gestures. Make it before whatever else listens to the timeline.
struct PictureParts {
    Scheduler& scheduler;
    const Activity& activity;
    Document& document;
    ViewState& viewState;
    const Curator& curator;
    PicturePanel& picturePanel;
    ClusterPanel& clusterPanel;
    RunPanel& runPanel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const PictureParts& parts);

/// Serves the transport, and keeps the curves and the narration at the timeline's step.
struct TimelineParts {
    Scheduler& scheduler;
    const Document& document;
    Timeline& timeline;
    const PictureContent& content;
    TimelinePanel& panel;
    const PictureView& pictureView;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const TimelineParts& parts);

/// Reads the values that Show, Colour and Values from ask for, and sets the view state's origin.
struct FieldParts {
    Scheduler& scheduler;
    const Document& document;
    const SourceBrowser& browser;
    ViewState& viewState;
    const Annotator& annotator;
    Mapper& mapper;
    PicturePanel& picturePanel;
    ClusterPanel& clusterPanel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const FieldParts& parts);

/// Shows how far the map has come, asks for its settings, and keeps apart the colours of clusters
/// that lie side by side on a map.
struct MapParts {
    Scheduler& scheduler;
    Document& document;
    Mapper& mapper;
    PicturePanel& picturePanel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const MapParts& parts);

/// Fills the table of clusters, the details under it and the flows. Only what is in sight is
/// worked out, and nothing during a run, which it would slow down.
struct ClusterParts {
    Scheduler& scheduler;
    const Activity& activity;
    Document& document;
    ViewState& viewState;
    Workbench& bench;
    ClusterPanel& clusterPanel;
    PicturePanel& picturePanel;
    TimelinePanel& timelinePanel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const ClusterParts& parts);

/// Reads the texts and images that views ask for, and finds the clusters' keywords. It fills the
/// menu with the annotations that can be the rows' text.
struct TextParts {
    Scheduler& scheduler;
    const Activity& activity;
    Document& document;
    ViewState& viewState;
    Annotator& annotator;
    Workbench& bench;
    QMenu& textMenu;
    QAction& adoptAction;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const TextParts& parts);

/// Lists the rows in view in the table under the picture, and serves the commands that find, keep
/// and drop rows.
struct RowParts {
    Scheduler& scheduler;
    const Activity& activity;
    const Document& document;
    const SourceBrowser& browser;
    ViewState& viewState;
    UndoStack& undoStack;
    Curator& curator;
    Workbench& bench;
    RowTable& table;
    RowBar& bar;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const RowParts& parts);

/// Shows the user's own annotation, and serves the commands that make it, and Undo and Redo.
struct AnnotationParts {
    Scheduler& scheduler;
    const Activity& activity;
    const Document& document;
    Loader& loader;
    ViewState& viewState;
    UndoStack& undoStack;
    Annotator& annotator;
    Workbench& bench;
    AnnotationPanel& panel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const AnnotationParts& parts);

/// Shows a sweep over K in its dialog, and runs the K that is picked from the curves. A sweep
/// keeps only scores: with the same options, the run comes out the same again.
struct SweepParts {
    const Document& document;
    Sweeper& sweeper;
    RunPanel& runPanel;
};
std::unique_ptr<Presenter> present(const SweepParts& parts);

/// Keeps the preview, the choice of page, its caption and the warnings up to date.
struct PreviewParts {
    const Activity& activity;
    const Document& document;
    SourceBrowser& browser;
    Loader& loader;
    const Exporter& exporter;
    Workbench& bench;
    PreviewPanel& previewPanel;
    PicturePanel& picturePanel;
    RunPanel& runPanel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const PreviewParts& parts);

/// Shows the list of runs, and serves the ways into a run's rows and out again.
struct RunListParts {
    const Activity& activity;
    Document& document;
    const SourceBrowser& browser;
    Loader& loader;
    ViewState& viewState;
    Workbench& bench;
    RunListPanel& runListPanel;
    RunPanel& runPanel;
    ComparePanel& comparePanel;
    Banner& banner;
    QAction& deeperAction;
    QAction& backAction;
};
std::unique_ptr<Presenter> present(const RunListParts& parts);

/// In the order of the list, but with each run right under the one that it lies within.
QList<RunEntry> entriesOf(const RunList& list);

/// Keeps the Compare page on the run shown, while it is in sight. Its pictures take their axes from
/// the main one, and all three share one view.
struct CompareParts {
    Scheduler& scheduler;
    const Document& document;
    ViewState& viewState;
    const Annotator& annotator;
    const Workbench& bench;
    ComparePanel& comparePanel;
    PicturePanel& picturePanel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const CompareParts& parts);

/// Keeps the Markers page on the iteration shown, while it is in sight.
struct MarkerParts {
    Scheduler& scheduler;
    const Activity& activity;
    const Document& document;
    ViewState& viewState;
    Workbench& bench;
    MarkerPanel& panel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const MarkerParts& parts);

/// Adds a command for each of exportFormats(), and for the selection, the profile and the
/// comparison. The action for the format "labels" is "exportLabels".
struct ExportParts {
    const Activity& activity;
    const Document& document;
    ViewState& viewState;
    const Curator& curator;
    const Annotator& annotator;
    const Mapper& mapper;
    Exporter& exporter;
    ExportCommands& commands;
    QAction& keptAction;
    const Excerpts& excerpts;
    const ClusterProfilePanel& profilePanel;
    const ComparePanel& comparePanel;
    const MarkerPanel& markerPanel;
};
std::unique_ptr<Presenter> present(const ExportParts& parts);

/// Adds the commands that export the picture, a figure, frames and the film, and copies the
/// picture.
struct FigureParts {
    Scheduler& scheduler;
    const Document& document;
    ViewState& viewState;
    Exporter& exporter;
    ExportCommands& commands;
    QAction& copyAction;
    const PictureView& pictureView;
    const ClusterProfilePanel& profilePanel;
    const SpectraView& spectraView;
    const TimelinePanel& timelinePanel;
    const MarkerPanel& markerPanel;
    Banner& banner;
};
std::unique_ptr<Presenter> present(const FigureParts& parts);

struct WorkspaceParts {
    const Document& document;
    const SourceBrowser& browser;
    Loader& loader;
    ViewState& viewState;
    Curator& curator;
    Exporter& exporter;
    Workbench& bench;
    PicturePanel& picturePanel;
    RunListPanel& runListPanel;
    Banner& banner;
};

/// Saves the runs and the view, brings the view back, asks for a source that is lost, and asks
/// before runs that are not saved go.
class WorkspacePresenter : public QObject, private WorkspaceParts {
public:
    explicit WorkspacePresenter(const WorkspaceParts& parts);

    /// For a menu.
    QAction* saveAction() const { return m_save; }
    QAction* saveAsAction() const { return m_saveAs; }

    /// Whether dropping the runs would lose any work.
    bool hasUnsavedWork() const;
    /// Calls `proceed` at once if nothing is unsaved, and otherwise once the user has saved the
    /// runs or given them up; perhaps never.
    void whenSafe(const std::function<void()>& proceed);
    /// Calls `then` when the export under way has ended, unless that fails or is cancelled. It
    /// takes the place of whatever has been waiting for that.
    void afterExport(std::function<void()> then) { m_afterExport = std::move(then); }

private:
    SavedView view() const;
    void restore(const SavedView& view);
    /// `then` follows only a save that has worked.
    void save(bool asksWhere, const std::function<void()>& then = {});
    void write(const QString& file, const std::function<void()>& then);
    void askForSource();
    void showState();

    QAction* m_save;
    QAction* m_saveAs;
    std::function<void()> m_afterExport;
    /// Whether the export that is ending has written its file.
    bool m_hasExported = false;
    /// The list's revision when the user last agreed to let it go.
    std::optional<std::uint64_t> m_givenUp;
    /// A run's number and its saved view, of which a preview can show only a part.
    std::optional<std::pair<int, SavedView>> m_awaitsSource;
};

struct FileParts {
    Scheduler& scheduler;
    Activity& activity;
    SourceBrowser& browser;
    Loader& loader;
    WorkspacePresenter& workspace;
    WelcomePage& welcome;
    const RunPanel& runPanel;
    Banner& banner;
};

/// The ways to a file: the welcome page, the recent files and the dialogs that open one.
class FilePresenter : public QObject, private FileParts {
public:
    explicit FilePresenter(const FileParts& parts);

    void askForFile();
    /// For a folder of shards.
    void askForFolder();
    void askForAnnotations();
    /// As openFiles(), but a table that fits the source may be added to it as annotations.
    void dropFiles(const QStringList& files);
    /// Asks for a run file, and labels the source with its centroids.
    void askForModel();
    /// Asks for a run file, and puts its run into the list.
    void askForSavedRun();
    /// These ask first, if runs that are not saved would go.
    void openFile(const QString& file);
    /// As one matrix.
    void openFiles(const QStringList& files);
    void openExample(const QString& name);
    void closeFile();
    void forgetRecentFiles();

private:
    QFileDialog* openDialog(const QString& title, const QStringList& filters);
    void askForRunFile(const QString& title, const std::function<void(const QString&)>& use);
    void showOffers(const QString& message, const std::vector<ReadOffer>& offers);
    void open(const OpenRequest& request);

    Lane m_sketcher{scheduler};
};

} // namespace lloydscope
