#include "core/analysis/Labelling.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Memory.h"
#include "core/data/RowsLeftOut.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace lloydscope {
namespace {

std::int64_t keyOf(const Annotation& values, std::int64_t row, const std::string& title) {
    if (!values.isFloat())
        return values.codes[row];
    const double number = values.numbers[row];
    if (number != std::floor(number) || std::abs(number) > 0x1p62) {
        throw Error(formatText("{} holds measurements, such as {} in row {}, and not groups. "
                               "Compare with text or with whole numbers.",
                               title, values.text(row), row));
    }
    return std::int64_t(number);
}

} // namespace

Labelling labellingOf(const DatasetInfo& dataset, std::span<const std::int32_t> labels, int k,
                      ClusterNames names) {
    return {dataset.sourceLabels(labels), k, std::move(names)};
}

Labelling labellingOf(const Annotation& values, const std::string& title, const Monitor& monitor) {
    constexpr std::size_t mostGroups = 5'000'000;
    Labelling labelling{std::vector<std::int32_t>(values.size(), -1)};
    // Groups are numbered as they turn up, and then again in their order.
    std::unordered_map<std::int64_t, std::int32_t> found;
    for (std::int64_t row = 0; row < values.size(); ++row) {
        if (row % (1 << 18) == 0)
            monitor.throwIfCancelled();
        if (values.isMissing(row))
            continue;
        labelling.labels[row] =
            found.try_emplace(keyOf(values, row, title), found.size()).first->second;
        if (found.size() > mostGroups)
            throw Error(title + " has millions of values, so it names rows and not groups.");
    }
    std::vector<std::pair<std::int64_t, std::int32_t>> sorted(found.begin(), found.end());
    std::ranges::sort(sorted);
    std::vector<std::int32_t> places(sorted.size());
    for (const auto& [key, group] : sorted) {
        places[group] = labelling.groups;
        labelling.names.emplace_hint(labelling.names.end(), labelling.groups++,
                                     values.type == Annotation::Type::Text ? values.categories[key]
                                                                           : std::to_string(key));
    }
    for (std::int32_t& label : labelling.labels)
        label = label < 0 ? label : places[label];
    return labelling;
}

Labelling labellingOf(RowSource& source, RowField field, const Monitor& monitor) {
    const std::int64_t rows = source.info().rows;
    const std::string title = '\'' + fieldName(source.info(), field) + '\'';
    requireMemory(12.0 * double(rows), "Reading " + title);
    return labellingOf(field.kind == RowField::Kind::Column
                           ? source.readColumn(field.index, 0, rows)
                           : source.readAnnotation(field.index, 0, rows),
                       title, monitor);
}

void leaveOutGroup(Labelling& labelling, const std::string& name) {
    const auto found = std::ranges::find(labelling.names, name, &ClusterNames::value_type::second);
    if (found == labelling.names.end())
        return;
    const int gone = found->first;
    for (std::int32_t& label : labelling.labels)
        label = label == gone ? -1 : label - (label > gone ? 1 : 0);
    --labelling.groups;
    for (int group = gone; group < labelling.groups; ++group)
        labelling.names[group] = std::move(labelling.names[group + 1]);
    labelling.names.erase(labelling.groups);
}

std::vector<std::int32_t> labelsOfMatrix(const Labelling& labelling, const DatasetInfo& dataset) {
    std::vector<std::int32_t> labels;
    labels.reserve(dataset.rows());
    LeftOutCursor cursor(dataset.rowsLeftOut);
    for (std::int64_t row = 0; row < dataset.source.rows; ++row) {
        if (!cursor.skips(row))
            labels.push_back(labelling.labels[row]);
    }
    return labels;
}

} // namespace lloydscope
