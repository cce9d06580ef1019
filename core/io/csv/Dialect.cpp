#include "core/io/csv/Dialect.h"

#include "core/data/Text.h"
#include "core/io/csv/Header.h"
#include "core/io/csv/Numbers.h"
#include "core/io/csv/Separator.h"

#include <algorithm>

namespace lloydscope::csv {
namespace {

/// Whole lines: 256 kB of them, or more where they are long.
std::string sampleOf(TextFile& file) {
    for (std::int64_t bytes = 1 << 18;; bytes *= 2) {
        const std::int64_t end = file.reach(file.start() + bytes);
        if (end < file.start() + bytes)
            return file.text(file.start(), end);
        const std::string head = file.bytes(file.start(), end);
        const std::int64_t lines = countLineEnds(head);
        if (lines >= (bytes < 1 << 21 ? 50 : 4) || (bytes > TextFile::mostLineBytes && lines > 0))
            return file.text(file.start(),
                             file.start() + std::int64_t(head.find_last_of("\r\n") + 1));
        if (bytes > TextFile::mostLineBytes) {
            file.refuse("line 1 is longer than " + formatBytes(TextFile::mostLineBytes) +
                        ". Save so wide a matrix as HDF5 or .npy.");
        }
    }
}

/// If every row is like "1,5", only the header has told whether that is one number or two.
void noteCommasInNumbers(Dialect& dialect, const std::vector<Record>& records) {
    const auto isDoubtful = [&](const Record& record) {
        return !dialect.isRow(record) ||
               (readCell(record.raw).isNumber() && record.raw.find(',') != record.raw.npos);
    };
    if ((dialect.width > 1 && !dialect.names.empty()) || !std::ranges::all_of(records, isDoubtful))
        return;
    dialect.notes.push_back(
        "Lines such as " + excerpt(records.back().raw) + " are read as " +
        (dialect.width == 1 ? "one number. If each is several, name all columns above them."
                            : "separate numbers. If each is one, name the column above them."));
}

} // namespace

bool Dialect::isComment(const Record& record) const {
    const Cell first = record.at(0);
    if (!first.raw.starts_with('#') || first.isQuoted || !readCell(first.raw).isText())
        return false;
    const auto isNumber = [](const Cell& cell) { return readCell(cell.raw).isNumber(); };
    return !isText[0] || first.raw == "#" || first.raw.starts_with("# ") ||
           record.cells.size() < usualExtent || std::ranges::none_of(record.cells, isNumber);
}

bool Dialect::isRow(const Record& record) const {
    return record.line >= firstLine && record.extent() > 0 && record.raw != header &&
           !isComment(record);
}

std::string Dialect::columnTitle(std::size_t column) const {
    return names.empty() || names[column].empty() ? "number " + std::to_string(column + 1)
                                                  : excerpt(names[column]);
}

Dialect findDialect(TextFile& file) {
    const std::string sample = sampleOf(file);
    const std::size_t start = sample.find_first_not_of(" \t\r\n");
    for (const char* opening :
         {"<?xml", "<!DOCTYPE", "<!doctype", "<html", "{\"", "{\n", "[{", "[[", "[\n"}) {
        if (start != sample.npos && std::string_view(sample).substr(start).starts_with(opening))
            file.refuse("it holds JSON, XML or a web page. Save the data as CSV or HDF5.");
    }
    if (sample.find("\n@attribute") != sample.npos || sample.find("\n@ATTRIBUTE") != sample.npos)
        file.refuse("it is an ARFF file. Save it from Weka as CSV.");
    // UTF-16 and UTF-32 pass for UTF-8 whose letters are half NULs.
    if (sample.find('\0') != sample.npos &&
        4 * std::ranges::count(sample, '\0') > std::ssize(sample))
        file.refuseEncoding(file.start() + std::int64_t(sample.find('\0')));
    Dialect dialect;
    dialect.separator = chooseSeparator(sample);
    std::vector<Record> records;
    Splitter splitter(sample, dialect.separator);
    for (Record record; records.size() < 5000 && splitter.next(record);) {
        if (record.extent() > 0 && (record.line > 1 || !namesSeparator(record.raw)))
            records.push_back(record);
    }
    findHeader(dialect, records, file);
    noteCommasInNumbers(dialect, records);
    return dialect;
}

void refuseWithoutNumbers(const TextFile& file) {
    file.refuse("it is not an HDF5 file, and as text it has no column of numbers. Save it as CSV, "
                "with one number in a cell and without units.");
}

} // namespace lloydscope::csv
