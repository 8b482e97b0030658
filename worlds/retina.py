"""The retina: a small colour and depth image from the head camera, cast with no renderer."""

import math

import mujoco
import numpy as np

from ballhound_core import eye
from ballhound_core.arrays import F32, F64, I32, I64, F32x2, F64x2, F64x3, Unsaved
from ballhound_core.eye import COLUMNS, DEPTH, EYE, RANGE, ROWS
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, below, generator
from ballhound_core.signals import reads, writes
from worlds.binding import checked, ray_flex
from worlds.context import World
from worlds.ground import MESH, Ground, cast, new_ground
from worlds.mjcf import HIDDEN_GROUP, texture_colour
from worlds.settings import HORIZON, WorldSettings
from worlds.sight import is_mirrored

PLANE, BOX = int(mujoco.mjtGeom.mjGEOM_PLANE), int(mujoco.mjtGeom.mjGEOM_BOX)
GEOM, SITE, FLEX = range(3)
DENSE = 0.5  # the opacity from which a surface gives the depth
UNSET_RGBA = (0.5, 0.5, 0.5, 1.0)  # a geom of MuJoCo's default colour takes its material's
NOISE = 0.02  # the most that is added to a colour, or taken from it
GRAINS = 4096  # an image's noise starts at one of so many places in a table
SIDE_LIGHT = 0.75  # on an upright surface; one that faces the sky gets 1


class Retina(Part):
    """It sees the geoms, sites and flexes that MuJoCo draws, but not the robot itself."""

    world: WorldSettings
    ground: Ground
    rng: Rng
    sites: Unsaved[Ground]  # as if they were geoms
    sort: Unsaved[I64]  # of each shape that is shown: GEOM, SITE or FLEX
    shown: Unsaved[I64]  # its id among those
    material: Unsaved[I64]  # or −1
    tint: Unsaved[F64x2]  # from its textures
    geom_rgba: Unsaved[F32x2]  # these ten are MuJoCo's own
    site_rgba: Unsaved[F32x2]
    flex_rgba: Unsaved[F32x2]
    flex_start: Unsaved[I32]
    flex_size: Unsaved[I32]
    flex_radius: Unsaved[F64]
    vertices: Unsaved[F64x2]
    material_rgba: Unsaved[F32x2]
    base_position: Unsaved[F64]
    base_axes: Unsaved[F64]
    own_rays: Unsaved[F64x2]
    grain: Unsaved[F32]

    origin: Unsaved[F64]  # of the image in the making, in world coordinates
    rays: Unsaved[F64x2]
    ray: Unsaved[F64]
    normal: Unsaved[F64]
    depth: Unsaved[F64]
    light: Unsaved[F64]
    hit: Unsaved[I64]  # a row of `colours`
    colours: Unsaved[F64x2]  # each shape's, the sky's, and each pixel's blend
    translucent: Unsaved[F64]  # how far off each such shape is, until it is drawn; else −1

    life_step: int = reads("truth.life_step")
    image: F64x3 = writes("retina", "Red, green, blue in [0, 1], and depth in m", shape=eye.SHAPE)

    def build(self, context: World) -> None:
        model, base = context.model, context.data.body("base")
        self.every, pixels = eye.IMAGE_STEPS, ROWS * COLUMNS
        self.sort, self.shown, self.material = _shapes(model, base.id)
        self.sites = _sites(model, context.data)
        self.tint = np.array([texture_colour(model, m) for m in self.material]).reshape(-1, 4)
        self.geom_rgba, self.material_rgba = model.geom_rgba, model.mat_rgba
        self.site_rgba, self.flex_rgba = model.site_rgba, model.flex_rgba
        self.flex_start, self.flex_size = model.flex_vertadr, model.flex_vertnum
        self.flex_radius, self.vertices = model.flex_radius, context.data.flexvert_xpos
        self.base_position, self.base_axes = base.xpos, base.xmat
        self.own_rays, self.rays = eye.rays(), np.zeros((3, pixels))
        self.grain = generator(0, "grain").uniform(-NOISE, NOISE, GRAINS + 3 * pixels).astype("f")
        self.origin, self.ray, self.normal = np.zeros((3, 3))
        self.depth, self.light = np.zeros((2, pixels))
        self.hit = np.zeros(pixels, np.int64)
        self.colours = np.tile((*HORIZON, 1), (len(self.shown) + 1 + pixels, 1))
        self.translucent = np.zeros(len(self.shown))

    @kernel
    def step(self) -> None:
        aim(self)
        for k in range(len(self.shown)):
            opacity, self.translucent[k] = paint(self, k), -1.0
            if 0 < opacity < 1:
                x, y, z, _ = bounds(self, k)
                self.translucent[k] = x * x + y * y + z * z
            elif opacity > 0 and self.sort[k] == GEOM and self.ground.kind[self.shown[k]] == PLANE:
                hit_plane(self, k)
            elif opacity > 0:
                hit_solid(self, k)
        hit_translucent(self)
        write_image(self)


