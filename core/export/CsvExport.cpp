#include "core/export/CsvExport.h"

#include "core/io/AtomicFile.h"

#include <array>
#include <charconv>

namespace lloydscope {
namespace {

/// The shortest text that reads back as the same number.
template <typename Number>
void appendNumber(std::string& text, Number number) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless an apostrophe leads.
std::string textCell(std::string text) {
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (start != std::string::npos && std::string_view("=+-@").find(text[start]) != text.npos)
        text.insert(0, 1, '\'');
    if (text.find_first_of(",;\"\t\r\n") == std::string::npos)
        return text;
    std::string quoted = "\"";
    for (const char letter : text)
        quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

/// `appendLine(text, line)` is called for each line in turn.
template <typename AppendLine>
void writeTable(const std::string& file, const DatasetInfo& dataset, const std::string& header,
                std::int64_t lines, Monitor& monitor, AppendLine appendLine) {
    streamAtomically(file, dataset.source, [&](const ByteSink& append) {
        std::string text = header + '\n';
        for (std::int64_t line = 0; line < lines; ++line) {
            appendLine(text, line);
            text += '\n';
            if (text.size() >= 1 << 20) {
                append(text);
                text.clear();
                monitor.report(Phase::Writing, double(line) / double(lines));
            }
        }
        append(text);
        monitor.report(Phase::Writing, 1);
    });
}

} // namespace

void writeLabelsCsv(const std::string& file, const DatasetInfo& dataset, const Snapshot& snapshot,
                    Monitor& monitor) {
    const std::vector<std::int32_t> labels = dataset.sourceLabels(snapshot.labels);
    writeTable(file, dataset, "row,label", std::ssize(labels), monitor,
               [&](std::string& text, std::int64_t row) {
                   appendNumber(text, row);
                   text += ',';
                   appendNumber(text, labels[row]);
               });
}

void writeCentroidsCsv(const std::string& file, const DatasetInfo& dataset,
                       const Snapshot& snapshot, Monitor& monitor) {
    const int columns = dataset.columns();
    std::string header = "cluster,count";
    for (int column = 0; column < columns; ++column)
        header += ',' + textCell(dataset.columnName(column));
    writeTable(
        file, dataset, header, snapshot.k(), monitor, [&](std::string& text, std::int64_t cluster) {
            appendNumber(text, cluster);
            text += ',';
            appendNumber(text, snapshot.counts[cluster]);
            const auto centroid = std::span(snapshot.centroids).subspan(cluster * columns, columns);
            for (const double value : dataset.inSourceUnits(centroid)) {
                text += ',';
                appendNumber(text, value);
            }
        });
}

} // namespace lloydscope
