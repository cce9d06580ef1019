#include "widgets/panels/Banner.h"

#include "widgets/PlainText.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QPushButton>
#include <QToolButton>

namespace lloydscope {

Banner::Banner(Tone tone) : m_label(paragraph()), m_offers(new QWidget) {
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

    auto* offers = new QHBoxLayout(m_offers);
    offers->setContentsMargins(0, 0, 0, 4);
    offers->addWidget(plainLabel(tr("Read it as:")));
    offers->addStretch();
    m_offers->hide();
    auto* text = new QVBoxLayout;
    text->addWidget(m_label);
    text->addWidget(m_offers);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 5, 14, 5);
    layout->addLayout(text, 1);
    layout->addWidget(copy);
    layout->addWidget(close);
    hide();
}

void Banner::showMessage(const QString& message) {
    m_message = message;
    m_label->setText(breakable(clipped(message)));
    setVisible(!message.isEmpty());
    m_offers->hide();
    for (QPushButton* button : m_offers->findChildren<QPushButton*>()) {
        // One of them may be in the middle of its click.
        button->setParent(nullptr);
        button->deleteLater();
    }
}

void Banner::offer(const QString& label, const QString& toolTip,
                   const std::function<void()>& take) {
    auto* button = new QPushButton(label);
    button->setObjectName(label);
    button->setToolTip(toolTip);
    connect(button, &QPushButton::clicked, this, [this, take] {
        dismiss();
        take();
    });
    auto* row = static_cast<QHBoxLayout*>(m_offers->layout());
    row->insertWidget(row->count() - 1, button);
    m_offers->show();
}

void Banner::dismiss() {
    showMessage({});
}

} // namespace lloydscope
