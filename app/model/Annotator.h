#pragma once

#include "app/model/UndoStack.h"
#include "app/model/ViewState.h"

namespace lloydscope {

/// The commands that name clusters and rows, and so make the annotation. The list of runs keeps
/// what they make. Each is one edit to undo, and does nothing while a run is under way.
class Annotator : public QObject {
    Q_OBJECT

public:
    Annotator(Document& document, ViewState& viewState, UndoStack& undoStack);

    /// That of the data's rows. Null unless some have a name.
    const std::shared_ptr<const OwnAnnotation>& annotation() const { return m_annotation; }
    /// The matrix rows of one of its groups or, for -1, those in none. Null if there are none.
    std::shared_ptr<const RowMask> rowsOf(int group) const;

    // These act on the run shown, at the iteration shown. An empty name takes a name away.

    void nameCluster(int cluster, const QString& name);
    /// Gives these names to those clusters that have none. `title` is the edit's.
    void addNames(ClusterNames more, const QString& title);
    /// Gives the rows their clusters' names again, where another run has replaced those.
    void applyNames();
    /// Whole clusters get the name too, which merges them. It needs only some run in the list.
    void nameSelection(const QString& name);
    /// For a deeper run whose parent is in the list. Its clusters without a name are called after
    /// the parent's, and the rows in no group after their clusters in the runs above.
    void fold();

    /// A name that another group has merges the two. Clusters of the old name follow, in all runs.
    void renameGroup(int group, const QString& name);
    void recolourGroup(int group, Rgb colour);
    void renameAnnotation(const QString& name);

    /// Those of namesByOverlap() that would tell the user something new about a run with `names`.
    static ClusterNames worthCarrying(ClusterNames found, const ClusterNames& names, bool isDeeper);

signals:
    void changed();
    /// Naming clusters has left so many of their rows with a finer name.
    void spared(std::int64_t rows);

private:
    /// By the run's number.
    using NamesOfRuns = std::map<int, ClusterNames>;

    bool hasClusters();
    bool hasGroup(int group) const;
    OwnAnnotation draft() const;
    void setNames(const QString& title, const ClusterNames& before, const ClusterNames& after);
    void commit(const QString& title, OwnAnnotation edited, const NamesOfRuns& names = {});
    void follow();

    Document& m_document;
    ViewState& m_viewState;
    UndoStack& m_undoStack;
    std::shared_ptr<const OwnAnnotation> m_annotation;
};

} // namespace lloydscope
