#include "core/kmeans/Sketch.h"

#include "core/base/Error.h"
#include "core/base/SpillFile.h"
#include "core/kmeans/Engine.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace lloydscope {
namespace {

/// Systematic resampling: `count` evenly spaced marks on the running total of the weights.
std::vector<std::int64_t> drawByWeight(std::span<const float> weights, std::int64_t count) {
    const double spacing = std::accumulate(weights.begin(), weights.end(), 0.0) / double(count);
    std::vector<std::int64_t> rows;
    rows.reserve(count);
    double total = 0;
    for (std::int64_t row = 0; row < std::ssize(weights); ++row) {
        total += weights[row];
        // A mark lies anywhere in its stretch, or it would see one phase of a periodic order.
        while (std::ssize(rows) < count &&
               (double(rows.size()) + randomShare(0, 0, rows.size())) * spacing < total)
            rows.push_back(row);
    }
    return rows;
}

HostMatrix aFewRows(Engine& engine, const SketchPlan& plan) {
    std::vector<std::int64_t> rows = sampleRows(plan.size, 63);
    for (std::int64_t& row : rows)
        row = plan.row(row);
    return engine.copyRows(rows);
}

/// Column by column.
HostMatrix medianRow(const HostMatrix& sample) {
    HostMatrix median(1, sample.columns(), sample.type());
    std::vector<double> values(sample.rows());
    const auto middle = values.begin() + std::ssize(values) / 2;
    for (int column = 0; column < sample.columns(); ++column) {
        for (std::int64_t row = 0; row < sample.rows(); ++row)
            values[row] = sample.at(row, column);
        std::ranges::nth_element(values, middle);
        median.set(0, column, *middle);
    }
    return median;
}

/// The squared distance from the centre within which nine in ten of the sample lie.
double bulkSquare(const HostMatrix& sample, const HostMatrix& centre) {
    std::vector<double> squares(sample.rows());
    for (std::int64_t row = 0; row < sample.rows(); ++row)
        squares[row] = squaredDistance(sample, row, centre, 0);
    std::ranges::sort(squares);
    return squares[(squares.size() - 1) * 9 / 10];
}

[[noreturn]] void refuseTemporaryFile() {
    throw Error("The temporary folder cannot hold a sample of the rows. Set TMPDIR to another.");
}

} // namespace

SketchPlan planSketch(Engine& engine, std::int64_t most, std::uint64_t seed, bool spherical,
                      Monitor& monitor) {
    SketchPlan plan;
    const std::span weights = engine.weights();
    if (std::ranges::adjacent_find(weights, std::not_equal_to()) != weights.end()) {
        // Four draws a row tell the weights apart well enough for a start.
        const std::int64_t counting = engine.rows() - std::ranges::count(weights, 0.0F);
        plan.rows = drawByWeight(weights, std::min(most, 4 * counting));
    } else if (most < engine.rows()) {
        plan.rows = sampleRows(engine.rows(), most);
    }
    plan.size = plan.rows.empty() ? engine.rows() : std::ssize(plan.rows);
    plan.places = Shuffle(plan.size, seed);

    HostMatrix centre = medianRow(aFewRows(engine, plan));
    if (spherical)
        std::ranges::fill(centre.bytes(), std::byte());
    plan.centre = centre.toDoubles();
    // All rows count here, so that an outlier which the sample lacks still makes it coarse.
    const double square = engine.beginSeeding(centre, monitor).largest(Weights::AboveZero);
    const double reach = std::max(std::sqrt(square), spherical ? 1.0 : 0.0);
    plan.factor = reach > 0 ? sketchRadius / reach : 0;
    return plan;
}

