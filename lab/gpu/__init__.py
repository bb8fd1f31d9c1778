"""Faults on a real GPU, in a venv that holds torch, JAX and CuPy."""
