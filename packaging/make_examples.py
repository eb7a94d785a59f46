"""Fit the example models that come with the program: python packaging/make_examples.py"""

from clinpred_desktop.library.examples import examples
from clinpred_desktop.scoring import model_file
from clinpred_desktop.workflows.examples import build_example

for example in examples():
    model_file.save(build_example(example).model, example.data.with_suffix(model_file.SUFFIX))
