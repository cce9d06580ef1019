#pragma once

#include "core/sources/columnar/ColumnFile.h"

#include <arrow/io/type_fwd.h>
#include <parquet/metadata.h>

#include <map>
#include <mutex>

namespace lloydscope::columnar {

/// One column of one Parquet row group. It is a sequence of levels, in pages. A plain value is one
/// level, and a list has one for each item, or one if it has none.
struct Chunk {
    std::shared_ptr<arrow::io::RandomAccessFile> file;
    const parquet::ColumnDescriptor* column = nullptr;
    std::unique_ptr<parquet::ColumnChunkMetaData> metadata;
    std::int64_t rows = 0;
    /// The least definition level at which a level stands for an item, be that null.
    int itemLevel = 0;
    /// How many levels each row seems to have, or 0.
    std::int64_t levelsPerRow = 0;

    std::mutex mutex; ///< Guards levelsPerRow and the marks.
    /// The first levels of some rows, as far as cursors have come by them.
    std::map<std::int64_t, std::int64_t> marks{{0, 0}};
};

/// Reads rows from anywhere in a chunk, and holds one page. It passes over other pages by their
/// headers, which Parquet's own readers do not. For one thread at a time.
class ChunkCursor {
public:
    static std::unique_ptr<ChunkCursor> open(std::shared_ptr<Chunk> chunk);
    virtual ~ChunkCursor() = default;

    /// The row after those that were read last. Going on from there is cheapest.
    virtual std::int64_t row() const = 0;
    /// The values in their physical type. Lists of any depth come as one large list. After an
    /// exception the cursor is of no more use.
    virtual Values read(std::int64_t first, std::int64_t count) = 0;
};

} // namespace lloydscope::columnar
