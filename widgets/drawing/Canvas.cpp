#include "widgets/drawing/Canvas.h"

#include "widgets/Texts.h"
#include "widgets/drawing/CloudActor.h"

#include <QCoreApplication>
#include <QEvent>
#include <QHelpEvent>
#include <QOffscreenSurface>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <QPainter>
#include <QRegularExpression>
#include <QToolTip>
#include <QVTKOpenGLNativeWidget.h>
#include <QVTKRenderWindowAdapter.h>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkCullerCollection.h>
#include <vtkFloatArray.h>
#include <vtkIdTypeArray.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkShaderProperty.h>
#include <vtkTexture.h>
#include <vtkUniforms.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

namespace lloydscope {
namespace {

/// Cuts a disc with a soft edge out of each square point. VTK's spheres write their own depth,
/// which is slow in software, and are shaded, which would falsify the colours.
constexpr const char* discShader = R"(//VTK::Light::Impl
  float inside = radius - length(gl_PointCoord - 0.5) * side;
  if (inside < -0.4) discard;
  vec3 colour = vertexColorVSOutput.rgb;
  if (rim > 0.0) colour = mix(ink, colour, clamp(inside - halo - rim + 0.5, 0.0, 1.0));
  if (halo > 0.0) colour = mix(paper, colour, clamp(inside - halo + 0.5, 0.0, 1.0));
  gl_FragData[0] = vec4(colour, clamp(inside + 0.5, 0.0, 1.0));
)";

/// Cuts a line with soft edges out of a ribbon, whose red runs from 0 to 1 across it. OpenGL's own
/// lines are smooth only with multisampling, which would slow down every dot.
constexpr const char* ribbonShader = R"(//VTK::Light::Impl
  float inside = radius - abs(vertexColorVSOutput.r - 0.5) * side;
  if (inside < -0.5) discard;
  gl_FragData[0] = vec4(ink, strength * clamp(inside + 0.5, 0.0, 1.0));
)";

/// That of what has none. At 0 itself, rounding could put it outside the camera's range.
constexpr float frontDepth = 1e-3F;

/// Below this many device pixels a disc looks no different from a square.
constexpr double smallestDisc = 2.5;

std::array<double, 3> channels(const QColor& colour) {
    return {colour.redF(), colour.greenF(), colour.blueF()};
}

void copyColours(std::span<const QRgb> colours, unsigned char* channel) {
    for (const QRgb colour : colours) {
        *channel++ = qRed(colour);
        *channel++ = qGreen(colour);
        *channel++ = qBlue(colour);
        *channel++ = qAlpha(colour);
    }
}

/// All count as opaque, so VTK draws them in order, each over those before that are no nearer.
class Actor {
public:
    explicit Actor(vtkRenderer* renderer) {
        vtkNew<vtkPolyDataMapper> mapper;
        mapper->SetInputData(m_data);
        mapper->SetColorModeToDirectScalars();
        m_actor->SetMapper(mapper);
        m_actor->ForceOpaqueOn();
        m_actor->GetProperty()->LightingOff();
        renderer->AddActor(m_actor);
    }

    void hide() { m_actor->VisibilityOff(); }

    void show(const Dots& dots, const Drawing& drawing, double pixelRatio) {
        setPoints(dots.centres, dots.colours, dots.depths);
        m_data->SetVerts(cells(std::ssize(dots.centres)));
        const double diameter = dots.size.diameter * pixelRatio;
        const bool isDisc = diameter >= smallestDisc;
        const auto side = float(isDisc ? std::ceil(diameter) + 1 : std::round(diameter));
        m_actor->GetProperty()->SetPointSize(side);
        vtkUniforms* uniforms = useShader(isDisc ? discShader : nullptr);
        uniforms->SetUniformf("side", side);
        uniforms->SetUniformf("radius", float(diameter / 2));
        uniforms->SetUniformf("rim", float(dots.size.rim * pixelRatio));
        uniforms->SetUniformf("halo", float(dots.size.halo * pixelRatio));
        uniforms->SetUniform3f("ink", channels(drawing.colours->ink).data());
        uniforms->SetUniform3f("paper", channels(drawing.colours->paper).data());
    }

