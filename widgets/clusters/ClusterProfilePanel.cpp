#include "widgets/clusters/ClusterProfilePanel.h"

#include "core/raster/PixelGrid.h"
#include "widgets/Controls.h"
#include "widgets/Tables.h"
#include "widgets/Texts.h"
#include "widgets/Theme.h"
#include "widgets/clusters/RowViews.h"

#include <QFrame>
#include <QLineEdit>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lloydscope {
namespace {

/// Down to the third digit of the column's spread, however large its offset is.
QString meanText(double mean, double deviation) {
    if (!std::isfinite(mean))
        return "–";
    if (!(deviation > 0 && std::isfinite(deviation)))
        return QString::number(mean, 'g', 7);
    const double decade = std::floor(std::log10(deviation));
    if (decade >= -3 && decade <= 5 && std::abs(mean) < 1e15) {
        const int decimals = std::clamp(2 - int(decade), 0, 5);
        const bool roundsToZero = std::abs(mean) < 0.5 * std::pow(10, -decimals);
        return QString::number(roundsToZero ? 0 : mean, 'f', decimals);
    }
    const double digits = std::floor(std::log10(std::abs(mean))) - decade + 3;
    return QString::number(mean, 'g', int(std::clamp(digits, 2.0, 16.0)));
}

QString valuesCaption(const ClusterProfile& profile) {
    return QObject::tr("Values %1").arg(describeValues(profile.steps).c_str());
}

/// "Mean of cluster 3: 1.25", and the same for all rows, on two lines.
QString describeMeans(const ClusterProfile& profile, int column) {
    const QString subject = profile.cluster == ClusterProfile::selection
                                ? QObject::tr("the selection")
                                : QObject::tr("cluster %1").arg(profile.cluster);
    return QObject::tr("Mean of %1: %2\nMean of all rows: %3")
        .arg(subject, meanText(profile.means[column], profile.deviation[column]),
             meanText(profile.overall[column], profile.deviation[column]));
}

/// Lays a bar under each row, from the middle of the table, which stands for the overall mean.
class DifferenceDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyleOptionViewItem text = option;
        text.rect.adjust(0, 0, 0, -4);
        QStyledItemDelegate::paint(painter, text, index);

        const int middle = static_cast<const QTableView*>(option.widget)->viewport()->width() / 2;
        const double length = (middle - 4) * index.data(TableModel::barRole).toDouble();
        const int top = option.rect.bottom() - 4;
        const auto fill = [&](const QRectF& shape, const QColor& colour) {
            painter->fillRect(shape.normalized() & QRectF(option.rect), colour);
        };
        fill(QRectF(4, top + 1, 2 * middle - 8, 1), theme::now().grid);
        fill(QRectF(middle, top, length, 3), index.data(TableModel::barColourRole).value<QColor>());
        fill(QRectF(middle, top - 1, 1, 5), theme::now().faintInk);
    }
};

} // namespace

/// One row for each source column. Columns of unlike units compare by their bars, which show how
/// many standard deviations the cluster lies from the mean of all rows.
class ClusterProfilePanel::Model : public TableModel {
public:
    explicit Model(QObject* parent) : TableModel(parent) {}

    const ClusterProfile& profile() const { return m_profile; }
    int sourceColumn(int row) const { return m_order[row]; }
    bool hasManyColumns() const { return m_names.size() > 24; }
    /// Whether the rows go by falling Welch's t, and not in the source's order.
    bool isRanked() const { return m_isRanked; }

    /// Forgets the profile and the filter.
    void setNames(QStringList names) {
        m_names = std::move(names);
        m_filter.clear();
        m_isRanked = hasManyColumns();
        setProfile({});
    }

    void setProfile(ClusterProfile profile) {
        m_profile = std::move(profile);
        // A cluster that differs in nothing has short bars.
        m_largestDifference = 1;
        for (int column = 0; column < std::ssize(m_profile.means); ++column)
            m_largestDifference = std::max(m_largestDifference, std::abs(difference(column)));
        arrange();
    }

    /// Keeps the columns whose names contain `text`.
    void setFilter(const QString& text) {
        m_filter = text.trimmed();
        arrange();
    }

    void setRanked(bool isRanked) {
        m_isRanked = isRanked;
        arrange();
    }

    void setColour(const QColor& colour) {
        m_colour = colour;
        reportCells();
    }

private:
    int rows() const override { return int(m_order.size()); }
    int columns() const override { return WelchT + 1; }

