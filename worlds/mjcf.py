"""Reading users' MJCF files, and adding to them without disturbing what their authors meant."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from ballhound_core.errors import InputError

Obj, Role = mujoco.mjtObj, mujoco.mjtTextureRole

# Contact bits, high enough to be free in any file. Every solid geom has SOLID in its conaffinity.
SOLID, SCENERY = 1 << 30, 1 << 29
HIDDEN_GROUP = 3  # MuJoCo draws the geom groups below it
# The part of a colour that each kind of texture gives.
LAYERS = {
    Role.mjTEXROLE_RGB: slice(3),
    Role.mjTEXROLE_RGBA: slice(4),
    Role.mjTEXROLE_OPACITY: slice(3, 4),
}


@contextmanager
def naming_the_file(setting: str, path: Path | None) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, mujoco.FatalError) as error:
        raise InputError(f"{setting}: {path}: {' '.join(str(error).split())}") from None


def read_spec(path: Path) -> mujoco.MjSpec:
    """The file as written."""
    if not path.is_file():
        raise InputError("no such file")
    if path.suffix in (".xml", ".urdf", ".mjz", ".zip"):
        return mujoco.MjSpec.from_file(str(path))
    alias = f"{path}.xml"  # MuJoCo tells formats by their lower-case suffix
    return mujoco.MjSpec.from_file(alias, {alias: path.read_bytes()})


def keep_everything(spec: mujoco.MjSpec) -> mujoco.MjSpec:
    """Compiling would else change the spec itself, and take away what the retina sees."""
    spec.compiler.discardvisual = spec.compiler.fusestatic = False
    return spec


def geoms(model: mujoco.MjModel, root: int) -> np.ndarray:
    """Whether each geom belongs to a free body or hangs from it."""
    return model.body_rootid[model.geom_bodyid] == root


def colliding(model: mujoco.MjModel) -> np.ndarray:
    """Whether each geom can touch anything, by its masks or in a listed pair."""
    paired = np.isin(np.arange(model.ngeom), [model.pair_geom1, model.pair_geom2])
    return paired | ((model.geom_contype | model.geom_conaffinity) != 0)


def add_solid(body: mujoco.MjsBody, **attributes: Any) -> mujoco.MjsGeom:
    """Add a geom that touches everything solid, and inherits none of a file's defaults."""
    blank = mujoco.MjSpec()
    return body.add_geom(blank.default, contype=1 | SOLID, conaffinity=1 | SOLID, **attributes)


def add_touch(spec: mujoco.MjSpec, body: str) -> None:
    """A sensor `<body>_touch`, which counts the robot's contacts with it."""
    make_way(spec, f"{body}_touch")
    spec.add_sensor(
        name=f"{body}_touch",
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        objtype=Obj.mjOBJ_XBODY,  # the base with all that hangs from it
        objname="base",
        reftype=Obj.mjOBJ_BODY,
        refname=body,
        intprm=(1 << mujoco.mjtConDataField.mjCONDATA_FOUND.value, 0, 1),
    )


def mark_solids(spec: mujoco.MjSpec, model: mujoco.MjModel, base: int) -> None:
    """Let what we add, and scenery, touch a file's robot and all that the robot touches."""
    own = geoms(model, base) & colliding(model)
    contype = np.bitwise_or.reduce(model.geom_contype[own])
    conaffinity = np.bitwise_or.reduce(model.geom_conaffinity[own])
    solid = own | ((model.geom_contype & conaffinity | model.geom_conaffinity & contype) != 0)
    solid[model.pair_geom1[own[model.pair_geom2]]] = True
    solid[model.pair_geom2[own[model.pair_geom1]]] = True
    for geom in spec.geoms:
        if solid[geom.id]:
            geom.conaffinity |= SOLID | SCENERY


def mark_scenery(spec: mujoco.MjSpec) -> None:
    """What would touch a geom with MuJoCo's default masks touches any robot."""
    for geom in spec.geoms:
        if (geom.contype | geom.conaffinity) & 1:
            geom.contype |= SCENERY
            geom.conaffinity |= SOLID


def make_way(spec: mujoco.MjSpec, name: str) -> None:
    """Free a name for our own use: whatever has it becomes `own/<name>`."""
    for element in (spec.body(name), spec.geom(name), spec.joint(name)):
        if element is not None:
            rename(spec, element, f"own/{name}")
    if sensor := spec.sensor(name):
        sensor.name = f"own/{name}"


def rename(spec: mujoco.MjSpec, element: Any, name: str) -> None:
    """Rename a body, geom or joint, and the references to it."""
    old, element.name = element.name, name
    for holder, attribute in _references(spec, element):
        if old and getattr(holder, attribute) == old:
            setattr(holder, attribute, name)


def _references(spec: mujoco.MjSpec, element: Any) -> list[tuple[Any, str]]:
    """The attributes that name an element of this kind."""
    driven = {
        kind: [a for a in spec.actuators if a.trntype.name.startswith(f"mjTRN_{kind}")]
        for kind in ("BODY", "JOINT")
    }
    if isinstance(element, mujoco.MjsBody):
        kinds: tuple[Any, ...] = (Obj.mjOBJ_BODY, Obj.mjOBJ_XBODY)
        found = [(e, f"bodyname{i}") for e in spec.excludes for i in (1, 2)]
        found += [(eye, "targetbody") for eye in (*spec.cameras, *spec.lights)]
        found += [(actuator, "target") for actuator in driven["BODY"]]
    elif isinstance(element, mujoco.MjsGeom):
        kinds = (Obj.mjOBJ_GEOM,)
        found = [(pair, f"geomname{i}") for pair in spec.pairs for i in (1, 2)]
    else:
        kinds = (Obj.mjOBJ_JOINT,)
        found = [(actuator, "target") for actuator in driven["JOINT"]]
    found += [(sensor, "objname") for sensor in spec.sensors if sensor.objtype in kinds]
    found += [(sensor, "refname") for sensor in spec.sensors if sensor.reftype in kinds]
    return found + [(e, f"name{i}") for e in spec.equalities if e.objtype in kinds for i in (1, 2)]


def texture_colour(model: mujoco.MjModel, material: int) -> np.ndarray:
    """The mean red, green, blue and opacity of a material's textures; 1 where it has none."""
    rgba = np.ones(4)
    for role, layer in LAYERS.items() if material >= 0 else ():
        if (at := model.mat_texid[material, role]) >= 0:
            size, channels = model.tex_width[at] * model.tex_height[at], model.tex_nchannel[at]
            texels = model.tex_data[model.tex_adr[at] :][: size * channels].reshape(size, channels)
            mean = texels.mean(axis=0) / 255
            if role == Role.mjTEXROLE_RGBA and channels == 4 and mean[3] > 0:
                mean[:3] = np.average(texels[:, :3], axis=0, weights=texels[:, 3]) / 255
            rgba[layer] = np.r_[np.resize(mean, 3), mean[3:], 1][: len(rgba[layer])]
    return rgba
