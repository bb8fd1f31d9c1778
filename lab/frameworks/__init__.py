"""Real conda-forge CUDA builds, broken in many ways over a stand-in driver."""
