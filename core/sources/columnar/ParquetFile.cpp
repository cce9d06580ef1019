#include "core/base/Parallel.h"
#include "core/sources/columnar/ChunkCursor.h"

#include <arrow/array.h>
#include <arrow/array/builder_decimal.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/file.h>
#include <arrow/util/decimal.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <deque>

namespace lloydscope::columnar {
namespace {

using DataType = std::shared_ptr<arrow::DataType>;

/// What a cursor's items are shown as. `declared` is Arrow's own choice, of which those types are
/// taken that have the physical type's layout.
DataType shownType(const parquet::ColumnDescriptor& column, const DataType& declared) {
    using Physical = parquet::Type;
    const parquet::LogicalType& logical = *column.logical_type();
    if (logical.is_null())
        return arrow::null();
    if (logical.is_decimal()) // Whole ones may be ids, with more digits than float64 has.
        return column.type_scale() == 0 ? arrow::decimal256(76, 0) : arrow::float64();
    switch (column.physical_type()) {
    case Physical::BOOLEAN:
        return arrow::boolean();
    case Physical::FLOAT:
        return arrow::float32();
    case Physical::DOUBLE:
        return arrow::float64();
    case Physical::INT32:
        return declared->bit_width() == 32 || arrow::is_integer(declared->id()) ? declared
                                                                                : arrow::int32();
    case Physical::INT64:
        return declared->bit_width() == 64 ? declared : arrow::int64();
    case Physical::INT96:
        return arrow::timestamp(arrow::TimeUnit::MICRO);
    case Physical::BYTE_ARRAY:
        return logical.is_string() ? arrow::large_utf8() : arrow::large_binary();
    default:
        return logical.is_float16() ? arrow::float16()
                                    : arrow::fixed_size_binary(column.type_length());
    }
}

/// Parquet stores smaller integers as int32.
template <typename T>
Values narrowed(const arrow::Array& stored, const DataType& type) {
    const auto* wide = stored.data()->GetValues<std::int32_t>(1);
    return arrow::MakeArray(arrow::ArrayData::Make(
        type, stored.length(),
        {stored.null_bitmap(),
         arrow::Buffer::FromVector(std::vector<T>(wide, wide + stored.length()))},
        stored.null_count()));
}

Values decimalsOf(const arrow::Array& stored, int scale) {
    const auto unscaled = [&](std::int64_t row) -> arrow::Decimal256 {
        if (stored.type_id() == arrow::Type::INT32)
            return static_cast<const arrow::Int32Array&>(stored).Value(row);
        if (stored.type_id() == arrow::Type::INT64)
            return static_cast<const arrow::Int64Array&>(stored).Value(row);
        const std::string_view bytes =
            stored.type_id() == arrow::Type::LARGE_BINARY
                ? static_cast<const arrow::LargeBinaryArray&>(stored).GetView(row)
                : static_cast<const arrow::FixedSizeBinaryArray&>(stored).GetView(row);
        return check(arrow::Decimal256::FromBigEndian(
            reinterpret_cast<const std::uint8_t*>(bytes.data()), int(bytes.size())));
    };
    if (scale == 0) {
        arrow::Decimal256Builder whole(arrow::decimal256(76, 0));
        for (std::int64_t row = 0; row < stored.length(); ++row)
            check(stored.IsNull(row) ? whole.AppendNull() : whole.Append(unscaled(row)));
        return check(whole.Finish());
    }
    arrow::DoubleBuilder numbers;
    for (std::int64_t row = 0; row < stored.length(); ++row)
        check(stored.IsNull(row) ? numbers.AppendNull()
                                 : numbers.Append(unscaled(row).ToDouble(scale)));
    return check(numbers.Finish());
}

class ParquetFile final : public ColumnFile {
public:
    explicit ParquetFile(const std::string& name)
        : m_file(check(arrow::io::ReadableFile::Open(name, arrow::system_memory_pool()))),
          m_metadata(parquet::ReadMetaData(m_file)) {
        // Without the schema that Arrow may have stored, the types are those of the pages.
        parquet::arrow::SchemaManifest manifest;
        check(parquet::arrow::SchemaManifest::Make(m_metadata->schema(), nullptr,
                                                   parquet::ArrowReaderProperties(), &manifest));
        for (const parquet::arrow::SchemaField& field : manifest.schema_fields)
            addColumns(field, field.field->name());
        for (int group = 0; group < m_metadata->num_row_groups(); ++group)
            addBatch(m_metadata->RowGroup(group)->num_rows());
        takeMetadata(m_metadata->key_value_metadata().get());
    }

