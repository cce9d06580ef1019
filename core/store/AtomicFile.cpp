#include "core/store/AtomicFile.h"

#include "core/base/Error.h"
#include "core/base/Text.h"
#include "core/sources/Sources.h"
#include "core/store/OwnFiles.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

constexpr const char* readOnlyCause = "the file or its folder is read-only. Choose another place";
constexpr const char* inputCause = "it is a file that the data comes from. Choose another name";

[[noreturn]] void refuseWrite(const std::string& target, std::string_view cause) {
    throw Error(formatText("Cannot write {}: {}.", target, cause));
}

std::string causeOfErrno(int code) {
    switch (code) {
    case ENOENT:
    case ENOTDIR:
        return "its folder does not exist. Create the folder or choose another";
    case EACCES:
    case EPERM:
    case EROFS:
        return readOnlyCause;
    case ENOSPC:
    case EDQUOT:
        return "the disk or your quota is full. Free some space or choose another place";
    case EFBIG:
        return "it would be larger than a file may be there. Choose another place";
    case EPIPE:
        return "the program that reads it has left before the end";
    default:
        return std::generic_category().message(code) + ". Choose another name or place";
    }
}

/// The descriptor of this process that a path such as /dev/fd/3 names.
std::optional<int> descriptorNamed(const fs::path& path) {
    const std::string name = path.filename();
    int number = 0;
    std::error_code absent;
    if (std::from_chars(name.data(), name.data() + name.size(), number).ec != std::errc() ||
        !fs::equivalent(path.parent_path(), "/proc/self/fd", absent))
        return std::nullopt;
    return number;
}

/// Follows symbolic links, also to a file that does not exist yet, but not beyond a descriptor.
fs::path followLinks(const std::string& target) {
    fs::path path = target;
    for (int hops = 0; hops < 40; ++hops) {
        std::error_code notALink;
        const fs::path next = fs::read_symlink(path, notALink);
        if (notALink || descriptorNamed(path))
            return path;
        path = path.parent_path() / next;
    }
    refuseToWrite(target, ELOOP);
}

enum class Claim { Won, Lost, Unsupported };

/// A temporary file belongs to whoever has locked it under its name. The lock ends with its
/// process.
Claim claim(int descriptor, const fs::path& path) {
    struct flock lock{};
    lock.l_type = F_WRLCK;
    if (fcntl(descriptor, F_OFD_SETLK, &lock) != 0)
        return errno == EAGAIN || errno == EACCES ? Claim::Lost : Claim::Unsupported;
    struct stat opened{};
    struct stat named{};
    const bool isSame = fstat(descriptor, &opened) == 0 && lstat(path.c_str(), &named) == 0 &&
                        opened.st_ino == named.st_ino;
    return isSame ? Claim::Won : Claim::Lost;
}

/// Clears away what a killed process has left.
void removeIfAbandoned(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (claim(descriptor, path) == Claim::Won)
        unlink(path.c_str());
    close(descriptor);
}

fs::path temporaryFor(const fs::path& target, int number) {
    // Some writers choose their format by the extension.
    const std::string extension = target.extension().string().substr(0, 16);
    const auto hash = std::uint32_t(std::hash<std::string>()(target.filename()));
    return target.parent_path() / formatText(".lloydscope-{:08x}-{}{}", hash, number, extension);
}

