# Copy to .github/workflows/. The runner needs a GPU, and gpudoctor on its PATH.
name: GPU tests
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  test:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - name: Install the project
        run: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
      - name: Check the GPU stack
        run: gpudoctor check --python .venv --require torch --require 'gpus>=1' --format github --also gpudoctor.json
      - name: Keep the report
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: gpudoctor
          path: gpudoctor.json
      - run: .venv/bin/python -m pytest