    void show(const Lines& lines, const Drawing& /*drawing*/, double pixelRatio) {
        const double side = lines.width + 2;
        Dots corners;
        for (std::size_t index = 0; index < lines.lines.size(); ++index) {
            const QLineF& line = lines.lines[index];
            if (!(line.length() > 0.02))
                continue;
            const auto [from, to] =
                lines.depths.empty() ? std::array<float, 2>() : lines.depths[index];
            // Each reaches a little beyond its ends, which closes the notch at a bend.
            const QPointF along = (line.p2() - line.p1()) / line.length() / 2;
            const QPointF aside = QPointF(along.y(), -along.x()) * side;
            corners.add(Spot{line.p1() - along - aside, from}, qRgb(0, 0, 0));
            corners.add(Spot{line.p2() + along - aside, to}, qRgb(0, 0, 0));
            corners.add(Spot{line.p2() + along + aside, to}, qRgb(255, 0, 0));
            corners.add(Spot{line.p1() - along + aside, from}, qRgb(255, 0, 0));
        }
        setPoints(corners.centres, corners.colours, corners.depths);
        m_data->SetPolys(cells(4));
        vtkUniforms* uniforms = useShader(ribbonShader);
        uniforms->SetUniformf("side", float(side * pixelRatio));
        uniforms->SetUniformf("radius", float(lines.width * pixelRatio / 2));
        uniforms->SetUniform3f("ink", channels(lines.colour).data());
        uniforms->SetUniformf("strength", lines.colour.alphaF());
    }

    void show(const Areas& areas, const Drawing& /*drawing*/, double /*pixelRatio*/) {
        Dots corners;
        for (const QPointF& corner : areas.corners | std::views::join)
            corners.add(corner, areas.colour.rgb());
        setPoints(corners.centres, corners.colours);
        m_data->SetPolys(cells(4));
    }

    void show(const QImage& image, const Drawing& drawing, double /*pixelRatio*/) {
        const QRectF all(QPointF(), drawing.size);
        setPoints(std::array{all.topLeft(), all.topRight(), all.bottomRight(), all.bottomLeft()},
                  {});
        m_data->SetPolys(cells(4));
        vtkNew<vtkFloatArray> corners;
        corners->SetNumberOfComponents(2);
        for (const auto& [across, down] : {std::pair{0, 0}, {1, 0}, {1, 1}, {0, 1}})
            corners->InsertNextTuple2(across, down);
        m_data->GetPointData()->SetTCoords(corners);
        useShader(nullptr);
        m_actor->SetTexture(m_texture);
        if (std::exchange(m_imageKey, image.cacheKey()) == image.cacheKey())
            return;
        vtkNew<vtkImageData> pixels;
        pixels->SetDimensions(image.width(), image.height(), 1);
        pixels->AllocateScalars(VTK_UNSIGNED_CHAR, 4);
        copyColours({reinterpret_cast<const QRgb*>(image.constBits()),
                     std::size_t(image.sizeInBytes()) / sizeof(QRgb)},
                    static_cast<unsigned char*>(pixels->GetScalarPointer()));
        m_texture->SetInputData(pixels);
    }

private:
    void setPoints(std::span<const QPointF> places, std::span<const QRgb> colours,
                   std::span<const float> depths = {}) {
        m_actor->SetVisibility(!places.empty());
        vtkNew<vtkFloatArray> coordinates;
        coordinates->SetNumberOfComponents(3);
        coordinates->SetNumberOfTuples(std::ssize(places));
        float* next = coordinates->GetPointer(0);
        for (std::size_t index = 0; index < places.size(); ++index) {
            *next++ = float(places[index].x());
            *next++ = float(-places[index].y());
            *next++ = -std::max(depths.empty() ? 0 : depths[index], frontDepth);
        }
        vtkNew<vtkPoints> points;
        points->SetData(coordinates);
        m_data->Initialize();
        m_data->SetPoints(points);
        if (colours.empty())
            return;
        vtkNew<vtkUnsignedCharArray> scalars;
        scalars->SetNumberOfComponents(4);
        scalars->SetNumberOfTuples(std::ssize(colours));
        copyColours(colours, scalars->GetPointer(0));
        m_data->GetPointData()->SetScalars(scalars);
    }

