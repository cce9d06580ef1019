#include "core/io/AtomicFile.h"

#include "core/data/Format.h"
#include "core/io/SourceFiles.h"
#include "core/io/hdf5/ExportMark.h"
#include "core/io/runfile/RunFormat.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <utility>

namespace lloydscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& target, std::string_view cause) {
    throw Error(formatText("Cannot write {}: {}.", target, cause));
}

/// An HDF5 file that we did not write is somebody's data, and seldom meant to be replaced.
bool mayHoldData(const std::string& file) {
    hdf5::silence();
    if (H5Fis_accessible(file.c_str(), H5P_DEFAULT) <= 0)
        return false;
    try {
        const hdf5::Handle handle = hdf5::openFile(file);
        return !runformat::isRunFile(handle) && hdf5::exportKind(handle).empty();
    } catch (const Error&) {
        return true;
    }
}

[[noreturn]] void refuse(const std::string& target, int code) {
    switch (code) {
    case ENOENT:
    case ENOTDIR:
        refuse(target, "its folder does not exist. Create the folder or choose another");
    case EACCES:
    case EPERM:
    case EROFS:
        refuse(target, "the file or its folder is read-only. Choose another place");
    case ENOSPC:
    case EDQUOT:
        refuse(target, "the disk or your quota is full. Free some space or choose another place");
    case EFBIG:
        refuse(target, "it would be larger than a file may be there. Choose another place");
    default:
        refuse(target, std::generic_category().message(code) + ". Choose another name or place");
    }
}

/// Follows symbolic links, also to a file that does not exist yet.
fs::path followLinks(const std::string& target) {
    fs::path path = target;
    for (int hops = 0; hops < 40; ++hops) {
        std::error_code notALink;
        const fs::path next = fs::read_symlink(path, notALink);
        if (notALink)
            return path;
        path = path.parent_path() / next;
    }
    refuse(target, ELOOP);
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

/// An open temporary file that either becomes the target or is removed.
class PendingFile {
public:
    PendingFile(const std::string& target, const SourceAddress& source)
        : m_name(target), m_target(followLinks(target)) {
        if (target.empty())
            throw Error("The name of the file to write is empty.");
        inspectTarget(source);
        for (int number = 0; m_descriptor < 0; ++number) {
            m_path = temporaryFor(m_target, number);
            removeIfAbandoned(m_path);
            m_descriptor = open(m_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                m_existing ? 0600 : 0666);
            if (m_descriptor < 0 && errno != EEXIST)
                refuse(m_name, errno);
            if (m_descriptor >= 0 && claim(m_descriptor, m_path) == Claim::Lost)
                close(std::exchange(m_descriptor, -1));
        }
    }
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile() {
        if (!m_committed)
            unlink(m_path.c_str());
        close(m_descriptor);
    }

    std::string path() const { return m_path; }

    void append(std::string_view bytes) {
        // Or commit() would wait for gigabytes at once, and no cancel would get through.
        if (m_unsynced > 64 << 20) {
            sync();
            m_unsynced = 0;
        }
        m_unsynced += bytes.size();
        while (!bytes.empty()) {
            const ssize_t written = write(m_descriptor, bytes.data(), bytes.size());
            if (written >= 0)
                bytes.remove_prefix(written);
            else if (errno != EINTR)
                refuse(m_name, errno);
        }
    }

    void commit() {
        if (m_existing) {
            // Few users may give a file away, and some file systems have no permissions.
            if (fchown(m_descriptor, m_existing->st_uid, m_existing->st_gid) != 0)
                std::ignore = fchown(m_descriptor, uid_t(-1), m_existing->st_gid);
            fchmod(m_descriptor, m_existing->st_mode & 0777);
        }
        sync();
        if (rename(m_path.c_str(), m_target.c_str()) != 0)
            refuse(m_name, errno);
        m_committed = true;
        // Makes the new name last through a power cut. The file is whole either way.
        const fs::path folder = m_target.parent_path() / ".";
        if (const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
            fsync(descriptor);
            close(descriptor);
        }
    }

private:
    void sync() const {
        if (fsync(m_descriptor) != 0 && errno != EINVAL)
            refuse(m_name, errno);
    }

    void inspectTarget(const SourceAddress& source) {
        struct stat status{};
        if (stat(m_name.c_str(), &status) != 0) {
            if (errno != ENOENT)
                refuse(m_name, errno);
            return;
        }
        if (S_ISDIR(status.st_mode))
            refuse(m_name, "it is a folder. Name a file inside it");
        if (!S_ISREG(status.st_mode))
            refuse(m_name, "it is a device or a pipe. Name an ordinary file");
        for (const std::string& file : filesOf(source)) {
            if (std::error_code absent; fs::equivalent(m_target, file, absent))
                refuse(m_name, "it is a file that the data comes from. Choose another name");
        }
        if (mayHoldData(m_name)) {
            refuse(m_name, "it is an HDF5 file that may hold data, and not an earlier export. "
                           "Choose another name, or delete it first");
        }
        if (access(m_target.c_str(), W_OK) != 0)
            refuse(m_name, errno);
        m_existing = status;
    }

    std::string m_name; ///< As the user gave it.
    fs::path m_target;
    fs::path m_path;
    std::optional<struct stat> m_existing;
    int m_descriptor = -1;
    std::size_t m_unsynced = 0;
    bool m_committed = false;
};

} // namespace

void refuseToWrite(const std::string& target, int code) {
    refuse(target, code);
}

void checkWritable(const std::string& target, const SourceAddress& source) {
    const PendingFile trial(target, source);
}

void checkIsNoWorkspace(const std::string& target) {
    hdf5::silence();
    if (H5Fis_accessible(target.c_str(), H5P_DEFAULT) <= 0)
        return;
    const hdf5::Handle file = hdf5::openFile(target);
    if (!runformat::isRunFile(file))
        return;
    if (hdf5::hasAttribute(file, "format_version") &&
        hdf5::readNumber<std::int64_t>(file, "format_version") > runformat::version)
        refuse(target, "it is from a newer Lloydscope. Choose another name, or delete it first");
    if (H5Lexists(file, "workspace", H5P_DEFAULT) > 0) {
        refuse(target, "it is a workspace, whose runs and names would be lost. Choose another "
                       "name, or delete it first");
    }
}

void removeLeftovers(const std::string& target) {
    removeIfAbandoned(temporaryFor(target, 0));
}

void writeAtomically(
    const std::string& target, const SourceAddress& source,
    const std::function<void(const std::string& temporary, const ByteSink& append)>& write) {
    PendingFile file(target, source);
    write(file.path(), [&](std::string_view bytes) { file.append(bytes); });
    file.commit();
}

void streamAtomically(const std::string& target, const SourceAddress& source,
                      const std::function<void(const ByteSink& append)>& write) {
    writeAtomically(target, source,
                    [&](const std::string&, const ByteSink& append) { write(append); });
}

} // namespace lloydscope
