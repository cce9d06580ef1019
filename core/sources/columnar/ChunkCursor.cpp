#include "core/sources/columnar/ChunkCursor.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/interfaces.h>
#include <parquet/column_reader.h>

namespace lloydscope::columnar {
namespace {

/// A file from some place on. Arrow skips bytes by reading them, unless `skipsNextRead` is set.
class PageStream final : public arrow::io::InputStream {
public:
    PageStream(std::shared_ptr<arrow::io::RandomAccessFile> file, std::int64_t position)
        : m_file(std::move(file)), m_size(check(m_file->GetSize())), m_position(position) {}

    bool skipsNextRead = false;

    arrow::Status Close() override { return arrow::Status::OK(); }
    bool closed() const override { return false; }
    arrow::Result<std::int64_t> Tell() const override { return m_position; }

    arrow::Result<std::string_view> Peek(std::int64_t bytes) override {
        ARROW_ASSIGN_OR_RAISE(m_peeked, m_file->ReadAt(m_position, within(bytes), true));
        return std::string_view(*m_peeked);
    }
    arrow::Result<std::int64_t> Read(std::int64_t bytes, void* target) override {
        return m_file->ReadAt(advance(bytes), bytes, true, target);
    }
    arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t bytes) override {
        bytes = within(bytes);
        return m_file->ReadAt(advance(bytes), std::exchange(skipsNextRead, false) ? 0 : bytes,
                              true);
    }

private:
    std::int64_t within(std::int64_t bytes) const {
        return std::max<std::int64_t>(0, std::min(bytes, m_size - m_position));
    }
    std::int64_t advance(std::int64_t bytes) {
        return std::exchange(m_position, m_position + bytes);
    }

    std::shared_ptr<arrow::io::RandomAccessFile> m_file;
    std::int64_t m_size;
    std::int64_t m_position;
    std::shared_ptr<arrow::Buffer> m_peeked;
};

/// Collects the items of one read.
class Items {
public:
    explicit Items(const parquet::ColumnDescriptor& column) {
        using Type = parquet::Type;
        const Type::type type = column.physical_type();
        m_builder = check(arrow::MakeBuilder(type == Type::BOOLEAN      ? arrow::boolean()
                                             : type == Type::INT32      ? arrow::int32()
                                             : type == Type::FLOAT      ? arrow::float32()
                                             : type == Type::DOUBLE     ? arrow::float64()
                                             : type == Type::BYTE_ARRAY ? arrow::large_binary()
                                             : type == Type::FIXED_LEN_BYTE_ARRAY
                                                 ? arrow::fixed_size_binary(column.type_length())
                                                 : arrow::int64(),
                                             arrow::system_memory_pool()));
    }

    arrow::ArrayBuilder& builder() { return *m_builder; }

    template <typename T>
    void add(const T* values, std::int64_t count) {
        if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
            check(as<typename arrow::CTypeTraits<T>::BuilderType>().AppendValues(values, count));
        } else {
            for (const T& value : std::span(values, count))
                check(addOne(value));
        }
    }

private:
    template <typename Builder>
    Builder& as() {
        return static_cast<Builder&>(*m_builder);
    }
    arrow::Status addOne(bool value) { return as<arrow::BooleanBuilder>().Append(value); }
    arrow::Status addOne(const parquet::Int96& value) {
        return as<arrow::Int64Builder>().Append(parquet::Int96GetMicroSeconds(value));
    }
    arrow::Status addOne(const parquet::ByteArray& value) {
        return as<arrow::LargeBinaryBuilder>().Append(value.ptr, value.len);
    }
    arrow::Status addOne(const parquet::FixedLenByteArray& value) {
        return as<arrow::FixedSizeBinaryBuilder>().Append(value.ptr);
    }

    std::unique_ptr<arrow::ArrayBuilder> m_builder;
};

