#include "core/cuda/map/NeighbourLists.h"

#include "core/cuda/search/DirectTile.cuh"
#include "core/cuda/search/ScreenBound.cuh"

#include <climits>

namespace lloydscope::cuda {
namespace {

using namespace direct;

struct Entry {
    double square;
    std::int32_t row;

    __device__ bool precedes(const Entry& other) const {
        return square < other.square || (square == other.square && row < other.row);
    }
};

/// A warp's view of one query's list. All lanes make each call.
class NeighbourList {
public:
    __device__ NeighbourList(const NeighbourLists& lists, std::int64_t query)
        : m_lists(lists),
          m_query(query),
          m_rows(lists.found + query * lists.count),
          m_squares(lists.squares + query * lists.count) {}

    /// Each lane that is `present` measures a row, and those that belong in the list then enter it.
    __device__ void offer(bool present, std::int32_t row) const {
        present = present && !(m_lists.skipsOwnRow && row == m_query);
        Entry own{0, row};
        if (present) {
            own.square = loadExactDistance(m_lists.queries.row<float>(m_query),
                                           m_lists.rows.row<float>(row), m_lists.rows.columns);
        }
        for (unsigned open = allLanes;; open &= open - 1) {
            open &= __ballot_sync(allLanes, present && own.precedes(at(m_lists.count - 1)));
            if (open == 0)
                return;
            const int owner = __ffs(int(open)) - 1;
            insert({__shfl_sync(allLanes, own.square, owner), __shfl_sync(allLanes, row, owner)});
        }
    }

private:
    __device__ Entry at(int place) const { return {m_squares[place], m_rows[place]}; }

    /// A lane per place, from the end of the list to where the entry belongs.
    __device__ void insert(const Entry& entry) const {
        for (int place = (m_lists.count - 1) / 32 * 32 + lane(); place >= 0; place -= 32) {
            const bool changes = place < m_lists.count && entry.precedes(at(place));
            const bool shifts = changes && place > 0 && entry.precedes(at(place - 1));
            const Entry next = shifts ? at(place - 1) : entry;
            __syncwarp();
            if (changes) {
                m_squares[place] = next.square;
                m_rows[place] = next.row;
            }
            __syncwarp();
            if (__shfl_sync(allLanes, int(shifts), 0) == 0)
                return;
        }
    }

