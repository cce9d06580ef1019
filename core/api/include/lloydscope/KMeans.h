#pragma once

// Lloydscope's k-means for other programs, in C++17 or later. Documented use of this header keeps
// working, and changes only where users gain, with the upgrade step in the changelog.

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#pragma GCC visibility push(default)

namespace lloydscope {
inline namespace v1 {

/// Row-major float32 values without padding. It owns nothing. Each pointer may be to host memory or
/// to a GPU's, and what it points to must not change during a call.
struct RowView {
    const float* values = nullptr; ///< rows x columns, all finite.
    std::int64_t rows = 0;
    int columns = 0;
    const float* weights = nullptr; ///< One per row, finite and not negative; null for all 1.
};

/// Bad options or rows, too little memory, or a GPU that fails. what() names the cause for people.
class KMeansError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A call was cancelled before it had a label for every row.
class KMeansCancelled : public KMeansError {
public:
    using KMeansError::KMeansError;
};

/// How far a call has come. Later releases may append members.
struct KMeansProgress {
    std::string_view phase; ///< For people: "Seeding", "Iterating" and so on. It never dangles.
    double fraction = 0;    ///< From 0 to 1 within the phase, or within the iteration.
    int iterations = 0;     ///< How many are finished.
};

/// An immutable result in host memory. Copies share it, and references last as long as any copy.
class Clustering {
public:
    Clustering(const Clustering&) = default;
    Clustering& operator=(const Clustering&) = default;

    /// For each row, the index of its nearest centroid in float64; on a tie, the lowest.
    const std::vector<std::int32_t>& labels() const;
    /// K x columns, row-major.
    const std::vector<float>& centroids() const;
    /// For each cluster, the number of its rows, whatever they weigh.
    const std::vector<std::int64_t>& counts() const;
    /// The sum over the rows of weight x squared distance to their centroid.
    double inertia() const;
    int iterations() const;
    /// "converged", "limit" or "cancelled".
    std::string_view stopReason() const;
    /// "cuda", "cpu" or "reference".
    std::string_view engine() const;
    /// Sentences for people: why the GPU was not used, or that clusters are empty.
    const std::vector<std::string>& warnings() const;

private:
    friend class KMeans;
    struct State;

    explicit Clustering(std::shared_ptr<const State> state);

    std::shared_ptr<const State> m_state;
};

/// The settings for clustering. A copy is independent, and several threads may call the const
/// members at once.
class KMeans {
public:
    /// Returns whether to go on.
    using ProgressCallback = std::function<bool(const KMeansProgress&)>;

    /// Throws KMeansError unless the number of clusters `k` is at least 1.
    explicit KMeans(int k);
    KMeans(const KMeans&) = default;
    KMeans& operator=(const KMeans&) = default;

    /// Sets an option as lloydscope-cli spells it, without the dashes: seed, init, tolerance,
    /// max-iterations, quick, restarts, refine, balanced, sample, engine, threads, device or
    /// gpu-memory-limit. Throws KMeansError for another name or a bad value, and changes nothing.
    KMeans& set(std::string_view option, std::string_view value);

    /// The same for a number or a bool.
    template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
    KMeans& set(std::string_view option, Number value) {
        if constexpr (std::is_same_v<Number, bool>) {
            return set(option, value ? "true" : "false");
        } else if constexpr (std::is_integral_v<Number>) {
            return set(option, std::to_string(value));
        } else {
            return setReal(option, double(value));
        }
    }

    /// `callback` runs on the thread that called cluster() or assign(): once before the work
    /// starts, then about every 20 ms. If it throws, the work stops and the call throws the same.
    KMeans& onProgress(ProgressCallback callback);

    /// Runs k-means, from `seeds` (K x columns) unless that is empty. A cancelled run returns its
    /// last finished iteration, or assigns the rows once if a pass of the fast start is over;
    /// before that, it throws KMeansCancelled. Throws KMeansError.
    ///
    /// Rows in a GPU's memory are used in place, on that GPU, after all work queued on it has
    /// ended.
    Clustering cluster(const RowView& rows, const std::vector<float>& seeds = {}) const;

    /// Labels rows by `centroids` (K x columns), as a run of one iteration. Only the options that
    /// say where to compute have an effect. Throws as cluster() does.
    Clustering assign(const RowView& rows, const std::vector<float>& centroids) const;

private:
    struct State;

    KMeans& setReal(std::string_view option, double value);

    std::shared_ptr<const State> m_state;
};

/// Each query's nearest rows, in host memory: `count` for each, nearest first, and of equals the
/// lowest.
struct NeighbourLists {
    int count = 0;
    std::vector<std::int64_t> indices;
    /// Euclidean and not squared, from sums in float64.
    std::vector<double> distances;
};

/// The settings for an exact search for neighbours. It is copied and shared as KMeans is.
class NeighbourSearch {
public:
    /// Throws KMeansError unless `count` is from 1 to 256.
    explicit NeighbourSearch(int count);
    NeighbourSearch(const NeighbourSearch&) = default;
    NeighbourSearch& operator=(const NeighbourSearch&) = default;

    /// As KMeans::set(), for the options engine and threads.
    NeighbourSearch& set(std::string_view option, std::string_view value);
    NeighbourSearch& onProgress(KMeans::ProgressCallback callback);

    /// Each row's nearest other rows. Weights do not count. Throws KMeansCancelled or KMeansError.
    NeighbourLists find(const RowView& rows) const;
    /// The nearest of `rows` for each of the `queries`.
    NeighbourLists find(const RowView& rows, const RowView& queries) const;

private:
    struct State;

    std::shared_ptr<const State> m_state;
};

} // namespace v1
} // namespace lloydscope

#pragma GCC visibility pop
