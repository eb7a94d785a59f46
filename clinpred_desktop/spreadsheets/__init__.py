"""One reader for every job: a file to a grid of cells, the grid to a table of typed columns."""
