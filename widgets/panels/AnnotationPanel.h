#pragma once

#include "core/matrix/OwnAnnotation.h"
#include "widgets/Controls.h"

#include <QComboBox>

class QTableView;

namespace lloydscope {

/// The groups of the user's own annotation, and the commands that make it. Hidden without one.
class AnnotationPanel : public QWidget {
    Q_OBJECT

public:
    AnnotationPanel();

    QAction* const undoAction = makeAction(this, "undo", tr("&Undo"), QKeySequence::Undo);
    QAction* const redoAction =
        makeAction(this, "redo", tr("Re&do"), Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
    QAction* const nameAction =
        makeAction(this, "name", tr("&Name the Cluster or Selection"), Qt::CTRL | Qt::Key_N);
    QAction* const carryAction = makeAction(this, "carryNames", tr("Carry the Names to &This Run"));
    QAction* const applyAction = makeAction(this, "applyNames", tr("&Apply This Run's Names"));
    QAction* const foldAction = makeAction(this, "foldRun", tr("&Fold into the Parent Run"));
    /// For the page of markers, which takes it over: the clusters, or else the groups.
    QComboBox* const markerGroups = named(new QComboBox, "markersOf", tr("Markers of"));

    /// May be null. It must be set again when the theme changes.
    void setAnnotation(std::shared_ptr<const OwnAnnotation> annotation);
    /// Takes the mark off the group that was clicked.
    void unmark();
    /// Asks for a name for so many rows, and returns at once.
    QDialog* askForGroup(std::int64_t rows, const std::function<void(const QString&)>& use);

signals:
    /// -1 stands for the rows that are in none.
    void groupChosen(int group);
    /// An empty name removes the group.
    void groupRenamed(int group, const QString& name);
    void groupRecoloured(int group, QRgb colour);
    void renamed(const QString& name);
    void colouringRequested();

private:
    class Model;

    void addGroupActions();
    void askForColour();
    /// A line of the table, or -1.
    int marked() const;

    Model* m_model;
    QTableView* m_table;
};

} // namespace lloydscope
