#include "widgets/figures/FigureDialog.h"

#include "widgets/Controls.h"
#include "widgets/Dialogs.h"
#include "widgets/Tables.h"

#include <QCheckBox>
#include <QColorDialog>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>

namespace lloydscope {

class FigureDialog::Categories : public TableModel {
public:
    explicit Categories(QObject* parent)
        : TableModel(parent, {{tr("Name"), Qt::AlignLeft, tr("Click a name to change it")},
                              {tr("Colour"), Qt::AlignLeft, tr("Click a colour to change it")}}) {}

    const QList<FigureStyle::Category>& all() const { return m_all; }

    void setAll(const QList<FigureStyle::Category>& all) {
        beginResetModel();
        m_all = all;
        endResetModel();
    }

    void set(int row, const FigureStyle::Category& category) {
        m_all[row] = category;
        reportCells();
    }

private:
    int rows() const override { return int(m_all.size()); }

    Cell cell(int row, int column) const override {
        const auto& [name, colour] = m_all[row];
        if (column == 1)
            return {colour.name(), {}, colour};
        return {name.isEmpty() ? QString::number(row) : name};
    }

    std::optional<QString> editableName(int row) const override { return m_all[row].name; }

    QList<FigureStyle::Category> m_all;
};

FigureDialog::FigureDialog(QList<Offer> offers, QWidget* parent)
    : QDialog(parent),
      m_offers(std::move(offers)),
      m_form(new QFormLayout),
      m_figure(named(new QComboBox, "figure")),
      m_format(named(new QComboBox, "figureFormat")),
      m_medium(named(new QComboBox, "figureMedium")),
      m_width(named(new QSpinBox, "figureWidth")),
      m_height(named(new QSpinBox, "figureHeight")),
      m_resolution(named(new QSpinBox, "figureResolution")),
      m_dots(named(new QSpinBox, "figureDots")),
      m_labels(named(new QComboBox, "figureLabels")),
      m_steps(named(new QCheckBox(tr("&Trails and moves")), "figureSteps")),
      m_title(named(new QLineEdit, "figureLegend")),
      m_categories(new Categories(this)),
      m_list(setUpList(new QTableView, "figureCategories", tr("Names and colours"), m_categories)),
      m_preview(named(new QLabel, "figurePreview", tr("Preview"))) {
    setWindowTitle(tr("Export a Figure"));
    addSizeRows();
    addStyleRows();
    m_preview->setFixedSize(34 * fontMetrics().height(), 26 * fontMetrics().height());
    m_preview->setAlignment(Qt::AlignCenter);
    QWidget* buttons =
        dialogButtons(this, pushButton("exportThisFigure", tr("Export…"), "primary"));
    setLayout(vBox({hBox({{m_form, 1}, m_preview}, 16), buttons}, -1, {16, 16, 16, 12}));

    connect(m_figure, &QComboBox::currentIndexChanged, this, &FigureDialog::showOffer);
    for (const QSpinBox* box : {m_width, m_height, m_dots})
        connect(box, &QSpinBox::valueChanged, this, &FigureDialog::changed);
    for (const Offer& offer : std::as_const(m_offers))
        m_figure->addItem(offer.name);
}

void FigureDialog::addSizeRows() {
    m_form->addRow(tr("&Figure"), m_figure);
    m_form->addRow(tr("F&ormat"), m_format);
    m_form->addRow(tr("&Size"), m_medium);
    m_form->addRow(tr("&Width"), m_width);
    m_form->addRow(tr("&Height"), m_height);
    m_form->addRow(tr("&Resolution"), m_resolution);
    m_resolution->setRange(72, 1200);
    m_resolution->setValue(600);
    m_resolution->setSuffix(tr(" dpi"));
    // With their widths in millimetres.
    m_medium->addItem(tr("A journal's column"), 85);
    m_medium->addItem(tr("Two columns"), 175);
    m_medium->addItem(tr("For a screen"), 0);
    connect(m_medium, &QComboBox::currentIndexChanged, this, &FigureDialog::proposeSize);
}

void FigureDialog::addStyleRows() {
    m_form->addRow(tr("&Dot size"), m_dots);
    m_form->addRow(tr("&Centroids"), m_labels);
    m_form->addRow("", m_steps);
    m_form->addRow(tr("&Legend"), m_title);
    m_form->addRow(m_list);
    m_dots->setRange(20, 400);
    m_dots->setSingleStep(10);
    m_dots->setSuffix(" %");
    m_labels->addItems({tr("With names"), tr("With numbers"), tr("None")});
    makeSelectable(m_list);
    stretchColumn(m_list, 0, QHeaderView::ResizeToContents);
    m_list->setMinimumSize(18 * fontMetrics().height(), 10 * fontMetrics().height());

    connect(m_labels, &QComboBox::currentIndexChanged, this, &FigureDialog::changed);
    connect(m_steps, &QCheckBox::toggled, this, &FigureDialog::changed);
    connect(m_title, &QLineEdit::textChanged, this, &FigureDialog::changed);
    connect(m_categories, &TableModel::dataChanged, this, &FigureDialog::changed);
    connect(m_categories, &TableModel::nameEdited, this, [this](int row, const QString& name) {
        m_categories->set(row, {name.simplified(), m_categories->all()[row].colour});
    });
    connect(m_list, &QTableView::clicked, this, [this](const QModelIndex& index) {
        if (index.column() == 0)
            m_list->edit(index);
        else
            askForColour(index.row());
    });
}

void FigureDialog::showOffer() {
    const Offer& offer = m_offers[figure()];
    {
        const QSignalBlocker quiet(this);
        m_format->clear();
        for (const QString& format : offer.formats)
            m_format->addItem(format.toUpper());
        // Frames, which can only be PNG, are for a film.
        m_medium->setCurrentIndex(offer.formats.size() > 1 ? 0 : m_medium->count() - 1);
        proposeSize();

        const FigureStyle::Marks marks = offer.style.marks.value_or(FigureStyle::Marks());
        m_dots->setValue(qRound(100 * marks.dotScale));
        m_labels->setCurrentIndex(int(marks.labels));
        m_steps->setChecked(marks.showsSteps);
        m_title->setText(marks.legendTitle);
        for (QWidget* control : std::initializer_list<QWidget*>{m_dots, m_labels, m_steps, m_title})
            m_form->setRowVisible(control, offer.style.marks.has_value());
        m_categories->setAll(offer.style.categories);
        m_form->setRowVisible(m_list, !offer.style.categories.empty());
    }
    emit changed();
}

void FigureDialog::proposeSize() {
    const QSize pixels = m_offers[figure()].size;
    const int width = m_medium->currentData().toInt();
    m_resolution->setEnabled(width > 0);
    for (QSpinBox* side : {m_width, m_height}) {
        side->setRange(width > 0 ? 40 : 240, width > 0 ? 300 : 8000);
        side->setSingleStep(width > 0 ? 5 : 100);
        side->setSuffix(width > 0 ? tr(" mm") : tr(" pixels"));
    }
    const QSize size = width > 0 ? pixels.scaled(width, 300, Qt::KeepAspectRatio) : pixels;
    m_width->setValue(size.width());
    m_height->setValue(size.height());
}

void FigureDialog::askForColour(int category) {
    auto* box = named(new QColorDialog(m_categories->all()[category].colour, this), "figureColour");
    box->setAttribute(Qt::WA_DeleteOnClose);
    connect(box, &QColorDialog::colorSelected, this, [this, category](const QColor& colour) {
        m_categories->set(category, {m_categories->all()[category].name, colour});
    });
    box->open();
}

int FigureDialog::figure() const {
    return m_figure->currentIndex();
}

QString FigureDialog::format() const {
    return m_format->currentText().toLower();
}

FigureSize FigureDialog::figureSize() const {
    const QSize size(m_width->value(), m_height->value());
    return m_resolution->isEnabled() ? FigureSize::printed(size, m_resolution->value())
                                     : FigureSize::magnified(size);
}

FigureStyle FigureDialog::figureStyle() const {
    FigureStyle style = m_offers[figure()].style;
    style.categories = m_categories->all();
    if (style.marks) {
        style.marks = {m_title->text(), FigureStyle::Marks::Labels(m_labels->currentIndex()),
                       m_steps->isChecked(), m_dots->value() / 100.0};
    }
    return style;
}

FigureSize FigureDialog::previewSize() const {
    const QSize logical = figureSize().logical();
    const QSize pixels =
        logical.scaled(m_preview->size() * devicePixelRatio(), Qt::KeepAspectRatio);
    return {pixels, double(pixels.width()) / logical.width()};
}

void FigureDialog::setPreview(const QByteArray& png) {
    QPixmap pixmap;
    pixmap.loadFromData(png, "PNG");
    pixmap.setDevicePixelRatio(devicePixelRatio());
    m_preview->setPixmap(pixmap);
}

} // namespace lloydscope
