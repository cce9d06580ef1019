#include "app/python/module/Source.h"

#include "core/base/Parallel.h"
#include "core/cuda/lloyd/BatchRun.h"
#include "core/cuda/runtime/GpuStatus.h"
#include "core/matrix/RowBatch.h"
#include "core/pipeline/Pipeline.h"
#include "core/sources/WholeAnnotation.h"

#include <cmath>
#include <numeric>

namespace lloydscope::python {
namespace {

using namespace nb::literals;

class MemorySource final : public RowSource, public ConcurrentReading {
public:
    explicit MemorySource(const Source& source)
        : m_sparse(source.sparse ? &*source.sparse : nullptr), m_values(source.matrix) {
        describe() = source.info;
        describe().annotations.clear();
        for (std::size_t index = 0; index < source.annotations.size(); ++index) {
            annotate(source.info.annotations[index],
                     [&all = source.annotations[index]](std::int64_t first, std::int64_t count) {
                         std::vector<std::int64_t> rows(count);
                         std::iota(rows.begin(), rows.end(), first);
                         return pickRows(all, rows);
                     });
        }
    }

    bool isConcurrent() const override { return m_sparse == nullptr; }
    bool isExactInFloat() const override { return values().type != ElementType::Float64; }
    ElementType narrowType() const override {
        return values().isNarrow() ? values().type : ElementType::Float32;
    }
    std::optional<std::int64_t> storedValues() const override {
        return m_sparse != nullptr ? std::optional(values().rows) : std::nullopt;
    }

    void read(std::int64_t first, std::int64_t count, double* target) override {
        readAs(first, count, target);
    }
    void read(std::int64_t first, std::int64_t count, float* target) override {
        readAs(first, count, target);
    }

    void readSparse(std::int64_t first, std::int64_t count, SparseRows& rows) override {
        if (m_sparse == nullptr) {
            RowSource::readSparse(first, count, rows);
            return;
        }
        requireRows(first, count);
        const std::int64_t* offsets = m_sparse->offsets.data() + first;
        rows.offsets.assign(offsets, offsets + count + 1);
        for (std::int64_t& offset : rows.offsets)
            offset -= offsets[0];
        rows.columns.resize(rows.offsets.back());
        rows.values.resize(rows.offsets.back());
        Workers(0).forEachRange(rows.offsets.back(), 1 << 19,
                                [&](std::int64_t from, std::int64_t to) {
                                    std::copy_n(m_sparse->columns.data() + offsets[0] + from,
                                                to - from, &rows.columns[from]);
                                    convertValues(values().slice(offsets[0] + from, to - from),
                                                  ElementType::Float64, &rows.values[from]);
                                });
    }

private:
    const Matrix& values() const { return m_values.matrix(); }

    template <typename T>
    void readAs(std::int64_t first, std::int64_t count, T* target) {
        requireRows(first, count);
        const std::int64_t columns = info().columns;
        Workers(0).forEachRange(
            count, 1 + (1 << 19) / columns, [&](std::int64_t from, std::int64_t to) {
                if (m_sparse == nullptr) {
                    convertValues(values().slice(first + from, to - from), elementTypeOf<T>,
                                  target + from * columns);
                    return;
                }
                std::fill(target + from * columns, target + to * columns, T(0));
                const std::int64_t* offsets = m_sparse->offsets.data() + first;
                RowReader<T> stored(values());
                for (std::int64_t row = from; row < to; ++row) {
                    for (std::int64_t at = offsets[row]; at < offsets[row + 1]; ++at)
                        target[row * columns + m_sparse->columns.data()[at]] = *stored[at];
                }
            });
    }

