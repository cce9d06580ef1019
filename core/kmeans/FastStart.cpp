#include "core/kmeans/FastStart.h"

#include "core/base/Error.h"
#include "core/kmeans/Descent.h"
#include "core/kmeans/MiniBatches.h"
#include "core/kmeans/Seeding.h"

#include <algorithm>
#include <cmath>

namespace lloydscope {
namespace {

/// The mean of 1,024 rows costs their cluster a thousandth of its inertia, so more gain little.
std::int64_t rowsToSketch(int k, int columns) {
    const std::int64_t wanted = std::max<std::int64_t>(1 << 16, 1024LL * k);
    return std::min(wanted, std::max<std::int64_t>((1 << 29) / columns, 64LL * k));
}

/// The batches of all passes. The averages forget quickly at first, which lets the centroids travel
/// and shakes them out of poor places, and then ever more slowly. Only arithmetic that is rounded
/// alike everywhere may enter here, so there is no exp() or pow().
class Schedule {
public:
    Schedule(std::int64_t rows, int columns, const Options& options)
        : m_rows(rows), m_k(options.k) {
        const std::int64_t each = rows / options.k;
        const bool isQuick = options.endsAtStart();
        m_passes = isQuick ? 3 : int(std::clamp<std::int64_t>(8192 / each, 4, 8));
        // Evening out keeps a misplaced centroid where it is. So where passes are cheap, a balanced
        // run first finds the groups without it.
        if (options.balanced && double(rows) * columns * options.k < 0x1p31) {
            m_passes = 12;
            m_plainPasses = 6;
        } else if (!options.balanced) {
            m_plainPasses = m_passes;
        }
        // Few passes need more steps each. A batch has a row for each cluster, or there would be
        // no telling which are missed; where there are rows enough, it has several.
        const std::int64_t fewest = isQuick ? 32 : 16;
        const std::int64_t wanted =
            std::min({std::clamp(each * fewest / 64, fewest, 2 * fewest), each, rows / 32});
        m_batches = int(std::max(wanted, (rows - 1) / mostBatchRows + 1));

        const auto eighthRoot = [](double value) { return std::sqrt(std::sqrt(std::sqrt(value))); };
        const double firstMemory = std::max(4.0, 0.6 * std::sqrt(double(each)));
        m_firstRoot = eighthRoot(firstMemory);
        m_lastRoot = eighthRoot(std::max(firstMemory, 0.3 * double(each)));
    }

    int passes() const { return m_passes; }
    int batches() const { return m_batches; }

    /// The batches must be asked for in order.
    Batch next(int pass, int index) {
        const RowRange range = RowRange{0, m_rows}.part(index, m_batches);
        Batch batch{.first = range.first,
                    .rows = int(range.size()),
                    .evenness = pass < m_plainPasses ? 0.0F : 1.0F};
        const double share = double(batch.rows) / m_k;
        if (pass + 1 < m_passes) {
            const double done = double(pass * m_batches + index) / ((m_passes - 1) * m_batches);
            double memory = m_firstRoot + done * (m_lastRoot - m_firstRoot);
            for (int squaring = 0; squaring < 3; ++squaring)
                memory *= memory;
            batch.decay = float(memory / (memory + share));
            m_oldMass = m_oldMass * batch.decay + share;
        } else {
            // What was known before the closing pass fades to nothing over it.
            batch.stage = index == 0 ? Batch::Stage::FirstClosing : Batch::Stage::Closing;
            batch.decay = float(m_batches - index - 1) / float(m_batches - index);
            m_oldMass *= batch.decay;
            m_closingMass += share;
        }
        batch.meanMass = float(m_oldMass + m_closingMass);
        return batch;
    }

private:
    std::int64_t m_rows;
    int m_k;
    int m_passes = 0;
    int m_plainPasses = 0; ///< Those before the clusters are evened out.
    int m_batches = 0;
    /// The eighth roots of how many rows a cluster remembers, at first and before the closing pass.
    double m_firstRoot = 0;
    double m_lastRoot = 0;
    double m_oldMass = 0;
    double m_closingMass = 0;
};

/// Chooses which centroids move where, in one round.
class SplitChooser {
public:
    explicit SplitChooser(std::vector<ClusterState> states)
        : m_states(std::move(states)), m_isTaken(m_states.size()) {}

    /// Pairs the clusters of most `gain` with those of least `cost`, while the gain is the greater.
    template <typename Gain, typename Cost>
    void pair(const Gain& gain, const Cost& cost) {
        Heap gains = heapOf(gain);
        Heap savings = heapOf([&](const ClusterState& state) { return -cost(state); });
        // Neighbours make each other seem needless, so only a few may leave at once.
        while (m_splits.size() < std::max<std::size_t>(1, m_states.size() / 5)) {
            const auto [most, parent] = take(gains);
            m_isTaken[parent] = true;
            const auto [saving, child] = take(savings);
            m_isTaken[parent] = m_isTaken[child] = most + saving > 0;
            if (!m_isTaken[child])
                return;
            m_splits.push_back({parent, child});
        }
    }

    std::span<const Split> splits() const { return m_splits; }

private:
    using Heap = std::vector<std::pair<float, std::int32_t>>;

    template <typename Key>
    Heap heapOf(const Key& key) const {
        Heap heap(m_states.size());
        for (std::int32_t cluster = 0; cluster < std::ssize(heap); ++cluster)
            heap[cluster] = {key(m_states[cluster]), cluster};
        std::ranges::make_heap(heap);
        return heap;
    }

    Heap::value_type take(Heap& heap) const {
        for (;;) {
            std::ranges::pop_heap(heap);
            const Heap::value_type top = heap.back();
            heap.pop_back();
            if (!m_isTaken[top.second])
                return top;
        }
    }

