#include "widgets/Question.h"

#include "widgets/PlainText.h"

#include <QBoxLayout>
#include <QDialog>
#include <QPushButton>

#include <ranges>

namespace lloydscope {

void askQuestion(QWidget* window, const QString& question, const QString& detail,
                 const std::vector<Answer>& answers) {
    auto* box = new QDialog(window);
    box->setObjectName("question");
    box->setWindowTitle("Lloydscope");
    box->setAttribute(Qt::WA_DeleteOnClose);
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(8);
    buttons->addStretch();
    auto* cancel = new QPushButton(QObject::tr("Cancel"));
    cancel->setObjectName("cancelQuestion");
    QObject::connect(cancel, &QPushButton::clicked, box, &QDialog::reject);
    buttons->addWidget(cancel);
    QPushButton* button = cancel;
    for (const Answer& answer : std::views::reverse(answers)) {
        button = new QPushButton(answer.text);
        button->setObjectName(answer.name);
        QObject::connect(button, &QPushButton::clicked, box, [box, act = answer.act] {
            box->accept();
            act();
        });
        buttons->addWidget(button);
    }

    QLabel* heading = paragraph(breakable(clipped(question)), "strong");
    QLabel* text = paragraph(breakable(clipped(detail)));
    heading->setMinimumWidth(24 * box->fontMetrics().height());
    text->setObjectName("questionDetail");
    auto* layout = new QVBoxLayout(box);
    layout->setContentsMargins(20, 18, 20, 16);
    layout->addWidget(heading);
    layout->addWidget(text);
    layout->addSpacing(12);
    layout->addLayout(buttons);
    button->setProperty("role", "primary");
    button->setDefault(true);
    button->setFocus();
    box->open();
}

} // namespace lloydscope
