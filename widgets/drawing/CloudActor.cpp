#include "widgets/drawing/CloudActor.h"

#include "core/base/Parallel.h"
#include "core/raster/DepthMap.h"
#include "core/raster/PointColours.h"

#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <vtkOpenGLBufferObject.h>
#include <vtkOpenGLQuadHelper.h>
#include <vtkOpenGLRenderWindow.h>
#include <vtkOpenGLShaderCache.h>
#include <vtkOpenGLState.h>
#include <vtkOpenGLVertexArrayObject.h>
#include <vtkProp.h>
#include <vtkRenderer.h>
#include <vtkShaderProgram.h>
#include <vtkTextureObject.h>

#include <array>
#include <cmath>

namespace lloydscope {
namespace {

/// Follows ScreenMap. `distance` is 1 at the focus and 0 at the eye, and a faded point goes to the
/// back half of the depths.
constexpr const char* pointVertexShader = R"(//VTK::System::Dec
in vec3 place;
in vec4 bgra;
uniform vec3 focus, rightward, upward, eyeward;
uniform vec2 centre;
uniform vec4 cut;
uniform float depthSlope, leastDistance;
flat out vec3 colour;
void main() {
  vec3 offset = place - focus;
  float distance = 1.0 - dot(offset, eyeward);
  colour = bgra.bgr;
  gl_Position = vec4(centre * distance + vec2(dot(offset, rightward), dot(offset, upward)),
                     (bgra.a < 0.75 ? distance : 0.0) - depthSlope, distance);
  if (bgra.a < 0.25 || dot(cut, vec4(place, 1.0)) > 0.0 || !(distance > leastDistance))
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
)";

/// Small points stay squares, since a shader that can discard forgoes the early depth test.
constexpr const char* squareFragmentShader = R"(//VTK::System::Dec
//VTK::Output::Dec
flat in vec3 colour;
void main() { gl_FragData[0] = vec4(colour, 1.0); }
)";

constexpr const char* discFragmentShader = R"(//VTK::System::Dec
//VTK::Output::Dec
flat in vec3 colour;
void main() {
  if (length(gl_PointCoord - 0.5) > 0.5) discard;
  gl_FragData[0] = vec4(colour, 1.0);
}
)";

/// Follows DepthMap::light(), and lays the shadow over the points.
constexpr const char* eyeDomeShader = R"(//VTK::System::Dec
//VTK::Output::Dec
in vec2 texCoord;
uniform sampler2D depths;
uniform int straight, slanted;
uniform float halfDepth, strength;
float depthAt(int right, int up) {
  ivec2 size = textureSize(depths, 0);
  ivec2 pixel = ivec2(vec2(texCoord.x, 1.0 - texCoord.y) * vec2(size)) + ivec2(right, up);
  return texelFetch(depths, clamp(pixel, ivec2(0), size - 1), 0).r;
}
float shadow(float depth, int right, int up) {
  vec2 behind = max(depth - vec2(depthAt(right, up), depthAt(-right, -up)), 0.0);
  return dot(behind / (behind + halfDepth), vec2(0.125));
}
void main() {
  float depth = depthAt(0, 0);
  if (depth >= 0.999) discard;
  gl_FragData[0] = vec4(0.0, 0.0, 0.0, strength *
    (shadow(depth, straight, 0) + shadow(depth, 0, straight) +
     shadow(depth, slanted, slanted) + shadow(depth, slanted, -slanted)));
}
)";

constexpr const char* depthImageShader = R"(//VTK::System::Dec
//VTK::Output::Dec
in vec2 texCoord;
uniform sampler2D colours, depths;
void main() {
  vec4 bgra = texture(colours, texCoord);
  if (bgra.a < 0.5) discard;
  gl_FragData[0] = vec4(bgra.bgr, 1.0);
  gl_FragDepth = texture(depths, texCoord).r;
}
)";

/// Makes a full-screen quad on first use, and its shader the current one. That must use `texCoord`,
/// which runs downward, or VTK prints an error where the driver has dropped it.
vtkShaderProgram& readyQuad(std::unique_ptr<vtkOpenGLQuadHelper>& quad,
                            vtkOpenGLRenderWindow& window, const char* shader) {
    if (!quad)
        quad = std::make_unique<vtkOpenGLQuadHelper>(&window, nullptr, shader, "", true);
    return *window.GetShaderCache()->ReadyShaderProgram(quad->Program);
}