    Heading heading(int column) const override {
        if (column == Name)
            return {tr("Column")};
        if (column != WelchT)
            return {column == Mean ? tr("Mean") : tr("All"), Qt::AlignRight};
        return {m_isRanked ? tr("t ↓") : tr("t"), Qt::AlignRight,
                tr("Welch's t against all other rows. Click to rank the columns by it.")};
    }

    Cell cell(int row, int column) const override {
        return {.text = text(m_order[row], column),
                .ink = column == Overall ? theme::now().faintInk : theme::now().ink,
                .bar = {difference(m_order[row]) / m_largestDifference, m_colour}};
    }

    QString toolTip(int row, int /*column*/) const override {
        const int source = m_order[row];
        QStringList lines{m_names[source], describeMeans(m_profile, source)};
        if (difference(source) != 0)
            lines << tr("Bar: %1 standard deviations").arg(difference(source), 0, 'f', 2);
        if (m_profile.isExempt(source))
            lines << tr("Values as in the source, since some have no logarithm");
        return lines.join('\n');
    }

    QString text(int source, int column) const {
        if (column == Name)
            return m_profile.isExempt(source) ? "* " + m_names[source] : m_names[source];
        if (const double t = m_profile.t[source]; column == WelchT)
            return std::abs(t) < 100 ? QString::number(t, 'f', 1) : roughNumber(t);
        return meanText((column == Mean ? m_profile.means : m_profile.overall)[source],
                        m_profile.deviation[source]);
    }

    /// In standard deviations; 0 where that is not defined.
    double difference(int source) const {
        const double deviations =
            (m_profile.means[source] - m_profile.overall[source]) / m_profile.deviation[source];
        return std::isfinite(deviations) ? deviations : 0;
    }

    void arrange() {
        std::vector<int> order = m_profile.markers();
        if (!m_isRanked)
            std::iota(order.begin(), order.end(), 0);
        std::erase_if(order, [this](int source) {
            return !m_names[source].contains(m_filter, Qt::CaseInsensitive);
        });
        // Without a reset, a view stays scrolled to where it is while the iterations go by.
        const bool resizes = order.size() != m_order.size();
        if (resizes)
            beginResetModel();
        m_order = std::move(order);
        if (resizes)
            endResetModel();
        else
            reportCells();
        // Last, since a header answers by reading cells.
        emit headerDataChanged(Qt::Horizontal, WelchT, WelchT);
    }

    QStringList m_names;
    QString m_filter;
    bool m_isRanked = false;
    ClusterProfile m_profile;
    QColor m_colour;
    double m_largestDifference = 1;
    std::vector<int> m_order;
};

ClusterProfilePanel::ClusterProfilePanel()
    : m_model(new Model(this)),
      m_state(named(new ElidedLabel("faint"), "profileState")),
      m_values(named(paragraph({}, "faint"), "profileValues")),
      m_filter(named(new QLineEdit, "profileFilter")),
      m_table(setUpList(new QTableView, "profile", tr("Profile of the chosen cluster"), m_model)),
      m_spectrum(new ChartView("spectrum", tr("Mean spectrum of the chosen cluster"))),
      m_spectrumFrame(new QFrame),
      m_image(named(plainLabel(), "meanImage", {}, tr("The mean, as an image"))) {
    m_filter->setClearButtonEnabled(true);
    m_table->setItemDelegate(new DifferenceDelegate(this));
    m_table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_table->horizontalHeader()->setSectionsClickable(true);
    stretchColumn(m_table, Name, QHeaderView::ResizeToContents);
    m_spectrum->setMinimumHeight(8 * fontMetrics().height());
    m_spectrum->setToolTips(
        [this](int channel) { return describeChannel(m_channels.all[channel]); });
    m_spectrumFrame->setProperty("role", "framed");
    m_spectrumFrame->setLayout(vBox({m_spectrum}));
    QLayout* top = hBox({m_image, {vBox({m_state, m_values, m_filter}), 1}});
    setLayout(vBox({top, {m_spectrumFrame, 3}, {m_table, 1}}, 4));

    connect(m_table->horizontalHeader(), &QHeaderView::sectionClicked, this,
            [this](int section) { m_model->setRanked(section == WelchT); });
    connect(m_filter, &QLineEdit::textChanged, m_model, &Model::setFilter);
    connect(m_table, &QAbstractItemView::clicked, this, [this](const QModelIndex& index) {
        emit columnChosen(m_model->sourceColumn(index.row()));
    });
    setColumns({}, {}, {});
}

