"""The scorer and the learned models, as functions of their facts."""
