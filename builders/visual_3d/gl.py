"""The process's one headless OpenGL context."""

import atexit
import os
import sys
from ctypes import CDLL
from functools import cache
from importlib import import_module
from typing import Any

from zebra_cot.errors import ZebraError, needs_extra

# OSMesa comes first: it needs no driver, and renders the same with or without a GPU.
LINUX_LIBRARIES = {"osmesa": ("libOSMesa.so.8", "libOSMesa.so.6"), "egl": ("libEGL.so.1",)}
REMEDY = (
    "Install OSMesa: `apt-get install libosmesa6` on Debian or Ubuntu, "
    "`dnf install mesa-libOSMesa` on Fedora or RHEL."
)


class NoOpenGLError(ZebraError):
    """The system has no OpenGL library that MuJoCo can use."""


def choose_backend() -> str:
    """The backend in MUJOCO_GL if that is set, or else the first that this system has."""
    chosen = os.environ.get("MUJOCO_GL", "").strip().lower()
    if sys.platform != "linux":
        return chosen or ("cgl" if sys.platform == "darwin" else "glfw")
    if chosen and chosen not in LINUX_LIBRARIES:
        return chosen
    for backend in [chosen] if chosen else LINUX_LIBRARIES:
        if any(map(_loads, LINUX_LIBRARIES[backend])):
            return backend
    wanted = f"the library for MUJOCO_GL={chosen}" if chosen else "an OpenGL library"
    raise NoOpenGLError(f"3D scenes need {wanted}, which is not installed. {REMEDY}")


def _loads(library: str) -> bool:
    # Unlike ctypes' find_library, this finds libraries on LD_LIBRARY_PATH, as on clusters.
    try:
        CDLL(library)
    except OSError:
        return False
    return True


@cache
def context() -> Any:
    """Create the context. Call this before importing mujoco, which reads MUJOCO_GL on import."""
    backend = os.environ["MUJOCO_GL"] = choose_backend()
    # By default Mesa starts a thread per core in every worker. Zero renders on the calling thread.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        with needs_extra("build"):
            import_module("mujoco")
            # MuJoCo renders to its own offscreen buffers, so the context's size does not matter.
            created = import_module(f"mujoco.{backend}").GLContext(1, 1)
    except ZebraError:
        raise
    # A missing library or driver surfaces from PyOpenGL as almost any kind of error.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise NoOpenGLError(
            f"OpenGL did not start with MUJOCO_GL={backend} ({cause}). {REMEDY}"
        ) from error
    # The garbage collector would free it too late, after the modules that it needs are gone.
    atexit.register(created.free)
    return created