FarRows leaveOutFarRows(Engine& engine, SketchPlan& plan, int most, std::uint64_t seed,
                        Monitor& monitor) {
    const HostMatrix sample = aFewRows(engine, plan);
    HostMatrix points = medianRow(sample);
    const double farSquare = 64 * bulkSquare(sample, points);
    if (!(farSquare > 0))
        return {};
    SeedDistances& distances = engine.beginSeeding(points, monitor);
    double square = 0;
    while ((square = distances.largest(Weights::AboveZero)) > farSquare) {
        if (points.rows() > most)
            return {};
        // At this scale only the farthest rows weigh anything.
        distances.weighRows(std::ldexp(1.0, -std::ilogb(distances.largest(Weights::Applied))));
        const std::uint64_t first = 0;
        points.append(distances.drawAndTry({&first, 1}, monitor).candidates);
        distances.acceptCandidate(0, monitor);
    }
    if (points.rows() == 1 || square == 0)
        return {};

    const std::vector<std::int32_t> nearest = engine.findNearest(points, monitor);
    std::vector<std::int64_t> bulk;
    std::vector<std::int64_t> far;
    for (std::int64_t index = 0; index < plan.size; ++index)
        (nearest[plan.row(index)] == 0 ? bulk : far).push_back(plan.row(index));
    double error = 0;
    const std::size_t piece = 1 + (1 << 20) / engine.columns();
    for (std::size_t first = 0; first < far.size(); first += piece) {
        monitor.throwIfCancelled();
        const std::span some = std::span(far).subspan(first, std::min(piece, far.size() - first));
        const HostMatrix values = engine.copyRows(some);
        for (std::int64_t index = 0; index < values.rows(); ++index)
            error += squaredDistance(values, index, points, nearest[some[index]]);
    }
    plan.rows = std::move(bulk);
    plan.size = std::ssize(plan.rows);
    plan.places = Shuffle(plan.size, seed);
    plan.factor = sketchRadius / std::sqrt(square);
    return {HostMatrix(points.slice(1, points.rows() - 1), points.type()),
            error * plan.factor * plan.factor / double(plan.size)};
}

HostSketch::HostSketch(Engine& source, const SketchPlan& plan, Monitor& monitor)
    : m_stride(source.columns() + source.columns() % 2) {
    const auto bytes = off_t(plan.size * m_stride * sizeof(std::int16_t));
    if (bytes > 4 << 20 && (source.facts().isFed || !canSpare(double(bytes)))) {
        m_file = openNamelessFile();
        if (m_file >= 0 && posix_fallocate(m_file, 0, bytes) != 0)
            close(std::exchange(m_file, -1));
    }
    if (m_file < 0) {
        requireMemory(double(bytes), "The fast start's sample of the rows");
        m_values.resize(plan.size * m_stride);
    }
    try {
        fill(source, plan, monitor);
    } catch (...) {
        if (m_file >= 0)
            close(m_file);
        throw;
    }
}

HostSketch::~HostSketch() {
    if (m_file >= 0)
        close(m_file);
}

void HostSketch::fill(Engine& source, const SketchPlan& plan, Monitor& monitor) {
    const int columns = source.columns();
    const Matrix& own = source.facts().matrix;
    const bool isAtHand = own.values != nullptr && own.location == Location::Host;
    const std::int64_t piece = isAtHand ? plan.size : 1 + (1 << 20) / columns;
    for (std::int64_t start = 0; start < plan.size; start += piece) {
        const std::int64_t count = std::min(piece, plan.size - start);
        std::vector<std::int64_t> wanted(isAtHand ? 0 : count);
        for (std::int64_t index = 0; index < std::ssize(wanted); ++index)
            wanted[index] = plan.row(start + index);
        const HostMatrix copy = isAtHand ? HostMatrix() : source.copyRows(wanted);

        const auto round = [&]<typename T>(T, std::int64_t first, std::int64_t end) {
            RowReader<T> rows(isAtHand ? own : copy.view());
            std::vector<std::int16_t> spare(m_stride);
            const double* centre = plan.centre.data();
            const double factor = plan.factor;
            const auto rowBytes = ssize_t(m_stride * sizeof(std::int16_t));
            for (std::int64_t index = first; index < end; ++index) {
                const T* row = rows[isAtHand ? plan.row(index) : index];
                const std::int64_t place = plan.places[start + index];
                std::int16_t* target = m_file < 0 ? &m_values[place * m_stride] : spare.data();
                target[m_stride - 1] = 0;
                for (int column = 0; column < columns; ++column)
                    target[column] = std::int16_t(toSketch(row[column], centre[column], factor));
                if (m_file >= 0 && pwrite(m_file, target, rowBytes, place * rowBytes) != rowBytes)
                    refuseTemporaryFile();
            }
        };
        source.workers().forEachRange(
            count, 1 + 131072 / (columns + 16), [&](std::int64_t first, std::int64_t end) {
                monitor.throwIfCancelled();
                withPointType(own.type, [&](auto zero) { round(zero, first, end); });
            });
    }
}

const std::int16_t* HostSketch::read(std::int64_t first, std::int64_t count) {
    if (m_file < 0)
        return &m_values[first * m_stride];
    m_values.resize(count * m_stride);
    auto offset = off_t(first * m_stride * sizeof(std::int16_t));
    for (std::span rest = std::as_writable_bytes(std::span(m_values)); !rest.empty();) {
        const ssize_t taken = pread(m_file, rest.data(), rest.size(), offset);
        if (taken <= 0)
            refuseTemporaryFile();
        rest = rest.subspan(taken);
        offset += taken;
    }
    return m_values.data();
}

} // namespace lloydscope
