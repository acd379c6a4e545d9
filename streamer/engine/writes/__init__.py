"""From events to the index: `stamps`, `intake`, `merge` and `feedback`."""
