#pragma once

#include "core/base/Monitor.h"
#include "core/matrix/RowSource.h"
#include "core/sources/hdf5/Hdf5.h"
#include "core/sources/hdf5/layouts/Pickle.h"

// The values in pandas' files as numbers and texts: times, labels and Python objects. Times are
// stored as counts, and become ISO 8601 text.
namespace lloydscope::hdf5::pandas {

/// Whether a type's name is one of "datetime64", "timedelta64[s]", "date" and their like.
bool isTime(std::string_view type);

/// A time with a zone is stored in UTC, and gets a Z. `type` may also be "period[Day]", with the
/// name or the alias of pandas' offset; a period of an unusual length stays a number.
std::string timeText(std::int64_t count, std::string_view type, bool hasZone);

AnnotationReader timesOf(AnnotationReader counts, const std::string& type, bool hasZone);

/// An attribute as PyTables reads it: a number, a text or a pickled value. None if it is missing.
Pickle attributeOf(hid_t object, const std::string& name);

/// A label or a cell as text; empty for None and NaN. A tuple's parts are joined.
std::string labelOf(const Value& value);
std::vector<std::string> labelsOf(const Value& list);

/// Whether a cell is an integer, a float or a decimal, of Python or of NumPy.
bool holdsNumber(const Value& value);

/// Adds one level of a MultiIndex to a label, as in "power/active".
void appendLevel(std::string& label, const std::string& level);

/// "period[MonthEnd]" for a pickled offset, as timeText() takes it.
std::string periodType(const Value& frequency);

/// An array of Python objects, text among them, `width` to a row. It is one pickle, read when first
/// needed. Everything here throws Failure, Error or Cancelled.
class ObjectArray {
public:
    /// `monitor` must outlive it.
    ObjectArray(hid_t dataset, std::int64_t width, const Monitor& monitor);

    static bool suits(hid_t dataset);

    std::int64_t rows();

    /// For a column of numbers, how many of its cells are something else, and so are gaps. None for
    /// a column of text, in which under four in five of the cells with a value are numbers.
    std::optional<std::int64_t> oddCells(std::int64_t column);

    Annotation texts(std::int64_t column, std::int64_t first, std::int64_t count);
    Annotation numbers(std::int64_t column, std::int64_t first, std::int64_t count);

private:
    struct Census {
        std::int64_t numbers = 0;
        std::int64_t others = 0; ///< Without the missing cells.
        std::int64_t gaps = 0;   ///< The others that do not spell a number either.
        bool areIntegers = true;
    };

    std::string readBytes() const;
    bool beginsAsText() const;
    void load();
    const std::string& cell(std::int64_t row, std::int64_t column);

    Handle m_dataset;
    std::int64_t m_width;
    const Monitor& m_monitor;
    std::optional<bool> m_isAllText;
    std::vector<std::string> m_texts;
    std::vector<Census> m_columns; ///< Empty until the pickle is loaded.
};

} // namespace lloydscope::hdf5::pandas