/// An open file beside `target`, which is removed unless it has been renamed.
class TemporaryFile {
public:
    /// `name` stands for the file in errors.
    TemporaryFile(const fs::path& target, std::string name, mode_t mode) : m_name(std::move(name)) {
        for (int number = 0; m_descriptor < 0; ++number) {
            m_path = temporaryFor(target, number);
            removeIfAbandoned(m_path);
            m_descriptor = open(m_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
            if (m_descriptor < 0 && errno != EEXIST)
                refuseToWrite(m_name, errno);
            if (m_descriptor >= 0 && claim(m_descriptor, m_path) == Claim::Lost)
                close(std::exchange(m_descriptor, -1));
        }
    }
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile() {
        if (!m_isRenamed)
            unlink(m_path.c_str());
        close(m_descriptor);
    }

    std::string path() const { return m_path; }
    int descriptor() const { return m_descriptor; }

    void append(std::string_view bytes) {
        // The disk takes one stretch while the next is appended. Otherwise the last sync() would
        // wait for gigabytes at once, and no cancel would get through.
        if (m_unsynced > 32 << 20) {
            if (sync_file_range(m_descriptor, 0, 0,
                                SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE) != 0 &&
                errno != EINVAL && errno != ENOSYS)
                refuseToWrite(m_name, errno);
            m_unsynced = 0;
        }
        m_unsynced += bytes.size();
        while (!bytes.empty()) {
            const ssize_t written = write(m_descriptor, bytes.data(), bytes.size());
            if (written >= 0)
                bytes.remove_prefix(written);
            else if (errno != EINTR)
                refuseToWrite(m_name, errno);
        }
    }

    void sync() const {
        if (fsync(m_descriptor) != 0 && errno != EINVAL)
            refuseToWrite(m_name, errno);
    }

    void renameTo(const fs::path& target) {
        if (rename(m_path.c_str(), target.c_str()) != 0)
            refuseToWrite(m_name, errno);
        m_isRenamed = true;
        // Makes the new name last through a power cut. The file is whole either way.
        const fs::path folder = target.parent_path() / ".";
        if (const int opened = open(folder.c_str(), O_RDONLY | O_CLOEXEC); opened >= 0) {
            fsync(opened);
            close(opened);
        }
    }

private:
    std::string m_name;
    fs::path m_path;
    int m_descriptor = -1;
    std::size_t m_unsynced = 0;
    bool m_isRenamed = false;
};

std::vector<std::string> inputFilesOf(const WriteRules& rules) {
    std::vector<std::string> files;
    for (const SourceAddress& input : rules.inputs) {
        // Following a source's links can take a while, and it may be listed many times.
        if (&*std::ranges::find(rules.inputs, input) == &input)
            std::ranges::move(filesOf(input), std::back_inserter(files));
    }
    return files;
}

bool isAmong(const std::string& file, const std::vector<std::string>& files) {
    return std::ranges::any_of(files, [&](const std::string& other) {
        std::error_code absent;
        return fs::equivalent(file, other, absent);
    });
}

constexpr const char* accessList = "system.posix_acl_access";

struct InputReaders {
    uid_t owner;
    gid_t group;
    bool groupReads;
};

/// Those of the files that not everybody may read.
std::vector<InputReaders> privateAmong(std::span<const std::string> files) {
    std::vector<InputReaders> found;
    bool isAnyThere = files.empty();
    for (const std::string& file : files) {
        struct stat status{};
        if (stat(file.c_str(), &status) != 0)
            continue;
        isAnyThere = true;
        if ((status.st_mode & S_IRGRP) != 0 && (status.st_mode & S_IROTH) != 0)
            continue;
        // With an access list, the group's bits are only the most that any entry grants.
        const bool hasList = getxattr(file.c_str(), accessList, nullptr, 0) > 0;
        found.push_back(
            {status.st_uid, status.st_gid, (status.st_mode & S_IRGRP) != 0 && !hasList});
    }
    if (!isAnyThere)
        found.push_back({geteuid(), getegid(), false});
    return found;
}

/// Gives an open, new file the owner, group and mode of the file that it replaces, or else
/// `usualMode`, less whatever would let somebody read it who may not read all of `inputs`. If none
/// of those is there any more, only its owner may read it.
void setPermissions(int descriptor, const std::optional<struct stat>& replaced, mode_t usualMode,
                    std::span<const std::string> inputs) {
    const std::vector<InputReaders> limits = privateAmong(inputs);
    mode_t mode = (replaced ? replaced->st_mode : usualMode) & 0777;
    // Few users may give a file away, and some file systems have no permissions.
    if (replaced) {
        bool keepsOwner = true;
        for (const InputReaders& input : limits)
            keepsOwner &= input.owner == replaced->st_uid;
        if (!keepsOwner || fchown(descriptor, replaced->st_uid, replaced->st_gid) != 0)
            std::ignore = fchown(descriptor, uid_t(-1), replaced->st_gid);
    }
    if (!limits.empty()) {
        // The folder may have handed down a list of further readers.
        fremovexattr(descriptor, accessList);
        if (limits.front().groupReads)
            std::ignore = fchown(descriptor, uid_t(-1), limits.front().group);
        struct stat status{};
        bool groupReads = fstat(descriptor, &status) == 0;
        for (const InputReaders& input : limits)
            groupReads &= input.groupReads && input.group == status.st_gid;
        mode &= groupReads ? S_IRWXU | S_IRWXG : S_IRWXU;
    }
    fchmod(descriptor, mode);
}

/// An ordinary file that is about to be written.
class FileTarget {
public:
    /// Throws Error for a file that is in the way, unless the rules hold a clearance. The arguments
    /// must outlive the target.
    FileTarget(const Destination& destination, const Monitor& monitor)
        : m_destination(destination),
          m_monitor(monitor),
          m_name(destination.file),
          m_path(followLinks(m_name)),
          m_inputs(inputFilesOf(destination.rules)) {
        if (m_name.empty())
            throw Error("The name of the file to write is empty.");
        const std::optional<FileStamp> stamp = stampOf(m_name);
        if (!stamp && errno != ENOENT)
            refuseToWrite(m_name, errno);
        if (std::error_code absent;
            fs::is_directory(m_path, absent) && !destination.rules.clearance)
            refuseWrite(m_name, "it is a folder. Name a file inside it");
        probeFolder();
        if (destination.rules.clearance) {
            m_clearance = *destination.rules.clearance;
        } else {
            if (const std::string cause = objection(); !cause.empty())
                refuseWrite(m_name, cause);
            m_clearance = {stamp};
        }
    }

