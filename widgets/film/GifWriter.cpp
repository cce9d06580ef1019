#include "widgets/film/GifWriter.h"

#include "core/base/Error.h"

#include <QHash>

#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <bit>

namespace lloydscope {
namespace {

constexpr QRgb unchangedPixel = 0;
constexpr int gifColours = 256;

void requireEncoded(bool hasWorked) {
    if (!hasWorked)
        throw Error("The film could not be encoded as GIF.");
}

/// The least part of `frame` that holds all changes, and where it lies. It has at least one pixel.
std::pair<QImage, QPoint> changesBetween(const QImage& before, const QImage& frame) {
    QImage changes = frame.convertToFormat(QImage::Format_ARGB32);
    if (before.isNull())
        return {changes, {}};
    QRect area;
    for (int y = 0; y < frame.height(); ++y) {
        const auto* old = reinterpret_cast<const QRgb*>(before.constScanLine(y));
        auto* line = reinterpret_cast<QRgb*>(changes.scanLine(y));
        for (int x = 0; x < frame.width(); ++x) {
            if (line[x] == old[x])
                line[x] = unchangedPixel;
            else
                area |= QRect(x, y, 1, 1);
        }
    }
    if (area.isNull())
        area = {0, 0, 1, 1};
    return {changes.copy(area), area.topLeft()};
}

/// unchangedPixel, then the commonest colours that lie far enough apart for all others to have one
/// near. So flat areas keep their exact colours, which a median cut would average away.
QList<QRgb> colourTableOf(const QImage& image) {
    QHash<QRgb, int> counts;
    for (int y = 0; y < image.height(); ++y) {
        const auto* line = reinterpret_cast<const QRgb*>(image.constScanLine(y));
        for (int x = 0; x < image.width(); ++x) {
            if (line[x] != unchangedPixel)
                ++counts[line[x]];
        }
    }
    std::vector<std::pair<int, QRgb>> ranked;
    for (const auto [colour, count] : counts.asKeyValueRange())
        ranked.emplace_back(count, colour);
    std::ranges::sort(ranked, std::greater());

    for (int spacing = 16;; spacing += spacing / 2) {
        QList<QRgb> table{unchangedPixel};
        for (auto next = ranked.begin(); next != ranked.end() && table.size() <= gifColours;
             ++next) {
            const auto isNear = [&, colour = next->second](QRgb other) {
                return std::abs(qRed(colour) - qRed(other)) +
                           std::abs(qGreen(colour) - qGreen(other)) +
                           std::abs(qBlue(colour) - qBlue(other)) <
                       spacing;
            };
            if (std::none_of(table.begin() + 1, table.end(), isNear))
                table << next->second;
        }
        if (table.size() <= gifColours)
            return table;
    }
}

} // namespace

GifWriter::GifWriter(QSize size, Sink sink)
    : m_sink(std::move(sink)),
      m_gif(EGifOpen(
                &m_pending,
                [](GifFileType* gif, const GifByteType* bytes, int count) {
                    static_cast<QByteArray*>(gif->UserData)
                        ->append(reinterpret_cast<const char*>(bytes), count);
                    return count;
                },
                nullptr),
            [](GifFileType* gif) { EGifCloseFile(gif, nullptr); }) {
    requireEncoded(m_gif != nullptr);
    GifFileType* gif = m_gif.get();
    EGifSetGifVersion(gif, true);
    constexpr std::array<GifByteType, 3> loopsForever{1, 0, 0};
    requireEncoded(EGifPutScreenDesc(gif, size.width(), size.height(), 8, 0, nullptr) == GIF_OK &&
                   EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
                   EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0") == GIF_OK &&
                   EGifPutExtensionBlock(gif, 3, loopsForever.data()) == GIF_OK &&
                   EGifPutExtensionTrailer(gif) == GIF_OK);
}

void GifWriter::add(const QImage& frame, int milliseconds) {
    const auto [changes, corner] = changesBetween(m_shown, frame);
    m_shown = frame;
    const QList<QRgb> table = colourTableOf(changes);
    QImage indices = changes.convertToFormat(QImage::Format_Indexed8, table);

    std::array<GifColorType, gifColours> colours{};
    std::ranges::transform(table, colours.begin(), [](QRgb colour) {
        return GifColorType{GifByteType(qRed(colour)), GifByteType(qGreen(colour)),
                            GifByteType(qBlue(colour))};
    });
    const int bits = std::max(1, int(std::bit_width(unsigned(table.size() - 1))));
    const ColorMapObject map{1 << bits, bits, false, colours.data()};
    const GraphicsControlBlock control{DISPOSE_DO_NOT, false, milliseconds / 10, 0};
    std::array<GifByteType, 4> extension{};
    EGifGCBToExtension(&control, extension.data());

    GifFileType* gif = m_gif.get();
    requireEncoded(EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, 4, extension.data()) == GIF_OK &&
                   EGifPutImageDesc(gif, corner.x(), corner.y(), indices.width(), indices.height(),
                                    false, &map) == GIF_OK);
    for (int y = 0; y < indices.height(); ++y)
        requireEncoded(EGifPutLine(gif, indices.scanLine(y), indices.width()) == GIF_OK);
    flush();
}

void GifWriter::finish() {
    m_gif.reset();
    flush();
}

void GifWriter::flush() {
    m_sink({m_pending.constData(), std::size_t(m_pending.size())});
    m_pending.clear();
}

} // namespace lloydscope