def _shapes(model: mujoco.MjModel, robot: int) -> np.ndarray:
    """The sort, id and material of each shape that is shown, in three rows."""
    foreign = model.body_rootid != robot
    sorts = (
        (model.geom_group, foreign[model.geom_bodyid], model.geom_matid),
        (model.site_group, foreign[model.site_bodyid], model.site_matid),
        (model.flex_group, True, model.flex_matid[model.flex_elemadr]),
    )
    shapes = [
        (sort, i, materials[i])
        for sort, (groups, others, materials) in enumerate(sorts)
        for i in np.flatnonzero(others & (groups < HIDDEN_GROUP))
    ]
    return np.array(shapes, np.int64).reshape(-1, 3).T.copy()


def _sites(model: mujoco.MjModel, data: mujoco.MjData) -> Ground:
    """MuJoCo casts no ray at a site's mesh, so that counts as its bounding box."""
    sites = new_ground(model, data)
    sites.kind = np.where(model.site_type == MESH, BOX, model.site_type).astype(np.int32)
    sites.size, sites.position, sites.axes = model.site_size, data.site_xpos, data.site_xmat
    return sites


@kernel
def aim(retina: Retina) -> None:
    axes, own = retina.base_axes, retina.own_rays
    for i in range(3):
        x, y, z, rays = axes[3 * i], axes[3 * i + 1], axes[3 * i + 2], retina.rays[i]
        retina.origin[i] = retina.base_position[i] + x * EYE[0] + y * EYE[1] + z * EYE[2]
        for p in range(len(rays)):
            rays[p] = x * own[0, p] + y * own[1, p] + z * own[2, p]
    retina.depth[:], retina.light[:], retina.hit[:] = RANGE, 1.0, len(retina.shown)


@kernel
def paint(retina: Retina, k: int) -> float:
    """Look up a shape's present colour. Returns its opacity."""
    table = (retina.geom_rgba, retina.site_rgba, retina.flex_rgba)[retina.sort[k]]
    rgba, unset = table[retina.shown[k]], retina.material[k] >= 0
    for i in range(4):
        unset &= rgba[i] == UNSET_RGBA[i]
    if unset:
        rgba = retina.material_rgba[retina.material[k]]
    for i in range(4):
        retina.colours[k, i] = rgba[i] * retina.tint[k, i]
    return retina.colours[k, 3]


@kernel
def hit_translucent(retina: Retina) -> None:
    """Translucent shapes come last, and the farthest first, as MuJoCo draws them."""
    distances = retina.translucent
    for _ in range(len(distances)):
        farthest = 0
        for k in range(len(distances)):
            if distances[k] > distances[farthest]:
                farthest = k
        if distances[farthest] < 0:
            return
        hit_solid(retina, farthest)
        distances[farthest] = -1.0


@kernel
def hit_plane(retina: Retina, k: int) -> None:
    """Most rays end on the floor, so they are not sent to MuJoCo one by one."""
    geom, rays = retina.shown[k], retina.rays
    axes, size = retina.ground.axes[geom], retina.ground.size[geom]
    x, y, z, _ = bounds(retina, k)
    xx, yx, zx, xy, yy, zy = axes[0], axes[1], axes[2], axes[3], axes[4], axes[5]
    xz, yz, zz = axes[6], axes[7], axes[8]
    along, across = xx * x + xy * y + xz * z, yx * x + yy * y + yz * z
    height = zx * x + zy * y + zz * z
    long, wide = size[0] if size[0] > 0 else math.inf, size[1] if size[1] > 0 else math.inf
    for p in range(len(retina.depth) if height < 0 else 0):
        x, y, z = rays[0, p], rays[1, p], rays[2, p]
        depth = height / (zx * x + zy * y + zz * z)
        hit = (depth > 0) & (depth < retina.depth[p])
        hit &= abs(depth * (xx * x + xy * y + xz * z) - along) <= long
        hit &= abs(depth * (yx * x + yy * y + yz * z) - across) <= wide
        if hit:
            retina.depth[p], retina.light[p], retina.hit[p] = depth, lit(zz), k


