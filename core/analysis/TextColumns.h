#pragma once

#include "core/matrix/RowSource.h"

namespace lloydscope {

/// Which of a source's annotations hold what its rows stand for.
struct TextColumns {
    /// Those of prose, the likeliest first.
    std::vector<int> texts;
    /// The first that holds images, or the paths of local ones.
    std::optional<int> image;
    /// Those whose texts are data URIs, and so are not for reading.
    std::vector<int> bytes;

    std::optional<int> text() const {
        return texts.empty() ? std::nullopt : std::optional(texts[0]);
    }
    bool holdsBytes(int annotation) const { return std::ranges::count(bytes, annotation) > 0; }
};

/// Judges by the first rows of each annotation.
TextColumns findTextColumns(const SourceInfo& source, std::span<const Annotation> heads);
/// Reads those rows. Throws Cancelled or Error.
TextColumns findTextColumns(RowSource& source);

/// The Base64 of a data URI; none for any other text.
std::optional<std::string_view> base64In(std::string_view text);

} // namespace lloydscope
