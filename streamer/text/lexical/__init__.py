"""The compiled scan: tokens, the paper's features, phrases, valences and the model, in that order."""