@kernel
def hit_solid(retina: Retina, k: int) -> None:
    """Only the rays that pass through its bounding sphere are cast."""
    rays, ray = retina.rays, retina.ray
    x, y, z, radius = bounds(retina, k)
    squared = x * x + y * y + z * z
    tangent = math.sqrt(squared - radius**2) if squared > radius**2 else -math.inf
    nearest = math.sqrt(squared) - radius
    for p in range(len(retina.depth)):
        if rays[0, p] * x + rays[1, p] * y + rays[2, p] * z > tangent and nearest < retina.depth[p]:
            ray[0], ray[1], ray[2] = rays[0, p], rays[1, p], rays[2, p]
            depth = cast_at(retina, k)
            if 0 <= depth < retina.depth[p]:
                cover(retina, k, p, depth)


@kernel
def cast_at(retina: Retina, k: int) -> float:
    """How far `ray` goes to a shape, or −1. It leaves the `normal` there."""
    ground = retina.sites if retina.sort[k] == SITE else retina.ground
    ray, normal, which = retina.ray, retina.normal, retina.shown[k]
    if retina.sort[k] != FLEX:
        return cast(ground, which, retina.origin, ray, normal.ctypes.data)
    start, way, out = retina.origin.ctypes.data, ray.ctypes.data, normal.ctypes.data
    # Its edges and skin, which are what MuJoCo draws by default.
    depth = checked(ray_flex(ground.model, ground.data, 0, 0, 1, 0, 1, which, start, way, 0, out))
    if normal[0] * ray[0] + normal[1] * ray[1] + normal[2] * ray[2] > 0:  # a sheet's back
        normal[2] = -normal[2]
    return depth


@kernel
def cover(retina: Retina, k: int, p: int, depth: float) -> None:
    """Lay a shape over what a pixel shows so far."""
    colours, opacity, light = retina.colours, retina.colours[k, 3], lit(retina.normal[2])
    retina.depth[p] = depth if opacity >= DENSE else retina.depth[p]
    if opacity >= 1:
        retina.light[p], retina.hit[p] = light, k
    else:
        blend, behind = len(retina.shown) + 1 + p, (1 - opacity) * retina.light[p]
        for i in range(3):
            colours[blend, i] = opacity * light * colours[k, i] + behind * colours[retina.hit[p], i]
        retina.light[p], retina.hit[p] = 1.0, blend


@kernel
def bounds(retina: Retina, k: int) -> tuple[float, float, float, float]:
    """A sphere that holds a shape: its centre as from the eye, and its radius."""
    which, origin = retina.shown[k], retina.origin
    if retina.sort[k] == GEOM:
        centre, radius = retina.ground.position[which], retina.ground.radius[which] or math.inf
    elif retina.sort[k] == SITE:
        centre, size = retina.sites.position[which], retina.sites.size[which]
        radius = size[0] + size[1] + size[2]
    else:
        vertices = retina.vertices[retina.flex_start[which] :][: retina.flex_size[which]]
        centre, radius = vertices[len(vertices) // 2], 0.0
        for i in range(len(vertices)):
            vertex = vertices[i]
            x, y, z = vertex[0] - centre[0], vertex[1] - centre[1], vertex[2] - centre[2]
            radius = max(radius, math.sqrt(x * x + y * y + z * z) + retina.flex_radius[which])
    return centre[0] - origin[0], centre[1] - origin[1], centre[2] - origin[2], radius


@kernel
def lit(upward: float) -> float:
    """The light comes from straight above, so that shading is no compass."""
    return SIDE_LIGHT + (1 - SIDE_LIGHT) * upward


@kernel
def write_image(retina: Retina) -> None:
    grain = retina.grain[below(retina.rng, GRAINS) :]
    mirrored = is_mirrored(retina.world, retina.life_step)
    for row in range(ROWS):
        for column in range(COLUMNS):
            p = row * COLUMNS + (COLUMNS - 1 - column if mirrored else column)
            pixel, colour = retina.image[row, column], retina.colours[retina.hit[p]]
            for i in range(3):
                pixel[i] = clip(colour[i] * retina.light[p] + grain[3 * p + i], 0.0, 1.0)
            pixel[DEPTH] = retina.depth[p]
