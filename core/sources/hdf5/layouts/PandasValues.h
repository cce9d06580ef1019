#pragma once

#include "core/data/Monitor.h"
#include "core/data/RowSource.h"
#include "core/io/hdf5/Hdf5.h"

namespace lloydscope::pandas {

/// An array of Python objects, text among them, `width` to a row. It is one pickle, read when first
/// needed. Everything here throws hdf5::Failure, Error or Cancelled.
class Objects {
public:
    /// `monitor` must outlive it.
    Objects(hid_t dataset, std::int64_t width, const Monitor& monitor);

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

    hdf5::Handle m_dataset;
    std::int64_t m_width;
    const Monitor& m_monitor;
    std::optional<bool> m_isAllText;
    std::vector<std::string> m_texts;
    std::vector<Census> m_columns; ///< Empty until the pickle is loaded.
};

} // namespace lloydscope::pandas