    std::vector<ClusterState> m_states;
    std::vector<bool> m_isTaken;
    std::vector<Split> m_splits;
};

/// Moves centroids from where they are missed least to where a split gains most. A balanced run
/// first splits its heaviest clusters, and splits off no light one.
void moveCentroids(MiniBatches& clusters, const Batch& batch) {
    const bool isBalanced = batch.evenness > 0;
    SplitChooser chooser(clusters.states());
    if (isBalanced) {
        chooser.pair(
            [&](const ClusterState& state) {
                return state.axisSquare > 0 && state.total() > 2 * batch.meanMass ? state.total()
                                                                                  : 0;
            },
            [](const ClusterState& state) { return 8 * state.total(); });
    }
    const float lightest = isBalanced ? batch.meanMass / 3 : 0;
    // Gains and costs are noisy, and these are their extremes. So a move must pay over twice.
    constexpr float margin = 2.25;
    chooser.pair(
        [&](const ClusterState& state) {
            return std::min(state.mass[0], state.mass[1]) > lightest ? state.gain() : 0;
        },
        [&](const ClusterState& state) { return margin * state.cost; });
    clusters.split(chooser.splits());
}

/// Whether rounding accounts for over a sixteenth of the error; it adds a twelfth to each square.
/// Or whether far rows add over a hundredth, so that they deserve more centroids.
bool isTooCoarse(const BatchTally& tally, const Batch& batch, int columns, const FarRows& far) {
    return 2 * double(tally.error) < std::max(16.0 / 12 * columns, 100 * far.error) * batch.rows;
}

/// The centroids of `far` follow those that are learned. Returns none if the sketch is too coarse
/// to tell the clusters apart.
Start learnFromSketch(Engine& engine, const SketchPlan& sketch, const FarRows& far, Options options,
                      Monitor& monitor, History* history) {
    if (history != nullptr)
        *history = History(options.historyBytes());
    options.k -= int(far.centroids.rows());
    if (sketch.factor == 0 || sketch.size < options.k)
        return {};
    Monitor quiet(&monitor);
    const BatchPlan plan{sketch, options.k, options.spherical ? float(sketch.factor) : 0};
    const std::unique_ptr<MiniBatches> clusters = engine.beginBatches(plan, engine, quiet);
    const auto allCentroids = [&] {
        HostMatrix centroids = clusters->centroids();
        if (!far.centroids.empty())
            centroids.append(far.centroids);
        return centroids;
    };

    constexpr int batchesPerRound = 4;
    Schedule schedule(plan.sketch.size, engine.columns(), options);
    const double all = schedule.passes() * schedule.batches();
    for (int pass = 0, done = 0; pass < schedule.passes(); ++pass) {
        if (history != nullptr) {
            HostMatrix centroids = allCentroids();
            if (options.spherical)
                putOnSphere(centroids, {}, engine.workers());
            history->appendPass(std::move(centroids));
        }
        Batch batch;
        try {
            for (int index = 0; index < schedule.batches(); ++index) {
                monitor.report(Phase::Seeding, done / all);
                batch = schedule.next(pass, index);
                clusters->learn(batch, quiet);
                if (++done % batchesPerRound == 0 && batch.stage == Batch::Stage::Open)
                    moveCentroids(*clusters, batch);
            }
        } catch (const Cancelled&) {
            if (pass == 0)
                throw;
            return {allCentroids(), true};
        }
        if (isTooCoarse(clusters->tally(), batch, engine.columns(), far))
            return {};
    }
    return {allCentroids()};
}

/// Returns no centroids if no sketch is fine enough.
Start startFromSketch(Engine& engine, const Options& options, Monitor& monitor, History* history) {
    Monitor quiet(&monitor);
    SketchPlan sketch = planSketch(engine, rowsToSketch(options.k, engine.columns()), options.seed,
                                   options.spherical, quiet);
    Start start = learnFromSketch(engine, sketch, {}, options, monitor, history);
    if (!start.centroids.empty() || options.spherical || options.k == 2)
        return start;
    // Each takes a pass over the rows, as each seed of k-means++ does.
    const int mostFar = std::clamp(options.k / 4, 1, 256);
    const FarRows far = leaveOutFarRows(engine, sketch, mostFar, options.seed, quiet);
    if (far.centroids.empty())
        return {};
    return learnFromSketch(engine, sketch, far, options, monitor, history);
}

/// The start for rows that a sketch cannot resolve, such as tight groups that lie far apart.
Start startExactly(Engine& engine, Options options, Monitor& monitor) {
    const bool endsAtStart = options.endsAtStart();
    options.init = distantSeeding(options.k);
    HostMatrix seeds = chooseSeeds(engine, options, monitor);
    if (!endsAtStart)
        return {std::move(seeds)};
    constexpr int iterations = 10;
    options.history = false;
    Monitor quiet(&monitor);
    Descent descent(engine, planRun(options, engine.survey(quiet)), std::move(seeds), quiet);
    descent.balanceBefore(options.balanced ? iterations : 0);
    try {
        descent.run(iterations, options.balanced ? -1 : 0);
    } catch (const Cancelled&) {
        if (descent.iterations() == 0)
            throw;
        return {descent.centroids(), true};
    }
    return {descent.centroids()};
}

} // namespace

Start startFast(Engine& engine, const Options& options, Monitor& monitor, History* history) {
    monitor.report(Phase::Seeding, 0);
    if (options.k > 1 && engine.columns() <= mostSketchColumns) {
        if (Start start = startFromSketch(engine, options, monitor, history);
            !start.centroids.empty())
            return start;
    }
    if (history != nullptr)
        *history = History(options.historyBytes());
    return startExactly(engine, options, monitor);
}

} // namespace lloydscope
