#pragma once

#include "app/model/Document.h"
#include "core/analysis/RowField.h"
#include "core/analysis/RowMask.h"
#include "core/kmeans/History.h"
#include "core/kmeans/Run.h"
#include "core/matrix/SavedView.h"
#include "core/texts/Keywords.h"

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

namespace lloydscope {

/// A run's history, and the one iteration or pass of it that every view shows. Use it from one
/// thread. Positions are those of Moment, and before its first lie the steps that show the seeds
/// alone. At those, the moment is the first.
///
/// A long way is wound in slices between events, and a worker labels the rows for a pass. Either
/// way, changed() comes on arrival.
class Timeline : public QObject {
    Q_OBJECT

public:
    explicit Timeline(Scheduler& scheduler);

    const History& history() const { return m_target.history(); }
    /// Holds nothing before the first iteration, or while a run without history is under way.
    const Snapshot& snapshot() const { return m_pass > 0 ? *m_ofPass : *m_snapshot; }
    /// The same for views, which may outlive the timeline. It is wound in place, so it is not for
    /// other threads: they take the moment.
    std::shared_ptr<const Snapshot> sharedSnapshot() const {
        return m_pass > 0 ? m_ofPass : m_snapshot;
    }
    Moment moment() const;
    /// 0 at a pass.
    int iteration() const { return snapshot().iteration; }
    /// 0 at an iteration.
    int pass() const { return m_pass; }
    int position() const;
    /// How many seeds are shown alone; none from the first pass or iteration on.
    std::optional<int> seedsChosen() const;
    int iterations() const { return history().iterations(); }
    /// How far the centroids have gone toward those of the next iteration, from 0 to 1.
    double glide() const { return m_glide; }
    bool isPlaying() const { return m_playback.isActive(); }
    bool isWinding() const { return m_winding.isActive(); }
    bool isLabelling() const { return m_targetPass > 0 && m_targetPass != m_pass; }
    /// The rows that a pass labels; null if they are not at hand.
    const std::shared_ptr<const Dataset>& dataset() const { return m_dataset; }
    /// Its matrix, or one without rows.
    Matrix rows() const { return m_dataset ? m_dataset->matrix.view() : Matrix(); }
    void setDataset(std::shared_ptr<const Dataset> dataset) { m_dataset = std::move(dataset); }

    /// Forgets the run.
    void clear();
    /// Has a run that has yet to come stay at its first iteration, until it is sent elsewhere.
    void holdAtStart() { m_isHeld = true; }
    /// The last of these steps shows all seeds, and each before it one fewer.
    void setSeedSteps(int steps);
    /// Takes a longer history of the same run. If its end was shown, its new end is.
    void extend(History history);
    /// The same for a run that has ended.
    void complete(const std::shared_ptr<const Run>& run);

    /// Stops playing and goes to the nearest position that exists, if the history can step.
    void show(int position);
    /// One position, or half of one, forward for 1 and back for -1.
    void step(int direction);
    /// Whether moving the centroids and assigning the rows are steps of their own.
    void setHalfSteps(bool halfSteps);
    /// Playing from the last iteration starts over, and playing stops there.
    void setPlaying(bool playing);
    /// Stops playing and labelling, and finishes winding at once.
    void rest();

signals:
    /// What follows belongs to another run.
    void cleared();
    /// The history, the snapshot or both.
    void changed();
    void glided(double share);
    void playingChanged(bool playing);
    /// The pass whose labels are awaited, or 0 once none is.
    void labelling(int pass);
    /// A pass could not be labelled, so what was shown stays.
    void failed(const QString& message);

private:
    int firstPosition() const { return m_target.firstPosition() - m_seedSteps; }
    int targetPosition() const;
    bool showsEnd() const { return targetPosition() == iterations() && m_targetPass == 0; }
    void take(Moment longer);
    void goTo(int position, double glide = 0);
    void aimAtPass(int pass);
    void label();
    void wind();
    void arrive();
    void setGlide(double share);
    void play();

