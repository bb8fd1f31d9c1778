class Work:
    def load(self):
        global jax, numpy
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        # A cached program would hide a compiler that no longer works.
        os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"
        import jax
        import jax.numpy
        import numpy

    def find_gpu(self):
        platform = jax.devices()[0].platform
        require_gpu(platform in ("gpu", "cuda"), "jax.devices(): " + platform)

    def run(self, function, *inputs):
        arrays = [jax.device_put(numpy.array(each, "float32"), jax.devices()[0]) for each in inputs]
        return numpy.asarray(jax.jit(function)(*arrays)).tolist()

    def convolve(self, images, filters):
        return jax.lax.conv(images, filters, (1, 1), "VALID")

    def product(self):
        return self.run(jax.numpy.matmul, LEFT, RIGHT)

    def convolution(self):
        return self.run(self.convolve, IMAGES, FILTERS)

    def recurrent(self):
        operations = (jax.numpy.matmul, jax.nn.sigmoid, jax.numpy.tanh)
        inputs = (SEQUENCE, INPUT_WEIGHTS, STATE_WEIGHTS)
        return self.run(lambda *arrays: unrolled_lstm(*(arrays + operations)), *inputs)

    def training(self):
        def train(images, filters):
            slope = jax.grad(lambda each: (self.convolve(images, each) ** 2).sum() / 2)
            for _ in range(TRAINING_STEPS):
                filters = filters - RATE * slope(filters)
            return filters

        return self.run(train, IMAGES, FILTERS)

    def timed(self, on_gpu):
        try:
            device = jax.devices()[0] if on_gpu else jax.devices("cpu")[0]
        except RuntimeError:  # JAX_PLATFORMS leaves the CPU out.
            plain = timed_matrix()
            return lambda: chain(plain, numpy.dot)
        matrix = jax.device_put(timed_matrix(), device)
        compiled = jax.jit(lambda each: chain(each, jax.numpy.matmul))
        compiled(matrix).block_until_ready()
        return lambda: compiled(matrix).block_until_ready()
