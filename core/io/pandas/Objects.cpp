#include "core/io/pandas/Objects.h"

#include "core/data/Memory.h"
#include "core/io/pandas/Labels.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lloydscope::pandas {
namespace {

using namespace hdf5;

template <typename T>
std::optional<T> spelledNumber(const std::string& text) {
    T value{};
    const char* const end = text.data() + text.size();
    const auto [stop, fault] = std::from_chars(text.data(), end, value);
    return fault == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

} // namespace

Objects::Objects(hid_t dataset, std::int64_t width, const Monitor& monitor)
    : m_dataset(Handle::share(dataset)), m_width(width), m_monitor(monitor) {
    if (width < 1)
        throw Failure("a block has no columns");
}

bool Objects::suits(hid_t dataset) {
    return H5Tget_class(Handle(H5Dget_type(dataset))) == H5T_VLEN;
}

std::string Objects::readBytes() const {
    if (extentOf(m_dataset) != std::vector<hsize_t>{1})
        throw Failure("a column of text is not one pickle");
    const Handle type(H5Tvlen_create(H5T_NATIVE_UINT8));
    hvl_t stored{};
    check(H5Dread(m_dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &stored));
    const std::unique_ptr<void, decltype(&H5free_memory)> owner(stored.p, H5free_memory);
    requireMemory(8 * double(stored.len), "Reading a column of text");
    return {static_cast<const char*>(stored.p), stored.len};
}

/// Most arrays are text, and their type or their first rows show that at a fraction of the cost.
bool Objects::beginsAsText() const {
    if (attributeOf(m_dataset, "value_type")->text.starts_with("str"))
        return true;
    constexpr std::size_t rowsSeen = 1000;
    std::vector<std::int64_t> textCells(m_width);
    try {
        const Pickle head(readBytes(), &m_monitor, rowsSeen * m_width);
        for (std::size_t index = 0; index < head->items.size(); ++index) {
            const bool isMissing = labelOf(head->at(index)).empty();
            if (!isMissing && holdsNumber(head->at(index)))
                return false;
            textCells[index % m_width] += int(!isMissing);
        }
    } catch (const Failure&) { // That is an error only for who reads these annotations.
        return true;
    }
    return std::ranges::count(textCells, 0) == 0;
}

void Objects::load() {
    if (!m_columns.empty())
        return;
    const Pickle array(readBytes(), &m_monitor);
    const Value& cells = array->at(1).at(4); // The last part of an ndarray's state.
    m_texts = labelsOf(cells);
    m_columns.resize(m_width);
    for (std::size_t index = 0; index < m_texts.size(); ++index) {
        const std::string& text = m_texts[index];
        if (text.empty())
            continue;
        Census& column = m_columns[index % m_width];
        ++(holdsNumber(cells.at(index)) ? column.numbers : column.others);
        if (!spelledNumber<double>(text))
            ++column.gaps;
        else if (!spelledNumber<std::int64_t>(text))
            column.areIntegers = false;
    }
}

std::int64_t Objects::rows() {
    load();
    return std::ssize(m_texts) / m_width;
}

std::optional<std::int64_t> Objects::oddCells(std::int64_t column) {
    if (!m_isAllText)
        m_isAllText = beginsAsText();
    if (*m_isAllText)
        return std::nullopt;
    load();
    const Census& census = m_columns[column];
    if (census.numbers == 0 || census.numbers < 4 * census.others)
        return std::nullopt;
    return census.gaps;
}

const std::string& Objects::cell(std::int64_t row, std::int64_t column) {
    if (row >= rows())
        throw Failure("a column of text is shorter than its frame");
    return m_texts[row * m_width + column];
}

Annotation Objects::texts(std::int64_t column, std::int64_t first, std::int64_t count) {
    std::vector<std::string> part(count);
    for (std::int64_t row = 0; row < count; ++row)
        part[row] = cell(first + row, column);
    return Annotation::fromTexts(part);
}

Annotation Objects::numbers(std::int64_t column, std::int64_t first, std::int64_t count) {
    load();
    Annotation values;
    if (m_columns[column].areIntegers)
        values.type = Annotation::Type::Integer;
    for (std::int64_t row = first; row < first + count; ++row) {
        const std::string& text = cell(row, column);
        if (values.isFloat())
            values.numbers.push_back(spelledNumber<double>(text).value_or(std::nan("")));
        else
            values.codes.push_back(spelledNumber<std::int64_t>(text).value_or(Annotation::missing));
    }
    return values;
}

} // namespace lloydscope::pandas
