#include "core/base/Text.h"
#include "core/sources/FileFormat.h"

#include <array>
#include <cstring>
#include <filesystem>
#include <map>

namespace lloydscope {
namespace {

/// Empty for a file that is no shard.
std::string kindOfShard(std::filesystem::path file) {
    constexpr auto kinds =
        std::to_array<std::pair<std::string_view, const char*>>({{".parquet", "Parquet"},
                                                                 {".pq", "Parquet"},
                                                                 {".arrow", "Arrow"},
                                                                 {".arrows", "Arrow"},
                                                                 {".feather", "Arrow"},
                                                                 {".ipc", "Arrow"},
                                                                 {".mtx", "Matrix Market"},
                                                                 {".jsonl", "JSON Lines"},
                                                                 {".ndjson", "JSON Lines"}});
    if (file.extension() == ".gz" || file.extension() == ".zst")
        file.replace_extension();
    const auto kind =
        std::ranges::find(kinds, file.extension().string(), [](auto each) { return each.first; });
    return kind == kinds.end() ? "" : kind->second;
}

bool isEmptyShard(const std::string& file) {
    // One with rows may be as small, but an empty one is never larger.
    constexpr std::uintmax_t mostBytes = 1 << 20;
    std::error_code unknown;
    const FileFormat* format = findFileFormat(file);
    try {
        return format != nullptr && std::filesystem::file_size(file, unknown) < mostBytes &&
               format->hasNoRows(file);
    } catch (const Failure&) {
        return false; // Opening it will say what is wrong.
    }
}

std::vector<std::string> shardsIn(const std::string& folder) {
    std::map<std::string, std::vector<std::string>> byKind;
    try {
        for (auto entry = std::filesystem::recursive_directory_iterator(folder);
             entry != end(entry); ++entry) {
            // Writers keep their bookkeeping and unfinished files under such names.
            if (const std::string name = entry->path().filename(); name[0] == '.' || name[0] == '_')
                entry.disable_recursion_pending();
            else if (const std::string kind = kindOfShard(name);
                     !kind.empty() && !entry->is_directory())
                byKind[kind].push_back(entry->path());
        }
    } catch (const std::filesystem::filesystem_error& fault) {
        throw Error(formatText("Cannot look through {}: {}.", folder, fault.code().message()));
    }
    if (byKind.empty())
        return {folder};
    if (byKind.size() > 1) {
        throw Error(formatText("{} has both {} and {} files. Name the files that are meant.",
                               folder, byKind.begin()->first, byKind.rbegin()->first));
    }
    if (const auto& [kind, files] = *byKind.begin(); kind == "Matrix Market" && files.size() > 1) {
        // They may well be the raw and the filtered cells of one sample.
        throw Error(formatText("{} has several matrices, such as {} and {}. Name those that are "
                               "meant.",
                               folder, std::ranges::min(files), std::ranges::max(files)));
    }
    std::vector<std::string> shards = std::move(byKind.begin()->second);
    std::ranges::sort(shards, [](const std::string& one, const std::string& other) {
        return strverscmp(one.c_str(), other.c_str()) < 0;
    });
    const std::string first = shards.front();
    std::erase_if(shards, isEmptyShard);
    return shards.empty() ? std::vector{first} : shards;
}

} // namespace

std::vector<std::string> withShards(std::span<const std::string> names) {
    std::vector<std::string> files;
    for (const std::string& name : names) {
        if (std::error_code absent; std::filesystem::is_directory(name, absent))
            std::ranges::move(shardsIn(name), std::back_inserter(files));
        else
            files.push_back(name);
    }
    return files;
}

} // namespace lloydscope
