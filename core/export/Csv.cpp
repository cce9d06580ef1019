#include "core/export/Csv.h"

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

CsvText::CsvText(char separator, const std::vector<std::string>& header) : m_separator(separator) {
    for (const std::string& title : header)
        addText(title);
    endLine();
}

void CsvText::startCell() {
    if (std::exchange(m_isOpen, true))
        m_text += m_separator;
}

void CsvText::addText(std::string_view text, bool isValue) {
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

void CsvText::addInteger(std::int64_t number) {
    startCell();
    std::array<char, 24> digits{};
    m_text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

template <typename Float>
void CsvText::addFloat(Float number) {
    startCell();
    if (std::isnan(number))
        return;
    // Left to itself, to_chars spells 100000 as 1e+05.
    const bool isPlain = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e16);
    const auto format = isPlain ? std::chars_format::fixed : std::chars_format::scientific;
    std::array<char, 32> digits{};
    m_text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, format).ptr);
}

void CsvText::addNumber(double number) {
    addFloat(number);
}

void CsvText::addNumber(float number) {
    addFloat(number);
}

void CsvText::addValue(const Annotation& values, std::int64_t row) {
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

void CsvText::endLine() {
    m_text += '\n';
    m_isOpen = false;
}

std::string crossTableAsCsv(const CrossTable& table, const ClusterNames& firstNames,
                            const ClusterNames& secondNames, char separator) {
    CsvText csv(separator, {"first", "second", "rows", "first_name", "second_name"});
    for (const auto& [first, second, rows] : table.cells) {
        csv.addInteger(first);
        csv.addInteger(second);
        csv.addInteger(rows);
        csv.addText(clusterName(firstNames, first));
        csv.addText(clusterName(secondNames, second));
        csv.endLine();
    }
    return csv.text();
}

std::string markersAsCsv(const ClusterProfile& profile, const SourceInfo& source) {
    CsvText csv(',', {"column", "welch_t", "mean", "mean_of_others", "values"});
    for (const int column : profile.markers()) {
        csv.addText(source.columnName(column));
        for (const auto* values : {&profile.t, &profile.means, &profile.rest})
            csv.addNumber((*values)[column]);
        csv.addText(describeValues(profile.isExempt(column) ? "" : profile.steps));
        csv.endLine();
    }
    return csv.text();
}

} // namespace lloydscope
