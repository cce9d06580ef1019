#pragma once

#include "core/data/RowFeed.h"
#include "core/data/SourceWatch.h"
#include "core/prepare/PreparedRows.h"

namespace lloydscope::prepare {

/// The rows of a dataset, read from its source and prepared anew.
class SourceFeed final : public RowFeed {
public:
    /// The source and `info` must outlive it.
    SourceFeed(RowSource& source, const DatasetInfo& info, std::vector<float> weights);

    std::int64_t rows() const override { return m_info.rows(); }
    int columns() const override { return m_info.columns(); }
    std::span<const float> weights() const override { return m_weights; }
    std::int64_t blockRows() const override { return m_blockRows; }
    std::int64_t leastRows() const override;
    void read(RowRange range, float* values, Monitor& monitor) override;

    /// Reads these rows for the last time, and keeps them.
    Matrix hold(RowRange range, Monitor& monitor);

private:
    void fetch(RowRange range, float* values, Monitor& monitor);

    RowSource& m_source;
    const DatasetInfo& m_info;
    SourceWatch m_watch;
    PreparedRows m_prepared;
    std::vector<float> m_weights;
    /// Whether the source's float32 values are the matrix's.
    bool m_isDirect;
    std::int64_t m_blockRows = 1;
    RowRange m_heldRange;
    HostMatrix m_held;
};

} // namespace lloydscope::prepare