    /// All points in order, `perCell` to a cell.
    vtkSmartPointer<vtkCellArray> cells(vtkIdType perCell) const {
        auto cellArray = vtkSmartPointer<vtkCellArray>::New();
        if (const vtkIdType count = m_data->GetNumberOfPoints(); count > 0) {
            vtkNew<vtkIdTypeArray> ids;
            ids->SetNumberOfValues(count);
            std::iota(ids->GetPointer(0), ids->GetPointer(0) + count, 0);
            cellArray->SetData(perCell, ids);
        }
        return cellArray;
    }

    /// Null for VTK's own.
    vtkUniforms* useShader(const char* code) {
        vtkShaderProperty* shader = m_actor->GetShaderProperty();
        if (std::exchange(m_shader, code) != code) {
            shader->ClearAllFragmentShaderReplacements();
            if (code)
                shader->AddFragmentShaderReplacement("//VTK::Light::Impl", true, code, false);
        }
        return shader->GetFragmentCustomUniforms();
    }

    vtkNew<vtkPolyData> m_data;
    vtkNew<vtkActor> m_actor;
    vtkNew<vtkTexture> m_texture;
    qint64 m_imageKey = 0;
    const char* m_shader = nullptr;
};

/// A drawing's layers as VTK actors. Their places on the screen and their depths were worked out in
/// float64, so no zoom or offset is too much for a graphics card's float32.
class Scene {
public:
    explicit Scene(vtkRenderWindow& window) {
        window.SetMultiSamples(0);
        window.AddRenderer(m_renderer);
        m_renderer->SetBackgroundAlpha(1);
        m_renderer->GetCullers()->RemoveAllItems();
        m_renderer->GetActiveCamera()->ParallelProjectionOn();
    }

    /// Takes effect when the window next renders.
    void show(const Drawing& drawing, double pixelRatio) {
        while (m_layers.size() < drawing.layers.size())
            m_layers.emplace_back(m_renderer);
        for (std::size_t index = 0; index < m_layers.size(); ++index)
            m_layers[index].show(index < drawing.layers.size() ? &drawing.layers[index] : nullptr,
                                 drawing, pixelRatio);

        m_renderer->SetBackground(channels(drawing.colours->paper).data());
        const QPointF middle = QRectF(QPointF(), drawing.size).center();
        vtkCamera* camera = m_renderer->GetActiveCamera();
        camera->SetPosition(middle.x(), -middle.y(), 1);
        camera->SetFocalPoint(middle.x(), -middle.y(), 0);
        camera->SetParallelScale(std::max(middle.y(), 1.0));
        camera->SetClippingRange(1, 2);
    }

    /// Lets go of the points, and of their data. The window's context must be current.
    void dropClouds() {
        for (LayerActors& layer : m_layers)
            layer.dropCloud();
    }

private:
    /// One actor of each kind, so that none has to change its shader.
    class LayerActors {
    public:
        explicit LayerActors(vtkRenderer* renderer)
            : m_marks{Actor(renderer), Actor(renderer), Actor(renderer), Actor(renderer)},
              m_cloud(*renderer) {}

        /// `layer` may be null.
        void show(const Drawing::Layer* layer, const Drawing& drawing, double pixelRatio) {
            for (Actor& actor : m_marks)
                actor.hide();
            m_cloud.show(std::get_if<Cloud>(layer));
            const auto showMarks = [&]<typename Content>(const Content& content) {
                if constexpr (!std::is_same_v<Content, Cloud>)
                    m_marks.at(layer->index()).show(content, drawing, pixelRatio);
            };
            if (layer != nullptr)
                std::visit(showMarks, *layer);
        }

        void dropCloud() { m_cloud.show(nullptr); }

    private:
        std::array<Actor, 4> m_marks;
        CloudActor m_cloud;
    };

    vtkNew<vtkRenderer> m_renderer;
    std::deque<LayerActors> m_layers;
};

} // namespace

