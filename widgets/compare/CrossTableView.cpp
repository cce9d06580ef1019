#include "widgets/compare/CrossTableView.h"

#include "widgets/Theme.h"

#include <QHeaderView>
#include <QPainter>

namespace lloydscope {
namespace {

constexpr int headerPadding = 5;
constexpr int band = 5;
constexpr int mostMeasured = 200;

/// A group's colour is a band on the side of the cells, and its name may take two lines.
class GroupHeader : public QHeaderView {
public:
    explicit GroupHeader(Qt::Orientation orientation) : QHeaderView(orientation) {
        setSectionResizeMode(Fixed);
        setMinimumSectionSize(0);
    }

    void setThickness(int pixels) {
        m_thickness = pixels;
        updateGeometry();
    }
    QSize sizeHint() const override { return {m_thickness, m_thickness}; }

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override {
        const bool isAcross = orientation() == Qt::Horizontal;
        const auto ask = [&](int role) {
            return model()->headerData(section, orientation(), role);
        };
        painter->fillRect(rect, theme::now().paper);
        if (const QVariant colour = ask(Qt::DecorationRole); colour.isValid()) {
            painter->fillRect(isAcross ? rect.adjusted(1, rect.height() - band - 1, -2, -1)
                                       : rect.adjusted(rect.width() - band - 1, 1, -1, -2),
                              colour.value<QColor>());
        }
        const QRect room =
            rect.adjusted(isAcross ? 1 : headerPadding, 0, isAcross ? -1 : -band - headerPadding,
                          isAcross ? -band - 2 : 0);
        const QFontMetrics metrics = fontMetrics();
        QString text = ask(Qt::DisplayRole).toString().simplified();
        QString top;
        if (isAcross && room.height() >= 2 * metrics.height() &&
            metrics.horizontalAdvance(text) > room.width()) {
            qsizetype fitting = metrics.elidedText(text, Qt::ElideRight, room.width()).size();
            for (qsizetype at = std::min(fitting, text.size()) - 1; at > 0 && top.isEmpty(); --at) {
                if (text[at] == ' ' || text[at - 1] == '/')
                    top = text.left(at);
            }
            text = text.mid(top.size()).trimmed();
        }
        text = metrics.elidedText(text, Qt::ElideRight, room.width());
        painter->setPen(theme::now().ink);
        painter->drawText(
            room, isAcross ? Qt::AlignHCenter | Qt::AlignBottom : Qt::AlignRight | Qt::AlignVCenter,
            top.isEmpty() ? text : top + '\n' + text);
    }

private:
    int m_thickness = 0;
};

} // namespace

CrossTableView::CrossTableView(CrossTableModel* model) {
    setObjectName("crossTable");
    setAccessibleName(CrossTableModel::tr("Rows that the groups share"));
    setHorizontalHeader(new GroupHeader(Qt::Horizontal));
    setVerticalHeader(new GroupHeader(Qt::Vertical));
    setModel(model);
    setSelectionMode(NoSelection);
    setFocusPolicy(Qt::NoFocus);
    setCornerButtonEnabled(false);
    setWordWrap(false);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
}

void CrossTableView::fitSections() {
    const QFontMetrics metrics = fontMetrics();
    const int line = metrics.height();
    const int rows = model()->rowCount();
    const int columns = model()->columnCount();
    const auto nameWidth = [&](int section, Qt::Orientation orientation) {
        return metrics.horizontalAdvance(model()->headerData(section, orientation).toString());
    };
    int side = nameWidth(std::max(0, rows - 2), Qt::Vertical);
    for (int row = 0; row < std::min(rows, mostMeasured); ++row)
        side = std::max(side, nameWidth(row, Qt::Vertical));
    const int all =
        metrics.horizontalAdvance(model()->index(rows - 1, columns - 1).data().toString());
    const int usual =
        3 * headerPadding + std::max({all, line, nameWidth(columns - 2, Qt::Horizontal) / 2});

    QHeaderView* across = horizontalHeader();
    across->setDefaultSectionSize(std::min(usual, 6 * line));
    bool wraps = false;
    for (int column = 0; column < std::min(columns, mostMeasured); ++column) {
        int width = nameWidth(column, Qt::Horizontal) + 2 * headerPadding;
        if (width > 4 * line) {
            const QString name = model()->headerData(column, Qt::Horizontal).toString();
            const bool canWrap = name.contains(' ') || name.contains('/');
            width = std::clamp(canWrap ? width * 3 / 4 : width, 4 * line, 9 * line);
            wraps |= canWrap;
        }
        across->resizeSection(column, std::max(width, all + 3 * headerPadding));
    }
    static_cast<GroupHeader*>(across)->setThickness((wraps ? 2 : 1) * line + band + headerPadding);
    static_cast<GroupHeader*>(verticalHeader())
        ->setThickness(std::min(side, 10 * line) + band + 2 * headerPadding + 2);
    updateGeometries();
}

} // namespace lloydscope