    void expectLength(int column, int length) override {
        m_leaves[column].length = length;
        m_leaves[column].idle.clear();
        m_leaves[column].chunks.clear();
    }

private:
    struct Leaf {
        int index = 0;
        int itemLevel = 0;
        DataType itemType;
        int length = 0;
        std::map<int, std::shared_ptr<Chunk>> chunks = {};
        /// With their row groups, the latest last.
        std::vector<std::pair<int, std::unique_ptr<ChunkCursor>>> idle = {};
    };

    void addColumns(const parquet::arrow::SchemaField& field, const std::string& name) {
        for (const parquet::arrow::SchemaField& child : field.children) {
            const bool isMember = field.field->type()->id() == arrow::Type::STRUCT;
            addColumns(child, isMember ? name + '.' + child.field->name() : name);
        }
        if (!field.is_leaf())
            return;
        const parquet::ColumnDescriptor& column = *m_metadata->schema()->Column(field.column_index);
        const DataType type = shownType(column, field.field->type());
        m_leaves.push_back(
            {field.column_index, field.level_info.repeated_ancestor_def_level, type});
        columns.push_back(
            {name, column.max_repetition_level() > 0 ? arrow::large_list(type) : type});
    }

    /// The idle one that stands nearest before the row, or else a new one.
    std::unique_ptr<ChunkCursor> takeCursor(Leaf& leaf, int group, std::int64_t row) {
        const std::scoped_lock lock(m_mutex);
        const auto progress = [&](const auto& idle) {
            return idle.first == group && idle.second->row() <= row ? idle.second->row() : -1;
        };
        if (const auto best = std::ranges::max_element(leaf.idle, {}, progress);
            best != leaf.idle.end() && progress(*best) >= 0) {
            std::unique_ptr<ChunkCursor> cursor = std::move(best->second);
            leaf.idle.erase(best);
            return cursor;
        }
        if (!leaf.chunks.contains(group)) {
            const auto chunk = std::make_shared<Chunk>();
            const auto rowGroup = m_metadata->RowGroup(group);
            chunk->file = m_file;
            chunk->column = m_metadata->schema()->Column(leaf.index);
            chunk->metadata = rowGroup->ColumnChunk(leaf.index);
            chunk->rows = rowGroup->num_rows();
            chunk->itemLevel = leaf.itemLevel;
            if (double(chunk->metadata->num_values()) == double(chunk->rows) * leaf.length)
                chunk->levelsPerRow = leaf.length;
            leaf.chunks[group] = chunk;
        }
        return ChunkCursor::open(leaf.chunks[group]);
    }

    Values shown(const Leaf& leaf, const Values& stored) const {
        const parquet::ColumnDescriptor& column = *m_metadata->schema()->Column(leaf.index);
        if (stored->type_id() == arrow::Type::LARGE_LIST) {
            const auto& lists = static_cast<const arrow::LargeListArray&>(*stored);
            return std::make_shared<arrow::LargeListArray>(arrow::large_list(leaf.itemType),
                                                           lists.length(), lists.value_offsets(),
                                                           shown(leaf, lists.values()));
        }
        if (leaf.itemType->id() == arrow::Type::NA)
            return std::make_shared<arrow::NullArray>(stored->length());
        if (leaf.itemType->bit_width() < 32 && stored->type_id() == arrow::Type::INT32) {
            return leaf.itemType->bit_width() == 8
                       ? narrowed<std::uint8_t>(*stored, leaf.itemType)
                       : narrowed<std::uint16_t>(*stored, leaf.itemType);
        }
        return column.logical_type()->is_decimal() ? decimalsOf(*stored, column.type_scale())
                                                   : check(stored->View(leaf.itemType));
    }

    Values readInBatch(int column, int group, std::int64_t first, std::int64_t count) override {
        Leaf& leaf = m_leaves[column];
        std::unique_ptr<ChunkCursor> cursor = takeCursor(leaf, group, first);
        const Values stored = cursor->read(first, count);
        {
            const std::scoped_lock lock(m_mutex);
            // One at the end of its row group would only hold on to its page.
            if (cursor->row() < leaf.chunks[group]->rows)
                leaf.idle.emplace_back(group, std::move(cursor));
            if (std::ssize(leaf.idle) > threadCount())
                leaf.idle.erase(leaf.idle.begin());
        }
        return shown(leaf, stored);
    }

    std::shared_ptr<arrow::io::RandomAccessFile> m_file;
    std::shared_ptr<parquet::FileMetaData> m_metadata;
    std::mutex m_mutex; ///< Guards the leaves' chunks and cursors.
    std::deque<Leaf> m_leaves;
};

} // namespace

std::unique_ptr<ColumnFile> openParquet(const std::string& file) {
    try {
        return std::make_unique<ParquetFile>(file);
    } catch (const parquet::ParquetException& fault) {
        throw Failure(causeIn(fault.what()));
    }
}

} // namespace lloydscope::columnar
