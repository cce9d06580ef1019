#pragma once

#include "app/jobs/Exporter.h"

class QAction;

namespace lloydscope {

class CompareWiring;
class Inspector;
class Workbench;

/// Saves the runs and the view, brings the view back, asks for a source that is lost, and asks
/// before runs that are not saved go.
class WorkspaceWiring : public QObject {
    Q_OBJECT

public:
    /// The arguments must outlive it.
    WorkspaceWiring(Session& session, Exporter& exporter, Workbench& bench, Inspector& inspector,
                    CompareWiring& comparison);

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

    Session& m_session;
    Exporter& m_exporter;
    Workbench& m_bench;
    Inspector& m_inspector;
    CompareWiring& m_comparison;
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

} // namespace lloydscope
