"""`streamer import`."""
