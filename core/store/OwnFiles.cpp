#include "core/store/OwnFiles.h"

#include "core/base/Text.h"
#include "core/sources/FileFormat.h"
#include "core/sources/hdf5/Objects.h"
#include "core/sources/hdf5/OwnFormat.h"
#include "core/store/Hdf5Output.h"
#include "core/store/RunFormat.h"

#include <sys/xattr.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

namespace lloydscope {
namespace {

constexpr const char* ownMark = "user.lloydscope.content";
constexpr std::string_view namedSuffix = " named";
constexpr std::string_view unfinishedSuffix = " unfinished";
constexpr const char* changedSinceWritten = "it has been changed since Lloydscope wrote it";
constexpr const char* notKnownAsOwn =
    "it may hold data, since it is not known as an unchanged file of Lloydscope's";

/// Empty if there is none.
std::string ownMarkOf(const std::string& file) {
    std::array<char, 128> text{};
    const ssize_t length = getxattr(file.c_str(), ownMark, text.data(), text.size());
    return {text.data(), std::size_t(std::max<ssize_t>(length, 0))};
}

/// Whether the file still has the bytes that were hashed for its mark.
bool fitsMark(const std::string& file, const std::string& mark, const Monitor& monitor) {
    FileHash hash;
    return readInPieces(file, monitor, [&](std::string_view bytes) { hash.add(bytes); }) &&
           mark.starts_with(hash.text());
}

std::optional<hdf5::Handle> openIfRunFile(const std::string& file) {
    hdf5::silence();
    if (H5Fis_accessible(file.c_str(), H5P_DEFAULT) <= 0)
        return std::nullopt;
    try {
        hdf5::Handle root = hdf5::openFile(file);
        return hdf5::isRunFile(root) ? std::optional(std::move(root)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// Reading checks the values, and writing the run again shows which parts it should have.
bool holdsOnlyItsRun(hid_t file, const Monitor& monitor) {
    Monitor quiet(&monitor);
    const hdf5::MemoryFile again;
    const ListedRun listed = asListed(runformat::readRun(file, quiet));
    runformat::writeListed(again, listed, quiet);
    if (const auto& map = listed.details->map)
        runformat::writeMap(again, *listed.dataset, *map, quiet);
    return std::ranges::includes(hdf5::partsOfFile(again), hdf5::partsOfFile(file));
}

std::string lossOfRunFile(hid_t file, const Destination& destination, bool isMarked,
                          bool keepsMarks, const Monitor& monitor) {
    try {
        if (hdf5::readNumber<std::int64_t>(file, "format_version") > runformat::version)
            return "it is from a newer Lloydscope";
        if (H5Lexists(file, "workspace", H5P_DEFAULT) > 0)
            return "it is a workspace, whose runs and names would be lost";
        const ClusterNames own =
            runformat::readClusterNames(file, hdf5::readNumber<std::int32_t>(file, "k"), monitor);
        if (!own.empty() && own != destination.names)
            return "it holds names of clusters, which would be lost";
        if (isMarked)
            return {};
        // The shape does not show every edit, so it counts only where there could be no mark,
        // and for a checkpoint, which may have been copied to go on from it on another machine.
        if (keepsMarks && hdf5::readText(file, "program_version") != "0.1.0" &&
            !runformat::readBookmark(file))
            return notKnownAsOwn;
        return holdsOnlyItsRun(file, monitor) ? "" : changedSinceWritten;
    } catch (const Failure&) {
        return changedSinceWritten;
    }
}

} // namespace

FileHash::FileHash() : m_state(XXH3_createState(), XXH3_freeState) {
    if (!m_state)
        throw std::bad_alloc();
    XXH3_128bits_reset(m_state.get());
}

void FileHash::add(std::string_view bytes) {
    XXH3_128bits_update(m_state.get(), bytes.data(), bytes.size());
}

std::string FileHash::text() const {
    const XXH128_hash_t hash = XXH3_128bits_digest(m_state.get());
    return formatText("xxh3-128:{:016x}{:016x}", std::uint64_t(hash.high64),
                      std::uint64_t(hash.low64));
}

bool readInPieces(const std::string& file, const Monitor& monitor, const ByteSink& take) {
    std::ifstream input(file, std::ios::binary);
    std::vector<char> piece(1 << 20);
    while (input) {
        monitor.throwIfCancelled();
        input.read(piece.data(), std::ssize(piece));
        take({piece.data(), std::size_t(input.gcount())});
    }
    return input.eof() && !input.bad();
}

std::string startOfFile(const std::string& file) {
    return headOf(file, 1 << 20);
}

bool markAsOwn(int descriptor, const FileHash& hash, const Destination& destination) {
    std::string mark = hash.text();
    if (destination.rules.isNamedByUser)
        mark += namedSuffix;
    else if (destination.isUnfinished)
        mark += unfinishedSuffix;
    return fsetxattr(descriptor, ownMark, mark.data(), mark.size(), 0) == 0;
}

std::string lossByReplacing(const Destination& destination, bool keepsMarks,
                            const Monitor& monitor) {
    const std::string& file = destination.file;
    if (std::error_code absent; std::filesystem::file_size(file, absent) == 0)
        return {};
    const std::string mark = ownMarkOf(file);
    const std::optional<hdf5::Handle> run = openIfRunFile(file);
    if (run) {
        if (std::string loss = lossOfRunFile(*run, destination, !mark.empty(), keepsMarks, monitor);
            !loss.empty() || mark.empty())
            return loss;
    }
    if (mark.empty()) {
        const bool isOwn =
            !keepsMarks && destination.hasSameShape && destination.hasSameShape(file);
        return isOwn ? "" : notKnownAsOwn;
    }
    if (mark.ends_with(namedSuffix))
        return "it holds names that were given in the window, which would be lost";
    return fitsMark(file, mark, monitor) ? "" : changedSinceWritten;
}

bool mayHoldFinishedResult(const std::string& file) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(file, absent) ||
        std::filesystem::file_size(file, absent) == 0)
        return false;
    const std::string mark = ownMarkOf(file);
    try {
        if (const std::optional<hdf5::Handle> run = openIfRunFile(file)) {
            return H5Lexists(*run, "workspace", H5P_DEFAULT) > 0 ||
                   hdf5::readText(*run, "stop_reason") != stopReasonName(StopReason::Cancelled);
        }
    } catch (const Failure&) {
        return true;
    }
    // The mark outlasts a finished result that is copied over the file, so its hash must fit too.
    return !mark.ends_with(unfinishedSuffix) || !fitsMark(file, mark, Monitor());
}

} // namespace lloydscope
