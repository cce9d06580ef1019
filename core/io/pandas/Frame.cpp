#include "core/io/pandas/Frame.h"

#include "core/data/Text.h"
#include "core/io/SizeLimits.h"
#include "core/io/Table.h"
#include "core/io/pandas/Labels.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace lloydscope::pandas {
namespace {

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
        throw hdf5::Failure("the frame does not list its column '" +
                            waiting.begin()->second->label + "'");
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

} // namespace

std::string pandasType(const Place& place) {
    return place.isGroup && place.has("pandas_type")
               ? attributeOf(place.object, "pandas_type")->text
               : std::string();
}

MatrixShape frameShape(double rows, double columns, const std::string& layout,
                       std::optional<hdf5::Obstacle> obstacle) {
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

AnnotationReader decoded(AnnotationReader codes, std::function<Annotation()> categories,
                         bool isText) {
    const auto kept = std::make_shared<std::optional<Annotation>>();
    return [codes = std::move(codes), categories = std::move(categories), kept,
            isText](std::int64_t first, std::int64_t count) {
        std::optional<Annotation>& slot = *kept;
        const Annotation& names = slot ? *slot : slot.emplace(categories());
        const Annotation stored = codes(first, count);
        if (stored.type != Annotation::Type::Integer)
            throw hdf5::Failure("the codes of a category are not integers");
        if (std::ranges::any_of(stored.codes,
                                [&](std::int64_t code) { return code >= names.size(); }))
            throw hdf5::Failure("a code lies beyond its categories");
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

} // namespace lloydscope::pandas
