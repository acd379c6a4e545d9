"""The Faust agents: input records become facts, and requests become responses."""
