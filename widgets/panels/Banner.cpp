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
