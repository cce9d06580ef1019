#include "widgets/rows/Excerpts.h"

#include "core/base/Text.h"

#include <QBuffer>
#include <QDir>
#include <QImageReader>

#include <utility>

namespace lloydscope {
namespace {

constexpr int thumbnailSide = 160;
/// More than the tallest screen lists.
constexpr std::ptrdiff_t mostWishes = 200;

QImage decodeThumbnail(QIODevice& device) {
    QImageReader reader(&device);
    // A vector image may refer to other files and hosts.
    static const QByteArrayList formats{"png", "jpeg", "gif", "webp", "bmp", "tiff"};
    if (!formats.contains(reader.format()))
        return {};
    reader.setAutoTransform(true);
    if (const QSize size = reader.size(); std::max(size.width(), size.height()) > thumbnailSide)
        reader.setScaledSize(
            size.scaled(thumbnailSide, thumbnailSide, Qt::KeepAspectRatio).expandedTo({1, 1}));
    return reader.read();
}

} // namespace

QString cellText(std::string_view value) {
    constexpr std::size_t mostBytes = 1600;
    constexpr int mostLetters = 400;
    if (const auto encoded = base64In(value))
        return QString::fromStdString(formatBytes(0.75 * double(encoded->size())));
    const QString line = QString::fromUtf8(value.substr(0, mostBytes)).simplified();
    return line.size() > mostLetters || value.size() > mostBytes ? line.left(mostLetters) + "…"
                                                                 : line;
}

QImage thumbnailOf(std::string_view value, const QStringList& folders) {
    if (const auto encoded = base64In(value)) {
        QByteArray bytes = QByteArray::fromBase64(QByteArrayView(*encoded).toByteArray());
        QBuffer buffer(&bytes);
        return decodeThumbnail(buffer);
    }
    for (const QString& folder : folders) {
        // A pipe or a device could keep the reader waiting.
        if (QFile file(QDir(folder).filePath(QString::fromUtf8(value))); QFileInfo(file).isFile())
            return decodeThumbnail(file);
    }
    return {};
}

Excerpts::Excerpts(QObject* parent) : QObject(parent) {
    m_asking.setSingleShot(true);
    connect(&m_asking, &QTimer::timeout, this, &Excerpts::wanted);
}

void Excerpts::reset(TextColumns columns, bool hasAnnotations) {
    m_columns = std::move(columns);
    m_hasAnnotations = hasAnnotations;
    m_newer.clear();
    m_older.clear();
    m_wanted.clear();
    emit columnsChanged();
    emit changed();
}

const Excerpt* Excerpts::find(std::int64_t row) const {
    for (const auto* known : {&m_newer, &m_older}) {
        if (const auto found = known->constFind(row); found != known->constEnd())
            return &*found;
    }
    if (m_hasAnnotations && std::ranges::count(m_wanted, row) == 0) {
        if (std::ssize(m_wanted) == mostWishes)
            m_wanted.erase(m_wanted.begin());
        m_wanted.push_back(row);
        m_asking.start();
    }
    return nullptr;
}

QString Excerpts::textOf(std::int64_t row) const {
    const Excerpt* excerpt = m_columns.texts.empty() ? nullptr : find(row);
    return excerpt != nullptr ? excerpt->cells.value(m_columns.texts[0]) : QString();
}

QImage Excerpts::thumbnailOf(std::int64_t row) const {
    const Excerpt* excerpt = m_columns.image ? find(row) : nullptr;
    return excerpt != nullptr ? excerpt->thumbnail : QImage();
}

std::vector<std::int64_t> Excerpts::takeWishes() {
    std::erase_if(m_wanted, [this](std::int64_t row) { return m_newer.contains(row); });
    std::ranges::sort(m_wanted);
    return std::exchange(m_wanted, {});
}

void Excerpts::add(std::span<const std::int64_t> rows, const std::vector<Excerpt>& excerpts) {
    if (m_newer.size() > 2 * mostWishes)
        m_older = std::exchange(m_newer, {});
    for (std::size_t index = 0; index < rows.size(); ++index)
        m_newer.insert(rows[index], excerpts[index]);
    emit changed();
}

} // namespace lloydscope
