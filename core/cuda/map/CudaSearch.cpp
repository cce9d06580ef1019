#include "core/cuda/CudaEngine.h"
#include "core/cuda/map/NeighbourLists.h"
#include "core/cuda/search/NearestSearch.h"
#include "core/neighbours/DeviceSearch.h"

#include <algorithm>

namespace lloydscope {
namespace {

using namespace cuda;

class CudaSearch final : public DeviceSearch {
public:
    CudaSearch(const Matrix& rows, const Matrix* queries, int count, const CudaTuning& tuning,
               Monitor& monitor)
        : m_gpu(tuning.device, tuning.memoryLimit),
          m_tuning(tuning),
          m_rows(m_gpu, m_copy, rows, {.residence = Residence::Resident}, monitor) {
        Survey survey = m_rows.survey(monitor);
        if (queries != nullptr) {
            m_queries = std::make_unique<DeviceRows>(
                m_gpu, m_copy, *queries, CudaTuning{.residence = Residence::Resident}, monitor);
            survey.merge(m_queries->survey(monitor));
        }
        static_cast<void>(SumLayout(survey)); // This refuses NaN and Inf.
        const Matrix& asked = (m_queries ? *m_queries : m_rows).matrix();
        m_lists = {m_rows.matrix(),
                   asked,
                   queries == nullptr,
                   count,
                   m_found.resize(asked.rows * count),
                   m_squares.resize(asked.rows * count)};
        clearLists(m_gpu, m_lists);
    }

    void scanAll(std::span<const std::int32_t> points, Monitor& monitor) override {
        m_gpu.select();
        const int columns = m_lists.rows.columns;
        if (canScreen(m_gpu, m_tuning, columns) && columns >= screenLeastColumns)
            screenAll(points, monitor);
        else
            scanCells({m_lists.queries.rows, 1, [](std::int64_t) { return 0; }}, ByCell(points),
                      monitor);
    }

    void scanCells(const ByCell& queries, const ByCell& points, Monitor& monitor) override {
        m_gpu.select();
        if (queries.members.empty())
            return;
        m_listedQueries.assign(queries.members);
        m_points.assign(points.members);
        // A launch stays short, so a large cell's points take several rounds.
        const int most = std::clamp((1 << 21) / m_lists.rows.columns, 64, 1 << 15);
        const int perLaunch = 48 * m_gpu.multiprocessors();
        int largest = 0;
        for (int cell = 0; cell < points.cells(); ++cell)
            largest = std::max(largest, int(points.of(cell).size()));

        std::vector<Meeting> meetings;
        for (std::int64_t done = 0; done < largest; done += most) {
            meetings.clear();
            for (int cell = 0; cell < points.cells(); ++cell) {
                const auto count =
                    int(std::min<std::int64_t>(most, std::ssize(points.of(cell)) - done));
                const std::int64_t end = queries.starts[cell + 1];
                for (std::int64_t first = queries.starts[cell]; count > 0 && first < end;
                     first += Meeting::mostQueries) {
                    meetings.push_back(
                        {int(first), int(std::min<std::int64_t>(Meeting::mostQueries, end - first)),
                         int(points.starts[cell] + done), count});
                }
            }
            m_meetings.assign(meetings);
            const int size = int(meetings.size());
            for (int first = 0; first < size; first += perLaunch) {
                holdMeetings(m_gpu, m_lists, m_meetings.data() + first,
                             std::min(perLaunch, size - first), m_listedQueries.data(),
                             m_points.data());
                const double share =
                    double(std::min<std::int64_t>(most, largest - done)) * first / size;
                m_gpu.pace(monitor, Phase::Searching, (double(done) + share) / largest);
            }
        }
    }

