"""The hand-tuned formula of the `default` method. docs/methods.md has it in full."""