template <typename Physical>
class TypedCursor final : public ChunkCursor {
public:
    explicit TypedCursor(std::shared_ptr<Chunk> chunk) : m_chunk(std::move(chunk)) { rewind(); }

    std::int64_t row() const override { return m_row; }

    Values read(std::int64_t first, std::int64_t count) override {
        Items items(*m_chunk->column);
        if (!m_hasLists) {
            jump(first);
            for (std::int64_t left = count; left > 0;) {
                requireLevel();
                left -= take(std::min(left, m_decoded - m_at), &items);
            }
            m_row = first + count;
            return check(items.builder().Finish());
        }
        check(items.builder().Reserve(count * seekList(first)));
        std::vector<std::int64_t> starts{0};
        for (std::int64_t row = 0; row < count; ++row) {
            takeList(&items);
            starts.push_back(items.builder().length());
        }
        const Values values = check(items.builder().Finish());
        return std::make_shared<arrow::LargeListArray>(arrow::large_list(values->type()), count,
                                                       arrow::Buffer::FromVector(std::move(starts)),
                                                       values);
    }

private:
    using Value = typename Physical::c_type;
    static constexpr std::int64_t mostDecoded = 4096;
    static constexpr std::int64_t rowsPerMark = 1024;

    void rewind() {
        const parquet::ColumnChunkMetaData& stored = *m_chunk->metadata;
        std::int64_t start = stored.data_page_offset();
        if (stored.has_dictionary_page() && stored.dictionary_page_offset() > 0)
            start = std::min(start, stored.dictionary_page_offset());
        if (start < 0)
            throw Failure("its pages lie outside the file");
        const auto stream = std::make_shared<PageStream>(m_chunk->file, start);
        parquet::ReaderProperties properties(arrow::system_memory_pool());
        properties.set_page_checksum_verification(true);
        auto pages = parquet::PageReader::Open(stream, stored.num_values(), stored.compression(),
                                               properties, *m_chunk->column);
        pages->set_data_page_filter([this, stream](const parquet::DataPageStats& page) {
            m_pageStart = std::exchange(m_pageEnd, m_pageEnd + page.num_values);
            return stream->skipsNextRead = m_pageEnd <= m_wanted;
        });
        m_reader = std::static_pointer_cast<parquet::TypedColumnReader<Physical>>(
            parquet::ColumnReader::Make(m_chunk->column, std::move(pages),
                                        properties.memory_pool()));
        m_level = m_pageStart = m_pageEnd = m_wanted = m_at = m_decoded = 0;
    }

    void jump(std::int64_t level) {
        if (level < m_level)
            rewind();
        take(std::min(level - m_level, m_decoded - m_at), nullptr);
        if (level == m_level)
            return;
        if (level >= m_pageEnd) {
            m_wanted = level;
            m_reader->Skip(m_pageEnd - m_level);
            m_level = m_reader->HasNext() ? m_pageStart : level;
        }
        m_reader->Skip(level - m_level);
        m_level = level;
    }

    /// Returns the chunk's levelsPerRow.
    std::int64_t seekList(std::int64_t row) {
        std::unique_lock lock(m_chunk->mutex);
        const std::int64_t levels = m_chunk->levelsPerRow;
        const std::pair mark = *std::prev(m_chunk->marks.upper_bound(row));
        lock.unlock();
        if (levels > 0 && row != m_row) {
            jump(row * levels);
            m_row = row;
            if (!hasLevel() || m_repetitions[m_at] != 0) {
                // Lists that are too long make up for others that are too short.
                lock.lock();
                m_chunk->levelsPerRow = 0;
                m_chunk->marks = {{0, 0}};
                lock.unlock();
                m_row = m_chunk->rows;
                return seekList(row);
            }
        } else if (m_row > row || m_row < mark.first) {
            jump(mark.second);
            m_row = mark.first;
        }
        while (m_row < row)
            takeList(nullptr);
        return levels;
    }

