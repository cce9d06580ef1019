#pragma once

#include "core/analysis/ClusterProfile.h"
#include "core/analysis/CrossTable.h"
#include "core/matrix/Annotation.h"

namespace lloydscope {

/// Builds the text of a CSV file cell by cell. No text becomes a formula in a spreadsheet.
class CsvText {
public:
    /// Begins with a line for the header.
    CsvText(char separator, const std::vector<std::string>& header);

    /// A number as someone typed it, such as -5%, is no formula: `isValue` spares it the
    /// apostrophe.
    void addText(std::string_view text, bool isValue = false);
    void addInteger(std::int64_t number);
    /// The shortest text that reads back as the same number; empty for NaN.
    void addNumber(double number);
    void addNumber(float number);
    void addValue(const Annotation& values, std::int64_t row);
    void addEmpty() { startCell(); }

    void endLine();
    /// All lines so far. The caller may take them out.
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

/// One line for each cell that has rows, with the groups by their names or else their numbers.
std::string crossTableAsCsv(const CrossTable& table, const ClusterNames& firstNames,
                            const ClusterNames& secondNames, char separator = ',');

/// A profile as CSV: a line for each of the source's columns, by falling Welch's t. Each says
/// which values were tested.
std::string markersAsCsv(const ClusterProfile& profile, const SourceInfo& source);

} // namespace lloydscope
