"""Real work on the GPU, checked by its numbers. An exception, or the CPU doing it, is a failure."""

SIZE = 256


def torch():
    import torch

    ones = torch.ones(SIZE, SIZE, device="cuda")
    expect((ones @ ones)[0, 0].item(), SIZE)
    image = torch.ones(2, 4, 16, 16, device="cuda")
    kernel = torch.ones(8, 4, 3, 3, device="cuda")
    expect(torch.nn.functional.conv2d(image, kernel)[0, 0, 0, 0].item(), 36)
    # Only the recurrent layers make torch check cuDNN's version.
    output, _ = torch.nn.LSTM(8, 8).cuda()(torch.ones(4, 2, 8, device="cuda"))
    expect(output.isfinite().all().item(), True)


def jax():
    import jax
    import jax.numpy as jnp

    expect(jax.default_backend(), "gpu")
    ones = jnp.ones((SIZE, SIZE))
    expect(float((ones @ ones)[0, 0]), SIZE)
    result = jax.lax.conv(jnp.ones((2, 4, 16, 16)), jnp.ones((8, 4, 3, 3)), (1, 1), "VALID")
    expect(round(float(result[0, 0, 0, 0])), 36)


def cupy():
    import cupy

    ones = cupy.ones((SIZE, SIZE), dtype="float32")
    expect(float((ones @ ones)[0, 0]), SIZE)


def expect(found, wanted):
    if found != wanted:
        raise RuntimeError(f"expected {wanted}, got {found}")
