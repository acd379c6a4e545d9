"""A fixed row of numbers for each candidate. A module names its features, and fills them in that order."""
