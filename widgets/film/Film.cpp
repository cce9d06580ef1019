#include "widgets/film/Film.h"

#include <QFontInfo>
#include <QPainter>

#include <algorithm>

namespace lloydscope {
namespace {

void paintDrawingAt(QPainter& painter, QPoint corner, const Drawing& drawing) {
    painter.save();
    painter.translate(corner);
    painter.setClipRect(QRect(QPoint(), drawing.size));
    drawing.paint(painter);
    painter.restore();
}

} // namespace

std::vector<FilmFrame> framesOf(const Storyboard& storyboard) {
    constexpr int glideTime = 50;
    constexpr int readingTime = 1500;
    const History& history = storyboard.history;
    const int last = history.iterations();
    // Viewers slow down a frame of less than 20 ms.
    const int rest = std::clamp(10'000 / (history.passes() + last), 30, 900);
    const int glides = std::min(rest / 100, 5);

    std::vector<FilmFrame> frames;
    for (int position = storyboard.firstPosition(); position <= last; ++position) {
        if (const std::optional<int> seeds = storyboard.seedsChosen(position)) {
            const bool hasNewWords = *seeds == 1 || *seeds == history.step(1).k;
            const int quick = std::clamp(6000 / storyboard.seedSteps, 100, 900);
            frames.push_back({{position}, 0, hasNewWords ? readingTime : quick});
            continue;
        }
        frames.push_back({{position}, 0, position == last ? 2 * readingTime : rest});
        for (int glide = 1; position < last && glide <= glides + 1; ++glide) {
            const double share = double(glide) / (glides + 1);
            frames.push_back({{position, true},
                              share * share * (3 - 2 * share),
                              glide > glides ? rest : glideTime});
        }
    }
    return frames;
}

FilmLayout::FilmLayout(const Sheet& sheet) : m_sheet(sheet), m_largeFont(sheet.font) {
    const int line = QFontMetrics(sheet.font).height();
    const auto [width, height] = std::pair{sheet.size.width(), sheet.size.height()};
    m_largeFont.setPixelSize(QFontInfo(sheet.font).pixelSize() * 6 / 5);
    // A narrow film breaks its narration into more lines.
    const int foot = line * (width >= 52 * line ? 2 : width >= 28 * line ? 3 : 4);
    m_narration = {line, height - foot, width - 2 * line, foot};
    m_picture = {0, 0, width * 5 / 8, height - foot};
    m_title = {m_picture.width(), 0, width - m_picture.width(), 3 * line};
    const int charts = m_picture.height() - m_title.height();
    m_inertia = {m_title.bottomLeft(), QSize(m_title.width(), charts * 3 / 5)};
    m_moves = {m_inertia.bottomLeft(), QSize(m_title.width(), charts - m_inertia.height())};
}

FigurePainter FilmLayout::painterOf(const Storyboard& storyboard, FilmStep step,
                                    Drawing picture) const {
    const auto draw = [&](const Chart& chart, const QRect& area) {
        return chart.drawFrame({area.size(), m_sheet.font, m_sheet.colours});
    };
    Chart movesChart = storyboard.movesChart(step);
    // Its usual name is longer than this chart is high.
    movesChart.yName = QObject::tr("Moves");
    return [*this, picture = std::move(picture),
            inertia = draw(storyboard.inertiaChart(step), m_inertia),
            moves = draw(movesChart, m_moves), title = storyboard.title(step),
            narration = storyboard.narration(step)](QPainter& painter) {
        painter.fillRect(QRect(QPoint(), m_sheet.size), m_sheet.colours->paper);
        paintDrawingAt(painter, m_picture.topLeft(), picture);
        paintDrawingAt(painter, m_inertia.topLeft(), inertia);
        paintDrawingAt(painter, m_moves.topLeft(), moves);
        constexpr int centred = int(Qt::AlignCenter) | int(Qt::TextWordWrap);
        QFont font = m_largeFont;
        painter.setPen(m_sheet.colours->ink);
        painter.setFont(font);
        painter.drawText(m_narration, centred, narration);
        font.setBold(true);
        painter.setFont(font);
        painter.drawText(m_title, centred, title);
    };
}

} // namespace lloydscope
