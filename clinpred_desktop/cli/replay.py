"""clinpred replay"""

from argparse import Namespace

from clinpred_desktop.cli.fit import check_paths, kept
from clinpred_desktop.cli.output import Output
from clinpred_desktop.cli.sheets import open_table, questions_as_options
from clinpred_desktop.library.examples import example_at
from clinpred_desktop.workflows.build import build
from clinpred_desktop.workflows.clinic import Clinic
from clinpred_desktop.workflows.drafts import replayable
from clinpred_desktop.workflows.preparing import prepare


def run(options: Namespace) -> Output:
    check_paths(options)
    clinic = Clinic()
    origin = clinic.history.find(options.model) or clinic.find_model(options.model)
    draft = replayable(origin)
    recipe = draft.recipe.replace(missing=options.missing or draft.recipe.missing)
    table = open_table(options.file, options, draft.reading)
    with questions_as_options():
        built = build(prepare(table, recipe, example_at(options.file)))
    return kept(built, options, draft.name, draft.bands)
