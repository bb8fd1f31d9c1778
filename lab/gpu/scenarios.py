"""Faults and healthy look-alikes on a real GPU.

The expectations are for a system cuDNN older than torch's wheel but new enough for JAX, a toolkit
of the wheels' CUDA version, and a `compat` folder older than the driver.
"""

import os
from pathlib import Path

from lab.common.sandbox import Sandbox
from lab.common.scenario import (
    ANY_WARNING,
    Scenario,
    Suite,
    overwritten,
    removed,
    together,
    truncated,
    untouched,
    variables,
)
from lab.gpu import changes, workload
from lab.gpu.changes import needs_system, toolkit_folder_first, uninstalled, visible, wheel_file

ALL = ("torch", "jax", "cupy")
TORCH = ("torch",)
JAX = ("jax",)
SYSTEM_CUDNN = needs_system("libcudnn.so.9")

# Name, change, and the warnings allowed.
WORKING = [
    ("untouched", untouched, ()),
    ("visible-0-and-absent", visible("0,{count}"), ()),
    ("visible-uuid", visible("{uuid}"), ()),
    ("visible-uuid-prefix", visible("{uuid:.12}"), ()),
    ("stubs-folder-first", toolkit_folder_first("lib64/stubs"), ()),
    ("toolkit-lib64-first", toolkit_folder_first("lib64"), ()),
    ("cuda-home-dangling", variables(CUDA_HOME="/nonexistent/cuda"), ANY_WARNING),
    ("no-nvcc", changes.no_nvcc, ()),
    ("ptx-jit-disabled", variables(CUDA_DISABLE_PTX_JIT=1), ANY_WARNING),
    (
        "cublas-wheel-removed",
        together(needs_system("libcublas.so"), uninstalled("nvidia_cublas*")),
        ANY_WARNING,
    ),
    (
        "curand-file-removed",
        together(needs_system("libcurand.so.10"), removed(wheel_file("libcurand.so.*"))),
        ANY_WARNING,
    ),
]

# Name, change, the frameworks that fail, the cause, and other fair ids.
BROKEN = [
    ("visible-empty", variables(CUDA_VISIBLE_DEVICES=""), ALL, "gpu-hidden"),
    ("visible-absent", visible("{count}"), ALL, "gpu-hidden"),
    ("visible-repeated", variables(CUDA_VISIBLE_DEVICES="0,0"), ALL, "gpu-hidden"),
    ("visible-all", variables(CUDA_VISIBLE_DEVICES="all"), ALL, "gpu-hidden"),
    ("visible-unknown-uuid", variables(CUDA_VISIBLE_DEVICES="GPU-00000000"), ALL, "gpu-hidden"),
    ("stub-first", changes.toolkit_stub_first, ALL, "stub-library-loaded"),
    ("stub-preloaded", changes.toolkit_stub_preloaded, ALL, "stub-library-loaded"),
    ("compat-first", toolkit_folder_first("compat"), ALL, "driver-version-mismatch"),
    ("system-folder-first", changes.system_folder_first, TORCH, "library-shadowed"),
    (
        "system-cudnn-part-first",
        changes.system_files_first("libcudnn_graph.so.*"),
        TORCH,
        "library-shadowed",
    ),
    ("system-cudnn-preloaded", changes.system_cudnn_preloaded, TORCH, "library-shadowed"),
    ("force-ptx-jit", variables(CUDA_FORCE_PTX_JIT=1), ALL, "setting-disables-gpu"),
    ("jax-platforms-cpu", variables(JAX_PLATFORMS="cpu"), JAX, "setting-disables-gpu"),
    (
        "cudnn-wheel-removed",
        together(SYSTEM_CUDNN, uninstalled("nvidia_cudnn*")),
        TORCH,
        "cudnn-version-mismatch",
    ),
    (
        "cudnn-part-removed",
        together(SYSTEM_CUDNN, removed(wheel_file("libcudnn_graph.so.*"))),
        TORCH,
        "cudnn-version-mismatch",
        "library-missing",
        "library-damaged",
    ),
    ("cusparselt-wheel-removed", uninstalled("nvidia_cusparselt*"), TORCH, "library-missing"),
    ("cublaslt-truncated", truncated(wheel_file("libcublasLt.so.*")), ALL, "library-damaged"),
    (
        "cudnn-truncated",
        truncated(wheel_file("libcudnn.so.*"), 8192),
        TORCH + JAX,
        "library-damaged",
    ),
    ("cusparselt-empty", truncated(wheel_file("libcusparseLt.so.*"), 0), TORCH, "library-damaged"),
    (
        "cufile-text",
        overwritten(wheel_file("libcufile.so.*"), b"not a library\n" * 10),
        TORCH,
        "library-damaged",
    ),
    (
        "jax-plugin-removed",
        uninstalled("jax_cuda*_plugin", "jax_cuda*_pjrt"),
        JAX,
        "cpu-only-build",
    ),
]


def suite(venv: Path) -> Suite:
    def prepare(box: Sandbox) -> None:
        # Many scenarios share the GPU, and none may pass on kernels that another one compiled.
        box.set(XLA_PYTHON_CLIENT_PREALLOCATE="false", CUPY_CACHE_IN_MEMORY=1)
        box.set(OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1)

    working = [Scenario(name, venv, ALL, change, may_warn=ids) for name, change, ids in WORKING]
    broken = [
        Scenario(name, venv, ALL, change, cause, fails, tuple(also))
        for name, change, fails, cause, *also in BROKEN
    ]
    return Suite(working + broken, os.path.abspath(workload.__file__), prepare)