    const Source::Sparse* m_sparse;
    Fetched m_values;
};

std::shared_ptr<Source> sourceOfArray(const AnyArray& values) {
    const auto source = std::make_shared<Source>();
    source->values = values;
    source->matrix = matrixOf(values);
    source->info.dataset = source->info.layout = "the array";
    source->info.rows = source->matrix.rows;
    source->info.columns = source->matrix.columns;
    return source;
}

std::shared_ptr<Source> sourceOfSparse(const AnyArray& values,
                                       const HostVector<std::int32_t>& columns,
                                       const HostVector<std::int64_t>& offsets, int width) {
    const std::shared_ptr<Source> source = sourceOfArray(values);
    source->sparse = {offsets, columns};
    source->info.rows = std::int64_t(offsets.size()) - 1;
    source->info.columns = width;
    return source;
}

std::shared_ptr<Source> sourceOfFiles(const std::vector<std::string>& files,
                                      const std::vector<std::string>& datasets,
                                      const Settings& settings) {
    SourceRequest request{files, datasets};
    for (const auto& [name, value] : settings) {
        const auto option = std::ranges::find(readOptionTable(), name, &ReadOption::name);
        if (option == readOptionTable().end())
            throw Error("There is no option '" + name + "' for reading.");
        request.reading.*option->member = value;
    }
    checkSpelling(request.reading);
    const auto source = std::make_shared<Source>();
    perform(nb::none(), [&](Monitor& monitor) {
        request.files = withShards(files);
        static_cast<SourceAddress&>(source->info) = findSource(request, {}, monitor);
    });
    return source;
}

void addAnnotation(Source& source, const std::string& name, Annotation values) {
    if (values.size() != source.info.rows)
        throw Error("'" + name + "' must have one value for each row.");
    source.info.annotations.push_back(
        {name, values.type == Annotation::Type::Text, source.info.columns});
    source.annotations.push_back(std::move(values));
}

/// Numbers, or codes with their categories. A gap is NaN, or the least int64.
nb::object annotationAsPython(Annotation values) {
    if (values.isFloat())
        return nb::make_tuple(arrayOf(std::move(values.numbers)), nb::none());
    return nb::make_tuple(arrayOf(std::move(values.codes)), values.type == Annotation::Type::Text
                                                                ? nb::cast(values.categories)
                                                                : nb::none());
}

struct WholeSource {
    WholeSource(RowSource& source, Monitor& monitor) : info(source.info()) {
        const auto stored = source.storedValues();
        const ElementType type =
            source.isExactInFloat() ? source.narrowType() : ElementType::Float64;
        values = HostMatrix(stored ? 0 : info.rows, stored ? 1 : info.columns,
                            stored ? pointType(type) : type);
        const std::int64_t block = rowsPerRead(source, 1 + (1 << 24) / valuesPerRow(source));
        for (std::int64_t first = 0; first < info.rows; first += block) {
            monitor.report(Phase::Reading, double(first) / double(info.rows));
            const std::int64_t count = std::min(block, info.rows - first);
            if (stored)
                appendSparse(source, first, count);
            else
                readDense(source, first, count);
        }
        for (int index = 0; index < std::ssize(info.annotations); ++index)
            annotations.push_back(readWholeAnnotation(source, index, monitor));
    }

    void appendSparse(RowSource& source, std::int64_t first, std::int64_t count) {
        SparseRows rows;
        source.readSparse(first, count, rows);
        const std::int64_t before = values.rows();
        offsets.resize(first);
        for (const std::int64_t offset : rows.offsets)
            offsets.push_back(before + offset);
        columns.insert(columns.end(), rows.columns.begin(), rows.columns.end());
        values.append({rows.values.data(), std::ssize(rows.values), 1});
    }

    void readDense(RowSource& source, std::int64_t first, std::int64_t count) {
        if (values.view().isNarrow()) {
            HostMatrix floats(count, info.columns);
            source.read(first, count, floats.row<float>(0));
            // A narrow type may have no room for a gap.
            const std::span read(floats.row<float>(0), floats.view().size());
            if (std::ranges::any_of(read, [](float value) { return std::isnan(value); })) {
                values = HostMatrix(values, ElementType::Float32);
            }
            values.setRows(first, floats);
            return;
        }
        withPointType(values.type(),
                      [&]<typename T>(T) { source.read(first, count, values.row<T>(first)); });
    }

