#include "core/io/NameDatasets.h"

#include "core/data/Error.h"

#include <filesystem>

namespace lloydscope {

void nameDatasets(SourceAddress& address, std::span<const std::string> paths) {
    address.members.clear();
    if (paths.size() == 1) {
        address.dataset = paths.front();
        return;
    }
    for (const std::string& dataset : paths) {
        const auto path = (std::filesystem::path("/") / dataset).lexically_normal();
        if (!address.members.empty() && path.parent_path() != address.dataset) {
            throw Error("Only datasets of one group can be combined, and " + dataset +
                        " is not in " + address.dataset + ".");
        }
        address.dataset = path.parent_path();
        address.members.push_back(path.filename());
    }
}

} // namespace lloydscope
