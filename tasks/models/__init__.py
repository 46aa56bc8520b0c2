"""What all models share: devices, encoders, saved weights, training and linear models."""

import os

# ONNX Runtime reads this when first imported, and reports usage by default.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
