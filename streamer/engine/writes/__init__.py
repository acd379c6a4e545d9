"""From events to the index: `stamps`, `intake`, `merge`, `feedback`, and `ratings`, which saves the result."""
