#include "core/io/cells/Frame.h"

#include "core/data/Format.h"
#include "core/data/Memory.h"
#include "core/data/Text.h"
#include "core/io/Table.h"

#include <algorithm>

namespace lloydscope::cells {
namespace {

/// Tells which of a frame's series suit a length, and notes the others.
class Fit {
public:
    Fit(const Frame& frame, std::int64_t length)
        : m_frame(frame), m_length(length), m_skipped(frame.skipped) {}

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
        source.describe().notes.push_back(formatText("Left out of {} in {}: {}.", m_frame.name,
                                                     source.info().file, formatList(m_skipped)));
    }

private:
    const Frame& m_frame;
    std::int64_t m_length;
    std::vector<std::string> m_skipped;
};

void labelRows(RowSource& source, const Frame& frame) {
    const SourceInfo& info = source.info();
    const bool isTable = info.subject == Subject::Table;
    const auto annotate = [&](const Series& series, int position) {
        const bool isTaken =
            std::ranges::count(info.annotations, series.name, &AnnotationInfo::name) > 0 ||
            (isTable && std::ranges::count(info.columnNames, series.name) > 0);
        return source.annotate(
            {isTaken ? frame.name + '.' + series.name : series.name, series.isText, position},
            series.read);
    };
    Fit fit(frame, info.rows);
    if (frame.index && !info.rowNames && fit.takes(*frame.index))
        source.describe().rowNames = annotate(*frame.index, 0);
    for (const Series& series : frame.columns) {
        if (fit.takes(series))
            annotate(series, isTable ? info.columns : 0);
    }
    fit.note(source);
}

void nameColumns(RowSource& source, const Frame& frame) {
    Fit fit(frame, source.info().columns);
    if (frame.index && fit.takes(*frame.index))
        source.describe().columnNames = textsOf(*frame.index);
    else
        fit.note(source);
}

std::int64_t lengthOf(const Frame& frame) {
    if (frame.index)
        return frame.index->size;
    return frame.columns.empty() ? 0 : frame.columns[0].size;
}

} // namespace

Series seriesOf(std::string name, const hdf5::Vector& values) {
    return {std::move(name), values.isText(), values.size(), values.reader(), values};
}

std::vector<std::string> textsOf(const Series& series) {
    constexpr double bytesPerText = 128;
    requireMemory(bytesPerText * double(series.size), "Reading '" + series.name + "'");
    const Annotation values = series.read(0, series.size);
    std::vector<std::string> texts(values.size());
    for (std::int64_t row = 0; row < values.size(); ++row)
        texts[row] = values.text(row);
    return texts;
}

void Frame::add(const std::string& column, const std::function<Series()>& open) {
    try {
        columns.push_back(open());
    } catch (const Error& error) {
        skipped.push_back(formatText("'{}' ({})", column, error.what()));
    }
}

void Frame::chooseIndex(std::initializer_list<std::string_view> candidates) {
    for (const std::string_view candidate : candidates) {
        const auto found = std::ranges::find(columns, candidate, &Series::name);
        if (found != columns.end()) {
            index = std::move(*found);
            columns.erase(found);
            return;
        }
    }
}

Frame frameOfRecords(std::string name, hid_t dataset, bool keepsFill) {
    Frame frame{std::move(name)};
    for (const std::string& field : hdf5::fieldNames(dataset))
        frame.add(field, [&] { return seriesOf(field, hdf5::Vector(dataset, field, keepsFill)); });
    return frame;
}

void label(RowSource& source, const Frame& rows, const Frame& columns) {
    const SourceInfo& info = source.info();
    if (info.axes.size() > 2)
        return;
    const bool isTurned = info.axes.size() == 2 && info.columnAxis == 0;
    if (isTurned)
        source.describe().subject = Subject::Matrix;
    nameColumns(source, isTurned ? rows : columns);
    labelRows(source, isTurned ? columns : rows);
}

void noteFeatureKinds(RowSource& source, const Series& kinds) {
    if (!kinds.isText || kinds.size != source.info().columns)
        return;
    const Annotation types = Annotation::fromTexts(textsOf(kinds));
    if (types.categories.size() < 2)
        return;
    std::vector<std::string> counts;
    for (const std::string& type : types.categories) {
        const std::int64_t columns = std::ranges::count(types.codes, std::ssize(counts));
        counts.push_back(formatText("{} ({})", type, formatCount(columns, "column")));
    }
    const auto genes = std::ranges::find(types.categories, "Gene Expression");
    const std::int64_t kept =
        genes == types.categories.end() ? 0 : genes - types.categories.begin();
    const auto first = std::ranges::find(types.codes, kept) - types.codes.begin();
    const auto count = std::ranges::count(types.codes, kept);
    const auto run = types.codes.begin() + first;
    const bool areNeighbours = std::count(run, run + count, kept) == count;
    source.describe().notes.push_back(formatText(
        "{} mixes features of several kinds: {}. To cluster on {} alone, choose its columns "
        "(--columns{}).",
        source.info().title(), formatList(counts), types.categories[kept],
        areNeighbours ? formatText(" '#{}:#{}'", first, first + count - 1) : ""));
}

Frame numberedFrame(const std::string& stem, int columns) {
    const auto read = [stem](std::int64_t first, std::int64_t count) {
        std::vector<std::string> names;
        for (std::int64_t column = first; column < first + count; ++column)
            names.push_back(formatText("{} {}", stem, column + 1));
        return Annotation::fromTexts(names);
    };
    return {stem, Series{"name", true, columns, read}};
}

MatrixShape measureFrame(const Frame& frame) {
    MatrixShape shape{.ownsMembers = true};
    const std::int64_t rows = lengthOf(frame);
    const auto columns = std::ranges::count_if(
        frame.columns, [&](const Series& series) { return !series.isText && series.size == rows; });
    if (frame.obstacle) {
        shape.obstacle = frame.obstacle;
    } else if (rows == 0 || columns == 0) {
        shape.obstacle = {rows == 0 ? "is empty" : "has no columns of numbers",
                          "Choose another matrix."};
    } else {
        shape.rows = rows;
        shape.columns = int(columns);
    }
    return shape;
}

std::unique_ptr<RowSource> openFrame(const Frame& frame, SourceInfo info, const Monitor& monitor) {
    auto table = std::make_unique<Table>(std::move(info), monitor);
    if (frame.index)
        table->addRowNames(frame.index->name, frame.index->read, frame.index->isText);
    Fit fit(frame, lengthOf(frame));
    for (const Series& series : frame.columns) {
        if (!fit.takes(series))
            continue;
        if (series.isText)
            table->addAnnotation(series.name, series.read);
        else
            table->addColumn(series.name, series.read);
        if (!series.isText && series.stored)
            series.stored->describeFill(table->describe());
    }
    fit.note(*table);
    return table;
}

} // namespace lloydscope::cells
