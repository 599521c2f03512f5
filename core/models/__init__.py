"""ONNX classifiers, their preprocessing and labels, and the built-in models."""
