#pragma once

#include <map>
#include <string>

namespace lloydscope {

/// What a user calls some of a run's clusters. No name is empty, but two may be equal.
using ClusterNames = std::map<int, std::string>;

/// Its name or else its number; "" for -1, the label of a row left out.
inline std::string clusterName(const ClusterNames& names, int cluster) {
    const auto found = names.find(cluster);
    return found != names.end() ? found->second : cluster < 0 ? "" : std::to_string(cluster);
}

} // namespace lloydscope
