#include "app/jobs/DatasetOrigin.h"

#include "core/data/Error.h"

namespace lloydscope {

DatasetOrigin::DatasetOrigin(std::shared_ptr<const Dataset> dataset, SourceOpener open)
    : m_dataset(std::move(dataset)), m_open(std::move(open)), m_writeTimes(writeTimes()) {}

std::unique_ptr<RowSource> DatasetOrigin::reopen(const Monitor& monitor) const {
    const SourceInfo& known = m_dataset->info.source;
    auto source = m_open(known, monitor);
    const SourceInfo& found = source->info();
    if (writeTimes() != m_writeTimes || found.rows != known.rows ||
        found.columns != known.columns || found.annotations != known.annotations)
        throw Error(known.title() + " has changed since it was read. Open it again.");
    return source;
}

std::vector<std::filesystem::file_time_type> DatasetOrigin::writeTimes() const {
    const SourceInfo& source = m_dataset->info.source;
    std::error_code gone;
    std::vector times{std::filesystem::last_write_time(source.file, gone)};
    for (const std::string& file : source.moreFiles)
        times.push_back(std::filesystem::last_write_time(file, gone));
    return times;
}

} // namespace lloydscope
