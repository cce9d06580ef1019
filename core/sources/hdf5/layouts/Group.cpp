#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/Table.h"
#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/layouts/Cube.h"

#include <algorithm>
#include <map>

namespace lloydscope::hdf5 {
namespace {

/// A larger group is not looked into until it is opened.
constexpr hsize_t mostMembersListed = 1000;
constexpr const char* groupLayoutName = "datasets as columns";

/// A member as its own layout shows it, so that NetCDF's are unpacked and MATLAB's turned.
struct Candidate {
    std::string name;
    const Layout* layout = nullptr; ///< Null for text.
    std::int64_t rows = 0;
    int columns = 0;
    std::optional<Obstacle> obstacle = {};
    bool isIndex = false;  ///< A dimension's values, which name the rows.
    bool isTurned = false; ///< A row vector of MATLAB, which stands for a column.
};

/// Sparse matrices and cubes count only where they were asked for by name.
Candidate examine(const Place& parent, const std::string& name, bool isNamed) {
    const auto refuse = [&](const std::string& problem) {
        return Candidate{.name = name, .obstacle = Obstacle{problem, "Choose other datasets."}};
    };
    const std::string stored = isNamed ? storedName(parent.object, name) : name;
    const hid_t id = H5Oopen(parent.object, stored.c_str(), H5P_DEFAULT);
    if (id < 0) {
        requireDescriptor();
        return refuse(linkTarget(parent.object, stored).empty() ? "is missing"
                                                                : "is a broken link");
    }
    const Handle object(id);
    if (!isNamed && !isDataset(object))
        return refuse("is no dataset");
    if (!isNamed && extentOf(object).size() > 2)
        return refuse("has more than two axes");
    const Place place = parent.at(pathIn(parent.path, name), object);
    const Layout* layout = place.layout();
    if (layout == nullptr || layout == &looseGroupLayout)
        return refuse("is no dataset");
    const MatrixShape shape = layout->measure(place);
    const bool isIndex = !isNamed && isDimensionScale(place);
    if (!shape.obstacle && isIndex && shape.columns == 1)
        return {.name = name, .layout = layout, .rows = shape.rows, .isIndex = true};
    if (!shape.obstacle && shape.rows == 1 && place.has("MATLAB_class") && isDataset(object) &&
        extentOf(object).size() == 2)
        return {
            .name = name, .layout = layout, .rows = shape.columns, .columns = 1, .isTurned = true};
    const bool isMatrix = !shape.obstacle && shape.rows > 0;
    const bool isEnum = isDataset(object) && H5Tget_class(typeOf(object)) == H5T_ENUM;
    if ((!isMatrix || (isEnum && shape.columns == 1)) && Vector::suits(object)) {
        if (const Vector texts(object); texts.isText())
            return {.name = name, .rows = texts.size(), .isIndex = isIndex};
    }
    if (isMatrix)
        return {name, layout, shape.rows, shape.columns};
    return shape.obstacle ? Candidate{.name = name, .obstacle = shape.obstacle}
                          : refuse("is no matrix");
}

/// The row count that most candidates share, two at least and not only text; else 0.
std::int64_t commonRows(const std::vector<Candidate>& candidates) {
    std::map<std::int64_t, int> members;
    for (const Candidate& each : candidates)
        ++members[each.rows];
    std::pair<int, std::int64_t> best{2, 0};
    for (const Candidate& each : candidates) {
        if (each.rows > 1 && each.columns > 0)
            best = std::max(best, {members[each.rows], each.rows});
    }
    return best.second;
}

std::int64_t columnsOf(const std::vector<Candidate>& candidates, std::int64_t rows) {
    std::int64_t columns = 0;
    for (const Candidate& each : candidates)
        columns += each.rows == rows ? each.columns : 0;
    return columns;
}

MatrixShape measureGroup(const Place& place) {
    const Obstacle none{"is a group", "Choose a matrix inside it."};
    H5G_info_t facts{};
    check(H5Gget_info(place.object, &facts));
    if (facts.nlinks < 2 || facts.nlinks > mostMembersListed)
        return {.obstacle = none};
    std::vector<Candidate> candidates;
    try {
        for (const std::string& name : memberNames(place.object))
            candidates.push_back(examine(place, name, false));
    } catch (const Error&) { // The member's own entry tells what is wrong with it.
        return {.obstacle = none};
    }
    const std::int64_t rows = commonRows(candidates);
    const std::int64_t columns = columnsOf(candidates, rows);
    if (rows == 0 || columns > std::numeric_limits<int>::max())
        return {.obstacle = none};
    return {.rows = rows,
            .columns = int(columns),
            .layout = groupLayoutName,
            .layoutType = {LayoutType::Kind::LooseGroup}};
}

void requireCombinable(const std::vector<Candidate>& named, const SourceInfo& info) {
    const std::string start = "Cannot combine the datasets of " + info.title() + ": ";
    for (const Candidate& each : named) {
        if (each.obstacle) {
            throw Error(start + "'" + each.name + "' " + each.obstacle->problem + ". " +
                        each.obstacle->remedy);
        }
        if (each.rows != named[0].rows) {
            throw Error(start + "'" + named[0].name + "' has " + formatCount(named[0].rows, "row") +
                        ", but '" + each.name + "' has " + formatCount(each.rows) +
                        ". Choose datasets with equal row counts.");
        }
    }
    if (std::ranges::all_of(named, [](const Candidate& each) { return each.columns == 0; }))
        throw Error(start + "they hold only text. Add a dataset of numbers.");
}

void addMember(Table& table, const Place& parent, const Candidate& member, const Monitor& monitor) {
    const Handle object = openObject(parent.object, member.name);
    const auto annotate = [&](AnnotationReader reader, bool isText) {
        const int index = table.addAnnotation(member.name, std::move(reader), isText);
        if (member.isIndex && !table.info().rowNames)
            table.describe().rowNames = index;
    };
    if (member.layout == nullptr) {
        annotate(Vector(object, {}, table.info().keepsFill).reader(), true);
        return;
    }
    const Place place = parent.at(pathIn(parent.path, member.name), object);
    SourceInfo info;
    info.file = place.file;
    info.dataset = place.path;
    info.rows = member.rows;
    info.columns = member.columns;
    info.reading.featureAxis = member.isTurned ? "0" : "";
    info.reading.sparseFormat = table.info().reading.sparseFormat;
    info.keepsFill = table.info().keepsFill;
    std::shared_ptr<RowSource> block;
    if (member.layout == &denseLayout) // This way integers keep their digits.
        block = std::make_shared<RecordBlock>(object, Records::Rows::FirstAxis, info, monitor);
    if (!block || block->info().rows != member.rows || block->info().columns != member.columns)
        block = member.layout->open(place, info, monitor);
    if (member.isIndex) {
        annotate([block](std::int64_t first,
                         std::int64_t count) { return block->readColumn(0, first, count); },
                 false);
        return;
    }

    const SourceInfo& part = block->info();
    for (int column = 0; column < part.columns; ++column) {
        std::string name = member.name;
        if (part.columns > 1 && part.columnNames.empty())
            name += '[' + std::to_string(column) + ']';
        else if (part.columns > 1)
            name += '.' + part.columnNames[column];
        table.addColumn(name, block, column);
    }
    for (int index = 0; part.subject == Subject::Table && index < std::ssize(part.annotations);
         ++index) {
        table.addAnnotation(
            member.name + '.' + part.annotations[index].name,
            [block, index](std::int64_t first, std::int64_t count) {
                return block->readAnnotation(index, first, count);
            },
            part.annotations[index].isText);
    }
}

std::unique_ptr<RowSource> openGroup(const Place& place, SourceInfo info, const Monitor& monitor) {
    const bool isNamed = !info.members.empty();
    std::vector<Candidate> candidates;
    for (const std::string& name : isNamed ? info.members : memberNames(place.object)) {
        monitor.throwIfCancelled();
        candidates.push_back(examine(place, name, isNamed));
    }
    if (isNamed)
        requireCombinable(candidates, info);
    const std::int64_t rows = isNamed ? candidates[0].rows : commonRows(candidates);
    if (rows == 0) {
        throw Error("Cannot use " + info.title() +
                    ": it is a group, and no two of its datasets have equal row counts. Choose a "
                    "matrix inside it.");
    }
    const auto columns = double(columnsOf(candidates, rows));
    requireNone(sizeObstacle(double(rows), columns), info);
    requireMemory(Table::bytesPerColumn * columns, "Naming the columns of " + info.title());
    info.rows = rows;
    info.layout = groupLayoutName;
    info.layoutType = {LayoutType::Kind::LooseGroup};

    auto table = std::make_unique<Table>(std::move(info), monitor);
    std::vector<std::string> skipped;
    for (const Candidate& each : candidates) {
        monitor.throwIfCancelled();
        if (each.rows == rows) {
            addMember(*table, place, each, monitor);
        } else {
            skipped.push_back(
                "'" + each.name + "' " +
                (each.obstacle ? each.obstacle->problem : "has " + formatCount(each.rows, "row")));
        }
    }
    if (!skipped.empty()) {
        table->describe().notes.push_back(
            "The datasets of " + formatCount(rows, "row") +
            " are the columns. The rest is skipped: " + formatList(skipped) + ".");
    }
    return table;
}

bool recognisesGroup(const Place& place) {
    return place.isGroup;
}

} // namespace

/// The datasets of any group that have equal row counts, side by side.
extern constinit const Layout looseGroupLayout{
    .recognises = recognisesGroup, .measure = measureGroup, .open = openGroup};

} // namespace lloydscope::hdf5
