"""What is known of items: their records, their labels in lists, and search."""
