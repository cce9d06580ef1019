#pragma once

#include "core/export/Result.h"

#include <filesystem>

namespace lloydscope {

/// A dataset, and the way back to its source. Any thread may use a copy.
class DatasetOrigin {
public:
    /// Make it as soon as the dataset has been read: it notes when the files were last written.
    DatasetOrigin(std::shared_ptr<const Dataset> dataset, SourceOpener open);

    const Dataset& dataset() const { return *m_dataset; }

    /// Throws Cancelled, or Error if the source is gone or has changed, since its values might
    /// then belong to other rows.
    std::unique_ptr<RowSource> reopen(const Monitor& monitor) const;

private:
    std::vector<std::filesystem::file_time_type> writeTimes() const;

    std::shared_ptr<const Dataset> m_dataset;
    SourceOpener m_open;
    std::vector<std::filesystem::file_time_type> m_writeTimes;
};

} // namespace lloydscope
