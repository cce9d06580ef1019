#pragma once

#include "core/base/Monitor.h"

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace lloydscope::hdf5::pandas {

/// A Python value. Its items may repeat and form cycles.
struct Value {
    enum class Kind {
        None,
        Bool,
        Integer,
        Float,
        Text,  ///< Bytes too, and the digits of an integer beyond int64.
        List,  ///< Tuples and sets too.
        Dict,  ///< The items are keys and values in turn.
        Object ///< A call that is never made: its name, and as items its arguments and its state.
    };

    Kind kind = Kind::None;
    std::int64_t integer = 0;
    double number = 0;
    std::string text = {};
    std::vector<const Value*> items = {};

    /// Both give None for what is not there.
    const Value& at(std::size_t index) const;
    const Value& find(std::string_view key) const;
};

/// The values in one of Python's pickles, of any protocol. Nothing in it is imported or run.
class Pickle {
public:
    /// Throws Failure for what is no pickle, Error or Cancelled.
    /// With `enough`, reading stops once the first list has so many items, and that list is the
    /// value.
    explicit Pickle(std::string_view bytes, const Monitor* monitor = nullptr,
                    std::size_t enough = 0);
    explicit Pickle(Value plain) : m_values{std::move(plain)}, m_root(&m_values[0]) {}
    Pickle(const Pickle&) = delete;
    Pickle& operator=(const Pickle&) = delete;

    const Value& operator*() const { return *m_root; }
    const Value* operator->() const { return m_root; }

private:
    std::deque<Value> m_values;
    const Value* m_root = nullptr;
};

} // namespace lloydscope::hdf5::pandas
