import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from zebra_cot.builders.building.workers import ordered_map
from zebra_cot.builders.drawing import COLOURS, Style
from zebra_cot.builders.visual_3d import gl
from zebra_cot.builders.visual_3d.meshes import meshes
from zebra_cot.builders.visual_3d.rendering import encode, render, segment
from zebra_cot.builders.visual_3d.scene import Camera, Scene, Solid, rod

CAMERA = Camera.orbiting((0, 0, 0), 2, 0, 30, 40)
FLOOR = Solid("box", (0, 0, -0.01), (1, 1, 0.01), (200, 200, 200), shadow=False)
BALL = Solid("sphere", (0, 0, 0.2), (0.2, 0.2, 0.2), COLOURS["red"], "ball")
SCENE = Scene([FLOOR, BALL], sky=(100, 150, 200), light=(1, 0, -1))
INSTALLER = Path(__file__).parents[3] / "scripts" / "install_gl.sh"


def colour_at(canvas, point):
    return np.array(canvas.image.getpixel(tuple(map(round, CAMERA.project(point)))))


def test_a_picture_has_colour_shadow_and_sky():
    canvas = render(SCENE, CAMERA, Style())
    red, green, _ = colour_at(canvas, BALL.centre)
    assert red > 2 * green
    assert colour_at(canvas, (0.35, 0, 0)).sum() < 0.8 * colour_at(canvas, (-0.35, 0, 0)).sum()
    assert canvas.image.getpixel((5, 5)) == pytest.approx(SCENE.sky, abs=3)


@pytest.mark.parametrize("shape", ["box", "sphere", "cylinder", *meshes()])
def test_every_shape_is_drawn_where_and_as_large_as_asked(shape):
    far = Camera((0, -10, 0), (0, 0, 0), 10)
    solid = Solid(shape, (0.2, 0, 0.1), (0.3, 0.3, 0.5), COLOURS["red"], "it")
    _, top, right, bottom = segment(Scene([solid]), far, 256).box("it")
    expected = (*far.project((0.5, 0, 0.6)), far.project((0.5, 0, -0.4))[1])
    assert (right, top, bottom) == pytest.approx(expected, abs=9)


def test_segmentation_knows_what_is_hidden():
    wall = Solid("box", (0.3, -0.4, 0.4), (0.3, 0.01, 0.4), COLOURS["blue"], "wall")
    whole = segment(SCENE, CAMERA).area("ball")
    half = segment(Scene([FLOOR, BALL, wall]), CAMERA).area("ball")
    assert half == pytest.approx(whole / 2, rel=0.1)
    hidden = segment(Scene([BALL, replace(wall, centre=(0, -0.4, 0.4))]), CAMERA)
    assert (hidden.area("ball"), hidden.box("ball")) == (0, None)


def test_solids_past_the_256th_keep_their_names():
    assert segment(Scene([FLOOR] * 300 + [BALL]), CAMERA).area("ball") > 10_000


def test_a_rod_joins_its_ends():
    ends = (-0.3, 0.2, 0.1), (0.4, -0.1, 0.5)
    mask = segment(Scene([rod(*ends, 0.03, COLOURS["red"], "rod")]), CAMERA, 512).mask("rod")
    for share, covered in [(-0.1, False), (0.05, True), (0.95, True), (1.1, False)]:
        x, y = CAMERA.project(np.add(ends[0], share * np.subtract(ends[1], ends[0])))
        assert mask[round(y), round(x)] == covered


def test_workers_and_threads_draw_the_same_picture():
    def picture(size):
        return encode(render(SCENE, CAMERA, Style(size)))

    sizes = [256, 300, 256]
    here = [picture(size) for size in sizes]
    assert here[0] == here[2]
    assert list(ordered_map(picture, sizes, workers=2)) == here
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(picture, sizes)) == here


@pytest.mark.parametrize("chosen", ["", "osmesa"])
def test_a_system_without_opengl_is_told_the_package(monkeypatch, chosen):
    monkeypatch.setenv("MUJOCO_GL", chosen)
    monkeypatch.setattr(gl.sys, "platform", "linux")
    monkeypatch.setattr(gl, "LINUX_LIBRARIES", {"osmesa": ["libabsent.so"]})
    with pytest.raises(gl.NoOpenGLError, match="libosmesa6"):
        gl.context.__wrapped__()


@pytest.mark.parametrize(("user", "installed"), [(0, True), (1000, False)])
def test_setup_installs_opengl_if_it_may_and_never_fails(tmp_path, user, installed):
    programs = {
        "id": f"echo {user}",
        "sudo": f'printf %s "$1" > {tmp_path}/sudo-flag; exit 1',
        "apt-get": f'case "$*" in *libosmesa6*) touch {tmp_path}/library;; esac',
        "python": f"test -e {tmp_path}/library",
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    run = subprocess.run(
        ["bash", INSTALLER, "python"], env=environment, capture_output=True, text=True, check=True
    )
    assert (tmp_path / "library").exists() == installed
    assert ("libosmesa6" in run.stderr) != installed
    assert installed or (tmp_path / "sudo-flag").read_text() == "-n"
