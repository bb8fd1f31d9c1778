# docker build --build-arg IMAGE=your-image .    The image needs gpudoctor on its PATH.
ARG IMAGE
FROM ${IMAGE}
# Docker reserves exit code 2, so every failure becomes 1. Its timeout is above gpudoctor's 10 s.
HEALTHCHECK --interval=2m --timeout=20s --retries=2 \
  CMD gpudoctor check --require torch --require 'gpus>=1' || exit 1
