#include "core/export/Records.h"
#include "core/sources/columnar/ColumnFile.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/util/base64.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>

namespace lloydscope {
namespace {

/// Collects what Parquet's writer gives, so that no exception of ours has to pass through that.
class PendingBytes final : public arrow::io::OutputStream {
public:
    std::string take() { return std::exchange(m_bytes, {}); }

    arrow::Status Write(const void* bytes, std::int64_t count) override {
        m_bytes.append(static_cast<const char*>(bytes), count);
        m_written += count;
        return arrow::Status::OK();
    }
    arrow::Result<std::int64_t> Tell() const override { return m_written; }
    arrow::Status Close() override { return arrow::Status::OK(); }
    bool closed() const override { return false; }

private:
    std::string m_bytes;
    std::int64_t m_written = 0;
};

template <typename Builder, typename ValueAt>
columnar::Values buildArray(const Annotation& values, const ValueAt& valueAt) {
    Builder builder;
    for (std::int64_t row = 0; row < values.size(); ++row)
        columnar::check(values.isMissing(row) ? builder.AppendNull()
                                              : builder.Append(valueAt(row)));
    return columnar::check(builder.Finish());
}

columnar::Values arrayOf(const Annotation& values, bool holdsBytes) {
    const auto bytesAt = [&](std::int64_t row) {
        const std::string text = values.text(row);
        return text.starts_with(Annotation::bytesPrefix)
                   ? columnar::check(arrow::util::base64_decode(
                         std::string_view(text).substr(Annotation::bytesPrefix.size())))
                   : text;
    };
    switch (values.type) {
    case Annotation::Type::Text:
        return holdsBytes ? buildArray<arrow::LargeBinaryBuilder>(values, bytesAt)
                          : buildArray<arrow::LargeStringBuilder>(
                                values, std::bind_front(&Annotation::text, &values));
    case Annotation::Type::Integer:
        return buildArray<arrow::Int64Builder>(values,
                                               [&](std::int64_t row) { return values.codes[row]; });
    case Annotation::Type::Float32:
        return buildArray<arrow::FloatBuilder>(
            values, [&](std::int64_t row) { return float(values.numbers[row]); });
    default:
        return buildArray<arrow::DoubleBuilder>(
            values, [&](std::int64_t row) { return values.numbers[row]; });
    }
}

/// Whether an annotation of bytes was binary in its file. Data URIs that were texts stay texts.
bool wasBinary(const Annotation& values) {
    return std::ranges::any_of(values.categories, [](const std::string& text) {
        return text.starts_with(Annotation::bytesPrefix);
    });
}

} // namespace

void writeAsParquet(ExportJob& job, RecordReader& records) {
    using columnar::check;
    constexpr std::int64_t bytesPerRowGroup = 64 << 20;
    const std::vector<RecordField>& fields = records.fields();
    std::vector<bool> isBinary;
    isBinary.reserve(fields.size());
    for (const RecordField& field : fields) {
        isBinary.push_back(
            field.holdsBytes &&
            wasBinary(job.source().readAnnotation(
                field.index, 0, std::min<std::int64_t>(200, job.info().source.rows))));
    }
    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        const auto pending = std::make_shared<PendingBytes>();
        std::unique_ptr<parquet::arrow::FileWriter> writer;
        for (std::int64_t first = 0, bytes = 0; first < records.size();
             first += records.blockRows()) {
            const FieldBlock block = records.read(first, records.blockRows());
            arrow::ArrayVector arrays;
            arrow::FieldVector schema;
            for (std::size_t index = 0; index < fields.size(); ++index) {
                columnar::Values& values =
                    arrays.emplace_back(arrayOf(block[index], isBinary[index]));
                if (fields[index].kind == RecordField::Kind::Vector)
                    values = check(
                        arrow::FixedSizeListArray::FromArrays(values, int(records.vectorLength())));
                schema.push_back(arrow::field(fields[index].name, values->type()));
            }
            const auto batch =
                arrow::RecordBatch::Make(arrow::schema(schema), arrays[0]->length(), arrays);
            if (!writer) {
                writer = check(parquet::arrow::FileWriter::Open(
                    *batch->schema(), arrow::default_memory_pool(), pending,
                    parquet::WriterProperties::Builder()
                        .compression(arrow::Compression::SNAPPY)
                        ->enable_page_checksum()
                        ->build()));
            }
            if (bytes > bytesPerRowGroup) {
                check(writer->NewBufferedRowGroup());
                bytes = 0;
            }
            check(writer->WriteRecordBatch(*batch));
            bytes += arrow::util::TotalBufferSize(*batch);
            append(pending->take());
        }
        check(writer->Close());
        append(pending->take());
    });
}

} // namespace lloydscope
