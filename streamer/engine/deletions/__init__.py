"""What deletions reach, and taking erased text off the disk."""
