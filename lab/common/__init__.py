"""What both suites share: sandboxes, the truth, the comparison and the runner."""
