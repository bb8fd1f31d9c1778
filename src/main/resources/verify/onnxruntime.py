def varint(number):
    low = bytearray([number & 127 | (128 if number > 127 else 0)])
    return low + varint(number >> 7) if number > 127 else low


def message(*fields):
    """Protocol buffers from pairs of field number and value, so the onnx package is not needed."""
    encoded = bytearray()
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            data = value if isinstance(value, bytearray) else bytearray(value.encode())
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def node(operation, inputs, outputs, *attributes):
    fields = [(1, name) for name in inputs] + [(2, name) for name in outputs] + [(4, operation)]
    return message(*(fields + [(5, each) for each in attributes]))


def float_tensor(name, shape=None):
    sizes = [] if shape is None else [(2, message(*[(1, message((1, int(n)))) for n in shape]))]
    return message((1, name), (2, message((1, message((1, 1), *sizes)))))


def model(nodes, inputs):
    """IR version 4 with operator set 9. The result is called "out"."""
    graph = [(1, each) for each in nodes] + [(2, "verify"), (12, float_tensor("out"))]
    graph += [(11, float_tensor(name, array.shape)) for name, array in inputs.items()]
    return bytes(message((1, 4), (7, message(*graph)), (8, message((2, 9)))))


class Work:
    provider = "CUDAExecutionProvider"

    def load(self):
        global numpy, onnxruntime
        import numpy
        import onnxruntime

    def find_gpu(self):
        self.prepare(self.provider, [node("Relu", "a", ["out"])], a=[0.0])

    def prepare(self, provider, nodes, **inputs):
        arrays = dict((name, numpy.array(each, "float32")) for name, each in inputs.items())
        session = onnxruntime.InferenceSession(model(nodes, arrays), providers=[provider])
        # It would take the CPU without a word: now, or when a run fails.
        providers = session.get_providers()
        require_gpu(provider in providers, "get_providers(): " + ", ".join(providers))
        session.disable_fallback()
        return lambda: session.run(["out"], arrays)[0]

    def run(self, only_node, **inputs):
        return self.prepare(self.provider, [only_node], **inputs)().tolist()

    def product(self):
        return self.run(node("MatMul", "ab", ["out"]), a=LEFT, b=RIGHT)

    def convolution(self):
        return self.run(node("Conv", "ab", ["out"]), a=IMAGES, b=FILTERS)

    def recurrent(self):
        def by_gate(weights):
            enter, keep, new, leave = numpy.split(numpy.array(weights).T, 4)
            return [numpy.concatenate([enter, leave, keep, new])]

        size = message((1, "hidden_size"), (3, HIDDEN), (20, 2))
        layer = node("LSTM", "xwr", ["all", "out"], size)
        return self.run(layer, x=SEQUENCE, w=by_gate(INPUT_WEIGHTS), r=by_gate(STATE_WEIGHTS))

    def timed(self, on_gpu):
        names = ["a"] + ["t%d" % i for i in range(1, TIMED_PRODUCTS)] + ["out"]
        nodes = [node("MatMul", [one, "a"], [other]) for one, other in zip(names, names[1:])]
        provider = self.provider if on_gpu else "CPUExecutionProvider"
        return self.prepare(provider, nodes, a=timed_matrix())
