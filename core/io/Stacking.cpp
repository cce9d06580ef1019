#include "core/io/Stacking.h"

#include "core/data/Error.h"
#include "core/data/Format.h"
#include "core/data/Matching.h"
#include "core/data/Text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

namespace lloydscope::stacking {
namespace {

[[noreturn]] void refuse(const SourceInfo& first, const SourceInfo& other,
                         const std::string& cause) {
    throw Error(formatText("Cannot join {} to {}: {}. Choose files with equal columns.",
                           other.title(), first.file, cause));
}

/// Equal but for the rounding of float32.
bool areClose(double one, double other) {
    return std::abs(one - other) <= 0x1p-22 * std::max(std::abs(one), std::abs(other));
}

void requireSameAxis(const SourceInfo& first, const SourceInfo& other) {
    const Axis* mine = first.spectralAxis();
    const Axis* theirs = other.spectralAxis();
    if (mine == nullptr || theirs == nullptr || mine->values.empty() || theirs->values.empty())
        return;
    const bool unitsDiffer =
        !mine->unit.empty() && !theirs->unit.empty() && mine->unit != theirs->unit;
    for (int column = 0; column < first.columns; ++column) {
        if (unitsDiffer || !areClose(mine->values[column], theirs->values[column])) {
            refuse(first, other,
                   formatText("its column {} lies at {}, not at {}", column,
                              other.columnName(column), first.columnName(column)));
        }
    }
}

bool hasColumnTitles(const SourceInfo& part) {
    return !part.columnNames.empty() ||
           (part.spectralAxis() && !part.spectralAxis()->values.empty());
}

/// Whether the grids differ in no more than the length of their first axis.
bool gridsAgree(const SourceInfo& first, const SourceInfo& other, std::size_t along) {
    if (other.axes.size() != first.axes.size() || other.columnAxis != first.columnAxis)
        return false;
    for (std::size_t axis = 0; axis < first.axes.size(); ++axis) {
        if (axis != along && other.axes[axis].length != first.axes[axis].length)
            return false;
    }
    return true;
}

void joinAxes(SourceInfo& whole, const std::vector<SourceInfo>& parts) {
    const SourceInfo& first = parts[0];
    if (first.axes.size() < 2) {
        whole.axes.clear();
        return;
    }
    const std::size_t along = first.columnAxis == 0 ? 1 : 0;
    const auto agrees = [&](const SourceInfo& part) { return gridsAgree(first, part, along); };
    if (!std::ranges::all_of(parts, agrees)) {
        if (first.axes.size() > 2)
            whole.notes.emplace_back("The files' pixel grids differ, so the rows form no image.");
        whole.axes = {{"", "", whole.rows, {}}, *first.spectralAxis()};
        whole.columnAxis = 1;
        return;
    }
    Axis& stacked = whole.axes[along];
    for (const SourceInfo& part : parts | std::views::drop(1)) {
        const Axis& more = part.axes[along];
        stacked.length += more.length;
        if (more.unit == stacked.unit)
            stacked.values.insert(stacked.values.end(), more.values.begin(), more.values.end());
        for (std::size_t axis = 0; axis < whole.axes.size(); ++axis) {
            if (axis != along && int(axis) != whole.columnAxis &&
                part.axes[axis] != first.axes[axis])
                whole.axes[axis] = {first.axes[axis].name, "", first.axes[axis].length, {}};
        }
    }
    const auto never = [&](const auto& step) {
        return std::ranges::adjacent_find(stacked.values, step) == stacked.values.end();
    };
    // Positions that start again with each file are no axis.
    if (std::ssize(stacked.values) != stacked.length ||
        !(never(std::less_equal()) || never(std::greater_equal())))
        stacked = {stacked.name, "", stacked.length, {}};
}

void joinNotes(SourceInfo& whole, const std::vector<SourceInfo>& parts) {
    constexpr std::size_t most = 10;
    const std::vector<std::string> labels = fileLabels(parts);
    std::vector<std::string> notes;
    std::map<std::string, std::vector<std::string>> files;
    std::set<std::string> seen;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        std::vector<std::string> own = parts[index].notes;
        if (!seen.insert(parts[index].file).second)
            own.emplace_back("The file is named more than once, and its rows are repeated.");
        if (hasColumnTitles(parts[index]) != hasColumnTitles(parts[0]))
            own.emplace_back("Not all files name their columns, so they are matched by place.");
        for (const std::string& note : own) {
            if (!files.contains(note))
                notes.push_back(note);
            files[note].push_back(labels[index]);
        }
    }
    for (const std::string& note : notes | std::views::take(most)) {
        const std::vector<std::string>& where = files[note];
        whole.notes.push_back(where.size() == parts.size() ? note
                                                           : formatList(where, 3) + ": " + note);
    }
    if (notes.size() > most) {
        whole.notes.push_back("Opening the files one by one shows " +
                              formatCount(std::int64_t(notes.size() - most), "more note") + ".");
    }
}

} // namespace

std::vector<int> matchColumns(const SourceInfo& first, const SourceInfo& other) {
    const std::vector<std::string>& names = first.columnNames;
    if (names.empty() || other.columnNames.empty() || names == other.columnNames) {
        if (other.columns != first.columns) {
            refuse(first, other,
                   formatText("it has {}, not {}", formatCount(other.columns, "column"),
                              formatCount(first.columns)));
        }
        requireSameAxis(first, other);
        return {};
    }
    const std::vector<std::int64_t> places = matchNames(names, other.columnNames);
    const auto lacking = namesWith(LackingName, names, places);
    const auto extra =
        namesWith(LackingName, other.columnNames, matchNames(other.columnNames, names));
    if (!lacking.empty() || !extra.empty()) {
        refuse(first, other,
               "among its columns of numbers it " +
                   (lacking.empty() ? "" : "lacks " + formatList(lacking)) +
                   (lacking.empty() || extra.empty() ? "" : ", and ") +
                   (extra.empty() ? "" : "also has " + formatList(extra)));
    }
    if (const auto repeated = namesWith(RepeatedName, names, places); !repeated.empty()) {
        refuse(first, other,
               "its columns are in another order, and the name " + repeated[0] + " is used twice");
    }
    return {places.begin(), places.end()};
}

SourceInfo joined(const std::vector<SourceInfo>& parts) {
    SourceInfo whole = parts[0];
    whole.annotations.clear();
    whole.rowNames.reset();
    whole.notes.clear();
    for (const SourceInfo& part : parts | std::views::drop(1)) {
        whole.moreFiles.push_back(part.file);
        whole.rows += part.rows;
        whole.hasFill |= part.hasFill;
    }
    joinNotes(whole, parts);
    joinAxes(whole, parts);
    return whole;
}

std::vector<std::string> fileLabels(const std::vector<SourceInfo>& parts) {
    std::set<std::string> files;
    for (const SourceInfo& part : parts)
        files.insert(part.file);
    std::vector<std::string> labels;
    for (int depth = 1; std::set(labels.begin(), labels.end()).size() < files.size(); ++depth) {
        labels.clear();
        for (const SourceInfo& part : parts) {
            std::size_t start = part.file.size();
            for (int slashes = 0; start > 0 && (slashes += part.file[start - 1] == '/') < depth;)
                --start;
            labels.push_back(part.file.substr(start));
        }
    }
    std::map<std::string, int> uses;
    for (std::string& label : labels) {
        if (const int use = ++uses[label]; use > 1)
            label += formatText(" ({})", use);
    }
    return labels;
}

} // namespace lloydscope::stacking
