#include "widgets/panels/Banner.h"

#include "widgets/PlainText.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QToolButton>

namespace lloydscope {

Banner::Banner() : m_label(plainLabel()) {
    setObjectName("banner");
    setStyleSheet("#banner { background: #fdeceb; border-bottom: 1px solid #e5aca6; }"
                  "QLabel, QToolButton { color: #7d1d14; }");
    m_label->setWordWrap(true);

    auto* copy = new QToolButton;
    copy->setText(tr("Copy"));
    auto* close = new QToolButton;
    close->setObjectName("dismiss");
    close->setText(tr("Dismiss"));
    connect(copy, &QToolButton::clicked, this,
            [this] { QApplication::clipboard()->setText(m_message); });
    connect(close, &QToolButton::clicked, this, &Banner::dismiss);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 7, 14, 7);
    layout->addWidget(m_label, 1);
    layout->addWidget(copy);
    layout->addWidget(close);
    hide();
}

void Banner::showMessage(const QString& message) {
    m_message = message;
    constexpr int mostLetters = 1000;
    m_label->setText(
        breakable(message.size() > mostLetters ? message.left(mostLetters) + "…" : message));
    setVisible(!message.isEmpty());
}

void Banner::dismiss() {
    showMessage({});
}

} // namespace lloydscope
