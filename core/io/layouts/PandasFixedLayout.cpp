#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/io/hdf5/RecordBlock.h"
#include "core/io/hdf5/Vectors.h"
#include "core/io/pandas/Frame.h"
#include "core/io/pandas/Labels.h"
#include "core/io/pandas/Objects.h"
#include "core/io/pandas/Times.h"

namespace lloydscope::layouts {
namespace {

using namespace hdf5;
using namespace pandas;

AnnotationReader textReader(const std::shared_ptr<Objects>& objects, std::int64_t column) {
    return [objects, column](std::int64_t first, std::int64_t count) {
        return objects->texts(column, first, count);
    };
}

bool hasZone(hid_t dataset) {
    return attributeOf(dataset, "tz")->kind != Value::Kind::None;
}

/// An index, or the values of one of its levels.
struct Index {
    std::vector<pandas::Column> levels;
    std::function<std::int64_t()> size;
};

Index plainIndex(hid_t parent, const std::string& name, const Monitor& monitor) {
    const Handle dataset = openObject(parent, name);
    pandas::Column column{labelOf(*attributeOf(dataset, "name"))};
    if (Objects::suits(dataset)) {
        const auto objects = std::make_shared<Objects>(dataset, 1, monitor);
        column.reader = textReader(objects, 0);
        return {{column}, [objects] { return objects->rows(); }};
    }
    const Vector values(dataset);
    if (attributeOf(dataset, "kind")->text == "category") {
        const Index names = plainIndex(parent, name + "_categories", monitor);
        column.reader =
            decoded(values.reader(), [names] { return names.levels[0].reader(0, names.size()); });
        return {{column}, [values] { return values.size(); }};
    }
    const std::string type = attributeOf(dataset, "index_class")->text == "period"
                                 ? periodType(*attributeOf(dataset, "freq"))
                                 : attributeOf(dataset, "kind")->text;
    column.reader =
        isTime(type) ? timesOf(values.reader(), type, hasZone(dataset)) : values.reader();
    if (values.isText())
        column.reader = withMissingText(column.reader, attributeOf(dataset, "nan_rep")->text);
    column.isText = isTime(type) || values.isText();
    return {{column}, [values] {
                if (values.size() > 1 << 20)
                    requireMemory(128 * double(values.size()), "Reading an index");
                return values.size();
            }};
}

Index indexOf(hid_t parent, const std::string& name, const Monitor& monitor) {
    if (attributeOf(parent, name + "_variety")->text != "multi")
        return plainIndex(parent, name, monitor);
    Index index;
    const std::int64_t levels = attributeOf(parent, name + "_nlevels")->integer;
    for (std::int64_t level = 0; level < std::max<std::int64_t>(levels, 1); ++level) {
        const Index values = plainIndex(parent, name + "_level" + std::to_string(level), monitor);
        const Vector codes = Vector::at(parent, name + "_label" + std::to_string(level));
        pandas::Column& column = index.levels.emplace_back(values.levels[0]);
        const auto all = [values] { return values.levels[0].reader(0, values.size()); };
        column.reader = decoded(codes.reader(), all, column.isText);
        index.size = [codes] { return codes.size(); };
    }
    return index;
}

std::vector<std::string> labelsIn(hid_t parent, const std::string& name, const Monitor& monitor) {
    const Index axis = indexOf(parent, name, monitor);
    const Annotation all = joinedLevels(axis.levels)(0, axis.size());
    std::vector<std::string> labels(all.size());
    for (std::int64_t index = 0; index < all.size(); ++index)
        labels[index] = all.text(index);
    return labels;
}

/// A frame keeps the columns of one type in each block; a series is one block.
std::vector<std::string> blockNames(const Place& place) {
    if (pandasType(place) == "series")
        return {"values"};
    std::vector<std::string> names;
    const std::int64_t count = attributeOf(place.object, "nblocks")->integer;
    for (std::int64_t index = 0; index < count; ++index) {
        names.push_back("block" + std::to_string(index) + "_values");
        if (!exists(place.object, names.back()))
            throw Failure(names.back() + " is missing");
    }
    return names;
}

/// The name of the index that has a block's labels.
std::string itemsOf(const std::string& block) {
    return block.substr(0, block.find('_')) + "_items";
}

MatrixShape measurePandasFixed(const Place& place) {
    const Monitor unwatched;
    double rows = 0;
    double columns = 0;
    std::optional<Obstacle> obstacle;
    for (const std::string& name : blockNames(place)) {
        const Handle block = openObject(place.object, name);
        if (attributeOf(block, "shape")->kind != Value::Kind::None) // A stand-in for no values.
            return frameShape(0, 1, "pandas, fixed", {});
        if (Objects::suits(block)) {
            const std::int64_t width =
                name == "values" ? 1 : indexOf(place.object, itemsOf(name), unwatched).size();
            Objects objects(block, width, unwatched);
            for (std::int64_t column = 0; column < width; ++column) {
                if (objects.oddCells(column)) {
                    rows = rows > 0 ? rows : double(objects.rows());
                    ++columns;
                }
            }
            continue;
        }
        const std::vector<Member> members = membersOf(Handle(H5Dget_type(block)));
        const std::vector<hsize_t> extent = extentOf(block);
        if (members.size() != 1 || members[0].kind != Member::Kind::Number || extent.empty() ||
            isTime(attributeOf(block, "value_type")->text))
            continue;
        rows = double(extent[0]);
        columns += extent.size() > 1 ? double(extent[1]) : 1;
        if (!obstacle)
            obstacle = storageObstacle(block);
    }
    return frameShape(rows, columns, "pandas, fixed", obstacle);
}

void addBlock(pandas::Frame& frame, hid_t dataset, const std::vector<std::string>& labels,
              SourceInfo& info, const Monitor& monitor) {
    const auto width = int(labels.size());
    if (Objects::suits(dataset)) {
        const auto objects = std::make_shared<Objects>(dataset, width, monitor);
        for (int index = 0; index < width; ++index) {
            pandas::Column& column = frame.columns.emplace_back(
                pandas::Column{labels[index], textReader(objects, index)});
            const std::optional<std::int64_t> odd = objects->oddCells(index);
            if (!odd)
                continue;
            column.isFeature = true;
            column.reader = [objects, index](std::int64_t first, std::int64_t count) {
                return objects->numbers(index, first, count);
            };
            if (*odd > 0) {
                info.notes.push_back("The column '" + column.label + "' has a gap for " +
                                     formatCount(*odd, "cell") + " without a number.");
            }
        }
        return;
    }
    const auto block = std::make_shared<RecordBlock>(
        dataset, width == 1 ? Records::Rows::EveryElement : Records::Rows::FirstAxis, info,
        monitor);
    if (block->members().size() != 1 || block->members()[0].width() != width ||
        block->info().rows != info.rows)
        throw Failure("a block has another shape than its frame");
    const Member::Kind kind = block->members()[0].kind;
    const std::string type = attributeOf(dataset, "value_type")->text;
    for (int index = 0; index < width; ++index) {
        pandas::Column& column = frame.columns.emplace_back(pandas::Column{labels[index]});
        column.columnInBlock = index;
        if (isTime(type))
            column.reader = timesOf(block->reader(0, index), type, hasZone(dataset));
        else if (kind == Member::Kind::Text)
            column.reader = block->reader(0, index);
        else if (kind == Member::Kind::Number)
            column.block = block;
    }
}

std::unique_ptr<RowSource> openPandasFixed(const Place& place, SourceInfo info,
                                           const Monitor& monitor) {
    const bool isSeries = pandasType(place) == "series";
    pandas::Frame frame;
    frame.index = indexOf(place.object, isSeries ? "index" : "axis1", monitor).levels;
    if (isSeries) {
        const std::string name = labelOf(*attributeOf(place.object, "name"));
        frame.order = {name.empty() ? "values" : name};
    } else {
        frame.order = labelsIn(place.object, "axis0", monitor);
    }
    for (const std::string& name : blockNames(place)) {
        addBlock(frame, openObject(place.object, name),
                 isSeries ? frame.order : labelsIn(place.object, itemsOf(name), monitor), info,
                 monitor);
    }
    return openFrame(frame, std::move(info), monitor);
}

bool isFixed(const Place& place) {
    const std::string type = pandasType(place);
    return type == "frame" || type == "series";
}

} // namespace

/// What pandas' to_hdf writes by default: a group of arrays.
extern constinit const Layout pandasFixed{
    .recognises = isFixed, .measure = measurePandasFixed, .open = openPandasFixed};

} // namespace lloydscope::layouts
