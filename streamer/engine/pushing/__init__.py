"""What the publisher of lists works from: drafts of lists, the `neighbors` table, and who was active lately."""