/// An image with a depth for each pixel, as the processor has drawn it.
class DepthImage {
public:
    void draw(vtkOpenGLRenderWindow& window, const Cloud& cloud) {
        const Viewfinder& view = cloud.depths->view();
        if (std::exchange(m_imageKey, cloud.image.cacheKey()) != cloud.image.cacheKey()) {
            m_colours->SetContext(&window);
            m_colours->Create2DFromRaw(view.width, view.height, 4, VTK_UNSIGNED_CHAR,
                                       const_cast<uchar*>(cloud.image.constBits()));
        }
        if (std::exchange(m_map, cloud.depths) != cloud.depths) {
            Buffer<float> depths(view.pixels());
            for (std::int64_t pixel = 0; pixel < view.pixels(); ++pixel)
                depths[pixel] = m_map->depthAt(pixel);
            m_depths->SetContext(&window);
            m_depths->Create2DFromRaw(view.width, view.height, 1, VTK_FLOAT, depths.data());
        }
        vtkShaderProgram& program = readyQuad(m_quad, window, depthImageShader);
        m_colours->Activate();
        m_depths->Activate();
        program.SetUniformi("colours", m_colours->GetTextureUnit());
        program.SetUniformi("depths", m_depths->GetTextureUnit());
        m_quad->Render();
        m_depths->Deactivate();
        m_colours->Deactivate();
    }

private:
    qint64 m_imageKey = 0;
    std::shared_ptr<const DepthMap> m_map;
    vtkNew<vtkTextureObject> m_colours;
    vtkNew<vtkTextureObject> m_depths;
    std::unique_ptr<vtkOpenGLQuadHelper> m_quad;
};

/// The points in the card's memory. Their places there count from the centre of their box, in units
/// of its longest side. VTK's own mappers would upload every colour again after any change.
class ResidentPoints {
public:
    void draw(vtkOpenGLRenderWindow& window, const ResidentCloud& cloud) {
        const Viewfinder& view = cloud.request.view;
        if (std::exchange(m_placement, view.placement) != view.placement)
            uploadPlaces();
        for (const auto& [first, end] : m_colours.update(cloud.request, *cloud.snapshot))
            m_colourBuffer->UploadRange(&m_colours.colours()[first],
                                        first * std::ptrdiff_t(sizeof(Rgb)), end - first,
                                        vtkOpenGLBufferObject::ArrayBuffer);
        const double diameter =
            closingDiameter(view, m_placement->points, cloud.request.paint.dotScale);
        drawPoints(window, view, diameter < 1 ? 1 : std::round(diameter + 0.7));
        light(window, EyeDome(view, diameter));
    }

private:
    Vector3 onCard(const Vector3& point) const {
        Vector3 place = minus(point, m_placement->box.centre());
        for (double& coordinate : place)
            coordinate /= m_placement->box.longestSide();
        return place;
    }

    void uploadPlaces() {
        using Place = std::array<float, 3>;
        constexpr std::int64_t share = 1 << 14;
        const std::int64_t points = m_placement->points;
        m_placeBuffer->Allocate(points * sizeof(Place), vtkOpenGLBufferObject::ArrayBuffer,
                                vtkOpenGLBufferObject::StaticDraw);
        m_colourBuffer->Allocate(points * sizeof(Rgb), vtkOpenGLBufferObject::ArrayBuffer,
                                 vtkOpenGLBufferObject::DynamicDraw);
        Buffer<Place> places(std::min(points, 64 * share));
        Workers workers(0);
        for (std::int64_t first = 0; first < points; first += std::ssize(places)) {
            const std::int64_t count = std::min(std::ssize(places), points - first);
            workers.forEachRange(count, share, [&](std::int64_t from, std::int64_t end) {
                for (std::int64_t index = from; index < end; ++index) {
                    const auto [x, y, z] = onCard(m_placement->at(first + index));
                    places[index] = {float(x), float(y), float(z)};
                }
            });
            m_placeBuffer->UploadRange(places.data(), first * std::ptrdiff_t(sizeof(Place)), count,
                                       vtkOpenGLBufferObject::ArrayBuffer);
        }
    }

    void setView(vtkShaderProgram& program, const Viewfinder& view) const {
        const ScreenMap& map = view.map;
        const auto setDirection = [&](const char* name, Vector3 direction, double factor) {
            for (double& part : direction)
                part *= factor * m_placement->box.longestSide();
            program.SetUniform3f(name, direction.data());
        };
        setDirection("rightward", map.rightward, 2.0 / view.width);
        setDirection("upward", map.downward, -2.0 / view.height);
        setDirection("eyeward", map.eyeward, 1);
        program.SetUniform3f("focus", onCard(map.focus).data());
        const std::array centre{float(2 * map.centre[0] / view.width - 1),
                                float(1 - 2 * map.centre[1] / view.height)};
        program.SetUniform2f("centre", centre.data());
        std::array<float, 4> plane{};
        if (const auto& cut = map.cut) {
            plane[cut->axis] = float(cut->side);
            plane[3] = float(-cut->side * onCard({cut->level, cut->level, cut->level})[cut->axis]);
        }
        program.SetUniform4f("cut", plane.data());
        program.SetUniformf("depthSlope", float(2 * ScreenMap::depthPerMagnification));
        program.SetUniformf("leastDistance", float(1 / ScreenMap::mostMagnification));
    }

