#include "core/export/Records.h"

#include "core/base/Text.h"
#include "core/sources/WholeAnnotation.h"

#include <cmath>
#include <numeric>
#include <unordered_set>

namespace lloydscope {
namespace {

using FieldKind = RecordField::Kind;

/// "embedding" for the columns embedding[0], embedding[1] and so on; else empty.
std::string nameOfVectors(const SourceInfo& source) {
    const std::string first = source.columnName(0);
    const std::string name = first.substr(0, first.rfind("[0]"));
    const int last = source.columns - 1;
    return source.columnName(last) == formatText("{}[{}]", name, last) ? name : "";
}

} // namespace

std::optional<int> namedText(const ExportRequest& request, const SourceInfo& source) {
    if (request.text.empty())
        return std::nullopt;
    std::vector<std::string> names;
    for (int index = 0; index < std::ssize(source.annotations); ++index) {
        if (source.annotations[index].isText &&
            names.emplace_back(source.annotations[index].name) == request.text)
            return index;
    }
    throw Error(formatText("{} has no annotation of text named '{}' ⟦option text⟧. It has {}.",
                           source.title(), request.text,
                           names.empty() ? "none" : formatList(names, 20)));
}

int likeliestText(RowSource& source) {
    if (const std::optional<int> text = findTextColumns(source).text())
        return *text;
    throw Error(source.info().title() +
                " seems to have no texts. Name their annotation ⟦option text⟧.");
}

std::vector<RecordField> recordFieldsOf(const ExportRequest& request, const SourceInfo& source,
                                        const TextColumns& columns, int mapDimensions,
                                        const OwnAnnotation* annotation) {
    std::vector<RecordField> fields;
    std::unordered_set<std::string> taken;
    const auto add = [&](const std::string& name, FieldKind kind, int index, bool isDefault) {
        const std::string free =
            freeName(name, [&](const std::string& other) { return taken.contains(other); });
        taken.insert(free);
        fields.push_back({free, kind, index, isDefault,
                          kind == FieldKind::Annotation && columns.holdsBytes(index)});
    };
    const auto id = std::ranges::find(source.annotations, "id", &AnnotationInfo::name);
    const std::optional<int> names =
        id != source.annotations.end() ? int(id - source.annotations.begin()) : source.rowNames;
    const std::optional<int> text =
        request.text.empty() ? columns.text() : namedText(request, source);
    for (int index = 0; index < std::ssize(source.annotations); ++index) {
        const bool isPath = index == columns.image && !columns.holdsBytes(index);
        add(source.annotations[index].name, FieldKind::Annotation, index,
            index == names || index == text || isPath);
    }
    if (names)
        std::rotate(fields.begin(), fields.begin() + *names, fields.begin() + *names + 1);
    const std::string vectors = nameOfVectors(source);
    for (int column = 0; vectors.empty() && column < std::ssize(source.columnNames); ++column)
        add(source.columnNames[column], FieldKind::Column, column, false);
    add(vectors.empty() ? "vector" : vectors, FieldKind::Vector, 0, false);
    add("row", FieldKind::Row, 0, !names);
    if (!names)
        std::rotate(fields.begin(), fields.end() - 1, fields.end());
    add(labelColumnName(request, source), FieldKind::Cluster, 0, true);
    add(fields.back().name + "_name", FieldKind::ClusterName, 0, true);
    add("distance", FieldKind::Distance, 0, false);
    for (int axis = 0; axis < std::max(2, mapDimensions); ++axis)
        add(std::string("map_") + "xyz"[axis], FieldKind::Map, axis, mapDimensions > 0);
    if (annotation != nullptr)
        add(annotation->name, FieldKind::Group, 0, true);
    return fields;
}

std::vector<RecordField> chosenFields(const ExportRequest& request, std::vector<RecordField> all) {
    if (request.fields.empty()) {
        std::erase_if(all, std::not_fn(&RecordField::isDefault));
        return all;
    }
    std::vector<RecordField> chosen;
    for (const std::string& name : request.fields) {
        const auto found = std::ranges::find(all, name, &RecordField::name);
        if (std::ranges::count(request.fields, name) > 1)
            throw Error(formatText("The field '{}' is named twice ⟦option fields⟧.", name));
        if (found == all.end()) {
            std::ranges::stable_partition(
                all, [](const RecordField& field) { return field.kind != FieldKind::Column; });
            std::vector<std::string> names(all.size());
            std::ranges::transform(all, names.begin(), &RecordField::name);
            throw Error(formatText("There is no field '{}' ⟦option fields⟧. The fields are {}.",
                                   name, formatList(names, 30)));
        }
        chosen.push_back(*found);
    }
    return chosen;
}

RecordReader::RecordReader(ExportJob& job, std::vector<std::int64_t> rows)
    : m_job(job), m_source(job.source()), m_rows(std::move(rows)), m_sourceRows(m_rows.size()) {
    std::ranges::transform(m_rows, m_sourceRows.begin(),
                           [&](std::int64_t row) { return job.info().sourceRow(row); });
    const RowMap* map = job.optionalMap();
    m_fields = chosenFields(
        job.request(), recordFieldsOf(job.request(), m_source.info(), findTextColumns(m_source),
                                      map != nullptr ? map->options.dimensions : 0,
                                      job.result().annotation.get()));
    for (const RecordField& field : m_fields) {
        std::optional<Annotation>& numbers = m_numbers.emplace_back();
        const bool isColumn = field.kind == FieldKind::Column;
        if (isColumn || (field.kind == FieldKind::Annotation &&
                         !m_source.info().annotations[field.index].isText)) {
            numbers = readAnnotationAt(
                std::bind_front(isColumn ? &RowSource::readColumn : &RowSource::readAnnotation,
                                &m_source, field.index),
                m_sourceRows, job.monitor());
        }
        if (field.kind == FieldKind::Distance)
            job.tryDistances();
        if (field.kind == FieldKind::Vector)
            m_blockRows = std::min(m_blockRows, 1 + (1 << 21) / vectorLength());
        if (field.holdsBytes)
            m_blockRows = std::min<std::int64_t>(m_blockRows, 64);
    }
}

FieldBlock RecordReader::read(std::int64_t first, std::int64_t count) {
    m_job.monitor().report(Phase::Writing, double(first) / double(size()));
    count = std::min(count, size() - first);
    std::vector<std::int64_t> places(count);
    std::iota(places.begin(), places.end(), first);
    FieldBlock block;
    for (std::size_t index = 0; index < m_fields.size(); ++index) {
        const std::optional<Annotation>& numbers = m_numbers[index];
        block.push_back(numbers ? pickRows(*numbers, places)
                                : readField(m_fields[index], first, count));
    }
    return block;
}

Annotation RecordReader::readField(const RecordField& field, std::int64_t first,
                                   std::int64_t count) {
    const std::span sourceRows = std::span(m_sourceRows).subspan(first, count);
    if (field.kind == FieldKind::Vector)
        return readVectors(sourceRows);
    if (field.kind == FieldKind::Annotation) {
        return readAnnotationAt(std::bind_front(&RowSource::readAnnotation, &m_source, field.index),
                                sourceRows, m_job.monitor(), field.holdsBytes ? 1 : 256);
    }
    if (field.kind == FieldKind::Row)
        return {Annotation::Type::Integer, {}, {sourceRows.begin(), sourceRows.end()}, {}};
    const Result& result = m_job.result();
    if (field.kind == FieldKind::Group) {
        std::vector<std::string> groups(count);
        std::ranges::transform(sourceRows, groups.begin(),
                               std::bind_front(&OwnAnnotation::nameOf, result.annotation));
        return Annotation::fromTexts(groups);
    }
    const std::vector<double>& distances = m_job.details().distances;
    Annotation values;
    std::vector<std::string> names;
    for (const std::int64_t row : std::span(m_rows).subspan(first, count)) {
        if (field.kind == FieldKind::Cluster)
            values.codes.push_back(result.shown.labels[row]);
        else if (field.kind == FieldKind::ClusterName)
            names.push_back(clusterName(result.names, result.shown.labels[row]));
        else if (field.kind == FieldKind::Map)
            values.numbers.push_back(m_job.map().at(row, field.index));
        else
            values.numbers.push_back(distances.empty() ? std::nan("") : distances[row]);
    }
    if (field.kind != FieldKind::Distance)
        values.type =
            field.kind == FieldKind::Map ? Annotation::Type::Float32 : Annotation::Type::Integer;
    return field.kind == FieldKind::ClusterName ? Annotation::fromTexts(names) : values;
}

Annotation RecordReader::readVectors(std::span<const std::int64_t> sourceRows) {
    const std::int64_t length = vectorLength();
    Annotation vectors = Annotation::zeros(0, m_source.isExactInFloat());
    std::vector<double> span;
    for (auto next = sourceRows.begin(); next != sourceRows.end();) {
        m_job.monitor().throwIfCancelled();
        const std::int64_t first = *next;
        const auto end =
            std::lower_bound(next, sourceRows.end(), first + sourceBlockRows(m_source));
        span.resize((end[-1] + 1 - first) * length);
        m_source.read(first, end[-1] + 1 - first, span.data());
        for (; next != end; ++next)
            std::copy_n(&span[(*next - first) * length], length,
                        std::back_inserter(vectors.numbers));
    }
    return vectors;
}

} // namespace lloydscope
