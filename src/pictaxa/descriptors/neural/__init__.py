"""Pretrained transformers on ONNX Runtime."""
