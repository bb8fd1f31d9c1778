class Work:
    def load(self):
        global cupy, numpy
        # A cached kernel would hide an NVRTC that no longer works.
        os.environ["CUPY_CACHE_IN_MEMORY"] = "1"
        import cupy
        import numpy

    def find_gpu(self):
        self.put([0.0])

    def put(self, values):
        return cupy.asarray(numpy.array(values, "float32"))

    def product(self):
        return self.put(LEFT).dot(self.put(RIGHT)).tolist()

    def convolution(self):
        """CuPy has no layers. A kernel of our own puts its compiler to work."""
        kernel = cupy.ElementwiseKernel(
            "raw float32 images, raw float32 filters",
            "float32 sum",
            """
            int x = i % 6, y = i / 6 % 6, filter = i / 36 % 8, image = i / 288;
            sum = 0;
            for (int tap = 0; tap < 36; tap++) {
                int row = (image * 4 + tap / 9) * 8 + y + tap / 3 % 3;
                sum += images[row * 8 + x + tap % 3] * filters[filter * 36 + tap];
            }
            """,
            "convolve",
        )
        output = cupy.empty((2, 8, 6, 6), "float32")
        kernel(self.put(flat(IMAGES)), self.put(flat(FILTERS)), output)
        return output.tolist()

    def timed(self, on_gpu):
        matrix = self.put(timed_matrix()) if on_gpu else timed_matrix()
        return lambda: float(chain(matrix, lambda left, right: left.dot(right))[0, 0])
