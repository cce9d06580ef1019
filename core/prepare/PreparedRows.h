#pragma once

#include "core/data/Dataset.h"
#include "core/data/Monitor.h"
#include "core/prepare/Steps.h"

namespace lloydscope::prepare {

/// A source's rows after the steps so far. They are never held: each pass reads the source again
/// and repeats the steps. So the last pass of fitting is just what a replay does.
class PreparedRows {
public:
    /// Takes the columns, the fill and the steps from `info`, and on each pass its rows left out.
    /// Both arguments must outlive this. Throws Error for steps that do not fit together.
    PreparedRows(RowSource& source, const DatasetInfo& info);

    void append(const FittedStep& step) { m_steps.push_back(makeStep(step, m_stage)); }

    std::int64_t rows() const { return m_info.rows(); }
    const Stage& stage() const { return m_stage; }

    /// `work` and `collect` are as in a Pass, and may be empty. Throws Cancelled or Error.
    void read(Monitor& monitor, const Step& work, const Step& collect) const {
        read({0, m_info.source.rows}, monitor, work, collect);
    }
    /// The same for a range of the source's rows.
    void read(RowRange range, Monitor& monitor, const Step& work, const Step& collect) const;

private:
    RowSource& m_source;
    const DatasetInfo& m_info;
    Stage m_stage;
    std::vector<Step> m_steps;
};

} // namespace lloydscope::prepare
