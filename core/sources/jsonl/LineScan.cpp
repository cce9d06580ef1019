#include "core/sources/jsonl/LineScan.h"

#include "core/base/Parallel.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <utility>

namespace lloydscope::jsonl {
namespace {

constexpr std::int64_t pieceBytes = 1 << 20;
constexpr int piecesAtOnce = 32;

/// Moves `line` on to that after the piece, which is empty at the file's end.
Piece cutLines(csv::TextFile& file, std::int64_t begin, std::int64_t& line) {
    const std::string text = csv::wholeLines(file, begin, pieceBytes, line);
    return {begin, begin + std::ssize(text),
            std::exchange(line, line + std::ranges::count(text, '\n'))};
}

struct PieceTally {
    Keys keys;
    std::vector<std::size_t> idHashes;

    void add(const Value& value) {
        Key own;
        own.values = 1;
        own.firstLines[std::size_t(value.kind)] = value.line;
        if (value.kind == Value::Kind::Vector) {
            own.length = own.lastLength = std::ssize(value.numbers);
            own.vectors = 1;
            own.isWhole = value.isWhole;
        }
        keys[value.key].merge(own);
        if (value.key == "id")
            idHashes.push_back(std::hash<std::string>()(value.text()));
    }
};

} // namespace

std::string Key::fieldName() const {
    std::string field = name.empty() || name == "." ? "value" : name;
    std::ranges::replace(field, '/', '.');
    return field;
}

void Key::merge(const Key& later) {
    if (length == 0)
        length = later.length;
    if (otherLine == 0 && later.length > 0) {
        const bool differs = later.length != length;
        otherLine = differs ? later.firstLineOf(Value::Kind::Vector) : later.otherLine;
        otherLength = differs ? later.length : later.otherLength;
    }
    if (later.vectors > 0) {
        changes += later.changes + int(vectors > 0 && later.length != lastLength);
        vectors += later.vectors;
        lastLength = later.lastLength;
    }
    values += later.values;
    isWhole &= later.isWhole;
    for (std::size_t kind = 0; kind < firstLines.size(); ++kind)
        firstLines[kind] = firstLines[kind] > 0 ? firstLines[kind] : later.firstLines[kind];
}

Key& Keys::operator[](std::string_view name) {
    if (const auto found = places.find(name); found != places.end())
        return all[found->second];
    places.emplace(name, all.size());
    return all.emplace_back(std::string(name));
}

LineScan::LineScan(const std::string& name, const ReadOptions& reading, const Monitor& monitor,
                   std::int64_t mostBytes)
    : file(name, reading.encoding) {
    std::vector<std::size_t> idHashes;
    std::int64_t line = 1;
    for (std::int64_t at = file.start(); !hasEnded && at < mostBytes;) {
        const std::size_t done = pieces.size();
        for (; !hasEnded && at < mostBytes && pieces.size() < done + piecesAtOnce;
             at = pieces.back().end) {
            monitor.throwIfCancelled();
            pieces.push_back(cutLines(file, at, line));
            hasEnded = file.reach(pieces.back().end + 1) == pieces.back().end;
        }
        const std::span<Piece> fresh = std::span(pieces).subspan(done);
        std::vector<PieceTally> tallies(fresh.size());
        const auto tally = [&](std::int64_t index) {
            monitor.throwIfCancelled();
            fresh[index].rows =
                visitValues(file, fresh[index], std::bind_front(&PieceTally::add, &tallies[index]));
        };
        // In order, so that a message names the first bad line.
        parallelInOrder(std::ssize(fresh), piecesAtOnce, tally, [&](std::int64_t index) {
            fresh[index].firstRow = std::exchange(rows, rows + fresh[index].rows);
            for (const Key& key : tallies[index].keys.all)
                keys[key.name].merge(key);
            std::ranges::copy(tallies[index].idHashes, std::back_inserter(idHashes));
            if (keys.all.size() > mostKeys) {
                file.refuse(
                    "it has more than {} different keys. Save each row's numbers as a list.",
                    formatCount(mostKeys));
            }
        });
    }
    tbb::parallel_sort(idHashes);
    hasRowNames =
        std::ssize(idHashes) == rows && std::ranges::adjacent_find(idHashes) == idHashes.end();
}

} // namespace lloydscope::jsonl
