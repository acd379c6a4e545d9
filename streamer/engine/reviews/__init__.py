"""Review ranking over the stored posts."""
