"""Monte Carlo studies: conditions × replications, their storage and their summaries."""
