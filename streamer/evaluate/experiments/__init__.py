"""One module for each experiment of Margaris et al."""
