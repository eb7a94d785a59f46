"""One-way conversion of a saved scikit-learn pipeline. Nothing in the file is ever run."""
