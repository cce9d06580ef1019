#include "core/prepare/PreparedRows.h"

#include "core/prepare/ReadSlices.h"

#include <algorithm>
#include <cmath>

namespace lloydscope::prepare {

PreparedRows::PreparedRows(RowSource& source, const DatasetInfo& info)
    : m_source(source), m_info(info) {
    const Preparation& preparation = info.preparation;
    m_stage.source = &info.source;
    m_stage.columns = preparation.columns;
    m_stage.background.resize(preparation.columns.size());
    if (!preparation.fill.empty()) {
        m_steps.emplace_back([fill = preparation.fill](Slice& slice) {
            for (std::int64_t row = 0; row < slice.rows(); ++row)
                slice.forEach(row, [&](int column, double& value) {
                    value = std::isfinite(value) ? value : fill[column];
                });
        });
    }
    for (const FittedStep& step : preparation.steps)
        append(step);
}

void PreparedRows::read(RowRange range, Monitor& monitor, const Step& work,
                        const Step& collect) const {
    const std::vector<std::int64_t>& gaps = m_info.rowsLeftOut;
    Pass pass{.columns = m_info.preparation.columns,
              .skipped = {std::ranges::lower_bound(gaps, range.first), gaps.end()},
              .first = range.first,
              .count = range.size(),
              .phase = Phase::Preparing};
    pass.work = [&](Slice& slice) {
        for (const Step& step : m_steps)
            step(slice);
        if (work)
            work(slice);
    };
    if (collect)
        pass.collect = collect;
    readSlices(m_source, pass, monitor);
}

} // namespace lloydscope::prepare
