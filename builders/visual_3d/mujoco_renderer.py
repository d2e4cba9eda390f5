"""Renders with MuJoCo. Import this only after `gl.context()`.

Compiling and uploading a model takes longer than rendering it. So one model holds all the meshes,
and each picture's solids are written directly into the geoms of one `MjvScene`.
"""

import math
from functools import cache, lru_cache
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from zebra_cot.builders.visual_3d.meshes import meshes
from zebra_cot.builders.visual_3d.scene import Camera, Scene, Solid
from zebra_cot.errors import InputError, check_known

MAX_SOLIDS = 2000
NEAR, FAR = 0.05, 30.0
AMBIENT, LAMP, SUN = 0.38, 0.32, 0.44
PRIMITIVES = {
    "box": mujoco.mjtGeom.mjGEOM_BOX,
    "sphere": mujoco.mjtGeom.mjGEOM_ELLIPSOID,
    "cylinder": mujoco.mjtGeom.mjGEOM_CYLINDER,
}
MESH_IDS = {name: index for index, name in enumerate(meshes())}
FLAGS = mujoco.mjtRndFlag


def draw(scene: Scene, camera: Camera, size: int, *, ids: bool) -> NDArray[np.uint8]:
    """RGB pixels. With `ids`, they encode each solid's index + 1, low byte first."""
    if len(scene.solids) > MAX_SOLIDS:
        raise InputError(f"A scene holds at most {MAX_SOLIDS} solids, not {len(scene.solids)}.")
    mjv, buffers = _mjv_scene(), _buffers(size, ids)
    solids = [*scene.solids] if ids else [*scene.solids, _backdrop(scene, camera)]
    mjv.ngeom = len(solids)
    for index, solid in enumerate(solids):
        _set_geom(_geom(index), solid, index)
    _set_camera(mjv, camera)
    _set_lights(mjv, scene, camera)
    mjv.flags[:] = 0
    shown = (FLAGS.mjRND_SEGMENT, FLAGS.mjRND_IDCOLOR) if ids else (FLAGS.mjRND_SHADOW,)
    for flag in (*shown, FLAGS.mjRND_CULL_FACE):
        mjv.flags[flag] = 1
    buffers.shadowClip = scene.reach
    viewport = mujoco.MjrRect(0, 0, size, size)
    pixels = np.empty((size, size, 3), np.uint8)
    mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, buffers)
    mujoco.mjr_render(viewport, mjv, buffers)
    mujoco.mjr_readPixels(pixels, None, viewport, buffers)
    return pixels[::-1]


@cache
def _model() -> Any:
    spec = mujoco.MjSpec()
    for name, mesh in meshes().items():
        spec.add_mesh(
            name=name,
            uservert=np.ravel(mesh.vertices),
            userface=np.ravel(mesh.faces),
            smoothnormal=True,
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
    model = spec.compile()
    # The compiler aligns each mesh with its principal axes of inertia. Undo that.
    for index in range(model.nmesh):
        axes = np.empty(9)
        mujoco.mju_quat2Mat(axes, model.mesh_quat[index])
        vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
        normals = model.mesh_normal[model.mesh_normaladr[index] :][: model.mesh_normalnum[index]]
        vertices[:] = vertices @ axes.reshape(3, 3).T + model.mesh_pos[index]
        normals[:] = normals @ axes.reshape(3, 3).T
    model.vis.quality.numslices, model.vis.quality.numstacks = 20, 10
    model.vis.quality.numquads = 1
    return model


@cache
def _mjv_scene() -> Any:
    return mujoco.MjvScene(_model(), MAX_SOLIDS + 1)


@cache
def _geom(index: int) -> Any:
    return _mjv_scene().geoms[index]


@lru_cache(maxsize=6)
def _buffers(size: int, ids: bool) -> Any:
    model = _model()
    model.vis.global_.offwidth = model.vis.global_.offheight = size
    model.vis.quality.offsamples = 0 if ids else 4
    model.vis.quality.shadowsize = 0 if ids else 2 * size
    return mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)


def _set_geom(geom: Any, solid: Solid, index: int) -> None:
    kind = PRIMITIVES.get(solid.shape, mujoco.mjtGeom.mjGEOM_MESH)
    colour = np.array([*(part / 255 for part in solid.colour), solid.opacity], np.float32)
    # Meshes cannot be resized, so every shape is a unit one, scaled by its rotation matrix.
    stretched = (solid.axes * solid.size).ravel()
    mujoco.mjv_initGeom(geom, kind, np.ones(3), np.array(solid.centre, float), stretched, colour)
    if solid.shape not in PRIMITIVES:
        check_known("shape", solid.shape, [*PRIMITIVES, *MESH_IDS])
        geom.dataid = 2 * MESH_IDS[solid.shape]
    geom.segid, geom.category = index, mujoco.mjtCatBit.mjCAT_DYNAMIC
    geom.specular, geom.emission, geom.castshadow = solid.gloss, solid.glow, solid.shadow


def _backdrop(scene: Scene, camera: Camera) -> Solid:
    right, up, forward = camera.axes()
    x, y, z = camera.eye + forward * FAR * 0.9
    turn = np.column_stack([right, up, -forward])
    size = (3 * FAR, 3 * FAR, 0.01)
    # Emission makes up for the missing light, so that the backdrop has exactly the sky's colour.
    sunlight = SUN * max(0.0, forward @ scene.light / math.hypot(*scene.light))
    glow = 1 - AMBIENT - LAMP - sunlight
    return Solid("box", (x, y, z), size, scene.sky, turn=turn, gloss=0, glow=glow, shadow=False)


def _set_camera(mjv: Any, camera: Camera) -> None:
    _, up, forward = camera.axes()
    half_height = NEAR * math.tan(math.radians(camera.field_of_view / 2))
    for eye in mjv.camera:
        eye.pos, eye.forward, eye.up = camera.eye, forward, up
        eye.frustum_bottom, eye.frustum_top = -half_height, half_height
        eye.frustum_near, eye.frustum_far = NEAR, FAR


def _set_lights(mjv: Any, scene: Scene, camera: Camera) -> None:
    """A sun that casts shadows, and a headlight so that shaded faces keep their colour."""
    mjv.nlight = 2
    lamp, sun = mjv.lights[:2]
    direction = np.divide(scene.light, math.hypot(*scene.light))
    lamp.pos, lamp.dir = camera.eye, camera.axes()[2]
    sun.pos, sun.dir = scene.focus - direction * 3 * scene.reach, direction
    lamp.ambient[:], lamp.diffuse[:], lamp.specular[:] = AMBIENT, LAMP, 0.1
    sun.ambient[:], sun.diffuse[:], sun.specular[:] = 0, SUN, 0.6
    lamp.castshadow, sun.castshadow = False, True
    for light in (lamp, sun):
        light.type = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
        light.attenuation = (1, 0, 0)
