"""From what is typed out of a paper to a model that gives the paper's own example."""
