"""Measurements of speed, memory and accuracy. Run each from the checkout, as `python -m benchmarks.NAME`."""
