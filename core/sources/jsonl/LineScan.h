#pragma once

#include "core/base/Monitor.h"
#include "core/sources/jsonl/Lines.h"

#include <array>
#include <map>

namespace lloydscope::jsonl {

/// What the values of one key are, over some lines.
struct Key {
    std::string name;
    /// By Value::Kind, the first line that has one; or 0.
    std::array<std::int64_t, 4> firstLines = {};
    std::int64_t length = 0;      ///< Of the first vector.
    std::int64_t otherLength = 0; ///< Of the first vector that differs from it, and its line.
    std::int64_t otherLine = 0;
    std::int64_t values = 0;
    std::int64_t vectors = 0;
    /// How many vectors differ in length from the one before.
    std::int64_t changes = 0;
    std::int64_t lastLength = 0;
    bool isWhole = true; ///< Whether the vectors have only integers.

    std::int64_t firstLineOf(Value::Kind kind) const { return firstLines[std::size_t(kind)]; }
    bool has(Value::Kind kind) const { return firstLineOf(kind) > 0; }
    bool isNumber() const { return !has(Value::Kind::Vector) && !has(Value::Kind::Text); }
    /// Whether lengths differ as a rule, and not in a few faulty lines.
    bool isRagged() const { return changes > 1 && changes > vectors / 5; }
    /// Ragged lists of integers are tokens or labels, and a short list among texts is a text.
    bool isVector() const {
        return !(isWhole && isRagged()) && (length >= 8 || 2 * vectors > values);
    }
    bool isLikeEmbedding() const { return isVector() && length > 2 && !isWhole && !isRagged(); }
    /// What its vectors are called as a dataset.
    std::string fieldName() const;

    void merge(const Key& later);
};

/// Keys in the order in which they first have a value.
struct Keys {
    std::vector<Key> all;
    std::map<std::string, std::size_t, std::less<>> places;

    Key& operator[](std::string_view name);
};

/// One pass over a file: an index of its rows, and what its keys hold.
struct LineScan {
    static constexpr std::size_t mostKeys = 10'000;

    /// Stops soon after `mostBytes`. Throws Cancelled or Error.
    LineScan(const std::string& name, const ReadOptions& reading, const Monitor& monitor,
             std::int64_t mostBytes = INT64_MAX);

    csv::TextFile file;
    std::vector<Piece> pieces;
    bool hasEnded = false;
    std::int64_t rows = 0;
    Keys keys;
    /// Whether each row has an `id`, and no two the same.
    bool hasRowNames = false;
};

} // namespace lloydscope::jsonl
