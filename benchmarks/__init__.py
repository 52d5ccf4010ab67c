"""Commands that measure accuracy, speed and memory. Run each as ``python -m benchmarks.NAME``."""
