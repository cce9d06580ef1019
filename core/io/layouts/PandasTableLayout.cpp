#include "core/io/hdf5/RecordBlock.h"
#include "core/io/hdf5/Vectors.h"
#include "core/io/pandas/Frame.h"
#include "core/io/pandas/Labels.h"
#include "core/io/pandas/Times.h"

#include <algorithm>

namespace lloydscope::layouts {
namespace {

using namespace hdf5;
using namespace pandas;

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
               !isTime(typeOf(member.name));
    }

    /// Makes an annotation of a member's stored values.
    pandas::Column annotation(const Member& member, AnnotationReader stored) const {
        const std::string type = typeOf(member.name);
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

    std::string typeOf(const std::string& field) const {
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
    for (const Member& member : membersOf(Handle(H5Dget_type(table.dataset()))))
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
    pandas::Frame frame;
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
            pandas::Column column;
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
    if (std::ranges::any_of(frame.index, [](const pandas::Column& level) { return !level.reader; }))
        throw Failure("the frame's index cannot be read");
    return openFrame(frame, std::move(info), monitor);
}

bool isTable(const Place& place) {
    const std::string type = pandasType(place);
    return type == "frame_table" || type == "series_table";
}

} // namespace

/// What pandas writes with format="table": a group around one compound dataset.
extern constinit const Layout pandasTable{
    .recognises = isTable, .measure = measurePandasTable, .open = openPandasTable};

} // namespace lloydscope::layouts
