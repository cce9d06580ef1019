#include "core/matrix/OwnAnnotation.h"

#include "core/base/Text.h"

#include <map>

namespace lloydscope {
namespace {

std::pair<std::string, int> rowsKeyOf(const SourceInfo& source) {
    const bool isOfFilesCells =
        source.subject == Subject::Cells || source.layoutType.kind == LayoutType::Kind::AnnData;
    if (isOfFilesCells && !source.file.empty())
        return {};
    return {source.dataset.starts_with('/') ? source.dataset : '/' + source.dataset,
            source.columnAxis};
}

/// Sorts without regard to case, and numbers by their value.
std::string naturalKeyOf(const std::string& name) {
    std::string key;
    for (std::size_t at = 0; at < name.size();) {
        const std::size_t digits =
            std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
        if (digits == 0) {
            key += lowerCase(name.substr(at++, 1));
        } else {
            key +=
                std::string(20 - std::min<std::size_t>(digits, 20), '0') + name.substr(at, digits);
            at += digits;
        }
    }
    return key + '\0' + name;
}

} // namespace

OwnAnnotation OwnAnnotation::forRowsOf(const SourceInfo& source) {
    const auto [path, axis] = rowsKeyOf(source);
    return {.dataset = path,
            .columnAxis = axis,
            .labels = std::vector<std::int32_t>(source.rows, -1),
            .depths = std::vector<std::uint8_t>(source.rows)};
}

bool OwnAnnotation::fits(const SourceInfo& source) const {
    return std::ssize(labels) == source.rows && std::pair(dataset, columnAxis) == rowsKeyOf(source);
}

std::string OwnAnnotation::nameOf(std::int64_t sourceRow) const {
    return labels[sourceRow] < 0 ? std::string() : groups[labels[sourceRow]].name;
}

std::vector<std::int64_t> OwnAnnotation::counts() const {
    std::vector<std::int64_t> rows(groups.size());
    for (const std::int32_t label : labels) {
        if (label >= 0)
            ++rows[label];
    }
    return rows;
}

Annotation OwnAnnotation::values() const {
    Annotation texts{Annotation::Type::Text, {}, std::vector<std::int64_t>(labels.size()), {}};
    for (const Group& group : groups)
        texts.categories.push_back(group.name);
    std::ranges::transform(labels, texts.codes.begin(), [](std::int64_t label) {
        return label < 0 ? Annotation::missing : label;
    });
    return texts;
}

void OwnAnnotation::tidy() {
    const std::vector<std::int64_t> rows = counts();
    std::map<std::string, std::vector<int>> namesakes;
    for (int group = 0; group < std::ssize(groups); ++group) {
        if (rows[group] > 0 && !groups[group].name.empty())
            namesakes[naturalKeyOf(groups[group].name)].push_back(group);
    }
    std::vector<std::int32_t> places(groups.size(), -1);
    std::vector<Group> sorted;
    for (const auto& [key, same] : namesakes) {
        for (const int group : same)
            places[group] = std::int32_t(sorted.size());
        sorted.push_back(groups[same.front()]);
    }
    groups = std::move(sorted);
    for (std::size_t row = 0; row < labels.size(); ++row) {
        labels[row] = labels[row] < 0 ? -1 : places[labels[row]];
        depths[row] = labels[row] < 0 ? 0 : depths[row];
    }
}

std::shared_ptr<const OwnAnnotation> findAnnotation(const OwnAnnotations& all,
                                                    const SourceInfo& source) {
    const auto found =
        std::ranges::find_if(all, [&](const auto& each) { return each->fits(source); });
    return found == all.end() ? nullptr : *found;
}

MatrixGroups::MatrixGroups(const OwnAnnotation& annotation, const DatasetInfo& dataset) {
    const auto rest = std::int32_t(annotation.groups.size());
    std::vector<std::int32_t> places(rest + 1, -1);
    labels.reserve(dataset.rows());
    LeftOutCursor cursor(dataset.rowsLeftOut);
    for (std::int64_t row = 0; const std::int32_t label : annotation.labels) {
        if (!cursor.skips(row++))
            places[labels.emplace_back(label < 0 ? rest : label)] = 0;
    }
    hasRest = places[rest] == 0;
    for (int group = 0; group <= rest; ++group) {
        if (places[group] < 0)
            continue;
        places[group] = std::int32_t(groups.size());
        groups.push_back(group < rest ? annotation.groups[group]
                                      : OwnAnnotation::Group{OwnAnnotation::restName,
                                                             OwnAnnotation::restColour});
    }
    for (std::int32_t& label : labels)
        label = places[label];
}

} // namespace lloydscope
