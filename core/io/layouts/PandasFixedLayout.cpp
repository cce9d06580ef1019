#include "core/data/Memory.h"
#include "core/io/hdf5/RecordBlock.h"
#include "core/io/hdf5/Vectors.h"
#include "core/io/pandas/Frame.h"
#include "core/io/pandas/Labels.h"
#include "core/io/pandas/Times.h"

namespace lloydscope::layouts {
namespace {

using namespace hdf5;
using namespace pandas;

/// An array of Python objects, text among them. It is one pickle, read when first needed.
class Objects {
public:
    Objects(hid_t dataset, const Monitor& monitor)
        : m_dataset(Handle::share(dataset)), m_monitor(monitor) {}

    const std::vector<std::string>& texts() {
        if (m_texts.empty()) {
            const std::string bytes = readBytes();
            const Pickle array(bytes, &m_monitor);
            m_texts = labelsOf(array->at(1).at(4)); // The last part of an ndarray's state.
        }
        return m_texts;
    }

    Annotation read(std::int64_t column, std::int64_t width, std::int64_t first,
                    std::int64_t count) {
        if ((first + count) * width > std::ssize(texts()))
            throw Failure("a column of text is shorter than its frame");
        std::vector<std::string> part(count);
        for (std::int64_t row = 0; row < count; ++row)
            part[row] = m_texts[(first + row) * width + column];
        return Annotation::fromTexts(part);
    }

private:
    std::string readBytes() const {
        if (extentOf(m_dataset) != std::vector<hsize_t>{1})
            throw Failure("a column of text is not one pickle");
        const Handle type(H5Tvlen_create(H5T_NATIVE_UINT8));
        hvl_t stored{};
        check(H5Dread(m_dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &stored));
        const std::unique_ptr<void, decltype(&H5free_memory)> owner(stored.p, H5free_memory);
        requireMemory(8 * double(stored.len), "Reading a column of text");
        return {static_cast<const char*>(stored.p), stored.len};
    }

    Handle m_dataset;
    const Monitor& m_monitor;
    std::vector<std::string> m_texts;
};

AnnotationReader readerOf(const std::shared_ptr<Objects>& objects, std::int64_t column,
                          std::int64_t width) {
    return [objects, column, width](std::int64_t first, std::int64_t count) {
        return objects->read(column, width, first, count);
    };
}

bool holdsObjects(hid_t dataset) {
    return H5Tget_class(Handle(H5Dget_type(dataset))) == H5T_VLEN;
}

bool hasZone(hid_t dataset) {
    return attributeOf(dataset, "tz")->kind != Value::Kind::None;
}

/// An index, or the values of one of its levels.
struct Index {
    std::vector<Column> levels;
    std::function<std::int64_t()> size;
};

Index plainIndex(hid_t parent, const std::string& name, const Monitor& monitor) {
    const Handle dataset = openObject(parent, name);
    Column column{labelOf(*attributeOf(dataset, "name"))};
    if (holdsObjects(dataset)) {
        const auto objects = std::make_shared<Objects>(dataset, monitor);
        column.reader = readerOf(objects, 0, 1);
        return {{column}, [objects] { return std::ssize(objects->texts()); }};
    }
    const Vector values(dataset);
    const std::string type = attributeOf(dataset, "index_class")->text == "period"
                                 ? periodType(*attributeOf(dataset, "freq"))
                                 : attributeOf(dataset, "kind")->text;
    column.reader =
        isTime(type) ? timesOf(values.reader(), type, hasZone(dataset)) : values.reader();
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
        Column& column = index.levels.emplace_back(values.levels[0]);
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

MatrixShape measure(const Place& place) {
    double rows = 0;
    double columns = 0;
    std::optional<Obstacle> obstacle;
    for (const std::string& name : blockNames(place)) {
        const Handle block = openObject(place.object, name);
        if (attributeOf(block, "shape")->kind != Value::Kind::None) // A stand-in for no values.
            return frameShape(0, 1, "pandas, fixed", {});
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

void addBlock(Frame& frame, hid_t dataset, const std::vector<std::string>& labels,
              const SourceInfo& info, const Monitor& monitor) {
    const auto width = int(labels.size());
    if (holdsObjects(dataset)) {
        const auto objects = std::make_shared<Objects>(dataset, monitor);
        for (int column = 0; column < width; ++column)
            frame.columns.push_back({labels[column], readerOf(objects, column, width)});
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
        Column& column = frame.columns.emplace_back(Column{labels[index]});
        column.columnInBlock = index;
        if (isTime(type))
            column.reader = timesOf(block->reader(0, index), type, hasZone(dataset));
        else if (kind == Member::Kind::Text)
            column.reader = block->reader(0, index);
        else if (kind == Member::Kind::Number)
            column.block = block;
    }
}

std::unique_ptr<RowSource> open(const Place& place, SourceInfo info, const Monitor& monitor) {
    const bool isSeries = pandasType(place) == "series";
    Frame frame;
    frame.index = indexOf(place.object, isSeries ? "index" : "axis1", monitor).levels;
    if (isSeries) {
        const std::string name = labelOf(*attributeOf(place.object, "name"));
        frame.order = {name.empty() ? "values" : name};
    } else {
        frame.order = labelsIn(place.object, "axis0", monitor);
    }
    for (const std::string& name : blockNames(place)) {
        const std::string items = name.substr(0, name.find('_')) + "_items";
        addBlock(frame, openObject(place.object, name),
                 isSeries ? frame.order : labelsIn(place.object, items, monitor), info, monitor);
    }
    return openFrame(frame, std::move(info), monitor);
}

bool isFixed(const Place& place) {
    const std::string type = pandasType(place);
    return type == "frame" || type == "series";
}

} // namespace

/// What pandas' to_hdf writes by default: a group of arrays.
extern constinit const Layout pandasFixed{.recognises = isFixed, .measure = measure, .open = open};

} // namespace lloydscope::layouts
