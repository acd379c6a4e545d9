"""Fits the model to a deployment's own past. `examples` writes to a scratch index, never to the one that serves."""
