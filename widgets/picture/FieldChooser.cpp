#include "widgets/picture/FieldChooser.h"

#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"

#include <QApplication>
#include <QFrame>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QLineEdit>
#include <QScreen>
#include <QStyle>
#include <QStylePainter>
#include <QToolTip>

#include <algorithm>
#include <array>

namespace lloydscope {

class FieldChooser::Matches : public TableModel {
public:
    explicit Matches(QObject* parent) : TableModel(parent, std::vector<Heading>(1)) {}

    const NamedField& at(int row) const { return *m_entries[row]; }

    void set(std::vector<const NamedField*> entries) {
        beginResetModel();
        m_entries = std::move(entries);
        endResetModel();
    }

private:
    int rows() const override { return int(m_entries.size()); }

    Cell cell(int row, int /*column*/) const override {
        return {at(row).name,
                at(row).isOf(RowField::Kind::Annotation) ? theme::now().accent : QColor()};
    }

    QString toolTip(int row, int /*column*/) const override {
        const QString more =
            at(row).isOf(RowField::Kind::Annotation) ? tr("annotation") : at(row).id;
        return more.isEmpty() ? at(row).name : at(row).name + " (" + more + ')';
    }

    std::vector<const NamedField*> m_entries;
};

FieldChooser::FieldChooser(Takes takes, QString noField)
    : m_takes(takes),
      m_noField{std::nullopt, std::move(noField)},
      m_popup(new QFrame(this, Qt::Popup)),
      m_search(new QLineEdit),
      m_matches(new Matches(this)),
      m_list(setUpList(new QTableView, "fields", tr("Fields"), m_matches)) {
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(10);
    addItem(m_noField.name);

    m_search->setPlaceholderText(tr("Search"));
    m_search->installEventFilter(this);
    m_list->setSelectionMode(QAbstractItemView::SingleSelection);
    m_list->setMinimumHeight(0);
    m_list->horizontalHeader()->hide();
    m_popup->setFrameShape(QFrame::StyledPanel);
    m_popup->setAttribute(Qt::WA_NoMouseReplay);
    m_popup->setLayout(vBox({m_search, m_list}, 4, {4, 4, 4, 4}));

    connect(m_search, &QLineEdit::textChanged, this, &FieldChooser::search);
    connect(m_list, &QAbstractItemView::clicked, this, &FieldChooser::choose);
    setFields(std::make_shared<std::vector<NamedField>>());
}

void FieldChooser::setFields(std::shared_ptr<const std::vector<NamedField>> fields) {
    m_popup->hide();
    m_matches->set({});
    m_fields = std::move(fields);
    setEnabled(!m_fields->empty());
    setField(std::nullopt);
}

void FieldChooser::setField(std::optional<RowField> field) {
    const auto entry = std::ranges::find(*m_fields, field, &NamedField::field);
    const NamedField& chosen = entry == m_fields->end() ? m_noField : *entry;
    m_field = chosen.field;
    setItemText(0, m_field || m_standIn.isEmpty() ? chosen.name : m_standIn);
    updateGeometry();
}

void FieldChooser::setStandIn(const QString& name) {
    m_standIn = name;
    setField(m_field);
}

QSize FieldChooser::sizeHint() const {
    QStyleOptionComboBox option;
    initStyleOption(&option);
    const QFontMetrics metrics = fontMetrics();
    const int name = std::min(metrics.horizontalAdvance(currentText()), 16 * metrics.height());
    return style()
        ->sizeFromContents(QStyle::CT_ComboBox, &option, {name + metrics.height() / 2, 0}, this)
        .expandedTo(QComboBox::sizeHint());
}

void FieldChooser::showPopup() {
    m_search->clear();
    search({});
    const int line = m_list->verticalHeader()->defaultSectionSize();
    QRect place(
        mapToGlobal(rect().bottomLeft()),
        QSize(std::max(width(), 12 * line),
              m_search->sizeHint().height() + 18 + line * std::min(m_matches->rowCount(), 14)));
    const QRect room = screen()->availableGeometry();
    place.moveRight(std::min(place.right(), room.right()));
    place.moveBottom(std::min(place.bottom(), room.bottom()));
    m_popup->setGeometry(place);
    m_popup->show();
    m_list->scrollTo(m_list->currentIndex(), QAbstractItemView::PositionAtCenter);
    m_search->setFocus();
}

void FieldChooser::hidePopup() {
    m_popup->hide();
    QComboBox::hidePopup();
}

bool FieldChooser::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QComboBox::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(),
                       plainToolTip(clipped(currentText()) + '\n' + toolTip()), this);
    return true;
}

void FieldChooser::paintEvent(QPaintEvent* /*event*/) {
    QStylePainter painter(this);
    QStyleOptionComboBox option;
    initStyleOption(&option);
    painter.drawComplexControl(QStyle::CC_ComboBox, option);
    const QRect room =
        style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
    option.currentText = fontMetrics().elidedText(currentText(), Qt::ElideMiddle, room.width() - 2);
    painter.drawControl(QStyle::CE_ComboBoxLabel, option);
}

void FieldChooser::keyPressEvent(QKeyEvent* event) {
    const QString text = event->text().trimmed();
    if (!text.isEmpty() && text.front().isPrint()) {
        showPopup();
        m_search->setText(text);
    } else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
        showPopup();
    } else {
        QComboBox::keyPressEvent(event);
    }
}

bool FieldChooser::eventFilter(QObject* watched, QEvent* event) {
    if (watched != m_search || event->type() != QEvent::KeyPress)
        return QComboBox::eventFilter(watched, event);
    switch (static_cast<QKeyEvent*>(event)->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown:
        QApplication::sendEvent(m_list, event);
        return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        choose(m_list->currentIndex());
        return true;
    default:
        return false;
    }
}

void FieldChooser::search(const QString& text) {
    const QString sought = text.trimmed();
    // The very name comes first, then it in another case, then names that begin with it.
    // Those that only have an id which begins with it come last.
    std::array<std::vector<const NamedField*>, 5> ranks;
    const auto consider = [&](const NamedField& entry) {
        const qsizetype at = entry.name.indexOf(sought, 0, Qt::CaseInsensitive);
        if ((m_takes == Takes::Axes && !entry.suitsAxis) ||
            (m_takes == Takes::Columns && !entry.isOf(RowField::Kind::Column)))
            return;
        if (at < 0) {
            if (entry.id.startsWith(sought, Qt::CaseInsensitive))
                ranks[entry.id.size() == sought.size() ? 1 : 4].push_back(&entry);
            return;
        }
        const bool isWhole = entry.name.size() == sought.size();
        ranks[entry.name == sought ? 0 : isWhole ? 1 : at == 0 ? 2 : 3].push_back(&entry);
    };
    if (!m_noField.name.isEmpty())
        consider(m_noField);
    std::ranges::for_each(*m_fields, consider);

    std::vector<const NamedField*> entries;
    for (const auto& rank : ranks)
        entries.insert(entries.end(), rank.begin(), rank.end());
    const auto chosen = std::ranges::find(entries, m_field, &NamedField::field);
    const int row = sought.isEmpty() && chosen != entries.end() ? int(chosen - entries.begin()) : 0;
    m_matches->set(std::move(entries));
    m_list->setCurrentIndex(m_matches->index(row, 0));
}

void FieldChooser::choose(const QModelIndex& index) {
    if (!index.isValid())
        return;
    setField(m_matches->at(index.row()).field);
    hidePopup();
    emit activated(0);
}

} // namespace lloydscope
