#pragma once

#include <QImage>

#include <functional>
#include <memory>
#include <string_view>

struct GifFileType;

namespace lloydscope {

/// Encodes frames of one size as a GIF that loops. A frame stores only the pixels that differ from
/// the one before, in colours of its own. Any thread may use one; it throws Error.
class GifWriter {
public:
    using Sink = std::function<void(std::string_view bytes)>;

    GifWriter(QSize size, Sink sink);

    void add(const QImage& frame, int milliseconds);
    /// Call it once, after the last frame.
    void finish();

private:
    void flush();

    Sink m_sink;
    /// giflib writes here, since the sink's exceptions must not pass through C.
    QByteArray m_pending;
    std::unique_ptr<GifFileType, void (*)(GifFileType*)> m_gif;
    QImage m_shown;
};

} // namespace lloydscope
