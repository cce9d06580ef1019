#include "app/jobs/DatasetOrigin.h"

#include "core/analysis/ClusterMeans.h"
#include "core/data/Error.h"

#include <algorithm>
#include <numeric>

namespace lloydscope {

DatasetOrigin::DatasetOrigin(std::shared_ptr<const Dataset> dataset, SourceOpener open)
    : m_dataset(std::move(dataset)), m_open(std::move(open)), m_writeTimes(writeTimes()) {}

DatasetOrigin DatasetOrigin::withValuesOf(const std::string& path, const Monitor& monitor) const {
    const SourceInfo& own = m_dataset->info.source;
    DatasetOrigin origin = *this;
    origin.m_other = nullptr;
    if (!path.empty()) {
        const SourceAddress other{
            own.file, path, {}, own.moreFiles, {.encoding = own.reading.encoding}};
        origin.m_other = std::make_shared<const SourceInfo>(m_open(other, monitor)->info());
        if (writeTimes() != m_writeTimes)
            refuseChanged();
        if (origin.m_other->rows != own.rows)
            throw Error(origin.m_other->title() + " has other rows than " + own.title() + ".");
    }
    origin.m_imageShape.reset();
    const SourceInfo& source = origin.source();
    const bool mayBeImages = source.subject != Subject::Cells && source.grid().empty();
    if (mayBeImages && source.columns >= 25 && source.columns <= 1 << 20) {
        std::vector<std::int64_t> rows(
            std::min<std::int64_t>({m_dataset->info.rows(), 200, 10 + 400'000 / source.columns}));
        std::iota(rows.begin(), rows.end(), 0);
        origin.m_imageShape = findImageShape(origin.readRows(rows, monitor), source.columns);
    }
    return origin;
}

bool DatasetOrigin::isInMatrix() const {
    return isOwnSource() && holdsSourceValues(m_dataset->info);
}

std::unique_ptr<RowSource> DatasetOrigin::reopen(const Monitor& monitor) const {
    const SourceInfo& known = source();
    auto opened = m_open(known, monitor);
    if (m_dataset->info.source.keepsFill)
        opened->keepFill();
    const SourceInfo& found = opened->info();
    if (writeTimes() != m_writeTimes || found.rows != known.rows ||
        found.columns != known.columns || found.annotations != known.annotations)
        refuseChanged();
    return opened;
}

std::vector<double> DatasetOrigin::readRows(std::span<const std::int64_t> rows,
                                            const Monitor& monitor) const {
    const DatasetInfo& info = m_dataset->info;
    const std::size_t columns = source().columns;
    // Where there is a shift, the file has digits that the matrix lacks.
    const bool isExact = isInMatrix() && std::ranges::count(info.shift, 0.0) == info.columns();
    const auto opened = isExact ? nullptr : reopen(monitor);
    std::vector<double> values(rows.size() * columns);
    for (std::size_t index = 0; index < rows.size();) {
        monitor.throwIfCancelled();
        // Neighbours are read together, since a compressed chunk is inflated for each read.
        const std::int64_t first = info.sourceRow(rows[index]);
        std::int64_t count = 1;
        while (index + count < rows.size() && info.sourceRow(rows[index + count]) == first + count)
            ++count;
        if (opened)
            opened->read(first, count, &values[index * columns]);
        else
            std::copy_n(m_dataset->matrix.row(rows[index]), count * columns,
                        &values[index * columns]);
        index += count;
    }
    return values;
}

void DatasetOrigin::refuseChanged() const {
    throw Error(source().title() + " has changed since it was read. Open it again.");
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
