"""Compiles the kernels: every `*_kernel.py` under `src`, in Cython's pure-Python mode."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("GAINTREE_BOUNDS_CHECKS") == "1"
STABLE_ABI = (
    os.environ.get("GAINTREE_STABLE_ABI") == "1"
)  # one wheel then serves Python 3.11 and up
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "show_performance_hints": not CHECKED,
}
# Fused multiply-add rounds differently, which would make a tree depend on the processor.
FLAGS = [] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
# Cython's memoryview support is most of a small kernel, so it is compiled once for all of them.
SHARED = "gaintree._cython"


def extension(name: str, sources: list[str]) -> Extension:
    macros = [("Py_LIMITED_API", "0x030B0000")] if STABLE_ABI else []
    return Extension(
        name, sources, extra_compile_args=FLAGS, define_macros=macros, py_limited_api=STABLE_ABI
    )


def kernels(paths: list[Path]) -> list[Extension]:
    extensions = [
        extension(".".join(path.relative_to("src").with_suffix("").parts), [path.as_posix()])
        for path in paths
    ]
    return cythonize(
        [*extensions, extension(SHARED, [])],
        shared_utility_qualified_name=SHARED,
        compiler_directives=DIRECTIVES,
        include_path=["src"],
        build_dir="build/checked" if CHECKED else "build/cython",
    )


if __name__ == "__main__":
    setup(
        ext_modules=kernels(sorted(Path("src").rglob("*_kernel.py"))),
        options={
            "build_ext": {"parallel": os.cpu_count()},
            "bdist_wheel": {"py_limited_api": "cp311" if STABLE_ABI else False},
        },
    )
