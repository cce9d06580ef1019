#include "widgets/drawing/Scene.h"

#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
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

#include <cmath>
#include <deque>
#include <numeric>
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
  gl_FragData[0] = vec4(ink, clamp(inside + 0.5, 0.0, 1.0));
)";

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

/// All lie at one depth and count as opaque, so VTK draws them in order, each over those before.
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
        setPoints(dots.centres, dots.colours);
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
        for (const QLineF& line : lines.lines) {
            if (!(line.length() > 0.02))
                continue;
            // Each reaches a little beyond its ends, which closes the notch at a bend.
            const QPointF along = (line.p2() - line.p1()) / line.length() / 2;
            const QPointF aside = QPointF(along.y(), -along.x()) * side;
            corners.add(line.p1() - along - aside, qRgb(0, 0, 0));
            corners.add(line.p2() + along - aside, qRgb(0, 0, 0));
            corners.add(line.p2() + along + aside, qRgb(255, 0, 0));
            corners.add(line.p1() - along + aside, qRgb(255, 0, 0));
        }
        setPoints(corners.centres, corners.colours);
        m_data->SetPolys(cells(4));
        vtkUniforms* uniforms = useShader(ribbonShader);
        uniforms->SetUniformf("side", float(side * pixelRatio));
        uniforms->SetUniformf("radius", float(lines.width * pixelRatio / 2));
        uniforms->SetUniform3f("ink", channels(lines.colour).data());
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
    void setPoints(std::span<const QPointF> places, std::span<const QRgb> colours) {
        m_actor->SetVisibility(!places.empty());
        vtkNew<vtkFloatArray> coordinates;
        coordinates->SetNumberOfComponents(3);
        coordinates->SetNumberOfTuples(std::ssize(places));
        for (float* next = coordinates->GetPointer(0); const QPointF& place : places) {
            *next++ = float(place.x());
            *next++ = float(-place.y());
            *next++ = 0;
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

} // namespace

struct Scene::Parts {
    vtkNew<vtkRenderer> renderer;
    /// For each layer one of each kind, so that none has to change its shader.
    std::deque<Actor> actors;
};

Scene::Scene(vtkRenderWindow& window) : m_parts(std::make_unique<Parts>()) {
    window.SetMultiSamples(0);
    window.AddRenderer(m_parts->renderer);
    m_parts->renderer->SetBackgroundAlpha(1);
    m_parts->renderer->GetActiveCamera()->ParallelProjectionOn();
}

Scene::~Scene() = default;

void Scene::show(const Drawing& drawing, double pixelRatio) {
    constexpr std::size_t kinds = std::variant_size_v<Drawing::Layer>;
    vtkRenderer* renderer = m_parts->renderer;
    std::deque<Actor>& actors = m_parts->actors;
    while (actors.size() < kinds * drawing.layers.size())
        actors.emplace_back(renderer);
    for (Actor& actor : actors)
        actor.hide();
    for (std::size_t first = 0; const Drawing::Layer& layer : drawing.layers) {
        Actor& actor = actors[first + layer.index()];
        std::visit([&](const auto& content) { actor.show(content, drawing, pixelRatio); }, layer);
        first += kinds;
    }

    renderer->SetBackground(channels(drawing.colours->paper).data());
    const QPointF middle = QRectF(QPointF(), drawing.size).center();
    vtkCamera* camera = renderer->GetActiveCamera();
    camera->SetPosition(middle.x(), -middle.y(), 1);
    camera->SetFocalPoint(middle.x(), -middle.y(), 0);
    camera->SetParallelScale(std::max(middle.y(), 1.0));
    camera->SetClippingRange(0.5, 1.5);
}

} // namespace lloydscope
