#include "core/kmeans/Sweep.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/kmeans/Descent.h"
#include "core/kmeans/Engine.h"
#include "core/kmeans/Lloyd.h"
#include "core/kmeans/Silhouette.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>
#include <set>

// How well a clustering fits, by measures that can be compared across K. As in scikit-learn, empty
// clusters do not count, and a score is NaN unless 2 to N - 1 are left. Every mean and
// every sum of squares in them is weighted as the rows are.

namespace lloydscope {
namespace {

constexpr double none = std::numeric_limits<double>::quiet_NaN();

/// From the sums of rows that were assigned to `centroids` and have this inertia. Of those,
/// `countingRows` have a weight above 0.
double calinskiHarabasz(const ClusterSums& sums, const Matrix& centroids, double inertia,
                        std::int64_t countingRows) {
    const int columns = sums.layout().columns();
    std::vector<int> filled;
    double weight = 0;
    for (int cluster = 0; cluster < sums.k(); ++cluster) {
        weight += sums.weight(cluster);
        if (sums.weight(cluster) > 0)
            filled.push_back(cluster);
    }
    const auto k = double(filled.size());
    const auto rows = double(countingRows);
    if (k < 2 || k >= rows)
        return none;
    double between = 0;
    double within = inertia;
    for (int column = 0; column < columns; ++column) {
        const auto sumOf = [&](int cluster) {
            return sums.layout().formats[column].sum(sums.limbs(cluster), column);
        };
        double overall = 0;
        for (const int cluster : filled)
            overall += sumOf(cluster) / weight;
        for (const int cluster : filled) {
            const double size = sums.weight(cluster);
            const double mean = sumOf(cluster) / size;
            const double lag = mean - centroids.at(cluster, column);
            between += size * (mean - overall) * (mean - overall);
            within -= size * lag * lag;
        }
    }
    return within > 0 ? between / within * (rows - k) / (k - 1) : 1;
}

constexpr int mostKs = 10'000;

void warnOfWeakChoice(Sweep& sweep) {
    const std::optional<int> k = sweep.suggestedK();
    if (!k)
        return;
    const SweepPoint& best = *std::ranges::find(sweep.points, *k, &SweepPoint::k);
    // Kaufman and Rousseeuw's rule of thumb.
    if (best.silhouette <= 0.25)
        sweep.warnings.emplace_back("No K has a silhouette above 0.25, so the rows form no clearly "
                                    "separate groups and the suggestion is weak.");
    else if (best.stability < leastStability)
        sweep.warnings.push_back(
            formatText("A cluster of K = {} does not come back in parts of the "
                       "rows, so the suggestion is weak.",
                       *k));
    else if (*k == sweep.points.back().k && sweep.points.size() > 1)
        sweep.warnings.emplace_back("The best K is the largest that was tried. Try larger ones.");
    if (sweep.fineK() == sweep.points.back().k)
        sweep.warnings.emplace_back(
            "The largest K that was tried is still stable. Try larger ones.");
}

} // namespace

std::optional<int> Sweep::suggestedK() const {
    const SweepPoint* best = nullptr;
    for (const SweepPoint& point : points) {
        if (!std::isnan(point.silhouette) && (!best || point.silhouette > best->silhouette))
            best = &point;
    }
    return best ? std::optional(best->k) : std::nullopt;
}

std::optional<int> Sweep::fineK() const {
    const std::optional<int> coarse = suggestedK();
    for (const SweepPoint& point : points | std::views::reverse) {
        if (coarse && point.k > coarse && point.stability >= leastStability &&
            point.separation >= leastSeparation)
            return point.k;
    }
    return std::nullopt;
}

std::vector<int> parseKs(std::string_view text) {
    const auto require = [text](bool isSound) {
        if (!isSound) {
            throw Error(
                formatText("A sweep takes up to {} values of K from 1 on, rising as in 2:20, "
                           "in steps as in 5:50:5 or listed as in 4,8,16, not '{}'.",
                           mostKs, text));
        }
    };
    const auto number = [&](std::string_view digits) {
        int k = 0;
        const char* end = std::to_address(digits.end());
        require(std::from_chars(std::to_address(digits.begin()), end, k).ptr == end && k >= 1);
        return k;
    };
    std::set<int> ks;
    for (const auto piece : std::views::split(text, ',')) {
        const std::string_view part(piece.begin(), piece.end());
        const std::size_t colon = part.find(':');
        const int first = number(part.substr(0, colon));
        const std::string_view rest = part.substr(colon == part.npos ? 0 : colon + 1);
        const std::size_t next = rest.find(':');
        const int last = number(rest.substr(0, next));
        const int step = next == rest.npos ? 1 : number(rest.substr(next + 1));
        require(first <= last && (last - first) / step < mostKs);
        for (int count = 0; count <= (last - first) / step; ++count)
            ks.insert(first + count * step);
    }
    require(!ks.empty() && ks.size() <= mostKs);
    return {ks.begin(), ks.end()};
}

Sweep runSweep(Engine& engine, std::span<const int> ks, Options options,
               const SampleEngineMaker& makeEngine, Monitor& monitor,
               const SweepListener& listener) {
    const RowSample sample(engine, mostSilhouetteRows);
    Sweep sweep{options,
                engine.facts().name,
                engine.facts().device,
                {},
                engine.rows() - std::ranges::count(engine.weights(), 0.0F),
                sample.size(),
                {}};
    options.history = false;
    std::vector<std::vector<std::int32_t>> labellings;
    std::vector<std::string> cutOffKs;
    for (const int k : ks) {
        monitor.report(Phase::Iterating, double(sweep.points.size()) / double(ks.size()));
        Monitor quiet(&monitor);
        options.k = k;
        const Run run = runLloyd(engine, options, quiet);
        if (isCutOff(run))
            cutOffKs.push_back(std::to_string(k));
        // The engine holds the sums of the search's last trial, and not the run's.
        Partition& partition = engine.beginRun(planRun(options, engine.survey(quiet)), quiet);
        partition.assign(run.last.centroids, quiet);
        partition.commit();
        monitor.throwIfCancelled();
        sweep.points.push_back(
            {k, run.inertia(),
             calinskiHarabasz(partition.sums(), run.last.centroids, run.inertia(), sweep.rows)});
        const auto& labels = labellings.emplace_back(sample.ownLabels(run.last.labels));
        SweepPoint& point = sweep.points.back();
        for (std::size_t row = 0; row < labels.size() && k <= mostStableK; ++row) {
            const int before = labellings.size() > 1 ? labellings.end()[-2][row] : 0;
            point.flows[{before, labels[row]}] += 1 / double(labels.size());
        }
        if (listener)
            listener(sweep);
    }
    Monitor firstHalf(monitor, 0, 0.5);
    const std::vector<double> stable = stabilities(sample.values, ks, labellings, options,
                                                   makeEngine, engine.workers(), firstHalf);
    engine.workers().forEach(
        {std::ssize(ks), 4 * double(sample.values.view().size()) * double(ks.size()), &monitor},
        [&](std::int64_t index, const Worker&) {
            sweep.points[index].separation =
                separation(sample.values, labellings[index], ks[index]);
        });
    Monitor secondHalf(monitor, 0.5, 0.5);
    const std::vector<double> scores =
        silhouettes(sample.values, std::move(labellings), engine.workers(), secondHalf);
    for (std::size_t index = 0; index < scores.size(); ++index) {
        sweep.points[index].stability = stable[index];
        sweep.points[index].silhouette = scores[index];
    }
    if (!cutOffKs.empty())
        sweep.warnings.push_back(cutOffWarning("K = " + formatList(cutOffKs), options));
    warnOfWeakChoice(sweep);
    return sweep;
}

} // namespace lloydscope
