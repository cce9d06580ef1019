#include "core/raster/Raster.h"

#include "core/base/Memory.h"
#include "core/base/Parallel.h"
#include "core/base/Text.h"
#include "core/matrix/Matrix.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

using Bins = std::span<const PixelTally>;

/// What the discs that reach a pixel add up to.
struct Cover {
    float rows = 0;
    float moved = 0;

    void add(const PixelTally& tally, float weight, bool hasScale) {
        const float more = weight * tally.votes;
        rows += weight * tally.rows;
        if (hasScale) {
            Vote& mean = m_votes[0];
            mean.votes += more;
            mean.ink = mean.votes > 0 ? mean.ink + (tally.ink - mean.ink) * (more / mean.votes)
                                      : tally.ink;
            return;
        }
        auto* vote = std::ranges::find(m_votes, tally.ink, &Vote::ink);
        if (vote == m_votes.end()) {
            vote = std::ranges::min_element(m_votes, {}, &Vote::votes);
            if (vote->votes >= more)
                return;
            *vote = {tally.ink, 0};
        }
        vote->votes += more;
    }

    float ink() const { return std::ranges::max_element(m_votes, {}, &Vote::votes)->ink; }

private:
    struct Vote {
        float ink = 0;
        float votes = 0;
    };
    /// The strongest inks, each of which leads in some pixel within reach.
    std::array<Vote, 4> m_votes;
};

/// How much of a pixel, at some offset, a point's disc covers.
struct Tap {
    int right;
    int down;
    float weight;
};

std::vector<Tap> discOf(double diameter) {
    if (diameter < 1.3)
        return {{0, 0, 1}};
    std::vector<Tap> taps;
    const int reach = int(std::lround(diameter / 2));
    for (int down = -reach; down <= reach; ++down) {
        for (int right = -reach; right <= reach; ++right) {
            if (const double cover = diameter / 2 + 0.5 - std::hypot(right, down); cover > 0.05)
                taps.push_back({right, down, float(std::min(cover, 1.0))});
        }
    }
    return taps;
}

/// Opacity grows with the logarithm of the count, and is full for the densest twentieth of the
/// pixels. A lone point never falls below a quarter.
class Density {
public:
    Density(Bins bins, const std::vector<Tap>& disc) {
        std::vector<std::int64_t> counts;
        for (std::size_t pixel = 0; pixel < bins.size(); pixel += 13) {
            if (bins[pixel].rows > 0)
                counts.push_back(std::int64_t(bins[pixel].rows));
        }
        if (counts.empty())
            return;
        const auto dense = counts.begin() + std::ssize(counts) * 19 / 20;
        std::ranges::nth_element(counts, dense);
        double area = 0;
        for (const Tap& tap : disc)
            area += tap.weight;
        const double full = std::log(std::max(1.0, double(*dense - 1) * area));
        m_least = float(std::max(0.25, 1 - 0.16 * full));
        m_slope = full > 0 ? float((1 - m_least) / full) : 0;
    }

    float opacity(float count) const {
        return count <= 1 ? count * m_least : std::min(1.0F, m_least + m_slope * std::log(count));
    }

private:
    float m_least = 1;
    float m_slope = 0;
};

void coverLine(Bins bins, std::span<const std::int32_t> moved, const std::vector<Tap>& disc, int y,
               bool hasScale, std::span<Cover> line) {
    const int width = int(line.size());
    std::ranges::fill(line, Cover());
    for (const Tap& tap : disc) {
        const std::int64_t start = std::int64_t(y + tap.down) * width;
        if (start < 0 || start >= std::ssize(bins))
            continue;
        for (int x = std::max(0, tap.right); x < std::min(width, width + tap.right); ++x) {
            const PixelTally& tally = bins[start + x];
            if (tally.rows == 0)
                continue;
            Cover& cover = line[x - tap.right];
            cover.add(tally, tap.weight, hasScale);
            cover.moved += moved.empty() ? 0 : tap.weight * float(moved[start + x]);
        }
    }
}

int rounded(float channel) {
    return int(channel + 0.5F); // NOLINT(bugprone-incorrect-roundings): never negative
}

