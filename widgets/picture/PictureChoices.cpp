#include "widgets/picture/PictureChoices.h"

#include "core/raster/Composite.h"
#include "widgets/Controls.h"
#include "widgets/Texts.h"
#include "widgets/picture/FieldChooser.h"

#include <QSlider>
#include <QStandardItemModel>

#include <algorithm>

namespace lloydscope {
namespace {

using Kind = ViewChoice::Kind;

constexpr int embeddingRole = Qt::UserRole + 1;

QHBoxLayout* rowIn(QWidget* bar) {
    QHBoxLayout* row = hBox({}, 5);
    bar->setLayout(row);
    return row;
}

void addControl(QHBoxLayout* row, const QString& caption, QWidget* control, const char* name,
                const QString& help) {
    if (row->count() > 0)
        row->addSpacing(7);
    named(control, name, caption, help);
    // A click leaves the focus where it is, and so the arrow keys still step.
    control->setFocusPolicy(Qt::TabFocus);
    row->addWidget(plainLabel(caption, "faint"));
    row->addWidget(control, 1);
}

bool suitsAxis(const SourceInfo& source, RowField field) {
    return !field.isOfRun() && !field.imageMode() && !holdsText(source, field);
}

/// Two numeric fields, clustered columns before all others; fewer if there are not two.
std::vector<RowField> firstAxes(const PictureChoices::Offer& offer) {
    std::vector<RowField> fields = offer.fields;
    std::erase_if(fields, [&](RowField field) { return !suitsAxis(*offer.source, field); });
    const std::vector<std::int32_t>& clustered = offer.info->preparation.columns;
    const bool takesAll = clustered.empty() || offer.source->dataset != offer.info->source.dataset;
    std::ranges::stable_partition(fields, [&](RowField field) {
        return field.kind == RowField::Kind::Column &&
               (takesAll || std::ranges::binary_search(clustered, field.index));
    });
    fields.resize(std::min<std::size_t>(fields.size(), 2));
    return fields;
}

} // namespace

PictureChoices::PictureChoices(QWidget* parent)
    : QObject(parent),
      m_mainBar(new QWidget(parent)),
      m_detailBar(new QWidget(parent)),
      m_axesBar(new QWidget),
      m_bandBar(new QWidget),
      m_planeBar(new QWidget),
      m_show(new QComboBox),
      m_colour(new FieldChooser(FieldChooser::Takes::Anything, tr("Cluster"))),
      m_usualBands(linkButton("usualBands", {})),
      m_plane(new QSlider(Qt::Horizontal)),
      m_planeName(new ElidedLabel("")) {
    m_show->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_show->setMinimumContentsLength(8);
    m_show->setMinimumHeight(m_colour->sizeHint().height());
    QHBoxLayout* main = rowIn(m_mainBar);
    addControl(main, tr("Show"), m_show, "show", tr("What the axes are"));
    addControl(main, tr("Colour"), m_colour, "colour",
               tr("The clusters, the image, an annotation or any column of the source"));

    main->setStretchFactor(m_show, 0);

    QHBoxLayout* axes = rowIn(m_axesBar);
    const std::array names{"axisX", "axisY", "axisZ"};
    for (int axis = 0; axis < 3; ++axis) {
        m_axes[axis] = new FieldChooser(FieldChooser::Takes::Axes, axis == 2 ? tr("None") : "");
        addControl(axes, QChar('X' + axis), m_axes[axis], names[axis],
                   tr("Any column or numeric annotation, clustered or not"));
        connect(m_axes[axis], &QComboBox::activated, this, &PictureChoices::viewChosen);
    }
    makeBandBar();
    QHBoxLayout* planes = rowIn(m_planeBar);
    addControl(planes, tr("Plane"), m_plane, "plane", tr("Which of the grid's images is shown"));
    planes->addWidget(named(m_planeName, "planeName"), 1);
    m_detailBar->setLayout(vBox({m_axesBar, m_bandBar, m_planeBar}, 5, {14, 4, 14, 2}));

    // Only a pixel grid can be coloured by its image, so each of the two choices sees to the other.
    connect(m_show, &QComboBox::activated, this, [this] {
        if (isImageWithoutGrid()) {
            setColour(std::nullopt);
            emit colourChosen();
        }
        showDetails();
        emit viewChosen();
    });
    connect(m_colour, &QComboBox::activated, this, [this] {
        if (isImageWithoutGrid()) {
            m_show->setCurrentIndex(m_show->findData(int(Kind::Grid)));
            showDetails();
            emit viewChosen();
        }
        emit colourChosen();
    });
    connect(m_plane, &QSlider::valueChanged, this, [this](int plane) {
        showDetails();
        emit planeChosen(plane);
    });
    offer({});
}

void PictureChoices::offer(const Offer& offer) {
    const auto fields = std::make_shared<std::vector<NamedField>>();
    m_show->clear();
    const auto add = [this](const QString& name, Kind kind, const QString& help) {
        m_show->addItem(name, int(kind));
        m_show->setItemData(m_show->count() - 1, plainToolTip(help), Qt::ToolTipRole);
    };
    const int columns = offer.info ? offer.info->columns() : 0;
    if (columns > 3)
        add(tr("PCA"), Kind::Projection, tr("The directions in which the rows vary most"));
    else
        add(tr("As clustered"), Kind::Projection, tr("The columns of the matrix"));
    if (offer.hasMap)
        add(tr("Map"), Kind::Map, mapHelp());
    std::vector<RowField> axes;
    if (offer.info) {
        for (const RowField field : offer.fields) {
            const bool hasId =
                field.kind == RowField::Kind::Column && !offer.source->columnIds.empty();
            fields->push_back(
                {field, QString::fromStdString(fieldName(*offer.source, field)),
                 suitsAxis(*offer.source, field),
                 hasId ? QString::fromStdString(offer.source->columnIds[field.index]) : QString()});
        }
        if (columns >= 3 && !offer.fields.empty())
            add(tr("Separation"), Kind::Separation,
                tr("The directions in which the centroids lie farthest apart"));
        for (const std::string& embedding : offer.embeddings) {
            const QString path = QString::fromStdString(embedding);
            add(path.section('/', -1), Kind::Embedding, path);
            m_show->setItemData(m_show->count() - 1, path, embeddingRole);
        }
        axes = firstAxes(offer);
        if (axes.size() == 2)
            add(tr("Columns"), Kind::Fields, tr("Any two or three columns"));
        if (!offer.info->source.grid().empty())
            add(tr("Pixel grid"), Kind::Grid, tr("The cube as an image"));
    }
    m_show->setEnabled(m_show->count() > 1);
    m_colour->setFields(fields);
    for (FieldChooser* axis : m_axes)
        axis->setFields(fields);
    for (FieldChooser* band : m_bandChoosers)
        band->setFields(fields);
    m_chosenBands.reset();
    m_offersBands = offer.source && offer.source->columns > 1 && !hasNamedChannels(*offer.source);
    const bool hasTrueColour = offer.source && trueColourBands(*offer.source);
    m_usualBands->setText(hasTrueColour ? tr("True colour") : tr("Automatic"));
    m_usualBands->setToolTip(hasTrueColour
                                 ? tr("Take the bands that the eye sees as red, green and blue")
                                 : tr("Take the three bands that tell most about the pixels"));
    setView({Kind::Projection, axes});
    setHasRun(m_hasRun);
}

void PictureChoices::setHasRun(bool hasRun) {
    m_hasRun = hasRun;
    if (const int entry = m_show->findData(int(Kind::Separation)); entry >= 0)
        static_cast<QStandardItemModel*>(m_show->model())->item(entry)->setEnabled(hasRun);
}

void PictureChoices::setGrid(std::shared_ptr<const PixelGrid> grid) {
    m_grid = std::move(grid);
    const QSignalBlocker quiet(m_plane);
    m_plane->setValue(0);
    m_plane->setMaximum(m_grid ? int(std::min<std::int64_t>(m_grid->planes() - 1, INT_MAX)) : 0);
    showDetails();
}

void PictureChoices::showImage(const Composite* composite) {
    m_shownBands = composite ? std::optional(composite->bands()) : std::nullopt;
    m_colour->setStandIn(
        composite ? QString::fromStdString(fieldName({}, imageField(ImageMode::Plain))) : "");
    showDetails();
}

void PictureChoices::setPlane(std::int64_t plane) {
    m_plane->setValue(int(std::min<std::int64_t>(plane, m_plane->maximum())));
}

ViewChoice PictureChoices::view() const {
    ViewChoice choice{Kind(m_show->currentData().toInt())};
    choice.embedding = m_show->currentData(embeddingRole).toString().toStdString();
    for (const FieldChooser* axis : m_axes) {
        if (const auto field = axis->field(); field && choice.kind == Kind::Fields)
            choice.axes.push_back(*field);
    }
    if (choice.kind == Kind::Grid && m_chosenBands) {
        for (const std::int32_t band : *m_chosenBands)
            choice.axes.push_back({RowField::Kind::Column, band});
    }
    return choice;
}

void PictureChoices::setView(const ViewChoice& choice) {
    const int entry =
        choice.kind == Kind::Embedding
            ? m_show->findData(QString::fromStdString(choice.embedding), embeddingRole)
            : m_show->findData(int(choice.kind));
    m_show->setCurrentIndex(std::max(0, entry));
    const std::vector<RowField>& axes = choice.axes;
    if (choice.kind == Kind::Grid) {
        m_chosenBands.reset();
        if (std::ranges::count(axes, RowField::Kind::Column, &RowField::kind) == 3)
            m_chosenBands = {axes[0].index, axes[1].index, axes[2].index};
    } else if (!axes.empty()) {
        for (std::size_t axis = 0; axis < m_axes.size(); ++axis)
            m_axes[axis]->setField(axis < axes.size() ? std::optional(axes[axis]) : std::nullopt);
    }
    showDetails();
}

std::optional<RowField> PictureChoices::colour() const {
    return m_colour->field();
}

void PictureChoices::setColour(std::optional<RowField> field) {
    m_colour->setField(field);
}

void PictureChoices::makeBandBar() {
    const auto choose = [this](const std::optional<Bands>& bands) {
        m_chosenBands = bands;
        m_usualBands->setEnabled(bands.has_value());
        emit bandsChosen();
    };
    QHBoxLayout* row = rowIn(m_bandBar);
    const std::array names{"bandRed", "bandGreen", "bandBlue"};
    const std::array captions{tr("Red"), tr("Green"), tr("Blue")};
    for (int colour = 0; colour < 3; ++colour) {
        auto* chooser = m_bandChoosers[colour] = new FieldChooser(FieldChooser::Takes::Columns, {});
        chooser->setMinimumContentsLength(6);
        addControl(row, captions[colour], chooser, names[colour],
                   tr("Any band of the source, clustered or not"));
        row->setStretchFactor(chooser, 0);
        connect(chooser, &QComboBox::activated, this, [this, choose] {
            Bands bands{};
            std::ranges::transform(m_bandChoosers, bands.begin(), [](const FieldChooser* band) {
                return band->field().value_or(RowField()).index;
            });
            choose(bands);
        });
    }
    row->addSpacing(7);
    row->addWidget(m_usualBands);
    row->addStretch();
    connect(m_usualBands, &QPushButton::clicked, this, [choose] { choose(std::nullopt); });
}

bool PictureChoices::isImageWithoutGrid() const {
    return colour().value_or(RowField()).imageMode() && view().kind != Kind::Grid;
}

void PictureChoices::showDetails() {
    const bool hasAxes = view().kind == Kind::Fields;
    const bool hasPlanes = !hasAxes && m_grid && m_grid->planes() > 1;
    const bool hasBands = view().kind == Kind::Grid && m_offersBands && m_shownBands;
    for (int colour = 0; m_shownBands && colour < 3; ++colour)
        m_bandChoosers[colour]->setField(RowField{RowField::Kind::Column, (*m_shownBands)[colour]});
    m_usualBands->setEnabled(m_chosenBands.has_value());
    m_axesBar->setVisible(hasAxes);
    m_bandBar->setVisible(hasBands);
    m_planeBar->setVisible(hasPlanes);
    m_detailBar->setVisible(hasAxes || hasBands || hasPlanes);
    if (hasPlanes)
        m_planeName->setText(QString::fromStdString(m_grid->planeName(m_plane->value())));
}

} // namespace lloydscope
