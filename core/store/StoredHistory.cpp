#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/store/RunFormat.h"

#include <array>
#include <atomic>
#include <bit>

namespace lloydscope::runformat {
namespace {

using namespace hdf5;

/// A kind's place here is its number in the file.
constexpr std::array storedKinds{IterationKind::Start, IterationKind::Lloyd,
                                 IterationKind::Improve};

/// How many moves are read between two looks at the monitor.
constexpr std::size_t batchMoves = 1 << 20;

template <typename Get>
auto perStep(const History& history, const Get& get) {
    std::vector<std::decay_t<std::invoke_result_t<Get, const RecordedIteration&>>> values;
    for (int iteration = 1; iteration <= history.iterations(); ++iteration)
        values.push_back(std::invoke(get, history.step(iteration)));
    return values;
}

template <typename Member>
hsize_t totalSize(const History& history, Member member) {
    hsize_t total = 0;
    for (int iteration = 1; iteration <= history.iterations(); ++iteration)
        total += (history.step(iteration).*member).size();
    return total;
}

/// Writes each step's moves by rising row, as the distance from the move before and the new label.
/// A row moves at most once in a step, so marking rows in a bitmap sorts them in linear time.
class MoveWriter {
public:
    MoveWriter(hid_t file, hsize_t moves, std::int64_t rows, const Monitor& monitor)
        : m_monitor(monitor),
          m_gaps(file, "history/move_gaps", nativeType<std::int64_t>(), {moves}, monitor),
          m_labels(file, "history/move_labels", nativeType<std::int32_t>(), {moves}, monitor),
          m_moved(rows / 64 + 1),
          m_targets(rows) {
        if (moves > 0)
            m_workers.populate({{std::as_writable_bytes(std::span(m_targets))}});
    }

    void append(std::span<const Move> moves) {
        m_workers.forEachRange(
            std::ssize(moves), 1 << 16, [&](std::int64_t index, std::int64_t end) {
                m_monitor.throwIfCancelled();
                for (; index < end; ++index) {
                    const Move& move = moves[index];
                    std::atomic_ref(m_moved[move.row / 64])
                        .fetch_or(std::uint64_t(1) << (move.row % 64), std::memory_order_relaxed);
                    m_targets[move.row] = move.to;
                }
            });

        // Threads list stretches of the bitmap. Each first gap counts from row 0, until its turn.
        constexpr std::int64_t stretchWords = 1 << 12;
        const std::int64_t words = std::ssize(m_moved);
        const auto list = [&](std::int64_t item, Stretch& stretch) {
            stretch.gaps.clear();
            stretch.labels.clear();
            stretch.last = 0;
            for (std::int64_t word = item * stretchWords;
                 word < std::min(words, (item + 1) * stretchWords); ++word) {
                for (std::uint64_t& bits = m_moved[word]; bits != 0; bits &= bits - 1) {
                    const std::int64_t row = 64 * word + std::countr_zero(bits);
                    stretch.gaps.push_back(row - std::exchange(stretch.last, row));
                    stretch.labels.push_back(m_targets[row]);
                }
            }
        };
        std::int64_t previous = 0;
        const std::int64_t items = (words + stretchWords - 1) / stretchWords;
        for (std::int64_t first = 0; first < items; first += std::ssize(m_stretches)) {
            m_monitor.throwIfCancelled();
            const std::int64_t count =
                std::min<std::int64_t>(std::ssize(m_stretches), items - first);
            parallelFor(count, [&](std::int64_t slot) { list(first + slot, m_stretches[slot]); });
            for (Stretch& stretch : std::span(m_stretches).first(count)) {
                if (stretch.gaps.empty())
                    continue;
                stretch.gaps.front() -= std::exchange(previous, stretch.last);
                m_gaps.append(stretch.gaps);
                m_labels.append(stretch.labels);
            }
        }
    }

private:
    struct Stretch {
        std::vector<std::int64_t> gaps;
        std::vector<std::int32_t> labels;
        std::int64_t last = 0;
    };

