"""Wall time, peak memory and GPU utilisation of a stretch of work."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import mean

import torch

Figures = dict[str, float]


def nvidia_smi(field: str) -> list[str] | None:
    """The command that prints one field of PyTorch's GPU, or None without the program."""
    if not (program := shutil.which("nvidia-smi")):
        return None
    gpu = f"--id=GPU-{torch.cuda.get_device_properties().uuid}"
    return [program, gpu, f"--query-gpu={field}", "--format=csv,noheader,nounits"]


@contextmanager
def measured(device: torch.device) -> Iterator[Figures]:
    """The figures are filled in when the block ends. On a CPU there is only the time."""
    figures: Figures = {}
    if device.type != "cuda":
        start = time.perf_counter()
        yield figures
        figures["seconds"] = time.perf_counter() - start
        return
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
    with _utilisation(figures):
        start = time.perf_counter()
        yield figures
        torch.cuda.synchronize()
        figures["seconds"] = time.perf_counter() - start
    figures["peak_allocated_gb"] = torch.cuda.max_memory_allocated() / 1e9
    figures["peak_reserved_gb"] = torch.cuda.max_memory_reserved() / 1e9


@contextmanager
def _utilisation(figures: Figures) -> Iterator[None]:
    """The driver's figure: the share of the time in which a kernel was running."""
    if not (command := nvidia_smi("utilization.gpu")):
        yield
        return
    sampler = subprocess.Popen([*command, "--loop-ms=200"], stdout=subprocess.PIPE, text=True)
    try:
        yield
    finally:
        sampler.terminate()
        samples = [int(x) for x in sampler.communicate()[0].split() if x.isdigit()]
    if samples:
        figures["utilisation_percent"] = mean(samples)