    SourceInfo info;
    HostMatrix values;
    std::vector<std::int32_t> columns;
    /// Empty for a dense source.
    std::vector<std::int64_t> offsets;
    std::vector<Annotation> annotations;
};

nb::dict readWhole(const Source& source, nb::handle progress) {
    WholeSource whole = compute(
        progress, [&](Monitor& monitor) { return WholeSource(*source.open(monitor), monitor); });
    const SourceInfo& info = whole.info;
    nb::dict parts;
    parts["shape"] = nb::make_tuple(info.rows, info.columns);
    parts["values"] = arrayOfMatrix(std::move(whole.values));
    if (!whole.offsets.empty())
        parts["sparse"] =
            nb::make_tuple(arrayOf(std::move(whole.columns)), arrayOf(std::move(whole.offsets)));
    parts["column_names"] = info.columnNames;
    parts["files"] = filesOf(info);
    parts["subject"] = info.subject;
    parts["notes"] = withKeywords(info.notes);
    parts["row_names"] = info.rowNames;
    nb::list annotations;
    for (std::size_t index = 0; index < whole.annotations.size(); ++index) {
        annotations.append(nb::make_tuple(info.annotations[index].name,
                                          annotationAsPython(std::move(whole.annotations[index]))));
    }
    parts["annotations"] = annotations;
    return parts;
}

} // namespace

Fetched::Fetched(const Matrix& matrix) : m_matrix(matrix) {
    if (matrix.location == Location::Host)
        return;
    cuda::awaitOwner(matrix.values);
    m_copy = HostMatrix(matrix.rows, matrix.columns, matrix.type);
    cuda::copyBytes(m_copy.bytes().data(), matrix.values, m_copy.bytes().size());
    m_matrix.values = m_copy.view().values;
    m_matrix.location = Location::Host;
}

std::unique_ptr<RowSource> Source::open(const Monitor& monitor) const {
    if (!info.file.empty())
        return openSource(info, monitor);
    return std::make_unique<MemorySource>(*this);
}

void bindSources(nb::module_& module) {
    nb::enum_<Subject>(module, "Subject")
        .value("MATRIX", Subject::Matrix)
        .value("TABLE", Subject::Table)
        .value("CELLS", Subject::Cells)
        .value("SPECTRA", Subject::Spectra);
    nb::class_<Source>(module, "Source")
        .def_static("of_array", sourceOfArray)
        .def_static("of_sparse", sourceOfSparse)
        .def_static("of_files", sourceOfFiles)
        .def("describe",
             [](Source& source, Subject subject, std::vector<std::string> names) {
                 if (!names.empty() && std::ssize(names) != source.info.columns)
                     throw Error("There must be one name for each column.");
                 source.info.subject = subject;
                 source.info.columnNames = std::move(names);
             })
        .def("add_numbers",
             [](Source& source, const std::string& name, const HostVector<double>& numbers) {
                 addAnnotation(source, name,
                               {.categories = {},
                                .codes = {},
                                .numbers = {numbers.data(), numbers.data() + numbers.size()}});
             })
        .def("add_integers",
             [](Source& source, const std::string& name, const HostVector<std::int64_t>& codes) {
                 addAnnotation(source, name,
                               {Annotation::Type::Integer,
                                {},
                                {codes.data(), codes.data() + codes.size()},
                                {}});
             })
        .def("add_texts",
             [](Source& source, const std::string& name, const HostVector<std::int64_t>& codes,
                std::vector<std::string> texts, bool namesRows) {
                 Annotation values{Annotation::Type::Text,
                                   std::move(texts),
                                   {codes.data(), codes.data() + codes.size()},
                                   {}};
                 for (std::int64_t& code : values.codes)
                     code = code >= 0 && code < std::ssize(values.categories) ? code
                                                                              : Annotation::missing;
                 addAnnotation(source, name, std::move(values));
                 if (namesRows)
                     source.info.rowNames = int(source.annotations.size()) - 1;
             })
        .def("add_origin",
             [](Source& source, const std::string& file) { source.origins.push_back({file, {}}); })
        .def("read", readWhole, "progress"_a.none());
}

} // namespace lloydscope::python
