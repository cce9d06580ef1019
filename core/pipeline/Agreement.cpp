#include "app/cli/Agreement.h"

#include "core/data/Error.h"
#include "core/data/FileStamp.h"
#include "core/data/Format.h"
#include "core/data/Text.h"
#include "core/io/SourceFiles.h"
#include "core/kmeans/Random.h"

#include <algorithm>
#include <fstream>
#include <ranges>

namespace lloydscope::cli {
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
std::int64_t firstOddRank(const Value& own, Team& team) {
    const std::vector all = team.join(std::vector<Value>{own});
    const auto odd = std::ranges::adjacent_find(all, std::not_equal_to());
    return odd == all.end() ? 0 : odd + 1 - all.begin();
}

void requireSameDigest(const Digest& digest, std::string_view what, std::string_view remedy,
                       Team& team) {
    if (const std::int64_t odd = firstOddRank(digest.value, team); odd > 0)
        throw Error(formatText("Rank {} has {} than rank 0. {}", odd, what, remedy));
}

/// Names, each with its value. All ranks list the same names.
using NamedValues = std::vector<std::pair<std::string, std::string>>;

void requireSameValues(const NamedValues& own, Team& team) {
    std::string packed;
    for (const auto& [name, value] : own)
        packed += value + '\0';
    std::vector<std::string> all;
    for (const std::string joined = team.join(packed);
         const auto value : std::views::split(joined, '\0'))
        all.emplace_back(value.begin(), value.end());

    for (int rank = 1; rank < team.size(); ++rank) {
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

template <typename Items>
std::string spacedOut(const Items& items) {
    std::string text;
    for (const auto& item : items)
        text += formatText("{}{}", text.empty() ? "" : " ", item);
    return text;
}

std::string subcommandOf(const Request& request) {
    constexpr std::array names{"", "list", "preview", "cluster", "sweep", "export", "compare"};
    static_assert(names.size() == std::variant_size_v<Request>);
    const auto* cluster = std::get_if<ClusterRequest>(&request);
    return cluster != nullptr && !cluster->model.empty() ? "assign" : names.at(request.index());
}

/// What a ClusterRequest and a SweepRequest have in common.
template <typename SharedRequest>
NamedValues sharedOptions(const SharedRequest& request) {
    NamedValues values;
    for (const ReadOption& option : readOptionTable())
        values.emplace_back("--" + option.name, request.source.reading.*option.member);
    for (const RecipePart& part : recipeTable())
        values.emplace_back("--" + part.name, request.recipe.*part.member);
    Options options = request.options;
    options.takeMachineFrom({});
    options.historyMemory = 0;
    for (const OptionSpec& spec : optionTable())
        values.emplace_back((spec.name.size() == 1 ? "-" : "--") + spec.name, spec.get(options));
    return values;
}

NamedValues comparedOptions(const Request& request, std::span<const char* const> words) {
    if (const auto* sweep = std::get_if<SweepRequest>(&request)) {
        NamedValues values = sharedOptions(*sweep);
        values.emplace_back("-k", spacedOut(sweep->ks));
        return values;
    }
    if (const auto* cluster = std::get_if<ClusterRequest>(&request)) {
        NamedValues values = sharedOptions(*cluster);
        const ExportRequest& output = cluster->output;
        values.insert(values.end(),
                      {{"--output", output.file},
                       {"--format", output.format},
                       {"--cluster", output.cluster ? std::to_string(*output.cluster) : ""},
                       {"--label-column", output.column},
                       {"--force", output.rules.force ? "true" : "false"},
                       {"--checkpoint-every", formatText("{}", cluster->checkpointSeconds)},
                       {"--resume", cluster->resume ? "true" : "false"}});
        return values;
    }
    // Only rank 0 serves the other subcommands, so what else a rank asks for would be left undone.
    return {{"its arguments", spacedOut(words)}};
}

/// Each machine may have a copy of its own, and one of those may be stale in any row. The ranks
/// that have the same copy each read a part of it, and their digests add up to that of the whole.
std::uint64_t digestOfCopy(const std::vector<std::string>& files, std::uint64_t copy, Team& team,
                           Monitor& monitor) {
    constexpr std::int64_t pieceBytes = 1 << 20;
    const std::vector copies = team.join(std::vector{copy});
    const int readers = int(std::ranges::count(copies, copy));
    const int place = int(std::count(copies.begin(), copies.begin() + team.member(), copy));
    if (readers == team.size())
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
    for (std::size_t rank = 0; const std::uint64_t part : team.join(std::vector{ownSum}))
        sum += copies[rank++] == copy ? part : 0;
    return sum;
}

void requireSameFiles(const SourceInfo& source, Team& team, Monitor& monitor) {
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
    requireSameDigest(Digest().add(sizes), "other data", remedy, team);
    requireSameDigest({digestOfCopy(files, Digest().add(stamps).value, team, monitor)},
                      "other data", remedy, team);
}

/// All that decides how a model prepares new rows.
Digest digestOfModel(const DatasetInfo& model) {
    Digest digest;
    digest.add(model.shift).add(model.preparation.columns).add(model.preparation.fill);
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

void requireSameRequest(const Request& request, std::span<const char* const> words, Team& team) {
    if (team.size() == 1)
        return;
    // Another version may exchange anything after this, so its size must stay as it is.
    if (const std::int64_t odd = firstOddRank(std::array<char, 32>{LLOYDSCOPE_VERSION}, team);
        odd > 0) {
        throw Error(formatText("Rank {} runs another version of lloydscope-cli than rank 0. "
                               "Install the same version on every machine.",
                               odd));
    }
    requireSameValues({{"the subcommand", subcommandOf(request)}}, team);
    requireSameValues(comparedOptions(request, words), team);
}

void requireSameSource(const SourceInfo& source, const RowChoice& within, const DatasetInfo* model,
                       Team& team, Monitor& monitor) {
    requireSameDigest(model != nullptr ? digestOfModel(*model) : Digest(), "another model",
                      "Give every rank the same --model.", team);
    requireSameValues(
        {{"--dataset", source.members.empty() ? source.dataset : spacedOut(source.memberPaths())}},
        team);
    requireSameDigest(within ? Digest().add(*within.rows) : Digest(), "chosen other rows",
                      "Give every rank the same --rows or --within.", team);
    requireSameFiles(source, team, monitor);
}

void requireSameStart(std::span<const float> centroids, const Run* checkpoint, Team& team) {
    if (team.size() == 1)
        return;
    requireSameDigest(Digest().add(centroids), "other centroids",
                      "Give every rank the same --centroids or --model.", team);
    Digest reached;
    if (checkpoint != nullptr) {
        reached.add(checkpoint->last.centroids)
            .add(std::array{checkpoint->iterations()})
            .add(std::array{checkpoint->bookmark.value_or(Bookmark())});
    }
    requireSameDigest(reached, "another checkpoint",
                      "Keep the output in a folder that all ranks share.", team);
}

} // namespace lloydscope::cli
