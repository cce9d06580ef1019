#pragma once

#include "core/analysis/Updates.h"
#include "core/kmeans/Options.h"
#include "widgets/drawing/Chart.h"

namespace lloydscope {

/// A place in the film of a run.
struct FilmStep {
    /// As Moment counts them. The steps of the seeds come before its first.
    int position = 1;
    /// Whether the centroids have gone on to those of the next position, and the rows have not.
    bool isHalfway = false;
};

/// The film of a run, without its picture: the steps, and the words and curves for each. The window
/// and the exported film both follow it. A copy may go to another thread.
struct Storyboard {
    History history;
    Options options;
    std::int64_t rows = 0;
    /// How many steps show the seeds alone.
    int seedSteps = 0;
    /// Whether those shade the rows by their chance to be the next seed.
    bool shadesRows = false;
    /// One per iteration; null while they are not known.
    std::shared_ptr<const std::vector<Update>> updates;
    bool hasHalfSteps = false;

    /// What seedSteps should be: one for each seed where few were drawn in turn, else one for all,
    /// and none where the history does not begin with seeds.
    int countSeedSteps() const;
    int firstPosition() const { return firstOfRun() - seedSteps; }
    /// None from the run's first pass or iteration on.
    std::optional<int> seedsChosen(int position) const;
    /// Whether the run's improvements are all repairs, and none comes from a search.
    bool onlyRepairs() const { return !options.refine && options.restarts == 1; }
    /// None where it is not known.
    std::optional<double> inertia(FilmStep step) const;

    // These two need a history with an iteration.

    /// "Iteration 3 of 14".
    QString title(FilmStep step) const;
    /// What has just happened, in a line.
    QString narration(FilmStep step) const;

    /// One value for each iteration, with the cursor at `step`.
    Chart chart(const QString& name, std::vector<QPointF> points, FilmStep step) const;
    Chart movesChart(FilmStep step) const;
    /// With half-steps, an update lies half an iteration before its assignment.
    Chart inertiaChart(FilmStep step) const;

private:
    int firstOfRun() const { return history.canStep() ? 1 - history.passes() : 1; }
    QString tellSeeds(int chosen) const;
    /// These begin in lower case, and have no full stop.
    QString tellUpdate(int iteration) const;
    QString tellAssignment(int iteration) const;
};

} // namespace lloydscope