    void read(Neighbours& found) override {
        m_gpu.select();
        m_gpu.finish();
        m_copy.download({{Download::of<std::int32_t>(m_found.data(), found.rows),
                          Download::of<double>(m_squares.data(), found.squares)}});
    }

private:
    /// The points come in chunks, each as large as all before it, so that about `count` of one
    /// enter a list. A chunk grows no larger than what the second-level cache holds.
    void screenAll(std::span<const std::int32_t> points, Monitor& monitor) {
        constexpr std::int64_t unit = screenCentroidPadding;
        const int columns = m_lists.rows.columns;
        const std::int64_t size = std::ssize(points);
        const std::int64_t queries = m_lists.queries.rows;
        const std::int64_t largest =
            roundUp(std::min<std::int64_t>({size, (8 << 20) / columns, 1 << 15}), unit);
        const std::int64_t slice = std::min(
            queries, m_tuning.sliceRows > 0 ? m_tuning.sliceRows : 512L * m_gpu.multiprocessors());
        const bool usesWgmma = m_gpu.runsHopperCode() && m_tuning.kernel != CudaKernel::Mma;

        Screen screen;
        screen.rows = halfQueries(monitor);
        screen.query.matrix = m_lists.queries;
        screen.query.record = m_record.fill(1, 0);
        screen.ambiguous.limits = m_limits.resize(slice);
        screen.ambiguous.candidates = m_masks.fill(slice * largest / 32, 0);
        screen.centroids =
            m_chunk.reserve(usesWgmma ? HalfCentroids::Layout::Wgmma : HalfCentroids::Layout::Mma,
                            int(largest), unit, columns);
        screen.centroids.norms = &screen.query.record->centroidNorms;
        auto* listed = reinterpret_cast<std::uint32_t*>(m_points.assign(points));

        for (std::int64_t done = 0; done < size; done += screen.query.k) {
            screen.query.k = int(std::min({std::max(unit, done), largest, size - done}));
            screen.centroids.members = {0, std::uint32_t(screen.query.k), listed + done};
            screen.ambiguous.mask.words = int(roundUp(screen.query.k, unit) / 32);
            m_record.fill(1, 0);
            convertCentroids(m_gpu, m_lists.rows.row<float>(0), columns, screen.rows.frame,
                             screen.centroids, nullptr);
            for (std::int64_t first = 0; first < queries; first += slice) {
                screen.ambiguous.rows = {std::uint32_t(first),
                                         std::uint32_t(std::min(slice, queries - first))};
                limitCandidates(m_gpu, m_lists, screen);
                (usesWgmma ? collectWithWgmma : collectWithMma)(m_gpu, screen);
                offerCandidates(m_gpu, m_lists, screen);
                const double share = double(first) / double(queries);
                m_gpu.pace(monitor, Phase::Searching,
                           (double(done) + share * screen.query.k) / double(size));
            }
        }
    }

    /// In a frame of their own, which the points then take.
    const HalfRows& halfQueries(Monitor& monitor) {
        return (m_queries ? *m_queries : m_rows).halfRows(monitor);
    }

    Gpu m_gpu;
    CudaTuning m_tuning;
    Workers m_workers{0};
    StagedCopy m_copy{m_gpu, m_workers};
    DeviceRows m_rows;
    std::unique_ptr<DeviceRows> m_queries;
    NeighbourLists m_lists;
    DeviceArray<std::int32_t> m_found{m_gpu};
    DeviceArray<double> m_squares{m_gpu};
    DeviceArray<std::int32_t> m_points{m_gpu};

    DeviceArray<std::int32_t> m_listedQueries{m_gpu};
    DeviceArray<Meeting> m_meetings{m_gpu};

    DeviceArray<SearchRecord> m_record{m_gpu};
    DeviceArray<float> m_limits{m_gpu};
    DeviceArray<std::uint32_t> m_masks{m_gpu};
    HalfCentroidStore m_chunk{m_gpu};
};

} // namespace

std::unique_ptr<DeviceSearch> makeCudaSearch(const Matrix& rows, const Matrix* queries, int count,
                                             const CudaTuning& tuning, Monitor& monitor) {
    return std::make_unique<CudaSearch>(rows, queries, count, tuning, monitor);
}

} // namespace lloydscope