    void drawPoints(vtkOpenGLRenderWindow& window, const Viewfinder& view, double side) {
        vtkShaderProgram* program = window.GetShaderCache()->ReadyShaderProgram(
            pointVertexShader, side > 3 ? discFragmentShader : squareFragmentShader, "");
        setView(*program, view);
        if (std::exchange(m_program, program) != program)
            m_attributes->ShaderProgramChanged();
        m_attributes->Bind();
        m_attributes->AddAttributeArray(program, m_placeBuffer, "place", 0, 3 * sizeof(float),
                                        VTK_FLOAT, 3, false);
        m_attributes->AddAttributeArray(program, m_colourBuffer, "bgra", 0, sizeof(Rgb),
                                        VTK_UNSIGNED_CHAR, 4, true);
        window.GetState()->vtkglPointSize(float(side));
        QOpenGLContext::currentContext()->functions()->glDrawArrays(GL_POINTS, 0,
                                                                    int(m_placement->points));
        m_attributes->Release();
    }

    void light(vtkOpenGLRenderWindow& window, const EyeDome& dome) {
        const int* size = window.GetSize();
        m_depths->SetContext(&window);
        if (std::cmp_not_equal(m_depths->GetWidth(), size[0]) ||
            std::cmp_not_equal(m_depths->GetHeight(), size[1]))
            m_depths->AllocateDepth(size[0], size[1], vtkTextureObject::Fixed32);
        vtkShaderProgram& program = readyQuad(m_quad, window, eyeDomeShader);
        m_depths->Activate();
        QOpenGLContext::currentContext()->functions()->glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0,
                                                                           0, 0, size[0], size[1]);
        program.SetUniformi("depths", m_depths->GetTextureUnit());
        program.SetUniformi("straight", dome.distance);
        program.SetUniformi("slanted", dome.slanted());
        program.SetUniformf("halfDepth", dome.halfDepth);
        program.SetUniformf("strength", EyeDome::strength);
        const vtkOpenGLState::ScopedglEnableDisable depthTest(window.GetState(), GL_DEPTH_TEST);
        window.GetState()->vtkglDisable(GL_DEPTH_TEST);
        m_quad->Render();
        m_depths->Deactivate();
    }

    std::shared_ptr<const Placement> m_placement;
    PointColours m_colours;
    vtkNew<vtkOpenGLBufferObject> m_placeBuffer;
    vtkNew<vtkOpenGLBufferObject> m_colourBuffer;
    vtkNew<vtkOpenGLVertexArrayObject> m_attributes;
    const vtkShaderProgram* m_program = nullptr;
    vtkNew<vtkTextureObject> m_depths;
    std::unique_ptr<vtkOpenGLQuadHelper> m_quad;
};

} // namespace

class CloudActor::Prop : public vtkProp {
public:
    Prop() { InitializeObjectBase(); }

    /// The window's context must be current, as it is while a frame is made.
    void show(const Cloud* cloud) {
        m_cloud = cloud != nullptr ? *cloud : Cloud();
        SetVisibility(m_cloud.resident || !m_cloud.image.isNull());
        if (!m_cloud.resident)
            m_points.reset();
        if (m_cloud.image.isNull())
            m_image.reset();
    }

    int RenderOpaqueGeometry(vtkViewport* viewport) override {
        auto& window = *vtkOpenGLRenderWindow::SafeDownCast(viewport->GetVTKWindow());
        if (m_cloud.resident)
            (m_points ? *m_points : m_points.emplace()).draw(window, *m_cloud.resident);
        else
            (m_image ? *m_image : m_image.emplace()).draw(window, m_cloud);
        return 1;
    }

    void ReleaseGraphicsResources(vtkWindow* /*window*/) override {
        m_points.reset();
        m_image.reset();
    }

private:
    Cloud m_cloud;
    std::optional<ResidentPoints> m_points;
    std::optional<DepthImage> m_image;
};

CloudActor::CloudActor(vtkRenderer& renderer) : m_prop(new Prop) {
    m_prop->VisibilityOff();
    renderer.AddViewProp(m_prop);
    m_prop->Delete();
}

void CloudActor::show(const Cloud* cloud) {
    m_prop->show(cloud);
}

} // namespace lloydscope