    bool hasLevel() {
        if (m_at < m_decoded)
            return true;
        std::int64_t values = 0;
        m_decoded = m_reader->ReadBatch(mostDecoded, m_definitions.data(), m_repetitions.data(),
                                        m_values.data(), &values);
        m_hasNulls = values < m_decoded;
        m_at = m_valueAt = 0;
        return m_decoded > 0;
    }

    void requireLevel() {
        if (!hasLevel())
            throw Failure("it ends too early");
    }

    /// Of the levels that are decoded. Returns `levels`.
    std::int64_t take(std::int64_t levels, Items* items) {
        if (!m_hasNulls) {
            if (items != nullptr)
                items->add(m_values.data() + m_at, levels);
        } else {
            for (const int definition : std::span(m_definitions).subspan(m_at, levels)) {
                const bool hasValue = definition == m_chunk->column->max_definition_level();
                if (items != nullptr && hasValue)
                    items->add(m_values.data() + m_valueAt, 1);
                else if (items != nullptr && definition >= m_chunk->itemLevel)
                    check(items->builder().AppendNull());
                m_valueAt += int(hasValue);
            }
        }
        m_at += levels;
        m_level += levels;
        return levels;
    }

    void takeList(Items* items) {
        if (m_row % rowsPerMark == 0) {
            const std::scoped_lock lock(m_chunk->mutex);
            m_chunk->marks.emplace(m_row, m_level);
        }
        requireLevel();
        // A row begins at each repetition level of 0, and may go on in the next page.
        do {
            const auto next = m_repetitions.begin() + m_at;
            take(std::find(next + 1, m_repetitions.begin() + m_decoded, 0) - next, items);
        } while (hasLevel() && m_repetitions[m_at] != 0);
        ++m_row;
    }

    std::shared_ptr<Chunk> m_chunk;
    bool m_hasLists = m_chunk->column->max_repetition_level() > 0;
    std::shared_ptr<parquet::TypedColumnReader<Physical>> m_reader;
    std::int64_t m_row = 0;

    // Levels of the chunk: the next to take, the reader's page, and the first that is needed.
    std::int64_t m_level = 0;
    std::int64_t m_pageStart = 0;
    std::int64_t m_pageEnd = 0;
    std::int64_t m_wanted = 0;

    // What was decoded last. Texts point into the page, and nulls have no value.
    std::array<std::int16_t, mostDecoded> m_definitions{};
    std::array<std::int16_t, mostDecoded> m_repetitions{};
    std::array<Value, mostDecoded> m_values{};
    std::int64_t m_decoded = 0;
    std::int64_t m_at = 0;
    std::int64_t m_valueAt = 0;
    bool m_hasNulls = false;
};

} // namespace

std::unique_ptr<ChunkCursor> ChunkCursor::open(std::shared_ptr<Chunk> chunk) {
    using namespace parquet;
    switch (chunk->column->physical_type()) {
    case Type::BOOLEAN:
        return std::make_unique<TypedCursor<BooleanType>>(std::move(chunk));
    case Type::INT32:
        return std::make_unique<TypedCursor<Int32Type>>(std::move(chunk));
    case Type::INT64:
        return std::make_unique<TypedCursor<Int64Type>>(std::move(chunk));
    case Type::INT96:
        return std::make_unique<TypedCursor<Int96Type>>(std::move(chunk));
    case Type::FLOAT:
        return std::make_unique<TypedCursor<FloatType>>(std::move(chunk));
    case Type::DOUBLE:
        return std::make_unique<TypedCursor<DoubleType>>(std::move(chunk));
    case Type::BYTE_ARRAY:
        return std::make_unique<TypedCursor<ByteArrayType>>(std::move(chunk));
    case Type::FIXED_LEN_BYTE_ARRAY:
        return std::make_unique<TypedCursor<FLBAType>>(std::move(chunk));
    default:
        throw Failure("its type is unknown");
    }
}

} // namespace lloydscope::columnar