void prepareOpenGl() {
    QSurfaceFormat format = QVTKRenderWindowAdapter::defaultFormat();
    // With an alpha channel, a compositor would let the desktop shine through soft edges.
    format.setAlphaBufferSize(0);
    QSurfaceFormat::setDefaultFormat(format);
    QCoreApplication::setAttribute(Qt::AA_ShareOpenGLContexts);
}

bool haveOpenGl() {
    QOpenGLContext context;
    return context.create() &&
           context.format().version() >= QSurfaceFormat::defaultFormat().version();
}

bool haveGraphicsCard() {
    static const bool hasCard = [] {
        QOffscreenSurface surface;
        surface.create();
        QOpenGLContext context;
        if (!context.create() || !context.makeCurrent(&surface))
            return false;
        const QString renderer =
            reinterpret_cast<const char*>(context.functions()->glGetString(GL_RENDERER));
        return !renderer.contains(QRegularExpression("llvmpipe|softpipe|SwiftShader|Software"));
    }();
    return hasCard;
}

class Canvas::Surface : public QVTKOpenGLNativeWidget {
public:
    explicit Surface(Canvas* canvas)
        : QVTKOpenGLNativeWidget(canvas), m_canvas(canvas), m_scene(*renderWindow()) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setFocusPolicy(Qt::NoFocus);
    }

    /// Being resized is the adapter's only cue to have VTK render when Qt next paints.
    void redraw() {
        // Out of sight, no frame may follow for a long time.
        if (std::exchange(m_isCurrent, false) && !isVisible() && isValid()) {
            makeCurrent();
            m_scene.dropClouds();
            doneCurrent();
        }
        if (RenderWindowAdapter)
            RenderWindowAdapter->resize(width(), height());
        update();
    }

protected:
    void paintGL() override {
        if (!std::exchange(m_isCurrent, true))
            m_scene.show(m_canvas->drawing(), devicePixelRatio());
        QVTKOpenGLNativeWidget::paintGL();
    }

private:
    const Canvas* m_canvas;
    Scene m_scene;
    bool m_isCurrent = false;
};

class Canvas::Lettering : public QWidget {
public:
    explicit Lettering(Canvas* canvas) : QWidget(canvas), m_canvas(canvas) {
        setAttribute(Qt::WA_TransparentForMouseEvents);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        m_canvas->drawing().paintLettering(painter);
    }

private:
    const Canvas* m_canvas;
};

Canvas::Canvas() : m_surface(new Surface(this)), m_lettering(new Lettering(this)) {}

Canvas::~Canvas() = default;

const Drawing& Canvas::drawing() const {
    if (!m_drawing)
        m_drawing = std::make_unique<Drawing>(draw());
    return *m_drawing;
}

void Canvas::redraw() {
    m_drawing.reset();
    m_surface->redraw();
    m_lettering->update();
}

void Canvas::showToolTip(QPoint position) {
    const QString tip = toolTipAt(position);
    m_toolTipPosition = position;
    m_toolTip = tip.isEmpty() ? tip : plainToolTip(tip);
    if (const QImage image = toolTipImageAt(position); !image.isNull())
        m_toolTip.prepend("<img src='data:image/png;base64," + encodePng(image).toBase64() + "'>");
    QToolTip::showText(mapToGlobal(position), m_toolTip, this,
                       QRect(position - QPoint(3, 3), QSize(7, 7)));
}

void Canvas::refreshToolTip() {
    if (QToolTip::isVisible() && QToolTip::text() == m_toolTip)
        showToolTip(m_toolTipPosition);
}

bool Canvas::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::ToolTip) {
        showToolTip(static_cast<QHelpEvent*>(event)->pos());
        return true;
    }
    if (type == QEvent::Resize) {
        m_drawing.reset();
        m_lettering->setGeometry(rect());
    }
    const bool isHandled = QWidget::event(event);
    if (type == QEvent::Resize)
        m_surface->setGeometry(rect());
    if (type == QEvent::Resize || type == QEvent::PaletteChange ||
        type == QEvent::DevicePixelRatioChange)
        redraw();
    return isHandled;
}

} // namespace lloydscope
