"""From bytes to a table of cells, with one module for each format."""
