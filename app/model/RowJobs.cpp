#include "app/model/RowJobs.h"

#include "core/sources/WholeAnnotation.h"

namespace lloydscope {

std::vector<Annotation> AnnotationPeeker::read(std::span<const std::int64_t> rows,
                                               const TextColumns& columns) {
    m_origin->requireUnchanged();
    std::unique_ptr<RowSource> source =
        m_source ? std::move(m_source) : m_origin->reopen(m_monitor);
    std::vector<std::int64_t> sourceRows;
    for (const std::int64_t row : rows)
        sourceRows.push_back(m_origin->dataset().info.sourceRow(row));
    std::vector<Annotation> all(source->info().annotations.size());
    for (int index = 0; index < std::ssize(all); ++index) {
        all[index] =
            readAnnotationAt(std::bind_front(&RowSource::readAnnotation, source.get(), index),
                             sourceRows, m_monitor, columns.holdsBytes(index) ? 1 : 256);
    }
    // A file of datasets is closed again, unless that means pairing a table's rows anew.
    if (!source->openBeside || !source->info().reading.annotations.empty())
        m_source = std::move(source);
    return all;
}

std::shared_ptr<const RowMask> toggleCluster(const RowScope& scope, int cluster,
                                             const Snapshot& shown) {
    const std::int64_t count = std::ssize(shown.labels);
    bool hasAll = scope.isNarrowed();
    for (std::int64_t row = 0; row < count && hasAll; ++row)
        hasAll = shown.labels[row] != cluster || scope.contains(row, shown);
    const auto rows = std::make_shared<RowMask>(count);
    for (std::int64_t row = 0; row < count; ++row)
        rows->insertIf(shown.labels[row] == cluster
                           ? !hasAll
                           : scope.isNarrowed() && scope.contains(row, shown),
                       row);
    return rows->count() > 0 ? rows : nullptr;
}

} // namespace lloydscope
