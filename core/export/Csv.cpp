#include "core/export/CsvWriter.h"

#include "core/data/Text.h"
#include "core/export/Naming.h"
#include "core/io/AtomicFile.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace lloydscope {
namespace {

/// A spreadsheet runs a cell that starts like a formula, quoted or not, unless it is a number or
/// a bare sign, such as a gene's strand.
bool looksLikeFormula(std::string_view text) {
    if (text == "+" || text == "-")
        return false;
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (start == text.npos || std::string_view("=+-@").find(text[start]) == text.npos)
        return false;
    double number = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + start, end, number);
    return parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(number);
}

} // namespace

void CsvLine::startCell() {
    if (std::exchange(m_isOpen, true))
        m_text += m_separator;
}

void CsvLine::addText(std::string_view text, bool isValue) {
    startCell();
    const bool isQuoted = std::ranges::any_of(text, [](char letter) {
        return letter == ',' || letter == ';' || letter == '"' || letter == '\t' ||
               letter == '\r' || letter == '\n';
    });
    if (isQuoted)
        m_text += '"';
    if (!isValue && looksLikeFormula(text)) {
        m_text += '\'';
        ++m_guarded;
    }
    if (!isQuoted) {
        m_text += text;
        return;
    }
    for (const char letter : text)
        m_text.append(letter == '"' ? 2 : 1, letter);
    m_text += '"';
}

void CsvLine::addInteger(std::int64_t number) {
    startCell();
    std::array<char, 24> digits{};
    m_text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

template <typename Float>
void CsvLine::addFloat(Float number) {
    startCell();
    if (std::isnan(number))
        return;
    // Left to itself, to_chars spells 100000 as 1e+05.
    const bool isPlain = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
    const auto format = isPlain ? std::chars_format::fixed : std::chars_format::scientific;
    std::array<char, 32> digits{};
    m_text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, format).ptr);
}

void CsvLine::addNumber(double number) {
    addFloat(number);
}

void CsvLine::addNumber(float number) {
    addFloat(number);
}

void CsvLine::addValue(const Annotation& values, std::int64_t row) {
    if (values.isMissing(row))
        addEmpty();
    else if (values.type == Annotation::Type::Text)
        addText(values.categories[values.codes[row]]);
    else if (values.type == Annotation::Type::Integer)
        addInteger(values.codes[row]);
    else if (values.type == Annotation::Type::Float32)
        addNumber(float(values.numbers[row]));
    else
        addNumber(values.numbers[row]);
}

void CsvLine::end() {
    m_text += '\n';
    m_isOpen = false;
}

void writeCsv(ExportJob& job, const std::vector<std::string>& header, std::int64_t lines,
              const std::function<void(CsvLine& line, std::int64_t index)>& fill) {
    const std::string& file = job.request().file;
    streamAtomically(job.destination(), job.monitor(), [&](const ByteSink& append) {
        CsvLine line(extensionOf(file) == ".tsv" ? '\t' : ',');
        for (const std::string& title : header)
            line.addText(title);
        line.end();
        for (std::int64_t index = 0; index < lines; ++index) {
            fill(line, index);
            line.end();
            if (line.text().size() >= 1 << 19) {
                append(line.text());
                line.text().clear();
                job.monitor().report(Phase::Writing, double(index) / double(lines));
            }
        }
        append(line.text());
        job.monitor().report(Phase::Writing, 1);
        if (line.guarded() > 0) {
            job.warn(file + " has an apostrophe in front of " +
                     formatCount(line.guarded(), "text") +
                     " that a spreadsheet would run as a formula. Remove it to match names.");
        }
    });
}

} // namespace lloydscope
