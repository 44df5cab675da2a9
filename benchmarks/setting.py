"""The hardware and software of a run."""

import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

_R_VERSIONS = (
    'p <- c("TAM", "mirt", "sirt", "OpenMx"); v <- sapply(p, function(n) packageDescription(n)$Version);'
    'cat(paste("R", getRversion()), paste(p, v), sep = ", ")'
)


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return named[1] if named else platform.processor()


def describe(rscript: str) -> dict[str, str]:
    memory = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.machine()}"
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas", "panel", "bokeh"))
    blas = {
        f"{one['internal_api']} ({one.get('architecture')})"
        for one in threadpool_info()
        if one["user_api"] == "blas"
    }
    in_r = subprocess.run([rscript, "-e", _R_VERSIONS], capture_output=True, text=True, check=True).stdout
    return {
        "Hardware": f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GB, {system}",
        "Ours": f"Python {platform.python_version()}, {packages}; BLAS: {', '.join(sorted(blas))}",
        "Peers": f"{in_r.strip()}; PyPI mirt {version('mirt')}, theta-irt {version('theta-irt')}",
    }
