#include "widgets/panels/Banner.h"

#include "widgets/PlainText.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QToolButton>

namespace lloydscope {

Banner::Banner(Tone tone) : m_label(paragraph()) {
    const bool isError = tone == Tone::Error;
    setObjectName(isError ? "banner" : "warnings");
    setStyleSheet(isError ? "#banner { background: #fdeceb; border-bottom: 1px solid #e5aca6; }"
                            "QLabel, QToolButton { color: #7d1d14; }"
                          : "#warnings { background: #fdf6e3; border-bottom: 1px solid #e9dcb4; }"
                            "QLabel, QToolButton { color: #5c4400; }");

    auto* copy = new QToolButton;
    copy->setText(tr("Copy"));
    auto* close = new QToolButton;
    close->setObjectName(isError ? "dismiss" : "dismissWarnings");
    close->setText(tr("Dismiss"));
    connect(copy, &QToolButton::clicked, this,
            [this] { QApplication::clipboard()->setText(m_message); });
    connect(close, &QToolButton::clicked, this, &Banner::dismiss);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 5, 14, 5);
    layout->addWidget(m_label, 1);
    layout->addWidget(copy);
    layout->addWidget(close);
    hide();
}

void Banner::showMessage(const QString& message) {
    m_message = message;
    m_label->setText(breakable(clipped(message)));
    setVisible(!message.isEmpty());
}

void Banner::dismiss() {
    showMessage({});
}

} // namespace lloydscope
