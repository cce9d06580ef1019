#include "core/prepare/TakeOverview.h"

#include <algorithm>

namespace lloydscope {

Overview takeOverview(RowSource& source, std::int64_t headRows, Monitor& monitor) {
    monitor.report(Phase::Reading, 0);
    Overview overview;
    overview.source = source.info();
    const SourceInfo& info = overview.source;
    overview.isExactInFloat = source.isExactInFloat();
    overview.headRows = std::min(headRows, info.rows);
    overview.head.resize(overview.headRows * info.columns);
    source.read(0, overview.headRows, overview.head.data());
    for (int index = 0; index < std::ssize(info.annotations); ++index)
        overview.headAnnotations.push_back(source.readAnnotation(index, 0, overview.headRows));
    return overview;
}

} // namespace lloydscope
