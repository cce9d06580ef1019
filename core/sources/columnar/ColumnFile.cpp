#include "core/sources/columnar/ColumnFile.h"

#include "core/base/Limits.h"
#include "core/base/Text.h"

#include <arrow/array/array_base.h>
#include <arrow/util/key_value_metadata.h>

namespace lloydscope::columnar {

std::string causeIn(std::string_view message) {
    message = message.substr(0, std::min<std::size_t>(message.find('\n'), 200));
    std::string cause(message.substr(0, message.find_last_not_of(". ") + 1));
    // It may quote the damaged bytes.
    std::ranges::replace_if(cause, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
    return cause;
}

void ColumnFile::read(int column, std::int64_t first, std::int64_t count, std::int64_t mostAtOnce,
                      const std::function<void(const arrow::Array&, std::int64_t first)>& use) {
    for (const std::int64_t end = first + count; first < end;) {
        const auto batch = int(std::ranges::upper_bound(m_ends, first) - m_ends.begin());
        const std::int64_t start = batch == 0 ? 0 : m_ends[batch - 1];
        const std::int64_t length = std::min({end, m_ends[batch], first + mostAtOnce}) - first;
        Values values;
        try {
            values = readInBatch(column, batch, first - start, length);
        } catch (const std::bad_alloc&) {
            throw;
        } catch (const std::exception& fault) {
            throw Failure(formatText("'{}' is damaged between rows {} and {} ({})",
                                     columns[column].name, formatCount(start),
                                     formatCount(m_ends[batch] - 1), causeIn(fault.what())));
        }
        use(*values, first);
        first += length;
    }
}

void ColumnFile::addBatch(std::int64_t count) {
    if (count < 0 || count > limits::rows - rows())
        throw Failure("its number of rows is out of range");
    m_ends.push_back(rows() + count);
}

void ColumnFile::takeMetadata(const arrow::KeyValueMetadata* metadata) {
    if (metadata != nullptr)
        pandasNotes = metadata->Get("pandas").ValueOr("");
}

} // namespace lloydscope::columnar