    const fs::path& path() const { return m_path; }
    const Clearance& clearance() const { return m_clearance; }

    void commit(TemporaryFile& file, const FileHash& hash) const {
        markAsOwn(file.descriptor(), hash, m_destination);
        // Sync first, so that little time passes between checking the target and renaming.
        file.sync();
        const bool isInTheWay = !objection().empty();
        struct stat status{};
        const bool replaces = !isInTheWay && stat(m_path.c_str(), &status) == 0;
        std::vector<std::string> inputs = m_inputs;
        std::ranges::copy(m_destination.rules.earlierFiles, std::back_inserter(inputs));
        setPermissions(file.descriptor(), replaces ? std::optional(status) : std::nullopt,
                       m_usualMode, inputs);
        if (!isInTheWay) {
            file.renameTo(m_path);
            return;
        }
        const std::string beside = nameBeside(m_path, "new", [](const std::string& name) {
            std::error_code absent;
            return !fs::exists(fs::symlink_status(name, absent));
        });
        file.renameTo(beside);
        throw Error(formatText("{} has been made or changed by something else meanwhile, and is "
                               "left as it is. The result is in {} instead.",
                               m_name, beside));
    }

private:
    /// Creates an empty file, to learn which mode a new file gets here and whether it keeps a mark.
    void probeFolder() {
        const TemporaryFile probe(m_path, m_name, 0666);
        if (struct stat status{}; fstat(probe.descriptor(), &status) == 0)
            m_usualMode = status.st_mode;
        m_keepsMarks = markAsOwn(probe.descriptor(), FileHash(), m_destination);
    }

    /// Why the file that has the name now may not be replaced; else empty.
    std::string objection() const {
        const std::optional<FileStamp> stamp = stampOf(m_name);
        if (!stamp)
            return {};
        if (std::error_code absent; !fs::is_regular_file(m_path, absent))
            return "it is not an ordinary file. Choose another name";
        if (isAmong(m_name, m_inputs))
            return inputCause;
        if (access(m_path.c_str(), W_OK) != 0)
            return readOnlyCause;
        if (m_destination.rules.force || stamp == m_clearance.stamp)
            return {};
        const std::string loss = lossByReplacing(m_destination, m_keepsMarks, m_monitor);
        return loss.empty()
                   ? loss
                   : loss + ". Choose another name, or force its replacement ⟦option force⟧";
    }

