#include "core/sources/hdf5/layouts/AxisTable.h"

#include "core/base/Memory.h"
#include "core/base/Text.h"
#include "core/sources/Genes.h"
#include "core/sources/Table.h"

#include <algorithm>

namespace lloydscope::hdf5 {
namespace {

/// Tells which of a table's series suit a length, and notes the others.
class LengthCheck {
public:
    LengthCheck(const AxisTable& table, std::int64_t length)
        : m_table(table), m_length(length), m_skipped(table.skipped) {}

    bool takes(const Series& series) {
        if (series.size != m_length) {
            m_skipped.push_back(formatText("'{}' ({} instead of {})", series.name,
                                           formatCount(series.size, "value"),
                                           formatCount(m_length)));
        }
        return series.size == m_length;
    }

    void note(RowSource& source) const {
        if (m_skipped.empty())
            return;
        source.describe().notes.push_back(formatText("Left out of {} in {}: {}.", m_table.name,
                                                     source.info().file, formatList(m_skipped)));
    }

private:
    const AxisTable& m_table;
    std::int64_t m_length;
    std::vector<std::string> m_skipped;
};

void labelRows(RowSource& source, const AxisTable& table) {
    const SourceInfo& info = source.info();
    const bool isTable = info.subject == Subject::Table;
    const auto annotate = [&](const Series& series, int position) {
        const bool isTaken =
            std::ranges::count(info.annotations, series.name, &AnnotationInfo::name) > 0 ||
            (isTable && std::ranges::count(info.columnNames, series.name) > 0);
        return source.annotate(
            {isTaken ? table.name + '.' + series.name : series.name, series.isText, position},
            series.read);
    };
    LengthCheck lengths(table, info.rows);
    if (table.index && !info.rowNames && lengths.takes(*table.index))
        source.describe().rowNames = annotate(*table.index, 0);
    for (const Series& series : table.columns) {
        if (lengths.takes(series))
            annotate(series, isTable ? info.columns : 0);
    }
    lengths.note(source);
}

void labelColumns(RowSource& source, const AxisTable& table) {
    LengthCheck lengths(table, source.info().columns);
    if (table.index && lengths.takes(*table.index))
        source.describe().columnNames = textsOf(*table.index);
    else
        lengths.note(source);
}

std::int64_t lengthOf(const AxisTable& table) {
    if (table.index)
        return table.index->size;
    return table.columns.empty() ? 0 : table.columns[0].size;
}

} // namespace

Series seriesOf(std::string name, const Vector& values) {
    return {std::move(name), values.isText(), values.size(), values.reader(), values};
}

std::vector<std::string> textsOf(const Series& series) {
    constexpr double bytesPerText = 128;
    requireMemory(bytesPerText * double(series.size), "Reading '" + series.name + "'");
    return allTexts(series.read(0, series.size));
}

void AxisTable::add(const std::string& column, const std::function<Series()>& open) {
    try {
        columns.push_back(open());
    } catch (const Error& error) {
        skipped.push_back(formatText("'{}' ({})", column, error.what()));
    }
}

void AxisTable::chooseIndex(std::initializer_list<std::string_view> candidates) {
    for (const std::string_view candidate : candidates) {
        const auto found = std::ranges::find(columns, candidate, &Series::name);
        if (found != columns.end()) {
            index = std::move(*found);
            columns.erase(found);
            return;
        }
    }
}

AxisTable tableOfRecords(std::string name, hid_t dataset, bool keepsFill) {
    AxisTable table{std::move(name)};
    for (const std::string& field : fieldNames(dataset))
        table.add(field, [&] { return seriesOf(field, Vector(dataset, field, keepsFill)); });
    return table;
}

void label(RowSource& source, const AxisTable& rows, const AxisTable& columns) {
    const SourceInfo& info = source.info();
    if (info.axes.size() > 2)
        return;
    const bool isTurned = info.axes.size() == 2 && info.columnAxis == 0;
    if (isTurned)
        source.describe().subject = Subject::Matrix;
    labelColumns(source, isTurned ? rows : columns);
    labelRows(source, isTurned ? columns : rows);
}

void describeGenes(RowSource& source, const AxisTable& genes) {
    SourceInfo& info = source.describe();
    const auto textsIn = [&](std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names) {
            const auto found = std::ranges::find(genes.columns, name, &Series::name);
            if (found != genes.columns.end() && found->isText && found->size == info.columns)
                return textsOf(*found);
        }
        return std::vector<std::string>();
    };
    if (info.subject != Subject::Cells || info.columnNames.empty())
        return;
    nameBySymbols(info, textsIn({"feature_name", "gene_symbols", "gene_symbol", "gene_name",
                                 "gene_names", "gene_short_name", "symbol", "Symbol", "SYMBOL"}));
    if (info.columnIds.empty())
        info.columnIds = textsIn({"gene_ids", "gene_id", "ensembl_id"});
    takeFeatureKinds(info, textsIn({"feature_types"}));
}

AxisTable numberedAxis(const std::string& stem, int columns) {
    const auto read = [stem](std::int64_t first, std::int64_t count) {
        std::vector<std::string> names;
        for (std::int64_t column = first; column < first + count; ++column)
            names.push_back(formatText("{} {}", stem, column + 1));
        return Annotation::fromTexts(names);
    };
    return {stem, Series{"name", true, columns, read}};
}

MatrixShape measureAxisTable(const AxisTable& table) {
    MatrixShape shape{.ownsMembers = true};
    const std::int64_t rows = lengthOf(table);
    const auto columns = std::ranges::count_if(
        table.columns, [&](const Series& series) { return !series.isText && series.size == rows; });
    if (table.obstacle) {
        shape.obstacle = table.obstacle;
    } else if (rows == 0 || columns == 0) {
        shape.obstacle = {rows == 0 ? "is empty" : "has no columns of numbers",
                          "Choose another matrix."};
    } else {
        shape.rows = rows;
        shape.columns = int(columns);
    }
    return shape;
}

std::unique_ptr<RowSource> openAxisTable(const AxisTable& table, SourceInfo info,
                                         const Monitor& monitor) {
    auto source = std::make_unique<Table>(std::move(info), monitor);
    if (table.index)
        source->addRowNames(table.index->name, table.index->read, table.index->isText);
    LengthCheck lengths(table, lengthOf(table));
    for (const Series& series : table.columns) {
        if (!lengths.takes(series))
            continue;
        if (series.isText)
            source->addAnnotation(series.name, series.read);
        else
            source->addColumn(series.name, series.read);
        if (!series.isText && series.stored)
            series.stored->describeFill(source->describe());
    }
    lengths.note(*source);
    return source;
}

} // namespace lloydscope::hdf5
