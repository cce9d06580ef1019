#include "core/io/Permissions.h"

#include <sys/xattr.h>
#include <unistd.h>

#include <tuple>
#include <vector>

namespace lloydscope {
namespace {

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

} // namespace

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

} // namespace lloydscope
