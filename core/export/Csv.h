#pragma once

#include "core/export/ExportJob.h"

namespace lloydscope {

/// Puts cells together that a spreadsheet shows as they are: no text becomes a formula.
class CsvLine {
public:
    explicit CsvLine(char separator) : m_separator(separator) {}

    /// A number as someone typed it, such as -5%, is no formula: `isValue` spares it the
    /// apostrophe.
    void addText(std::string_view text, bool isValue = false);
    void addInteger(std::int64_t number);
    /// The shortest text that reads back as the same number; empty for NaN.
    void addNumber(double number);
    void addNumber(float number);
    void addValue(const Annotation& values, std::int64_t row);
    void addEmpty() { startCell(); }

    /// Ends the line. Its text stays, before that of the next.
    void end();
    std::string& text() { return m_text; }
    /// How many texts have got an apostrophe.
    std::int64_t guarded() const { return m_guarded; }

private:
    void startCell();
    template <typename Float>
    void addFloat(Float number);

    char m_separator;
    std::string m_text;
    bool m_isOpen = false;
    std::int64_t m_guarded = 0;
};

/// Writes the job's file: the header, then each of the lines in turn. A name that ends in .tsv gets
/// tabs instead of commas. Warns if texts have got an apostrophe.
void writeCsv(ExportJob& job, const std::vector<std::string>& header, std::int64_t lines,
              const std::function<void(CsvLine& line, std::int64_t index)>& fill);

} // namespace lloydscope
