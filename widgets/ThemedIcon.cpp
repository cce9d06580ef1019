#include "widgets/Theme.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace lloydscope::theme {
namespace {

class InkedIcon : public QIconEngine {
public:
    explicit InkedIcon(QString file) : m_file(std::move(file)) {}

    QIconEngine* clone() const override { return new InkedIcon(m_file); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        QPixmap image(size);
        image.fill(Qt::transparent);
        QPainter painter(&image);
        QSvgRenderer(m_file).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(image.rect(), mode == QIcon::Disabled ? now().disabledInk : now().ink);
        return image;
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode,
               QIcon::State state) override {
        painter->drawPixmap(
            rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

private:
    QString m_file;
};

} // namespace

QIcon icon(const QString& name) {
    return QIcon(new InkedIcon(":/icons/" + name + ".svg"));
}

} // namespace lloydscope::theme
