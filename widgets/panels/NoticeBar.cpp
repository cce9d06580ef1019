#include "widgets/panels/NoticeBar.h"

#include "widgets/PlainText.h"

#include <QBoxLayout>
#include <QPushButton>

namespace lloydscope {

NoticeBar::NoticeBar(const char* name, const char* role) : m_label(paragraph()) {
    setProperty("role", role);
    m_label->setObjectName(name);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(14, 3, 14, 3);
    row->setSpacing(18);
    row->addWidget(m_label, 1);
    hide();
}

QPushButton* NoticeBar::addLink(const char* name, const QString& text) {
    QPushButton* link = linkButton(name, text);
    link->setFocusPolicy(Qt::TabFocus);
    layout()->addWidget(link);
    return link;
}

void NoticeBar::setText(const QString& text) {
    m_label->setText(breakable(clipped(text)));
    setVisible(!text.isEmpty());
}

} // namespace lloydscope
