"""Training a pack's shift predictors from its ONNX files alone, on the processor."""
