"""clinpred self-test"""

from argparse import Namespace

from clinpred_desktop.cli.output import Output
from clinpred_desktop.workflows.self_test import self_test


def run(_options: Namespace) -> Output:
    steps = dict(self_test())
    lines = [f"{step}: {'passed' if passed else 'FAILED'}" for step, passed in steps.items()]
    return Output(lines, {"steps": steps}, exit_code=0 if all(steps.values()) else 1)
