#pragma once

#include "app/jobs/RunList.h"
#include "widgets/panels/RunListModel.h"

namespace lloydscope {

/// In the order of the list, but with each run right under the one that it lies within.
QList<RunEntry> entriesOf(const RunList& list);

} // namespace lloydscope
