# The init container uses the workload's image, which needs gpudoctor on its PATH, and asks for the
# same GPUs. On failure `kubectl describe pod` shows the findings.
apiVersion: v1
kind: Pod
metadata:
  name: train
spec:
  restartPolicy: Never
  initContainers:
    - name: gpudoctor
      image: registry.example.com/train:1.0
      command: [gpudoctor, check, --require, torch, --require, "gpus>=1"]
      terminationMessagePolicy: FallbackToLogsOnError
      resources:
        limits:
          nvidia.com/gpu: 1
  containers:
    - name: train
      image: registry.example.com/train:1.0
      resources:
        limits:
          nvidia.com/gpu: 1
