#include "core/api/CallerRows.h"
#include "core/api/Supervise.h"
#include "core/base/Error.h"
#include "core/cuda/runtime/GpuStatus.h"
#include "core/neighbours/Neighbours.h"
#include "core/pipeline/engines/GpuAccelerator.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lloydscope {
namespace {

/// A caller's rows in host memory, without their weights.
class RowsOnHost {
public:
    explicit RowsOnHost(const RowView& view)
        : m_matrix(api::CallerRows({view.values, view.rows, view.columns}, {}).matrix()),
          m_fetched(cuda::fetchFromGpu(view.values, m_matrix.size())) {
        if (!m_fetched.empty())
            m_matrix = {m_fetched.data(), view.rows, view.columns};
    }

    const Matrix& matrix() const { return m_matrix; }

private:
    Matrix m_matrix;
    std::vector<float> m_fetched;
};

} // namespace

struct NeighbourSearch::State {
    int count = 1;
    Options options = {};
    KMeans::ProgressCallback callback = {};

    NeighbourLists find(const RowView& rows, const RowView* queries) const {
        NeighbourLists lists{count, {}, {}};
        const auto work = [&](Monitor& monitor, const IterationListener& /*listener*/) {
            const RowsOnHost points(rows);
            const auto asked =
                queries != nullptr ? std::make_unique<RowsOnHost>(*queries) : nullptr;
            const Neighbours found =
                findNeighbours(points.matrix(), asked ? &asked->matrix() : nullptr, count, options,
                               monitor, acceleratorFor(options).get());
            lists.indices.assign(found.rows.begin(), found.rows.end());
            lists.distances.resize(found.squares.size());
            std::ranges::transform(found.squares, lists.distances.begin(),
                                   [](double square) { return std::sqrt(square); });
        };
        api::supervise(work, callback);
        return lists;
    }
};

NeighbourSearch::NeighbourSearch(int count) : m_state(std::make_shared<State>(count)) {
    try {
        validateNeighbourCount(count, Neighbours::mostRows, true);
    } catch (const Error& error) {
        throw KMeansError(withoutHints(error.what()));
    }
}

NeighbourSearch& NeighbourSearch::set(std::string_view option, std::string_view value) {
    const auto state = std::make_shared<State>(*m_state);
    api::setOption(state->options, option, value,
                   std::array<std::string_view, 2>{"engine", "threads"});
    m_state = state;
    return *this;
}

NeighbourSearch& NeighbourSearch::onProgress(KMeans::ProgressCallback callback) {
    m_state = std::make_shared<State>(m_state->count, m_state->options, std::move(callback));
    return *this;
}

// The callback may change this object, so each of these holds on to the state.

NeighbourLists NeighbourSearch::find(const RowView& rows) const {
    return std::shared_ptr(m_state)->find(rows, nullptr);
}

NeighbourLists NeighbourSearch::find(const RowView& rows, const RowView& queries) const {
    return std::shared_ptr(m_state)->find(rows, &queries);
}

} // namespace lloydscope