void ClusterProfilePanel::setColumns(const SourceInfo& source,
                                     std::span<const std::int32_t> clustered,
                                     const std::optional<ImageShape>& shape) {
    m_shape = shape;
    m_channels = !shape && isSpectrum(source) ? Channels(source, clustered) : Channels();
    QStringList names;
    for (int column = 0; column < source.columns; ++column)
        names << QString::fromStdString(source.columnName(column));
    m_model->setNames(std::move(names));
    m_filter->clear();
    m_filter->setPlaceholderText(tr("Search %1").arg(countText(source.columns, "column")));
    m_filter->setVisible(m_model->hasManyColumns() && m_channels.all.empty());
    m_spectrum->setChart({});
    m_spectrumFrame->setVisible(!m_channels.all.empty());
    m_image->setVisible(shape.has_value());
    emit profileChanged();
}

void ClusterProfilePanel::setKey(const ClusterKey& key) {
    m_key = key;
    showColour();
}

const ClusterProfile& ClusterProfilePanel::profile() const {
    return m_model->profile();
}

const ChartView* ClusterProfilePanel::spectrum() const {
    return m_spectrum->chart().isEmpty() ? nullptr : m_spectrum;
}

void ClusterProfilePanel::setReading() {
    m_state->setText(tr("Reading…"));
    m_isReading = true;
    emit profileChanged();
}

void ClusterProfilePanel::setProfile(ClusterProfile profile) {
    const QString subject =
        profile.cluster == ClusterProfile::selection ? tr("The selection")
        : profile.pass > 0
            ? tr("Cluster %1, pass %2").arg(profile.cluster).arg(profile.pass)
            : tr("Cluster %1, iteration %2").arg(profile.cluster).arg(profile.iteration);
    m_state->setText(m_isWeighted ? tr("%1, unweighted").arg(subject) : subject);
    QString values = valuesCaption(profile);
    if (!profile.exempt.empty())
        values += tr("; * %1").arg(describeValues({}).c_str());
    m_values->setText(profile.means.empty() ? QString() : values);
    if (m_model->isRanked() && profile.cluster != m_model->profile().cluster)
        m_table->scrollToTop();
    if (m_shape)
        m_image->setPixmap(rowImage(profile.means, *m_shape, 64));
    m_model->setProfile(std::move(profile));
    m_isReading = false;
    showColour();
    emit profileChanged();
}

void ClusterProfilePanel::clear() {
    if (!profile().means.empty())
        setProfile({});
    m_state->clear();
}

void ClusterProfilePanel::showColour() {
    const int cluster = profile().cluster;
    const QColor colour =
        cluster == ClusterProfile::selection ? theme::now().accent : m_key.colour(cluster);
    m_model->setColour(colour);
    if (!m_channels.all.empty())
        m_spectrum->setChart(profile().means.empty() ? Chart() : spectrumIn(colour));
}

/// Columns that were not clustered lie on grey, and do not count for the y range.
Chart ClusterProfilePanel::spectrumIn(const QColor& colour) const {
    const ClusterProfile& shown = profile();
    Chart chart{.title = tr("Spectrum"),
                .xName = QString::fromStdString(axisHeading(m_channels.axis, "column")),
                .yName = tr("Mean"),
                .isXWhole = m_channels.axis.values.empty(),
                .xRange =
                    Chart::Range{m_channels.all.front().position, m_channels.all.back().position},
                .hasKeyAbove = true,
                .namesXOnScreen = true,
                .note = valuesCaption(shown)};
    const auto add = [&](const std::vector<double>& means, Chart::Series series) {
        for (const auto& [column, position, isClustered] : m_channels.all) {
            // Values in other units have no place on these curves.
            const double mean = shown.isExempt(column) ? std::nan("") : means[column];
            series.points.emplace_back(position, mean);
            if (isClustered && std::isfinite(mean)) {
                const auto [low, high] = chart.yRange.value_or(Chart::Range{mean, mean});
                chart.yRange = {std::min(low, mean), std::max(high, mean)};
            }
        }
        chart.series.push_back(std::move(series));
    };
    const bool isSelection = shown.cluster == ClusterProfile::selection;
    add(shown.means,
        {{}, colour, isSelection ? tr("Selection") : tr("Cluster %1").arg(shown.cluster)});
    add(shown.overall, {{}, &theme::Colours::faintInk, tr("All rows"), true});

    for (const auto& [from, to] : m_channels.stretchesLeftOut())
        chart.shaded.push_back({from, to});
    return chart;
}

QString ClusterProfilePanel::describeChannel(const Channels::Channel& channel) const {
    return QString("%1 %2\n%3%4")
        .arg(QString::number(channel.position, 'g', 7),
             QString::fromStdString(m_channels.axis.values.empty() ? "" : m_channels.axis.unit),
             describeMeans(profile(), channel.column),
             channel.isClustered ? QString() : tr("\nNot clustered"));
}

} // namespace lloydscope