    Workers m_workers{0};
    std::vector<Stretch> m_stretches = std::vector<Stretch>(std::size_t(2) * threadCount());
    const Monitor& m_monitor;
    ArrayWriter m_gaps;
    ArrayWriter m_labels;
    std::vector<std::uint64_t> m_moved;
    Buffer<std::int32_t> m_targets;
};

void writeSteps(hid_t file, const History& history, std::int64_t rows, Monitor& monitor) {
    writeArray(file, "history/changed_counts",
               perStep(history,
                       [](const RecordedIteration& step) {
                           return std::int32_t(step.changedClusters.size());
                       }),
               monitor);
    const Matrix& seeds = history.step(1).changedCentroids;
    const hsize_t columns = seeds.columns;
    const hsize_t changes = totalSize(history, &RecordedIteration::changedClusters);
    const hsize_t labelCount = totalSize(history, &RecordedIteration::labels);
    const hsize_t moveCount = totalSize(history, &RecordedIteration::moves);
    ArrayWriter clusters(file, "history/changed_clusters", nativeType<std::int32_t>(), {changes},
                         monitor);
    ArrayWriter centroids(file, "history/changed_centroids", storedType(seeds.type),
                          {changes, columns}, monitor);
    ArrayWriter labels(file, "history/start_labels", nativeType<std::int32_t>(), {labelCount},
                       monitor);
    MoveWriter moves(file, moveCount, rows, monitor);

    const auto work = double(changes * columns + labelCount + moveCount);
    double done = 0;
    for (int iteration = 1; iteration <= history.iterations(); ++iteration) {
        monitor.report(Phase::Writing, 0.1 + 0.8 * done / work);
        const RecordedIteration& step = history.step(iteration);
        require(step.reassignments == std::ssize(step.labels) + std::ssize(step.moves),
                "a step's moves differ from its count of reassignments");
        clusters.append(step.changedClusters);
        centroids.append(step.changedCentroids.bytes());
        labels.append(step.labels);
        moves.append(step.moves);
        history.release(iteration);
        done += double(step.changedCentroids.size()) + double(step.reassignments);
    }
}

void writePasses(hid_t file, const History& history, const Monitor& monitor) {
    const Matrix& first = history.passCentroids(1);
    ArrayWriter centroids(file, "history/pass_centroids", storedType(first.type),
                          {hsize_t(first.rows * history.passes()), hsize_t(first.columns)},
                          monitor);
    for (int pass = 1; pass <= history.passes(); ++pass)
        centroids.append(history.passCentroids(pass).bytes());
}

/// Each pass has the shape and the type of `like`.
void readPasses(hid_t file, const Matrix& like, History& history, const Monitor& monitor) {
    ArrayReader centroids(file, "history/pass_centroids", ArrayReader::anyLength, like.columns,
                          monitor);
    require(centroids.rowsLeft() % like.rows == 0 && centroids.rowsLeft() / like.rows <= 1000,
            "/history/pass_centroids has the wrong shape");
    while (centroids.rowsLeft() > 0) {
        withPointType(like.type, [&]<typename T>(T) {
            const std::vector<T> values = centroids.next<T>(like.rows);
            history.appendPass(HostMatrix(Matrix(values.data(), like.rows, like.columns)));
        });
    }
}

/// Fills in one step after another, and plays each as it goes: the file does not say where a row
/// came from. The centroids get the columns and the type of `like`.
class StepReader {
public:
    StepReader(hid_t file, int iterations, std::int64_t rows, const Matrix& like,
               const Monitor& monitor)
        : m_rows(rows),
          m_columns(like.columns),
          m_type(like.type),
          m_counts(readArray<std::int32_t>(file, "history/changed_counts", iterations, monitor)),
          m_clusters(file, "history/changed_clusters", any, 0, monitor),
          m_centroids(file, "history/changed_centroids", m_clusters.rowsLeft(), like.columns,
                      monitor),
          m_startLabels(file, "history/start_labels", any, 0, monitor),
          m_gaps(file, "history/move_gaps", any, 0, monitor),
          m_labels(file, "history/move_labels", m_gaps.rowsLeft(), 0, monitor) {}

    /// Takes `state` from the iteration before the step to the step's own.
    void fill(Iteration& step, Snapshot& state) {
        const std::int32_t changes = m_counts[state.iteration++];
        step.changedClusters = m_clusters.next<std::int32_t>(changes);
        step.changedCentroids = withPointType(m_type, [&]<typename T>(T) {
            const std::vector<T> values = m_centroids.next<T>(changes);
            return HostMatrix(Matrix(values.data(), changes, m_columns));
        });
        require(riseWithin(step.changedClusters, 0, step.k),
                "/history/changed_clusters is out of range or out of order");
        if (step.kind == IterationKind::Start) {
            require(changes == step.k, "/history/changed_counts lacks some of the seeds");
            state.labels = m_startLabels.next<std::int32_t>(m_rows);
            step.labels.assign(state.labels.begin(), state.labels.end());
            state.centroids = step.changedCentroids;
            state.counts.assign(step.k, 0);
            for (const std::int32_t label : state.labels) {
                requireCluster(label, step.k, "/history/start_labels");
                ++state.counts[label];
            }
            return;
        }
        for (std::int64_t index = 0; index < changes; ++index)
            state.centroids.setRows(step.changedClusters[index],
                                    step.changedCentroids.slice(index, 1));
        fillMoves(step, state);
    }

    bool isAtEnd() const {
        return m_clusters.rowsLeft() == 0 && m_startLabels.rowsLeft() == 0 &&
               m_gaps.rowsLeft() == 0;
    }

private:
    static constexpr std::int64_t any = ArrayReader::anyLength;