    /// Where the snapshot is, or is going.
    Moment m_target;
    std::shared_ptr<Snapshot> m_snapshot = std::make_shared<Snapshot>();
    /// While these are not 0, they go before the iterations of the two above.
    int m_targetPass = 0;
    int m_pass = 0;
    std::shared_ptr<const Snapshot> m_ofPass;
    int m_seedSteps = 0;
    /// By how many steps the target, and what is shown, lie before the run's first.
    int m_targetLead = 0;
    int m_lead = 0;
    bool m_isHeld = false;
    std::shared_ptr<const Dataset> m_dataset;
    double m_glide = 0;
    double m_glideOnArrival = 0;
    bool m_halfSteps = false;
    QTimer m_winding;
    QTimer m_playback;
    QElapsedTimer m_sinceArrival;
    Lane m_labeller;
};

/// What the picture shows. It outlasts the data, so that another recipe for the same source keeps
/// it, and the choosers go back to it if a job fails.
struct PictureContent {
    /// That of the fields.
    SourceInfo source = {};
    /// The path of the matrix that lends its values; empty for the data's own source.
    std::string values = {};
    ViewChoice view = {};
    std::optional<RowField> colour = {};
    /// What colours the rows, or is about to. It is not `colour` for an image without clusters.
    std::optional<RowField> colouredBy = {};

    /// As SavedView::show spells the kind of view.
    const char* viewName() const;
    void describe(SavedView& saved) const;
    /// Takes those of the saved choices that are among the `fields` of `other`.
    void restore(const SavedView& saved, const SourceInfo& other,
                 const std::vector<RowField>& fields);
    /// Keeps the choices that have a namesake among the `fields` of `other`.
    void carryOver(const SourceInfo& other, const std::vector<RowField>& fields);
};

/// What the user looks at in a document. All views show the same, and none asks another.
class ViewState : public QObject {
    Q_OBJECT

public:
    /// Make it before whatever else listens to the document.
    ViewState(Scheduler& scheduler, Document& document);

    Timeline& timeline() { return m_timeline; }
    const Timeline& timeline() const { return m_timeline; }
    PictureContent& picture() { return m_picture; }
    std::optional<int> cluster() const { return m_cluster; }
    /// Like the selection, it is of the data's matrix.
    std::optional<std::int64_t> row() const { return m_row; }
    /// Null for no rows.
    const std::shared_ptr<const RowMask>& selection() const { return m_selection; }
    /// Where views get values about the rows. Null unless the data's source is at hand.
    const std::shared_ptr<const DatasetOrigin>& origin() const { return m_origin; }
    /// What the user has chosen to compare the run with, as SavedView spells it; may be empty.
    const QString& comparedWith() const { return m_comparedWith; }

    /// Of the run shown; empty until they are known, and without texts.
    const Keywords& keywords() const { return m_keywords; }

    /// The labels whose markers are looked at: the timeline's, or else the annotation's groups.
    Moment tested() const { return m_testedGroups.value_or(m_timeline.moment()); }
    bool testsGroups() const { return m_testedGroups.has_value(); }

    void testGroups(std::optional<Moment> groups);
    void setKeywords(Keywords keywords);
    void chooseCluster(std::optional<int> cluster);
    void pickRow(std::optional<std::int64_t> row);
    void select(std::shared_ptr<const RowMask> rows);
    void setOrigin(std::shared_ptr<const DatasetOrigin> origin);
    void compareWith(const QString& key);
    /// For data that has just come. What that lacks stays as it is.
    void restore(const SavedView& saved);

signals:
    void clusterChanged();
    void rowChanged();
    void selectionChanged();
    void originChanged();
    void keywordsChanged();
    void comparedWithChanged();
    /// tested() is of other groups. It also changes with the timeline.
    void testedChanged();
    /// The picture is to be coloured by the user's own annotation.
    void annotationWanted();
    /// The picture is to take this view, as soon as its values have been read.
    void restoring(const lloydscope::SavedView& saved);

private:
    Timeline m_timeline;
    PictureContent m_picture;
    std::optional<int> m_cluster;
    std::optional<std::int64_t> m_row;
    std::shared_ptr<const RowMask> m_selection;
    std::shared_ptr<const DatasetOrigin> m_origin;
    QString m_comparedWith;
    Keywords m_keywords;
    std::optional<Moment> m_testedGroups;
};

} // namespace lloydscope