    const Destination& m_destination;
    const Monitor& m_monitor;
    std::string m_name; ///< As the user gave it.
    fs::path m_path;
    std::vector<std::string> m_inputs;
    Clearance m_clearance;
    mode_t m_usualMode = 0600;
    bool m_keepsMarks = false;
};

/// Does not open the stream, since a pipe's reader would take the closing for the end.
void checkStream(const Destination& destination) {
    const std::string& name = destination.file;
    if (const std::optional<int> descriptor = descriptorNamed(followLinks(name))) {
        if (const int flags = fcntl(*descriptor, F_GETFL);
            flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
            refuseWrite(name, "it is not open for writing. Choose another name");
    } else if (access(name.c_str(), W_OK) != 0) {
        refuseToWrite(name, errno);
    }
    if (isAmong(name, inputFilesOf(destination.rules)))
        refuseWrite(name, inputCause);
    if (std::error_code absent; fs::is_block_file(name, absent) && !destination.rules.force)
        refuseWrite(name,
                    "it is a disk. Choose another name, or force writing over it ⟦option force⟧");
}

/// An open pipe or device. A cancel gets through while it waits for the reader.
class StreamTarget {
public:
    /// `monitor` must outlive it.
    StreamTarget(const Destination& destination, const Monitor& monitor)
        : m_name(destination.file), m_monitor(monitor) {
        checkStream(destination);
        // Opening a descriptor anew would lose its place in a file that the shell appends to.
        const std::optional<int> named = descriptorNamed(followLinks(m_name));
        while (true) {
            m_descriptor = named
                               ? fcntl(*named, F_DUPFD_CLOEXEC, 0)
                               : open(m_name.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
            if (m_descriptor >= 0)
                break;
            const int code = errno;
            if (std::error_code absent; code != ENXIO || !fs::is_fifo(m_name, absent))
                refuseToWrite(m_name, code);
            monitor.throwIfCancelled();
            poll(nullptr, 0, waitMs);
        }
    }
    StreamTarget(const StreamTarget&) = delete;
    StreamTarget& operator=(const StreamTarget&) = delete;
    ~StreamTarget() { close(m_descriptor); }

    void append(std::string_view bytes) const {
        while (!bytes.empty()) {
            m_monitor.throwIfCancelled();
            if (pollfd room{m_descriptor, POLLOUT, 0}; poll(&room, 1, waitMs) <= 0)
                continue;
            const ssize_t written = write(m_descriptor, bytes.data(), bytes.size());
            if (written >= 0)
                bytes.remove_prefix(written);
            else if (errno != EINTR && errno != EAGAIN)
                refuseToWrite(m_name, errno);
        }
    }

private:
    static constexpr int waitMs = 20;

    std::string m_name;
    const Monitor& m_monitor;
    int m_descriptor = -1;
};

} // namespace

void refuseToWrite(const std::string& target, int code) {
    refuseWrite(target, causeOfErrno(code));
}

bool isStream(const std::string& file) {
    std::error_code absent;
    return descriptorNamed(followLinks(file)) || fs::is_other(file, absent);
}

Clearance checkWritable(const Destination& destination, const Monitor& monitor) {
    if (!isStream(destination.file))
        return FileTarget(destination, monitor).clearance();
    checkStream(destination);
    return {};
}

std::string nameBeside(const std::string& file, std::string_view word,
                       const std::function<bool(const std::string&)>& isFree) {
    const fs::path path = file;
    // Leaves room for the word within the 255 bytes of a name.
    const std::string stem = path.stem().string().substr(0, 200);
    for (int number = 1;; ++number) {
        std::string name =
            path.parent_path() / formatText("{}.{}{}{}", stem, word,
                                            number > 1 ? formatText("-{}", number) : "",
                                            path.extension().string());
        if (isFree(name))
            return name;
    }
}

void removeLeftovers(const std::string& target) {
    removeIfAbandoned(temporaryFor(target, 0));
}

void writeAtomically(
    const Destination& destination, const Monitor& monitor,
    const std::function<void(const std::string& temporary, const ByteSink& append)>& write) {
    const auto fill = [&](TemporaryFile& file, const ByteSink& take) {
        write(file.path(), [&](std::string_view bytes) { file.append(bytes); });
        if (!readInPieces(file.path(), monitor, take))
            refuseToWrite(destination.file, EIO);
    };
    if (isStream(destination.file)) {
        const StreamTarget stream(destination, monitor);
        // /tmp is memory on many systems.
        const char* variable = std::getenv("TMPDIR");
        const fs::path folder = variable != nullptr && *variable != '\0' ? variable : "/var/tmp";
        TemporaryFile file(folder / "stream", "a temporary file in " + folder.string(), 0600);
        fill(file, [&](std::string_view bytes) { stream.append(bytes); });
        return;
    }
    const FileTarget target(destination, monitor);
    TemporaryFile file(target.path(), destination.file, 0600);
    FileHash hash;
    fill(file, [&](std::string_view bytes) { hash.add(bytes); });
    target.commit(file, hash);
}

void streamAtomically(const Destination& destination, const Monitor& monitor,
                      const std::function<void(const ByteSink& append)>& write) {
    if (isStream(destination.file)) {
        const StreamTarget stream(destination, monitor);
        write([&](std::string_view bytes) { stream.append(bytes); });
        return;
    }
    const FileTarget target(destination, monitor);
    TemporaryFile file(target.path(), destination.file, 0600);
    FileHash hash;
    write([&](std::string_view bytes) {
        hash.add(bytes);
        file.append(bytes);
    });
    target.commit(file, hash);
}

} // namespace lloydscope
