#include "core/export/Curate.h"

#include "core/base/Error.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/kmeans/Distance.h"
#include "core/neighbours/Duplicates.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace lloydscope {
namespace {

using RowNumbers = std::vector<std::int64_t>;

/// The listed rows at length 1. Rows of zeros have no direction, and leave the list.
HostMatrix directionsOf(const Dataset& dataset, RowNumbers& rows, const Monitor& monitor) {
    HostMatrix directions(std::ssize(rows), dataset.info.columns(), dataset.info.centroidType());
    std::int64_t kept = 0;
    for (const std::int64_t row : rows) {
        monitor.throwIfCancelled();
        std::vector<double> values = dataset.info.inSourceUnits(dataset.matrix.slice(row, 1));
        double square = 0;
        for (const double value : values)
            square += value * value;
        if (square == 0)
            continue;
        for (const double length = std::sqrt(square); double& value : values)
            value /= length;
        directions.setRows(kept, {values.data(), 1, directions.columns()});
        rows[kept++] = row;
    }
    rows.resize(kept);
    directions.resize(kept);
    return directions;
}

/// Lowers each row's entry of `squares` to its squared distance from the point.
void approach(const Matrix& matrix, std::span<const std::int64_t> rows, const Matrix& point,
              std::vector<double>& squares, const Monitor& monitor) {
    const std::int64_t piece = 1 + (1 << 18) / matrix.columns;
    parallelFor((std::ssize(rows) + piece - 1) / piece, [&](std::int64_t item) {
        monitor.throwIfCancelled();
        withPointType(matrix.type, [&]<typename T>(T) {
            RowReader<T> reader(matrix);
            for (std::int64_t at = item * piece;
                 at < std::min(std::ssize(rows), (item + 1) * piece); ++at)
                squares[at] =
                    std::min(squares[at],
                             squaredDistance(reader[rows[at]], point.row<T>(0), matrix.columns));
        });
    });
}

/// `rows` are more than `count`. Ties go to the lower row.
RowNumbers mostTypical(const Matrix& matrix, const RowNumbers& rows, const Matrix& centroid,
                       std::int64_t count, const Monitor& monitor) {
    std::vector<double> squares(rows.size(), INFINITY);
    approach(matrix, rows, centroid, squares, monitor);
    std::vector<std::pair<double, std::int64_t>> ranked;
    ranked.reserve(rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at)
        ranked.emplace_back(squares[at], rows[at]);
    std::ranges::nth_element(ranked, ranked.begin() + count);
    RowNumbers chosen(count);
    std::transform(ranked.begin(), ranked.begin() + count, chosen.begin(),
                   [](auto each) { return each.second; });
    return chosen;
}

/// From the most typical row on, each is the farthest from those before.
RowNumbers mostSpread(const Matrix& matrix, const RowNumbers& rows, const Matrix& centroid,
                      std::int64_t count, const Monitor& monitor) {
    RowNumbers chosen = mostTypical(matrix, rows, centroid, 1, monitor);
    std::vector<double> squares(rows.size(), INFINITY);
    while (std::ssize(chosen) < count) {
        squares[std::ranges::lower_bound(rows, chosen.back()) - rows.begin()] = -1;
        approach(matrix, rows, matrix.copyRows({&chosen.back(), 1}), squares, monitor);
        chosen.push_back(rows[std::ranges::max_element(squares) - squares.begin()]);
    }
    return chosen;
}

/// The standard's distributions differ between libraries, so this takes the generator's own bits.
RowNumbers atRandom(RowNumbers rows, std::int64_t count, std::mt19937_64& bits) {
    for (std::int64_t at = 0; at < count; ++at)
        std::swap(rows[at], rows[at + bits() % (rows.size() - at)]);
    rows.resize(count);
    return rows;
}

} // namespace

