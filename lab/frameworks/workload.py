"""Takes each framework as far as it goes over the stand-in driver. An exception is a failure.

TensorFlow lists the GPU and JAX passes its plugin's checks. The others stop where the CUDA runtime
wants a real driver, so they are judged by what they load.
"""

import ctypes
import os

# conda-forge's TensorFlow 2.14.0 depends on `cudnn >=8.8.0.121`; its files give only the major.
TENSORFLOW_CUDNN = (8, 8)
CUDNN_PARTS = {
    8: ["OpsInfer", "OpsTrain", "CnnInfer", "CnnTrain", "AdvInfer", "AdvTrain"],
    9: ["Graph", "Ops", "Cnn", "Adv"],
}


def tensorflow():
    os.environ["TF_CPP_VMODULE"] = "dso_loader=1"
    import tensorflow as tf

    require(tf.config.list_physical_devices("GPU"), "TensorFlow lists no GPU")
    use_cudnn(TENSORFLOW_CUDNN, cuda=11)


def torch():
    import torch

    require(torch.version.cuda, "Torch not compiled with CUDA enabled")
    torch.cuda.is_available()  # False over the stand-in, but it loads the driver.
    torch.backends.cudnn.version()  # Runs torch's own version check.
    use_cudnn(torch._C._cudnn.getCompileVersion()[:2], cuda=12)


def jax():
    import jax
    from jax_plugins import xla_cuda12 as plugin

    require("cuda" in (jax.config.jax_platforms or "cuda"), "JAX is told not to use CUDA")
    plugin.initialize()
    built = plugin.cuda_versions.cudnn_build_version()
    use_cudnn((built // 10000, built // 100 % 100), cuda=12)


def cupy():
    import cupy.cublas
    import cupy.cuda.cufft  # noqa: F401
    from cupy_backends.cuda.libs import curand, cusparse, nvrtc  # noqa: F401

    nvrtc.getVersion()


def onnxruntime():
    import onnxruntime
    from onnxruntime.datasets import get_example

    # Options are parsed once the provider has loaded, and before it touches the device.
    provider = ("CUDAExecutionProvider", {"stop_here": "1"})
    onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=[provider])
    with open("/proc/self/maps") as maps:
        require("providers_cuda" in maps.read(), "the CUDA provider did not load")


def use_cudnn(built, cuda):
    """Stands for the first convolution, which needs a real driver.

    It has the framework's cuDNN load and cross-check its sub-libraries, then applies XLA's version
    rule to what that cuDNN answers.
    """
    cudnn = ctypes.CDLL(f"libcudnn.so.{built[0]}", os.RTLD_NOLOAD)
    number = cudnn.cudnnGetVersion()
    major, rest = divmod(number, 10000 if number >= 90000 else 1000)
    require(major == built[0] and rest // 100 >= built[1], f"cuDNN {number}, built with {built}")
    for part in CUDNN_PARTS[major]:
        status = getattr(cudnn, f"cudnn{part}VersionCheck")()
        require(status == 0, f"cudnn{part}VersionCheck gives {status}")
    its_cuda = cudnn.cudnnGetCudartVersion() // 1000
    if its_cuda != cuda:
        driver = int(os.environ["STANDIN_CUDA_VERSION"]) // 1000
        require(its_cuda <= driver, f"cuDNN is built for CUDA {its_cuda}, the driver for {driver}")
        ctypes.CDLL(f"libcublasLt.so.{its_cuda}")


def require(condition, message):
    if not condition:
        raise RuntimeError(message)
