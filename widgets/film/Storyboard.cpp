#include "widgets/film/Storyboard.h"

#include "core/kmeans/Lloyd.h"
#include "widgets/Texts.h"

#include <QObject>

#include <cmath>

namespace lloydscope {
namespace {

/// Watching more of them come one by one would only be a wait.
constexpr int mostSeedsInTurn = 64;

QString asSentence(QString text) {
    text[0] = text[0].toUpper();
    return text + '.';
}

QString tellInertia(std::optional<double> before, std::optional<double> after) {
    if (!after)
        return {};
    if (!before)
        return QObject::tr(" The inertia is %1.").arg(fiveDigits(*after));
    if (*before == *after)
        return QObject::tr(" The inertia stays at %1.").arg(fiveDigits(*after));
    return (*after < *before ? QObject::tr(" The inertia fell by %1 to %2.")
                             : QObject::tr(" The inertia rose by %1 to %2."))
        .arg(roughNumber(std::abs(*before - *after)), fiveDigits(*after));
}

} // namespace

int Storyboard::countSeedSteps() const {
    const bool isTrained =
        (options.sample > 0 && options.sample < rows) ||
        (options.init == Init::Auto && history.passes() == 0 && options.endsAtStart());
    if (!history.canStep() || isTrained)
        return 0;
    const int k = history.step(1).k;
    const bool isInTurn = options.init == Init::KMeansPlusPlus || options.init == Init::AfkMc2;
    return isInTurn && k <= mostSeedsInTurn ? k : 1;
}

std::optional<int> Storyboard::seedsChosen(int position) const {
    if (position >= firstOfRun())
        return std::nullopt;
    return history.step(1).k - (firstOfRun() - 1 - position);
}

std::optional<double> Storyboard::inertia(FilmStep step) const {
    if (step.position < 1 || step.position + int(step.isHalfway) > history.iterations())
        return std::nullopt;
    if (!step.isHalfway)
        return history.step(step.position).inertia;
    return updates ? updates->at(step.position).inertia : std::nullopt;
}

QString Storyboard::title(FilmStep step) const {
    if (const std::optional<int> chosen = seedsChosen(step.position)) {
        return seedSteps > 1 ? QObject::tr("Seed %1 of %2").arg(*chosen).arg(seedSteps)
                             : QObject::tr("Seeds");
    }
    const int position = step.position + int(step.isHalfway);
    QString text = position < 1 ? QObject::tr("Pass %1 of %2 of the fast start")
                                      .arg(position + history.passes())
                                      .arg(history.passes())
                                : QObject::tr("Iteration %1 of %2")
                                      .arg(countText(position), countText(history.iterations()));
    if (position >= 1 && history.step(position).kind == IterationKind::Improve)
        text += onlyRepairs() ? QObject::tr(", a repair") : QObject::tr(", an improvement");
    if (!history.canStep())
        return QObject::tr("%1, with no history to step through ").arg(text);
    if (hasHalfSteps)
        text += step.isHalfway ? QObject::tr(": centroids moved") : QObject::tr(": rows assigned");
    return text;
}

QString Storyboard::narration(FilmStep step) const {
    if (const std::optional<int> chosen = seedsChosen(step.position))
        return tellSeeds(*chosen);
    const auto [position, isHalfway] = step;
    if (position < 1) {
        return isHalfway || (position > firstOfRun() && !hasHalfSteps)
                   ? QObject::tr("The fast start moved the centroids by small batches of rows.")
                   : QObject::tr("Each row has the colour of its nearest centroid.");
    }
    if (isHalfway) {
        const bool isLloyd = history.step(position + 1).kind == IterationKind::Lloyd;
        return (isLloyd ? QObject::tr("Update: %1.").arg(tellUpdate(position + 1))
                        : asSentence(tellUpdate(position + 1))) +
               tellInertia(inertia({position}), inertia(step));
    }
    const QString assignment = tellAssignment(position);
    const RecordedIteration& recorded = history.step(position);
    if (recorded.kind != IterationKind::Improve) {
        if (hasHalfSteps) {
            return QObject::tr("Assign: %1.").arg(assignment) +
                   tellInertia(inertia({position - 1, true}), inertia(step));
        }
        if (position == 1 || recorded.reassignments == 0)
            return asSentence(assignment) + tellInertia(std::nullopt, inertia(step));
    }
    return asSentence(QObject::tr("%1, and %2").arg(tellUpdate(position), assignment)) +
           tellInertia(inertia({position - 1}), inertia(step));
}

Chart Storyboard::chart(const QString& name, std::vector<QPointF> points, FilmStep step) const {
    Chart chart{.title = name, .xName = QObject::tr("Iteration"), .yName = name};
    chart.leadIn = firstOfRun() < 1 ? Chart::LeadIn{1 - firstPosition(), QObject::tr("fast start")}
                                    : Chart::LeadIn{seedSteps, QObject::tr("seeds"), 0.18};
    chart.cursor = step.position;
    for (const QPointF& point : points) {
        if (history.step(int(point.x())).kind == IterationKind::Improve)
            chart.marks.push_back(point);
    }
    chart.series.push_back({std::move(points)});
    return chart;
}

Chart Storyboard::movesChart(FilmStep step) const {
    Chart moves = chart(QObject::tr("Reassignments"),
                        pointsByIteration(history, &IterationSummary::reassignments), step);
    moves.yScale = Chart::Scale::Counts;
    const std::int64_t threshold = stopThreshold(options.stopTolerance(), rows);
    const bool endsAtStart = history.passes() > 0 && history.iterations() == 1;
    if (threshold >= 0 && !endsAtStart)
        moves.limit = {double(threshold), QObject::tr("stops at %1").arg(countText(threshold))};
    return moves;
}

Chart Storyboard::inertiaChart(FilmStep step) const {
    Chart curve =
        chart(QObject::tr("Inertia"), pointsByIteration(history, &IterationSummary::inertia), step);
    if (!hasHalfSteps)
        return curve;
    Chart::Series both{.name = QObject::tr("assign")};
    Chart::Series updated{
        .colour = QColor(230, 130, 0), .name = QObject::tr("update"), .dotsStarts = false};
    for (const QPointF& point : curve.series.front().points) {
        both.points.push_back(point);
        if (const std::optional<double> half = inertia({int(point.x()), true})) {
            both.points.emplace_back(point.x() + 0.5, *half);
            updated.points.insert(updated.points.end(),
                                  {point, both.points.back(), {point.x() + 0.5, NAN}});
        }
    }
    if (!updated.points.empty())
        curve.series = {std::move(both), std::move(updated)};
    if (step.isHalfway && inertia(step))
        curve.cursor = step.position + 0.5;
    return curve;
}

QString Storyboard::tellSeeds(int chosen) const {
    const int k = history.step(1).k;
    const QString method = options.init == Init::AfkMc2 ? "AFK-MC2" : "k-means++";
    if (chosen < k) {
        return (chosen == 1 ? QObject::tr("%1 drew the first seed at random.").arg(method)
                            : QObject::tr("%1 has drawn %2 seeds.").arg(method).arg(chosen)) +
               (shadesRows
                    ? QObject::tr(" Rows far from every seed are red, and likely to be next.")
                    : QObject::tr(" Rows far from every seed are likely to be next."));
    }
    const auto origin = [&] {
        switch (options.init) {
        case Init::Auto:
            return QObject::tr("The run begins with %1.").arg(countText(k, "seed"));
        case Init::Random:
            return QObject::tr("The run begins with %1, drawn at random.").arg(countText(k, "row"));
        case Init::First:
            return QObject::tr("The run begins with the first %1.").arg(countText(k, "row"));
        case Init::Given:
            return QObject::tr("The run begins with %1.").arg(countText(k, "given centroid"));
        default:
            return QObject::tr("%1 has drawn its %2.").arg(method, countText(k, "seed"));
        }
    };
    return origin() + QObject::tr(" No row has a cluster yet.");
}

QString Storyboard::tellUpdate(int iteration) const {
    if (history.step(iteration).kind == IterationKind::Improve) {
        return onlyRepairs() ? QObject::tr("a repair moved badly placed centroids")
                             : QObject::tr("the search found better centroids");
    }
    // Balancing, too, takes centroids elsewhere.
    if (!updates || options.balanced)
        return QObject::tr("the centroids moved");
    const std::vector<std::int32_t>& jumped = updates->at(iteration - 1).jumped;
    if (jumped.size() == 1)
        return QObject::tr("empty cluster %1 jumped to the worst-served row").arg(jumped.front());
    if (jumped.size() > 1) {
        return QObject::tr("%1 jumped to the worst-served rows")
            .arg(countText(std::ssize(jumped), "empty cluster"));
    }
    return options.spherical ? QObject::tr("each centroid turned to its rows' mean direction")
                             : QObject::tr("each centroid moved to the mean of its rows");
}

QString Storyboard::tellAssignment(int iteration) const {
    const std::int64_t moves = history.step(iteration).reassignments;
    if (iteration == 1)
        return QObject::tr("each row joined its nearest centroid");
    if (moves > 0)
        return QObject::tr("%1 changed cluster").arg(countText(moves, "row"));
    return iteration == history.iterations() && options.stopTolerance() >= 0
               ? QObject::tr("no row changed cluster, so the run has converged")
               : QObject::tr("no row changed cluster");
}

} // namespace lloydscope
