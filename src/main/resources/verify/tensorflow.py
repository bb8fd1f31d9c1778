class Work:
    """Graphs and sessions, which 1.x and 2.x share, and which can refuse to move an operation."""

    device = "/gpu:0"

    def load(self):
        global numpy, tensorflow, tf
        os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"
        os.environ["KERAS_BACKEND"] = "tensorflow"
        import numpy
        import tensorflow

        self.is_first_major = tensorflow.__version__.startswith(("0.", "1."))
        tf = tensorflow if self.is_first_major else tensorflow.compat.v1

    def session(self, graph):
        config = tf.ConfigProto(allow_soft_placement=False)
        config.gpu_options.allow_growth = True
        return tf.Session(graph=graph, config=config)

    def find_gpu(self):
        from tensorflow.python.client import device_lib

        self.session(tf.Graph())  # The first session sets how memory is taken.
        kinds = [each.device_type for each in device_lib.list_local_devices()]
        require_gpu("GPU" in kinds, "list_local_devices(): " + ", ".join(kinds))

    def prepare(self, device, function, *inputs):
        """The inputs are fed, since constants would be folded on the CPU."""
        arrays = [numpy.array(each, "float32") for each in inputs]
        with tf.Graph().as_default() as graph:
            holders = [tf.placeholder(tf.float32, each.shape) for each in arrays]
            with tf.device(device):
                result = function(*holders)
        session = self.session(graph)
        return lambda: session.run(result, dict(zip(holders, arrays)))

    def convolve(self, images, filters):
        """TensorFlow keeps the channels last."""
        images, filters = tf.transpose(images, (0, 2, 3, 1)), tf.transpose(filters, (2, 3, 1, 0))
        return tf.transpose(tf.nn.conv2d(images, filters, [1, 1, 1, 1], "VALID"), (0, 3, 1, 2))

    def product(self):
        return self.prepare(self.device, tf.matmul, LEFT, RIGHT)().tolist()

    def convolution(self):
        return self.prepare(self.device, self.convolve, IMAGES, FILTERS)().tolist()

    def recurrent(self):
        if self.is_first_major:
            operations = (tf.matmul, tf.sigmoid, tf.tanh)
            inputs = (SEQUENCE, INPUT_WEIGHTS, STATE_WEIGHTS)
            run = self.prepare(self.device, lambda *a: unrolled_lstm(*(a + operations)), *inputs)
            return run().tolist()
        # Keras takes cuDNN's LSTM only for a layer that has a bias.
        weights = [INPUT_WEIGHTS, STATE_WEIGHTS, [0] * 4 * HIDDEN]
        with tf.device(self.device):
            sequence = tf.constant(numpy.array(SEQUENCE, "float32").transpose(1, 0, 2))
            layer = tensorflow.keras.layers.LSTM(
                HIDDEN, kernel_initializer="zeros", recurrent_initializer="zeros"
            )
            layer.build(tuple(sequence.shape))
            layer.set_weights([numpy.array(each, "float32") for each in weights])
            output = layer(sequence)
        require_gpu("GPU" in output.device, output.device)
        return output.numpy().tolist()

    def training(self):
        def train(images, filters):
            for _ in range(TRAINING_STEPS):
                loss = tf.nn.l2_loss(self.convolve(images, filters))
                filters = filters - RATE * tf.gradients(loss, filters)[0]
            return filters

        return self.prepare(self.device, train, IMAGES, FILTERS)().tolist()

    def timed(self, on_gpu):
        device = self.device if on_gpu else "/cpu:0"
        return self.prepare(device, lambda each: chain(each, tf.matmul)[:1], timed_matrix())
