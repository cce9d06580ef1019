#include "core/pipeline/Agreement.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/kmeans/Random.h"
#include "core/matrix/SourceWatch.h"
#include "core/sources/Sources.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <ranges>

namespace lloydscope {
namespace {

constexpr std::string_view independenceAdvice =
    "To let each process work on its own, set LLOYDSCOPE_INDEPENDENT=1.";

/// Tells lists of plain values apart. It is never stored.
struct Digest {
    std::uint64_t value = 0;

    template <typename Values>
    Digest& add(const Values& values) {
        const std::span bytes = std::as_bytes(std::span(values));
        const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        value = mixBits(value + std::hash<std::string_view>()(text));
        return *this;
    }
};

/// The first rank whose value is not that of rank 0; or 0 if there is none.
template <typename Value>
std::int64_t firstOddRank(const Value& own, Communicator& ranks) {
    const std::vector all = ranks.join(std::vector<Value>{own});
    const auto odd = std::ranges::adjacent_find(all, std::not_equal_to());
    return odd == all.end() ? 0 : odd + 1 - all.begin();
}

void requireSameDigest(const Digest& digest, std::string_view what, std::string_view remedy,
                       Communicator& ranks) {
    if (const std::int64_t odd = firstOddRank(digest.value, ranks); odd > 0)
        throw Error(formatText("Rank {} has {} than rank 0. {}", odd, what, remedy));
}

template <typename Items>
std::string spacedOut(const Items& items) {
    std::string text;
    for (const auto& item : items)
        text += formatText("{}{}", text.empty() ? "" : " ", item);
    return text;
}

NamedTexts valuesOfRequest(const DataRequest& data, Options options, const ExportRequest& output) {
    NamedTexts values;
    for (const ReadOption& option : readOptionTable())
        values.emplace_back(option.name, data.source.reading.*option.member);
    for (const RecipePart& part : recipeTable())
        values.emplace_back(part.name, data.recipe.*part.member);
    options.takeMachineFrom({});
    options.historyMemory = 0;
    for (const OptionSpec& spec : optionTable())
        values.emplace_back(spec.name, spec.get(options));
    values.insert(values.end(), {{"output", output.file},
                                 {"format", output.format},
                                 {"cluster", output.cluster ? std::to_string(*output.cluster) : ""},
                                 {"label-column", output.column},
                                 {"force", output.rules.force ? "true" : "false"}});
    return values;
}

/// Each machine may have a copy of its own, and one of those may be stale in any row. The ranks
/// that have the same copy each read a part of it, and their digests add up to that of the whole.
std::uint64_t digestOfCopy(const std::vector<std::string>& files, std::uint64_t copy,
                           Communicator& ranks, Monitor& monitor) {
    constexpr std::int64_t pieceBytes = 1 << 20;
    const std::vector copies = ranks.join(std::vector{copy});
    const int readers = int(std::ranges::count(copies, copy));
    const int place = int(std::count(copies.begin(), copies.begin() + ranks.rank(), copy));
    if (readers == ranks.size())
        return 0;

    std::uint64_t ownSum = 0;
    std::vector<char> bytes(pieceBytes);
    for (std::uint64_t number = 0; const std::string& file : files) {
        const std::int64_t size = stampOf(file).value_or(FileStamp()).size;
        const RowRange pieces{0, (size + pieceBytes - 1) / pieceBytes};
        const RowRange own = pieces.part(place, readers);
        std::ifstream stream(file, std::ios::binary);
        stream.seekg(own.first * pieceBytes);
        for (std::int64_t piece = own.first; piece < own.end; ++piece) {
            monitor.report(Phase::Reading, double(piece - own.first) / double(own.size()));
            const std::int64_t count = std::min(pieceBytes, size - piece * pieceBytes);
            if (!stream.read(bytes.data(), count))
                throw Error(file + " cannot be read to compare it with the other ranks' copies.");
            ownSum += Digest{mixBits(number + piece)}.add(std::span(bytes).first(count)).value;
        }
        number += pieces.size();
    }
    std::uint64_t sum = 0;
    for (std::size_t rank = 0; const std::uint64_t part : ranks.join(std::vector{ownSum}))
        sum += copies[rank++] == copy ? part : 0;
    return sum;
}

void requireSameFiles(const SourceInfo& source, Communicator& ranks, Monitor& monitor) {
    std::vector<std::string> files{source.file};
    std::ranges::copy(source.moreFiles, std::back_inserter(files));
    std::ranges::move(filesBehind(source), std::back_inserter(files));
    // A shared file system shows every machine the same stamps, whatever the path.
    std::vector<FileStamp> stamps;
    std::vector<std::int64_t> sizes{source.rows, source.columns};
    for (const std::string& file : files)
        sizes.push_back(stamps.emplace_back(stampOf(file).value_or(FileStamp())).size);

    const std::string remedy = "Give every rank the same file, or an exact copy of " + source.file +
                               ". " + std::string(independenceAdvice);
    requireSameDigest(Digest().add(sizes), "other data", remedy, ranks);
    requireSameDigest({digestOfCopy(files, Digest().add(stamps).value, ranks, monitor)},
                      "other data", remedy, ranks);
}

/// All that decides how a model prepares new rows.
Digest digestOfModel(const DatasetInfo& model) {
    Digest digest;
    digest.add(model.shift)
        .add(model.integerColumns)
        .add(std::array{model.isFloat64})
        .add(model.preparation.columns)
        .add(model.preparation.fill);
    for (const FittedStep& step : model.preparation.steps) {
        digest.add(step.name);
        for (const auto& [name, values] : step.arrays)
            digest.add(values);
    }
    for (const RecipePart& part : recipeTable())
        digest.add(model.recipe.*part.member);
    for (const std::string& name : model.source.columnNames)
        digest.add(name);
    return digest;
}

} // namespace

void requireSameVersion(Communicator& ranks) {
    // Another version may exchange anything after this, so its size must stay as it is.
    if (const std::int64_t odd = firstOddRank(std::array<char, 32>{LLOYDSCOPE_VERSION}, ranks);
        odd > 0) {
        throw Error(formatText("Rank {} runs another version of Lloydscope than rank 0. Install "
                               "the same version on every machine.",
                               odd));
    }
}

void requireSameValues(const NamedTexts& own, Communicator& ranks) {
    std::string packed;
    for (const auto& [name, value] : own)
        packed += value + '\0';
    std::vector<std::string> all;
    for (const std::string joined = ranks.join(packed);
         const auto value : std::views::split(joined, '\0'))
        all.emplace_back(value.begin(), value.end());

    for (int rank = 1; rank < ranks.size(); ++rank) {
        std::vector<std::string> differences;
        for (std::size_t index = 0; index < own.size(); ++index) {
            if (const std::string& value = all[rank * own.size() + index]; value != all[index])
                differences.push_back(
                    formatText("{} ('{}', not '{}')", own[index].first, value, all[index]));
        }
        if (!differences.empty()) {
            throw Error(formatText(
                "Rank {} differs from rank 0 in {}. Give every rank the same command. {}", rank,
                formatList(differences), independenceAdvice));
        }
    }
}

void requireSameRequest(const ClusterRequest& request, Communicator& ranks) {
    NamedTexts values = valuesOfRequest(request.data, request.options, request.output);
    values.emplace_back("checkpoint-every", formatText("{}", request.checkpointSeconds));
    values.emplace_back("resume", request.resume ? "true" : "false");
    requireSameValues(values, ranks);
}

void requireSameRequest(const AssignRequest& request, Communicator& ranks) {
    requireSameValues(valuesOfRequest(request.data, request.options, request.output), ranks);
}

void requireSameRequest(const SweepRequest& request, Communicator& ranks) {
    NamedTexts values = valuesOfRequest(request.data, request.options, {});
    values.emplace_back("k", spacedOut(request.ks));
    requireSameValues(values, ranks);
}

void requireSameSource(const SourceInfo& source, const RowChoice& within, const DatasetInfo* model,
                       Communicator& ranks, Monitor& monitor) {
    requireSameDigest(model != nullptr ? digestOfModel(*model) : Digest(), "another model",
                      "Give every rank the same model ⟦option model⟧.", ranks);
    requireSameValues(
        {{"dataset", source.members.empty() ? source.dataset : spacedOut(source.memberPaths())}},
        ranks);
    requireSameDigest(
        within ? Digest().add(*within.rows) : Digest(), "chosen other rows",
        "Give every rank the same list of rows ⟦option rows⟧ or the same clusters ⟦option within⟧.",
        ranks);
    requireSameFiles(source, ranks, monitor);
}

void requireSameStart(std::span<const double> centroids, const Run* checkpoint,
                      Communicator& ranks) {
    if (ranks.size() == 1)
        return;
    requireSameDigest(
        Digest().add(centroids), "other centroids",
        "Give every rank the same centroids ⟦option centroids⟧ or model ⟦option model⟧.", ranks);
    Digest reached;
    if (checkpoint != nullptr) {
        reached.add(checkpoint->last.centroids.view().bytes())
            .add(std::array{checkpoint->iterations()})
            .add(std::array{checkpoint->bookmark.value_or(Bookmark())});
    }
    requireSameDigest(reached, "another checkpoint",
                      "Keep the output in a folder that all ranks share.", ranks);
}

} // namespace lloydscope
