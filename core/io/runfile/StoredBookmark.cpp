#include "core/io/hdf5/Hdf5Arrays.h"
#include "core/io/hdf5/Hdf5Attributes.h"
#include "core/io/runfile/RunFormat.h"

#include <array>

namespace lloydscope::runformat {
namespace {

using namespace hdf5;

constexpr std::array parts{std::pair("resume_starts", &Bookmark::starts),
                           std::pair("resume_depth", &Bookmark::depth),
                           std::pair("resume_failures", &Bookmark::failures),
                           std::pair("resume_patience", &Bookmark::patience),
                           std::pair("resume_draws", &Bookmark::draws),
                           std::pair("resume_given_seeds", &Bookmark::givenSeeds)};

} // namespace

void writeBookmark(hid_t file, const Bookmark& bookmark) {
    for (const auto& [attribute, member] : parts)
        writeNumber(file, attribute, bookmark.*member);
}

std::optional<Bookmark> readBookmark(hid_t file) {
    if (!hasAttribute(file, parts[0].first))
        return std::nullopt;
    Bookmark bookmark;
    for (const auto& [attribute, member] : parts)
        bookmark.*member = readNumber<std::int64_t>(file, attribute);
    require(bookmark.starts >= 0 && bookmark.failures >= 0 && bookmark.patience <= 64,
            "an attribute for resuming is out of range");
    return bookmark;
}

} // namespace lloydscope::runformat