    void fillMoves(Iteration& step, Snapshot& state) {
        requireMemory(double(step.reassignments) * sizeof(Move), "The history");
        step.moves.reserve(step.reassignments);
        std::int64_t row = 0;
        while (std::ssize(step.moves) < step.reassignments) {
            const auto count =
                std::min<std::int64_t>(batchMoves, step.reassignments - std::ssize(step.moves));
            const auto gaps = m_gaps.next<std::int64_t>(count);
            const auto labels = m_labels.next<std::int32_t>(count);
            for (std::int64_t index = 0; index < count; ++index) {
                require(gaps[index] >= (step.moves.empty() ? 0 : 1) && gaps[index] < m_rows - row,
                        "/history/move_gaps leads to a row that is out of range or out of order");
                requireCluster(labels[index], step.k, "/history/move_labels");
                row += gaps[index];
                const Move move{row, std::exchange(state.labels[row], labels[index]),
                                labels[index]};
                --state.counts[move.from];
                ++state.counts[move.to];
                step.moves.push_back(move);
            }
        }
    }

    std::int64_t m_rows;
    int m_columns;
    ElementType m_type;
    std::vector<std::int32_t> m_counts;
    ArrayReader m_clusters;
    ArrayReader m_centroids;
    ArrayReader m_startLabels;
    ArrayReader m_gaps;
    ArrayReader m_labels;
};

/// The steps without their centroids, labels and moves.
std::vector<Iteration> readCurves(hid_t file, std::int64_t rows, const Monitor& monitor) {
    const auto reassignments =
        readArray<std::int64_t>(file, "history/reassignments", ArrayReader::anyLength, monitor);
    const std::int64_t iterations = std::ssize(reassignments);
    require(iterations > 0 && std::in_range<int>(iterations),
            "/history/reassignments has the wrong shape");
    requireMemory(2.0 * double(iterations) * sizeof(Iteration), "The history in " + fileOf(file));
    const auto inertia = readArray<double>(file, "history/inertia", iterations, monitor);
    const auto seconds = readArray<double>(file, "history/seconds", iterations, monitor);
    const auto kinds = readArray<std::int32_t>(file, "history/kind", iterations, monitor);
    const auto k = readArray<std::int32_t>(file, "history/k", iterations, monitor);

    std::vector<Iteration> steps(iterations);
    for (std::int64_t index = 0; index < iterations; ++index) {
        require(kinds[index] >= 0 && kinds[index] < std::ssize(storedKinds),
                "/history/kind holds an unknown kind of step");
        Iteration& step = steps[index];
        step.kind = storedKinds[kinds[index]];
        step.k = k[index];
        step.reassignments = reassignments[index];
        step.inertia = inertia[index];
        step.seconds = seconds[index];
        const bool starts = step.kind == IterationKind::Start;
        require(starts == (index == 0), "/history/kind has a start missing or out of place");
        require(step.k > 0 && step.k == k[0], "/history/k is out of range");
        require(step.reassignments >= (starts ? rows : 0) && step.reassignments <= rows,
                "/history/reassignments is out of range");
        require(step.inertia >= 0, "/history/inertia is negative");
    }
    return steps;
}

} // namespace

void writeHistory(hid_t file, const History& history, std::int64_t rows, Monitor& monitor) {
    const auto kindNumber = [](const RecordedIteration& step) {
        return std::int32_t(std::ranges::find(storedKinds, step.kind) - storedKinds.begin());
    };
    createGroup(file, "history");
    writeArray(file, "history/reassignments", perStep(history, &RecordedIteration::reassignments),
               monitor);
    writeArray(file, "history/inertia", perStep(history, &RecordedIteration::inertia), monitor);
    writeArray(file, "history/seconds", perStep(history, &RecordedIteration::seconds), monitor);
    writeArray(file, "history/kind", perStep(history, kindNumber), monitor);
    writeArray(file, "history/k", perStep(history, &RecordedIteration::k), monitor);
    if (history.canStep())
        writeSteps(file, history, rows, monitor);
    if (history.passes() > 0)
        writePasses(file, history, monitor);
}

void readHistory(hid_t file, const Snapshot& shown, Run& run, Monitor& monitor) {
    const std::int64_t rows = std::ssize(shown.labels);
    std::vector<Iteration> steps = readCurves(file, rows, monitor);
    const int iterations = int(steps.size());
    run.history = History(run.options.historyBytes());
    require(shown.iteration >= 1 && shown.iteration <= iterations,
            "the attribute iteration is out of range");
    require(steps[shown.iteration - 1].k == shown.k(), "/history/k disagrees with /counts");

    if (!hasLink(file, "history/start_labels") && !hasLink(file, "history/move_gaps")) {
        for (Iteration& step : steps)
            run.history.append(std::move(step));
        run.last = shown;
        return;
    }
    if (hasLink(file, "history/pass_centroids"))
        readPasses(file, shown.centroids, run.history, monitor);
    StepReader reader(file, iterations, rows, shown.centroids, monitor);
    for (int iteration = 1; iteration <= iterations; ++iteration) {
        monitor.report(Phase::Reading, double(iteration) / iterations);
        reader.fill(steps[iteration - 1], run.last);
        run.history.append(std::move(steps[iteration - 1]));
        require(iteration != shown.iteration || run.last == shown,
                "/history does not lead to /labels and /model/centroids");
    }
    require(reader.isAtEnd(), "/history holds more than its steps use");
}

} // namespace lloydscope::runformat