/// Turns a Raster's bins into a Rendering's pixels. Each point covers a disc of `diameter` pixels,
/// and faded rows lie under the others. `moved`, unless empty, counts each pixel's rows that tint
/// it.
std::vector<Rgb> shade(const PixelCounts& bins, std::span<const std::int32_t> moved, int width,
                       int height, double diameter, const RowPaint& paint) {
    const std::size_t pixels = std::size_t(width) * height;
    const Bins front = bins.shown();
    const Bins back = bins.faded();
    const std::vector<Tap> disc = discOf(diameter);
    const Density frontDensity(front, disc);
    std::vector<Rgb> image(pixels);
    tbb::parallel_for(tbb::blocked_range(0, height), [&](const tbb::blocked_range<int>& lines) {
        std::vector<Cover> shown(width);
        std::vector<Cover> faded(width);
        for (int y = lines.begin(); y < lines.end(); ++y) {
            coverLine(front, moved, disc, y, bins.hasScale(), shown);
            if (!back.empty())
                coverLine(back, {}, disc, y, bins.hasScale(), faded);
            for (int x = 0; x < width; ++x) {
                Rgb& pixel = image[std::size_t(y) * width + x];
                const Cover& cover = shown[x];
                const float opacity = frontDensity.opacity(cover.rows);
                if (opacity > 0) {
                    const float share = std::min(1.0F, cover.moved / cover.rows);
                    pixel = blend(paint.ofInk(rounded(cover.ink())), paint.ink,
                                  0.5F * std::sqrt(share), rounded(255 * opacity));
                }
                if (const float under = std::min(1.0F, faded[x].rows); under > 0) {
                    const float both = opacity + under * (1 - opacity);
                    pixel = blend(paint.faded(paint.ofInk(rounded(faded[x].ink()))), pixel,
                                  opacity / both, rounded(255 * both));
                }
            }
        }
    });
    return image;
}

constexpr std::int64_t blockPoints = 1024;
constexpr std::size_t lookAhead = 24;

/// With the very arithmetic that binned the point, or a move could leave the wrong pixel.
std::int64_t pixelOf(const Viewfinder& view, std::int64_t point) {
    if (point < 0)
        return -1;
    double x = 0;
    double y = 0;
    view.placement->toScreen(view.map, point, {&x, 1}, {&y, 1});
    return view.pixelAt(x, y);
}

/// Calls `visit` for each move in view, with its pixel. Places are looked up on all cores.
template <typename Visit>
void visitMoves(const Viewfinder& view, std::span<const Move> moves, const Monitor& monitor,
                const Visit& visit) {
    constexpr std::size_t batch = 1 << 18;
    std::vector<std::int64_t> pixels;
    for (; !moves.empty(); moves = moves.subspan(pixels.size())) {
        monitor.throwIfCancelled();
        pixels.resize(std::min(batch, moves.size()));
        tbb::parallel_for(std::size_t(0), pixels.size(), [&](std::size_t index) {
            if (index + lookAhead < pixels.size() && view.placement->rows.empty())
                view.placement->prefetch(moves[index + lookAhead].row);
            pixels[index] = pixelOf(view, view.placement->point(moves[index].row));
        });
        for (std::size_t index = 0; index < pixels.size(); ++index) {
            if (pixels[index] >= 0)
                visit(moves[index], pixels[index]);
        }
    }
}

/// One thread's part of the points.
struct Share {
    enum Best : std::uint8_t { None, Faded, Shown };

    /// For each pixel the best point so far, which is set only if there is one.
    std::vector<Best> best;
    Buffer<std::int64_t> pointAt;
    std::int64_t pointsInView = 0;
    std::vector<std::int64_t> points;

    void bin(const RenderRequest& request, std::span<const std::int32_t> labels, std::int64_t first,
             std::int64_t end, PixelCounts::Changes& changes, const Monitor& monitor) {
        const Viewfinder& view = request.view;
        const RowPaint& paint = request.paint;
        best.resize(std::size_t(view.width) * view.height);
        pointAt.resize(best.size());
        std::array<double, blockPoints> x{};
        std::array<double, blockPoints> y{};
        for (; first < end; first += blockPoints) {
            monitor.throwIfCancelled();
            const auto count = std::size_t(std::min(blockPoints, end - first));
            view.placement->toScreen(view.map, first, {x.data(), count}, {y.data(), count});
            for (std::size_t index = 0; index < count; ++index) {
                const std::int64_t pixel = view.pixelAt(x[index], y[index]);
                if (pixel < 0)
                    continue;
                const std::int64_t point = first + std::int64_t(index);
                const std::int64_t row = view.placement->row(point);
                const int label = labels.empty() ? -1 : labels[row];
                if (paint.hides(label))
                    continue;
                const bool isFaded = paint.isFaded(row, label);
                changes.note(pixel, paint.inkOf(row, label), isFaded);
                if (const Best kind = isFaded ? Faded : Shown; kind > best[pixel]) {
                    best[pixel] = kind;
                    pointAt[pixel] = point;
                }
                if (pointsInView++ < dotBudget)
                    points.push_back(point);
            }
        }
    }
};

} // namespace

double dotDiameter(std::int64_t points) {
    return std::clamp(36 / std::pow(double(std::max<std::int64_t>(points, 1)), 0.225), 0.5, 10.0);
}

