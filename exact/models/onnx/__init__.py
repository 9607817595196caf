"""ONNX models: the table of what is read, and the walk over their nodes."""
