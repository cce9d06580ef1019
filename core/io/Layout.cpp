#include "core/io/Layout.h"

namespace lloydscope {

const Layout* findLayout(hid_t object) {
    for (const Layout* layout : {&sparseLayout, &denseLayout}) {
        if (layout->recognises(object))
            return layout;
    }
    return nullptr;
}

} // namespace lloydscope
