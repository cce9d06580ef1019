#include "core/sources/columnar/ColumnFile.h"

#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include <deque>
#include <mutex>

namespace lloydscope::columnar {
namespace {

using InputFile = std::shared_ptr<arrow::io::RandomAccessFile>;

/// Reads the batches of one field, or of all for -1. A file has an index of them. A stream has
/// none, and its batches lie at the `starts` that a pass over it has found.
class FieldReader {
public:
    FieldReader(InputFile file, bool isStream, int field) : m_file(std::move(file)) {
        m_options.memory_pool = arrow::system_memory_pool();
        m_options.included_fields.assign(field < 0 ? 0 : 1, field);
        m_options.use_threads = false;
        if (isStream)
            rewind();
        else
            m_indexed = check(arrow::ipc::RecordBatchFileReader::Open(m_file, m_options));
    }

    std::shared_ptr<arrow::Schema> schema() const {
        return m_indexed ? m_indexed->schema() : m_stream->schema();
    }

    /// Null after the last. Without `starts`, a stream is read up to the batch.
    std::shared_ptr<arrow::RecordBatch> read(int batch, std::span<const std::int64_t> starts = {}) {
        if (m_indexed) {
            return batch < m_indexed->num_record_batches()
                       ? check(m_indexed->ReadRecordBatch(batch))
                       : nullptr;
        }
        if (batch < m_next && (batch == 0 || starts.empty()))
            rewind();
        // The dictionaries come with the first batch.
        for (; m_next < batch && (m_next == 0 || starts.empty()); ++m_next)
            check(m_stream->Next());
        if (m_next != batch)
            check(m_file->Seek(starts[batch]));
        m_next = batch + 1;
        return check(m_stream->Next());
    }

    bool hasChangingDictionaries() const {
        return m_stream && m_stream->stats().num_dictionary_deltas +
                                   m_stream->stats().num_replaced_dictionaries >
                               0;
    }

private:
    void rewind() {
        check(m_file->Seek(0));
        m_stream = check(arrow::ipc::RecordBatchStreamReader::Open(m_file, m_options));
        m_next = 0;
    }

    InputFile m_file;
    arrow::ipc::IpcReadOptions m_options;
    std::shared_ptr<arrow::ipc::RecordBatchFileReader> m_indexed;
    std::shared_ptr<arrow::ipc::RecordBatchStreamReader> m_stream;
    int m_next = 0;
};

class IpcFile final : public ColumnFile {
public:
    explicit IpcFile(std::string name)
        : m_name(std::move(name)), m_isStream(headOf(m_name, 6) != "ARROW1") {
        // Through a map, counting the rows touches no values but one field's compressed ones.
        // Values are never read through it, as a file that shrinks would end the program.
        const InputFile mapped =
            check(arrow::io::MemoryMappedFile::Open(m_name, arrow::io::FileMode::READ));
        const auto schema = FieldReader(mapped, m_isStream, -1).schema();
        takeMetadata(schema->metadata().get());
        int cheapest = 0;
        for (int index = 0; index < schema->num_fields(); ++index) {
            const arrow::Field& field = *schema->field(index);
            addColumns(field, field.name(), {index});
            if (costOf(field) < costOf(*schema->field(cheapest)))
                cheapest = index;
        }
        FieldReader counter(mapped, m_isStream, columns.empty() ? -1 : cheapest);
        for (int index = 0;; ++index) {
            m_starts.push_back(check(mapped->Tell()));
            const auto batch = counter.read(index);
            if (!batch)
                break;
            addBatch(batch->num_rows());
        }
        if (counter.hasChangingDictionaries())
            m_starts.clear();
        m_file = check(arrow::io::ReadableFile::Open(m_name, arrow::system_memory_pool()));
        m_fields.resize(m_isStream ? 1 : schema->num_fields());
    }

private:
    /// Keeps the batches that were read last.
    struct Field {
        std::mutex mutex;
        std::unique_ptr<FieldReader> reader;
        std::deque<std::pair<int, std::shared_ptr<arrow::RecordBatch>>> batches;
    };

    static int costOf(const arrow::Field& field) {
        const arrow::DataType& type = *field.type();
        return type.bit_width() > 0 ? 0 : type.num_fields() == 0 ? 1 : 2;
    }

    void addColumns(const arrow::Field& field, const std::string& name, std::vector<int> path) {
        if (field.type()->id() != arrow::Type::STRUCT) {
            columns.push_back({name, field.type()});
            m_paths.push_back(std::move(path));
            return;
        }
        path.push_back(0);
        for (const auto& member : field.type()->fields()) {
            addColumns(*member, name + '.' + member->name(), path);
            ++path.back();
        }
    }

    /// A stream's batch is read whole whichever field is wanted, so one reader serves them all.
    Values batchOf(int index, int batch) {
        Field& field = m_fields[m_isStream ? 0 : index];
        const std::scoped_lock lock(field.mutex);
        auto kept =
            std::ranges::find(field.batches, batch, [](const auto& each) { return each.first; });
        if (kept == field.batches.end()) {
            if (!field.reader)
                field.reader =
                    std::make_unique<FieldReader>(m_file, m_isStream, m_isStream ? -1 : index);
            if (field.batches.size() > 1)
                field.batches.pop_front();
            const auto read = field.reader->read(batch, m_starts);
            if (!read)
                throw Failure("it ends too early");
            check(read->ValidateFull());
            kept = field.batches.insert(field.batches.end(), {batch, read});
        }
        return kept->second->column(m_isStream ? index : 0);
    }

    Values readInBatch(int column, int batch, std::int64_t first, std::int64_t count) override {
        const std::span path(m_paths[column]);
        Values values = check(batchOf(path[0], batch)->SliceSafe(first, count));
        if (values->length() != count)
            throw Failure("it ends too early");
        for (const int member : path.subspan(1))
            values =
                check(static_cast<const arrow::StructArray&>(*values).GetFlattenedField(member));
        return values;
    }

    std::string m_name;
    bool m_isStream;
    InputFile m_file;
    std::vector<std::int64_t> m_starts;
    /// For each column, its field and then the members that lead to it.
    std::vector<std::vector<int>> m_paths;
    std::deque<Field> m_fields;
};

} // namespace

std::unique_ptr<ColumnFile> openIpc(const std::string& file) {
    return std::make_unique<IpcFile>(file);
}

} // namespace lloydscope::columnar
