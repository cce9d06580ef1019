#include "core/io/hdf5/Links.h"

#include <algorithm>

namespace lloydscope::hdf5 {

std::vector<Link> linksOf(hid_t group) {
    std::vector<Link> links;
    const auto collect = [](hid_t holder, const char* name, const H5L_info2_t* info,
                            void* list) noexcept {
        try {
            Link& link = static_cast<std::vector<Link>*>(list)->emplace_back(name);
            return info->type == H5L_TYPE_HARD
                       ? H5VLnative_token_to_addr(holder, info->u.token, &link.address)
                       : herr_t(H5_ITER_CONT);
        } catch (const std::bad_alloc&) { // Must not unwind through libhdf5.
            return herr_t(H5_ITER_ERROR);
        }
    };
    check(H5Literate2(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &links));
    if (!std::ranges::is_sorted(links, {}, &Link::name))
        std::ranges::sort(links, {}, &Link::name);
    return links;
}

haddr_t addressOf(hid_t object) {
    H5O_info2_t info{};
    check(H5Oget_info3(object, &info, H5O_INFO_BASIC));
    haddr_t address = HADDR_UNDEF;
    check(H5VLnative_token_to_addr(object, info.token, &address));
    return address;
}

Handle openAt(hid_t location, haddr_t address) {
    H5O_token_t token{};
    check(H5VLnative_addr_to_token(location, address, &token));
    return Handle(H5Oopen_by_token(location, token));
}

} // namespace lloydscope::hdf5
