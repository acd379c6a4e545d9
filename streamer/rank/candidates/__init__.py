"""The items that may be listed. A source is one module, called from `gather`; `charts` is also the fallback."""