DuplicateGroups findDuplicates(const Dataset& dataset, const RowMask& among, Closeness closeness,
                               Monitor& monitor) {
    validate({.duplicates = closeness}, 1);
    RowNumbers rows = among.list();
    Matrix matrix = dataset.matrix.view();
    HostMatrix copy;
    if (closeness.isSimilarity && !dataset.info.recipe.isCosine())
        matrix = copy = directionsOf(dataset, rows, monitor);
    else if (matrix.isNarrow() || std::ssize(rows) < matrix.rows)
        matrix = copy = matrix.copyRows(rows);
    matrix.weights = nullptr;
    // Between rows of length 1, the squared distance is 2 - 2 cos. Rounding them to that length
    // moves equal directions apart, by less than the least square here.
    const double square = closeness.isSimilarity ? std::max(2 - 2 * closeness.limit, 0x1p-44)
                                                 : closeness.limit * closeness.limit;
    const std::vector<std::int32_t> firsts = groupNearRows(matrix, square, monitor);

    std::vector<bool> hasCopies(firsts.size());
    for (std::int32_t place = 0; place < std::ssize(firsts); ++place)
        hasCopies[firsts[place]] = hasCopies[firsts[place]] || firsts[place] != place;
    std::vector<std::pair<std::int32_t, std::int32_t>> members;
    for (std::int32_t place = 0; place < std::ssize(firsts); ++place) {
        if (hasCopies[firsts[place]])
            members.emplace_back(firsts[place], place);
    }
    std::ranges::sort(members);
    DuplicateGroups found;
    for (const auto& [first, place] : members) {
        found.rows.push_back(rows[place]);
        found.groups.push_back(std::int32_t(found.count()) - int(first != place));
    }
    return found;
}

RowMask drawSample(const Matrix& matrix, const Snapshot& shown, const RowMask& among,
                   SampleOptions options, std::uint64_t seed, Monitor& monitor) {
    std::vector<RowNumbers> members(shown.k());
    among.forEach([&](std::int64_t row) { members[shown.labels[row]].push_back(row); });
    RowMask sample(std::ssize(shown.labels));
    std::mt19937_64 bits(seed);
    for (int cluster = 0; cluster < shown.k(); ++cluster) {
        monitor.report(Phase::Searching, double(cluster) / shown.k());
        RowNumbers rows = std::move(members[cluster]);
        if (const std::int64_t count = options.rowsPerCluster; std::ssize(rows) > count) {
            const auto choose =
                options.kind == SampleOptions::Kind::Typical ? mostTypical : mostSpread;
            rows = options.kind == SampleOptions::Kind::Random
                       ? atRandom(std::move(rows), count, bits)
                       : choose(matrix, rows, shown.centroids.slice(cluster, 1), count, monitor);
        }
        for (const std::int64_t row : rows)
            sample.insert(row);
    }
    return sample;
}

void validate(const Curation& curation, int k) {
    for (const auto& [clusters, option] :
         {std::pair(&curation.keptClusters, "keep"), {&curation.droppedClusters, "drop"}}) {
        for (const int cluster : *clusters) {
            if (cluster < 0 || cluster >= k) {
                throw Error(
                    formatText("There is no cluster {}{}: with K = {} they are numbered 0 to {}.",
                               cluster, optionHint({option}), k, k - 1));
            }
        }
    }
    const auto [isSimilarity, limit] = curation.duplicates.value_or(Closeness());
    if (isSimilarity && !(limit >= -1 && limit <= 1))
        throw Error("A similarity ⟦option duplicates-above⟧ lies between -1 and 1.");
    if (!isSimilarity && !(limit >= 0 && limit <= 1e100))
        throw Error("A distance ⟦option duplicates-within⟧ lies between 0 and 1e100.");
    if (curation.sample && curation.sample->rowsPerCluster < 1)
        throw Error("A sample ⟦option per-cluster⟧ has at least one row of each cluster.");
}

void keepClusters(RowMask& rows, const Curation& curation, const Snapshot& shown) {
    validate(curation, shown.k());
    std::vector<bool> isKept(shown.k(), curation.keptClusters.empty());
    for (const int cluster : curation.keptClusters)
        isKept[cluster] = true;
    for (const int cluster : curation.droppedClusters)
        isKept[cluster] = false;
    for (std::int64_t row = 0; row < std::ssize(shown.labels); ++row) {
        if (!isKept[shown.labels[row]])
            rows.erase(row);
    }
}

} // namespace lloydscope
