#include "core/data/Format.h"

namespace lloydscope {

std::string formatArguments(std::string_view pattern, std::format_args arguments) {
    return std::vformat(pattern, arguments);
}

} // namespace lloydscope
