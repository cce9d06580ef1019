#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/SizeLimits.h"
#include "core/sources/Table.h"
#include "core/sources/hdf5/Layout.h"
#include "core/sources/hdf5/Records.h"
#include "core/sources/hdf5/Storage.h"
#include "core/sources/hdf5/layouts/PandasValues.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace lloydscope::hdf5 {
namespace pandas {
namespace {

// What pandas' fixed and table formats share.

/// A column of numbers has a block or `isFeature`, an annotation just a reader, and what cannot be
/// read neither.
struct Column {
    std::string label;
    AnnotationReader reader = {};
    bool isText = true;
    std::shared_ptr<RowSource> block = {};
    int columnInBlock = 0;
    bool isFeature = false;
};

struct Frame {
    std::vector<Column> index;      ///< One per level.
    std::vector<Column> columns;    ///< As stored, which is by type.
    std::vector<std::string> order; ///< The labels as pandas shows them.
};

/// The labels of an index's rows, with their levels joined.
AnnotationReader joinedLevels(std::vector<Column> levels) {
    return [levels = std::move(levels)](std::int64_t first, std::int64_t count) {
        std::vector<std::string> labels(count);
        for (const Column& level : levels) {
            const Annotation part = level.reader(first, count);
            for (std::int64_t row = 0; row < count; ++row)
                appendLevel(labels[row], part.text(row));
        }
        return Annotation::fromTexts(labels);
    };
}

void addIndex(Table& table, const std::vector<Column>& levels) {
    if (levels.size() == 1) {
        const Column& only = levels[0];
        table.addRowNames(only.label.empty() ? "index" : only.label, only.reader, only.isText);
        return;
    }
    table.addRowNames("index", joinedLevels(levels));
    for (std::size_t level = 0; level < levels.size(); ++level) {
        const Column& each = levels[level];
        table.addAnnotation(each.label.empty() ? "level_" + std::to_string(level) : each.label,
                            each.reader, each.isText);
    }
}

/// Equal labels keep the order in which they are stored.
std::vector<const Column*> inShownOrder(const Frame& frame) {
    std::multimap<std::string_view, const Column*> waiting;
    for (const Column& column : frame.columns)
        waiting.emplace(column.label, &column);
    std::vector<const Column*> columns;
    for (const std::string& label : frame.order) {
        if (const auto next = waiting.lower_bound(label);
            next != waiting.end() && next->first == label) {
            columns.push_back(next->second);
            waiting.erase(next);
        }
    }
    if (!waiting.empty())
        throw Failure("the frame does not list its column '" + waiting.begin()->second->label +
                      "'");
    return columns;
}

Annotation picked(const Annotation& values, const std::vector<std::int64_t>& codes, bool isText) {
    Annotation numbers;
    numbers.type = values.type;
    std::vector<std::string> texts;
    isText |= values.type == Annotation::Type::Text;
    for (const std::int64_t code : codes) {
        if (isText)
            texts.push_back(code < 0 ? std::string() : values.text(code));
        else if (values.isFloat())
            numbers.numbers.push_back(code < 0 ? std::nan("") : values.numbers[code]);
        else
            numbers.codes.push_back(code < 0 ? Annotation::missing : values.codes[code]);
    }
    return isText ? Annotation::fromTexts(texts) : numbers;
}

/// The kind of object that pandas saved in a group: "frame", "series_table"; else empty.
std::string pandasType(const Place& place) {
    return place.isGroup && place.has("pandas_type")
               ? attributeOf(place.object, "pandas_type")->text
               : std::string();
}

/// The shape of a frame with this many columns of numbers, or why it is no matrix.
MatrixShape frameShape(double rows, double columns, const std::string& layout,
                       std::optional<Obstacle> obstacle) {
    if (!obstacle && (rows <= 0 || columns <= 0)) {
        obstacle = {columns > 0 ? "is empty" : "has no column of numbers",
                    "Choose another frame, or convert its columns with pandas.to_numeric."};
    }
    if (auto tooLarge = sizeObstacle(rows, columns))
        obstacle = std::move(tooLarge);
    if (obstacle)
        return {.obstacle = std::move(obstacle), .layout = layout, .ownsMembers = true};
    return {
        .rows = std::int64_t(rows), .columns = int(columns), .layout = layout, .ownsMembers = true};
}

/// Makes missing values of the text `gap`, which pandas stores in their place.
AnnotationReader withMissingText(AnnotationReader stored, std::string gap) {
    if (gap.empty())
        return stored;
    return
        [stored = std::move(stored), gap = std::move(gap)](std::int64_t first, std::int64_t count) {
            const Annotation values = stored(first, count);
            std::vector<std::string> texts(count);
            for (std::int64_t row = 0; row < count; ++row) {
                if (std::string text = values.text(row); text != gap)
                    texts[row] = std::move(text);
            }
            return Annotation::fromTexts(texts);
        };
}

/// Looks up codes among `categories`, which are read when first needed. -1 is missing. Unless
/// `isText`, numbers stay numbers.
AnnotationReader decoded(AnnotationReader codes, std::function<Annotation()> categories,
                         bool isText = true) {
    const auto kept = std::make_shared<std::optional<Annotation>>();
    return [codes = std::move(codes), categories = std::move(categories), kept,
            isText](std::int64_t first, std::int64_t count) {
        std::optional<Annotation>& slot = *kept;
        const Annotation& names = slot ? *slot : slot.emplace(categories());
        const Annotation stored = codes(first, count);
        if (stored.type != Annotation::Type::Integer)
            throw Failure("the codes of a category are not integers");
        if (std::ranges::any_of(stored.codes,
                                [&](std::int64_t code) { return code >= names.size(); }))
            throw Failure("a code lies beyond its categories");
        return picked(names, stored.codes, isText);
    };
}

std::unique_ptr<RowSource> openFrame(const Frame& frame, SourceInfo info, const Monitor& monitor) {
    auto table = std::make_unique<Table>(std::move(info), monitor);
    // An index that shares a column's name yields it.
    std::vector<Column> levels = frame.index;
    for (Column& level : levels) {
        const std::string name = level.label.empty() && levels.size() == 1 ? "index" : level.label;
        if (std::ranges::count(frame.columns, name, &Column::label) > 0)
            level.label = name + " (index)";
    }
    addIndex(*table, levels);
    std::vector<std::string> skipped;
    for (const Column* column : inShownOrder(frame)) {
        if (column->block)
            table->addColumn(column->label, column->block, column->columnInBlock);
        else if (column->isFeature)
            table->addColumn(column->label, column->reader);
        else if (column->reader)
            table->addAnnotation(column->label, column->reader, column->isText);
        else
            skipped.push_back("'" + column->label + "'");
    }
    if (!skipped.empty()) {
        table->describe().notes.push_back(
            "Columns that hold neither real numbers nor text are skipped: " + formatList(skipped) +
            ".");
    }
    return table;
}

// The fixed format.

AnnotationReader textReader(const std::shared_ptr<ObjectArray>& objects, std::int64_t column) {
    return [objects, column](std::int64_t first, std::int64_t count) {
        return objects->texts(column, first, count);
    };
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
    if (ObjectArray::suits(dataset)) {
        const auto objects = std::make_shared<ObjectArray>(dataset, 1, monitor);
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
        Column& column = index.levels.emplace_back(values.levels[0]);
        const auto all = [values] { return values.levels[0].reader(0, values.size()); };
        column.reader = decoded(codes.reader(), all, column.isText);
        index.size = [codes] { return codes.size(); };
    }
    return index;
}

std::vector<std::string> labelsIn(hid_t parent, const std::string& name, const Monitor& monitor) {
    const Index axis = indexOf(parent, name, monitor);
    return allTexts(joinedLevels(axis.levels)(0, axis.size()));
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
        if (ObjectArray::suits(block)) {
            const std::int64_t width =
                name == "values" ? 1 : indexOf(place.object, itemsOf(name), unwatched).size();
            ObjectArray objects(block, width, unwatched);
            for (std::int64_t column = 0; column < width; ++column) {
                if (objects.oddCells(column)) {
                    rows = rows > 0 ? rows : double(objects.rows());
                    ++columns;
                }
            }
            continue;
        }
        const std::vector<Member> members = membersOf(typeOf(block));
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

void addBlock(Frame& frame, hid_t dataset, const std::vector<std::string>& labels, SourceInfo& info,
              const Monitor& monitor) {
    const auto width = int(labels.size());
    if (ObjectArray::suits(dataset)) {
        const auto objects = std::make_shared<ObjectArray>(dataset, width, monitor);
        for (int index = 0; index < width; ++index) {
            Column& column =
                frame.columns.emplace_back(Column{labels[index], textReader(objects, index)});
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

std::unique_ptr<RowSource> openPandasFixed(const Place& place, SourceInfo info,
                                           const Monitor& monitor) {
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

// The table format.

/// A member of the records is the index, one of the data_columns, or a block of the other columns
/// of one type. Attributes that are named after it tell which.
class StoredTable {
public:
    explicit StoredTable(hid_t parent)
        : m_group(parent),
          m_dataset(openObject(parent, "table")),
          m_info(attributeOf(parent, "info")),
          m_levels(labelsOf(*attributeOf(parent, "levels"))) {}

    hid_t dataset() const { return m_dataset; }
    /// The columns that are really a MultiIndex.
    const std::vector<std::string>& levels() const { return m_levels; }
    std::string indexName() const { return labelOf(m_info->find("index").find("index_name")); }

    bool isFeature(const Member& member) const {
        return member.kind == Member::Kind::Number && member.name != "index" &&
               std::ranges::count(m_levels, member.name) == 0 && !isCategory(member.name) &&
               !isTime(dtypeOf(member.name));
    }

    /// Makes an annotation of a member's stored values.
    Column annotation(const Member& member, AnnotationReader stored) const {
        const std::string type = dtypeOf(member.name);
        if (isCategory(member.name))
            return {{}, decoded(std::move(stored), categoriesOf(member.name))};
        if (isTime(type)) {
            const bool hasZone = m_info->find(member.name).find("tz").kind != Value::Kind::None;
            return {{}, timesOf(std::move(stored), type, hasZone)};
        }
        if (member.kind == Member::Kind::Number)
            return {{}, std::move(stored), false};
        return {{}, withMissingText(std::move(stored), missingText(member.name))};
    }

private:
    /// Since pandas 3.1 each field has its own, if it needs one; before, the table had one for all
    /// but its index.
    std::string missingText(const std::string& field) const {
        const auto isSet = [&](const char* flag) {
            return attributeOf(m_group, flag)->integer != 0;
        };
        if (field == "index" || isSet("data_col_nan_rep") ||
            (isSet("mi_level_nan_rep") && std::ranges::count(m_levels, field) > 0))
            return attributeOf(m_dataset, field + "_nan_rep")->text;
        const Pickle shared = attributeOf(m_group, "nan_rep");
        return shared->kind == Value::Kind::None ? "nan" : shared->text;
    }

    bool isCategory(const std::string& field) const {
        return attributeOf(m_dataset, field + "_meta")->text == "category";
    }

    std::string dtypeOf(const std::string& field) const {
        if (field != "index")
            return attributeOf(m_dataset, field + "_dtype")->text;
        const std::string kind = attributeOf(m_dataset, "index_kind")->text;
        const Value& frequency = m_info->find("index").find("freq");
        const bool isPeriod = kind == "integer" && frequency.kind != Value::Kind::None;
        return isPeriod ? periodType(frequency) : kind;
    }

    /// They are a series of their own, which pandas leaves out if it is empty.
    std::function<Annotation()> categoriesOf(const std::string& field) const {
        const std::string path = "meta/" + field + "/meta/table";
        if (!exists(m_group, path))
            return [] { return Annotation(); };
        const Handle series = openObject(m_group, path);
        const Vector values(series, "values");
        const std::string type = attributeOf(series, "values_dtype")->text;
        return [reader = isTime(type) ? timesOf(values.reader(), type, false) : values.reader(),
                count = values.size()] { return reader(0, count); };
    }

    hid_t m_group;
    Handle m_dataset;
    Pickle m_info;
    std::vector<std::string> m_levels;
};

MatrixShape measurePandasTable(const Place& place) {
    const StoredTable table(place.object);
    std::int64_t columns = 0;
    for (const Member& member : membersOf(typeOf(table.dataset())))
        columns += table.isFeature(member) ? member.width() : 0;
    const std::vector<hsize_t> extent = extentOf(table.dataset());
    std::optional<Obstacle> obstacle = storageObstacle(table.dataset());
    if (attributeOf(place.object, "index_cols")->at(0).at(0).integer != 0)
        obstacle = {"was saved along its columns", "Save it again without pandas' axes option."};
    return frameShape(extent.size() == 1 ? double(extent[0]) : 0, double(columns), "pandas, table",
                      obstacle);
}

std::unique_ptr<RowSource> openPandasTable(const Place& place, SourceInfo info,
                                           const Monitor& monitor) {
    const StoredTable table(place.object);
    const std::vector<std::string>& levels = table.levels();
    const auto block =
        std::make_shared<RecordBlock>(table.dataset(), Records::Rows::EveryElement, info, monitor);
    Frame frame;
    frame.order = labelsOf(attributeOf(place.object, "non_index_axes")->at(0).at(1));
    frame.index.resize(std::max<std::size_t>(levels.size(), 1));
    for (int index = 0; index < std::ssize(block->members()); ++index) {
        const Member& member = block->members()[index];
        const bool isIndex = member.name == "index";
        if (isIndex && !levels.empty())
            continue;
        const std::vector<std::string> labels =
            isIndex ? std::vector<std::string>(1, table.indexName())
                    : labelsOf(*attributeOf(table.dataset(), member.name + "_kind"));
        if (std::ssize(labels) != member.width())
            throw Failure("the columns in " + member.name + " have no names");
        const bool isFeature = table.isFeature(member);
        const auto level = std::ranges::find(levels, member.name);
        for (int element = 0; element < std::ssize(labels); ++element) {
            Column column;
            if (isFeature) {
                column.block = block;
                column.columnInBlock = block->firstColumn(index) + element;
            } else if (member.kind == Member::Kind::Number || member.kind == Member::Kind::Text) {
                column = table.annotation(member, block->reader(index, element));
            }
            column.label = labels[element];
            if (isIndex || level != levels.end())
                frame.index[level - levels.begin()] = std::move(column);
            else
                frame.columns.push_back(std::move(column));
        }
    }
    if (std::ranges::any_of(frame.index, [](const Column& level) { return !level.reader; }))
        throw Failure("the frame's index cannot be read");
    return openFrame(frame, std::move(info), monitor);
}

bool isTable(const Place& place) {
    const std::string type = pandasType(place);
    return type == "frame_table" || type == "series_table";
}

} // namespace
} // namespace pandas

/// What pandas' to_hdf writes by default: a group of arrays.
extern constinit const Layout pandasFixedLayout{.recognises = pandas::isFixed,
                                                .measure = pandas::measurePandasFixed,
                                                .open = pandas::openPandasFixed};

/// What pandas writes with format="table": a group around one compound dataset.
extern constinit const Layout pandasTableLayout{.recognises = pandas::isTable,
                                                .measure = pandas::measurePandasTable,
                                                .open = pandas::openPandasTable};

} // namespace lloydscope::hdf5