    const NeighbourLists& m_lists;
    std::int64_t m_query;
    std::int32_t* m_rows;
    double* m_squares;
};

__device__ double worstSquare(const NeighbourLists& lists, std::int64_t query) {
    return lists.squares[(query + 1) * lists.count - 1];
}

// A thread per place.
__global__ void __launch_bounds__(threads) clearKernel(NeighbourLists lists) {
    for (std::int64_t place = threadInGrid(); place < lists.queries.rows * lists.count;
         place += threadsInGrid()) {
        lists.found[place] = INT_MAX;
        lists.squares[place] = infinity;
    }
}

// A thread per query. The factor covers the rounding of the root.
__global__ void __launch_bounds__(threads)
    limitKernel(NeighbourLists lists, const __grid_constant__ Screen screen) {
    if (threadInGrid() >= screen.ambiguous.rows.capacity)
        return;
    const std::uint32_t query = screen.ambiguous.rows[threadInGrid()];
    const ScreenBound bound(screen.rows.norms[query], *screen.centroids.norms, lists.rows.columns,
                            screen.centroids.layout);
    const double reach = sqrt(worstSquare(lists, query)) * screen.rows.frame.scale * (1 + 0x1p-20);
    screen.ambiguous.limits[threadInGrid()] = bound.scoreLimit(__double2float_ru(reach));
}

// A warp per query. It queues the bits of its mask until there is one for each lane.
__global__ void __launch_bounds__(threads) offerKernel(const __grid_constant__ NeighbourLists lists,
                                                       const __grid_constant__ Screen screen) {
    __shared__ std::uint32_t queues[threads / 32][64];
    const std::uint32_t position = threadInGrid() / 32;
    if (position >= screen.ambiguous.rows.capacity)
        return;
    const NeighbourList list(lists, screen.ambiguous.rows[position]);
    const RowSet& members = screen.centroids.members;
    std::uint32_t* queue = queues[warpInBlock()];
    int size = 0;
    const auto offerSome = [&] {
        __syncwarp();
        const int count = min(size, 32);
        size -= count;
        const std::uint32_t place = lane() < count ? queue[size + lane()] : members.capacity;
        __syncwarp();
        list.offer(place < members.capacity, place < members.capacity ? int(members[place]) : 0);
    };

    auto* mask = reinterpret_cast<ulonglong2*>(screen.ambiguous.candidatesOf(position));
    const int length = screen.ambiguous.mask.words / 4;
    for (int index = lane(); index - lane() < length; index += 32) {
        ulonglong2 bits = index < length ? mask[index] : ulonglong2{};
        if ((bits.x | bits.y) != 0)
            mask[index] = {};
        while (const unsigned lanes = __ballot_sync(allLanes, (bits.x | bits.y) != 0)) {
            if ((bits.x | bits.y) != 0) {
                const int bit = bits.x != 0 ? __ffsll(std::int64_t(bits.x)) - 1
                                            : __ffsll(std::int64_t(bits.y)) + 63;
                queue[size + __popc(lanes & ((1U << lane()) - 1))] = 128 * index + bit;
                bits.y &= bits.x != 0 ? bits.y : bits.y - 1;
                bits.x &= bits.x - 1;
            }
            size += __popc(lanes);
            if (size >= 32)
                offerSome();
        }
    }
    if (size > 0)
        offerSome();
}

// A block takes the queries of a meeting through its points, 64 at a time. Each warp then looks at
// the sums of the eight queries that its own threads have made.
__global__ void __launch_bounds__(threads, 3)
    meetKernel(const __grid_constant__ NeighbourLists lists, const Meeting* meetings,
               const std::int32_t* queries, const std::int32_t* points) {
    static_assert(Meeting::mostQueries == tile);
    __shared__ __align__(16) Panel queryPanel;
    __shared__ __align__(16) Panel pointPanel;
    __shared__ float shown[tile][tile];
    const Meeting meeting = meetings[blockIdx.x];
    queries += meeting.firstQuery;
    points += meeting.firstPoint;
    const int columns = lists.rows.columns;
    const DirectBound bound(columns);
    const auto aim = [](FloatRow(&sources)[4], const Matrix& matrix, const std::int32_t* list,
                        int count) {
#pragma unroll
        for (int own = 0; own < 4; ++own)
            sources[own] =
                matrix.row<float>(list[min(int(threadIdx.x / depth) + 16 * own, count - 1)]);
    };
    FloatRow querySources[4];
    aim(querySources, lists.queries, queries, meeting.queries);

    for (int first = 0; first < meeting.points; first += tile) {
        FloatRow pointSources[4];
        aim(pointSources, lists.rows, points + first, meeting.points - first);
        float sums[4][4] = {};
        Share queryShare;
        Share pointShare;
        queryShare.load(querySources, 0, columns);
        pointShare.load(pointSources, 0, columns);
        for (int column = 0; column < columns; column += depth) {
            __syncthreads();
            queryShare.store(queryPanel);
            pointShare.store(pointPanel);
            __syncthreads();
            queryShare.load(querySources, column + depth, columns);
            pointShare.load(pointSources, column + depth, columns);
            accumulate(sums, queryPanel, pointPanel);
        }
#pragma unroll
        for (int place = 0; place < 16; ++place)
            shown[threadIdx.x / 16 * 4 + place / 4][threadIdx.x % 16 * 4 + place % 4] =
                bound.lower(sums[place / 4][place % 4]);
        __syncwarp();

        const int top = 8 * warpInBlock();
        const int ownQuery = queries[min(top + lane() % 8, meeting.queries - 1)];
        const float ownWorst = __double2float_ru(worstSquare(lists, ownQuery));
        for (int turn = 0; turn < min(8, meeting.queries - top); ++turn) {
            const float worst = __shfl_sync(allLanes, ownWorst, turn);
            const NeighbourList list(lists, __shfl_sync(allLanes, ownQuery, turn));
            for (int place = lane(); place < tile; place += 32) {
                const bool isNear =
                    first + place < meeting.points && shown[top + turn][place] <= worst;
                if (__any_sync(allLanes, int(isNear)) != 0)
                    list.offer(isNear, isNear ? points[first + place] : 0);
            }
        }
    }
}

} // namespace

void clearLists(const Gpu& gpu, const NeighbourLists& lists) {
    const int grid = gpu.grid(divideUp(lists.queries.rows * lists.count, threads), threads, 8);
    clearKernel<<<grid, threads, 0, gpu.stream()>>>(lists);
    checkLaunch();
}

void limitCandidates(const Gpu& gpu, const NeighbourLists& lists, const Screen& screen) {
    const int grid = int(divideUp(screen.ambiguous.rows.capacity, threads));
    limitKernel<<<grid, threads, 0, gpu.stream()>>>(lists, screen);
    checkLaunch();
}

void offerCandidates(const Gpu& gpu, const NeighbourLists& lists, const Screen& screen) {
    const int grid = int(divideUp(screen.ambiguous.rows.capacity, threads / 32));
    offerKernel<<<grid, threads, 0, gpu.stream()>>>(lists, screen);
    checkLaunch();
}

void holdMeetings(const Gpu& gpu, const NeighbourLists& lists, const Meeting* meetings, int count,
                  const std::int32_t* queries, const std::int32_t* points) {
    meetKernel<<<count, threads, 0, gpu.stream()>>>(lists, meetings, queries, points);
    checkLaunch();
}

} // namespace lloydscope::cuda
