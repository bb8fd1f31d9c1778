class Work:
    device = "cuda"

    def load(self):
        global torch
        import torch
        import torch.nn.functional

    def find_gpu(self):
        require_gpu(torch.cuda.is_available(), "torch.cuda.is_available() == False")
        self.put([0.0])

    def put(self, values):
        return torch.tensor(values, dtype=torch.float32, device=self.device)

    def get(self, tensor):
        require_gpu(tensor.is_cuda, str(tensor.device))
        return tensor.tolist()

    def product(self):
        return self.get(torch.mm(self.put(LEFT), self.put(RIGHT)))

    def convolution(self):
        return self.get(torch.nn.functional.conv2d(self.put(IMAGES), self.put(FILTERS)))

    def recurrent(self):
        # Only here does torch compare cuDNN's version with the one that it was built for.
        layer = torch.nn.LSTM(HIDDEN, HIDDEN, bias=False).to(self.device)
        layer.weight_ih_l0.data.copy_(self.put(INPUT_WEIGHTS).t())
        layer.weight_hh_l0.data.copy_(self.put(STATE_WEIGHTS).t())
        return self.get(layer(self.put(SEQUENCE))[0][-1])

    def training(self):
        images, filters = self.put(IMAGES), self.put(FILTERS).requires_grad_()
        for _ in range(TRAINING_STEPS):
            output = torch.nn.functional.conv2d(images, filters)
            ((output * output).sum() / 2).backward()
            filters.data -= RATE * filters.grad
            filters.grad = None
        return self.get(filters)

    def timed(self, on_gpu):
        device = self.device if on_gpu else "cpu"
        matrix = torch.full((TIMED_SIZE, TIMED_SIZE), 1.0 / TIMED_SIZE, device=device)
        return lambda: chain(matrix, torch.mm)[0, 0].item()