Rendering Raster::draw(const RenderRequest& request, const Monitor& monitor) {
    if (request.view.map.isSolid()) {
        m_held = {};
        m_bins = {};
        return m_solid.draw(request, monitor);
    }
    m_solid = {};
    if (canFollow(request))
        follow(request, monitor);
    else
        binAll(request, monitor);
    m_held = request;

    Rendering rendering;
    rendering.request = request;
    rendering.pointsInView = m_pointsInView;
    rendering.points = m_points;
    const bool isImage = m_pointsInView > dotBudget;
    const Viewfinder& view = request.view;
    std::vector<std::int32_t> moved;
    if (request.marksMoves && !request.moment.moves().empty()) {
        moved.resize(std::size_t(view.width) * view.height);
        visitMoves(view, request.moment.moves(), monitor, [&](Move move, std::int64_t pixel) {
            if (!request.paint.marks(move))
                return;
            ++moved[pixel];
            if (!isImage || rendering.moves.size() <= mostRings)
                rendering.moves.push_back(move);
        });
        request.moment.history().release(request.moment.iteration());
        if (isImage && rendering.moves.size() > mostRings)
            rendering.moves.clear();
        else
            moved.clear();
    }
    if (!isImage)
        return rendering;
    rendering.pixels = shade(m_bins, moved, view.width, view.height,
                             dotDiameter(m_pointsInView) * request.paint.dotScale * view.pixelRatio,
                             request.paint);
    rendering.pointAt = m_pointAt;
    return rendering;
}

bool Raster::canFollow(const RenderRequest& request) const {
    const Moment& from = m_held.moment;
    const Moment& to = request.moment;
    if (m_held.view != request.view || m_held.paint != request.paint || !from.isSameRun(to))
        return false;
    // Rows that come into sight or leave it would change which points are in view.
    if (request.paint.hidden)
        return from == to;
    // A move costs about five times as much as a point that is binned in its turn.
    return from == to || (from.iteration() > 0 && to.iteration() > 0 &&
                          from.iteration() <= to.history().iterations() &&
                          movesBetween(to.history(), from.iteration(), to.iteration()) <
                              request.view.placement->points / 5);
}

void Raster::binAll(const RenderRequest& request, const Monitor& monitor) {
    m_held = {};
    const std::int64_t points = request.view.placement->points;
    const std::int64_t pixels = std::int64_t(request.view.width) * request.view.height;
    const auto snapshot = request.moment.snapshot(monitor);
    // The tallies, the shares and the images.
    requireMemory(100.0 * double(pixels), formatText("A picture of {} x {} pixels",
                                                     request.view.width, request.view.height));
    const auto& colouring = request.paint.colouring();
    m_bins = PixelCounts(pixels, request.paint.fadesAny(), colouring && colouring->scale);
    m_pointsInView = 0;
    m_points.clear();

    // A share has to have more points than pixels to be worth its memory.
    std::vector<Share> shares(
        std::clamp<std::int64_t>(points / (pixels + 1), 1, std::min(threadCount(), 8)));
    std::vector changes(shares.size(), PixelCounts::Changes(pixels));
    for (std::int64_t first = 0; first < points;) {
        // Each batch costs a pass over the counts so far.
        const std::int64_t batch =
            std::min(points - first, std::max<std::int64_t>(1 << 22, 4 * m_bins.size()));
        parallelFor(std::ssize(shares), [&](std::int64_t index) {
            shares[index].bin(request, snapshot->labels, first + batch * index / std::ssize(shares),
                              first + batch * (index + 1) / std::ssize(shares), changes[index],
                              monitor);
        });
        m_bins.apply(changes, monitor);
        first += batch;
    }
    const auto pointAt = std::make_shared<std::vector<std::int64_t>>(pixels, -1);
    tbb::parallel_for(std::int64_t(0), points > 0 ? pixels : 0, [&](std::int64_t pixel) {
        const Share& winner = *std::ranges::max_element(
            shares, {}, [&](const Share& share) { return share.best[pixel]; });
        if (winner.best[pixel] != Share::None)
            (*pointAt)[pixel] = winner.pointAt[pixel];
    });
    for (const Share& share : shares) {
        m_pointsInView += share.pointsInView;
        m_points.insert(m_points.end(), share.points.begin(), share.points.end());
    }
    if (m_pointsInView > dotBudget) {
        m_points.clear();
        for (const std::int64_t pixel : sampleRows(pixels, dotBudget)) {
            if ((*pointAt)[pixel] >= 0)
                m_points.push_back((*pointAt)[pixel]);
        }
    }
    std::ranges::sort(m_points);
    m_pointAt = pointAt;
}

void Raster::follow(const RenderRequest& request, const Monitor& monitor) {
    const int target = request.moment.iteration();
    int iteration = std::exchange(m_held, {}).moment.iteration();
    const History& history = request.moment.history();
    const RowPaint& paint = request.paint;
    PixelCounts::Changes changes(std::int64_t(request.view.width) * request.view.height);
    while (iteration != target) {
        const bool isForward = iteration < target;
        const int step = isForward ? ++iteration : iteration--;
        visitMoves(request.view, history.step(step).moves, monitor,
                   [&](Move move, std::int64_t pixel) {
                       for (const auto& [label, leaves] :
                            {std::pair{move.from, isForward}, {move.to, !isForward}})
                           changes.note(pixel, paint.inkOf(move.row, label),
                                        paint.isFaded(move.row, label), leaves);
                   });
        history.release(step);
    }
    m_bins.apply({&changes, 1}, monitor);
}

} // namespace lloydscope
