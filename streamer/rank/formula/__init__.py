"""The hand-tuned formula of the `default` method. docs/how-it-works/methods.md outlines it."""
