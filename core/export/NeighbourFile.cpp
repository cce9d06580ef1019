#include "core/export/NeighbourFile.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/store/Hdf5Output.h"

namespace lloydscope {
namespace {

/// `valueAt` takes a place in the neighbours' arrays. A row that was left out gets `gap`.
template <typename T>
void writeLists(hid_t file, const char* path, int count, const DatasetInfo& queries, T gap,
                Monitor& monitor, const auto& valueAt) {
    const std::int64_t lines = queries.source.rows;
    hdf5::ArrayWriter writer(file, path, hdf5::nativeType<T>(), {hsize_t(lines), hsize_t(count)},
                             monitor);
    LeftOutCursor cursor(queries.rowsLeftOut);
    std::vector<T> piece;
    for (std::int64_t line = 0, next = 0; line < lines; ++line) {
        const bool isLeftOut = cursor.skips(line);
        for (int rank = 0; rank < count; ++rank)
            piece.push_back(isLeftOut ? gap : valueAt(next++));
        if (piece.size() >= 1 << 18 || line + 1 == lines) {
            monitor.report(Phase::Writing, double(line) / double(lines));
            writer.append(piece);
            piece.clear();
        }
    }
}

} // namespace

void writeNeighbourFile(const Destination& destination, const Neighbours& neighbours,
                        const DatasetInfo& rows, const DatasetInfo& queries, Monitor& monitor) {
    hdf5::silence();
    streamAtomically(destination, monitor, [&](const ByteSink& append) {
        try {
            hdf5::MemoryFile file;
            hdf5::markAsExport(file, "neighbours");
            hdf5::writeText(file, "source_file", rows.source.file);
            hdf5::writeText(file, "source_dataset", rows.source.dataset);
            hdf5::writeText(file, "queries_file", queries.source.file);
            hdf5::writeText(file, "queries_dataset", queries.source.dataset);
            for (const RecipePart& part : recipeTable())
                hdf5::writeText(file, part.name, rows.recipe.*part.member);
            Monitor first(monitor, 0, 0.4);
            writeLists(file, "indices", neighbours.count, queries, std::int64_t(-1), first,
                       [&](std::int64_t place) { return rows.sourceRow(neighbours.rows[place]); });
            Monitor second(monitor, 0.4, 0.6);
            writeLists(file, "distances", neighbours.count, queries, std::nan(""), second,
                       [&](std::int64_t place) { return std::sqrt(neighbours.squares[place]); });
            append(file.finish());
        } catch (const Failure& failure) {
            throw Error(formatText("Cannot write {}: {}.", destination.file, failure.what()));
        }
    });
}

} // namespace lloydscope
