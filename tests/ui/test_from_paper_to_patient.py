import math

import pytest

from tests.rotterdam import GBSG, reference
from tests.ui.local_data import update, validate
from tests.ui.test_govern import decide
from tests.ui.test_published import answer
from tests.ui.test_validate_and_update import cells
from tests.ui.typing_in import cox_reference, type_in_rotterdam


def test_a_cox_model_is_typed_in_validated_updated_approved_and_used(user):
    typed = type_in_rotterdam(user)
    report = validate(user, GBSG, "rfs_event", "1", "rfs_days")
    expected = reference("cox", "rotterdam_plain_terms_in_gbsg")
    for key in ("harrell_c", "calibration_slope", "time_dependent_auc", "oe_ratio"):
        assert f"'{expected[key]['estimate']:.3f}  (" in cells(report)
    assert f"'{expected['ipcw_brier']:.3f}  (" in cells(report)

    version = update(user, report, "slope")
    assert version.provenance.parent.fingerprint == typed.fingerprint
    models = user.go("Models")
    decide(user, models, "Approve")
    user.click(models.use)

    assess, case = user.go("Assess"), cox_reference("rotterdam_plain_terms")
    risks = []
    for patient in case["new_cases"][:2]:
        for item in version.inputs:
            yes_no = getattr(item, "levels", ()) == ("No", "Yes")
            value = patient[item.name]
            answer(user, assess, item.name, item.levels[value] if yes_no else str(value))
        risks.append(assess.case.assessment.figure)
    # On the log hazard, the update stretches R's gap between two patients by R's slope.
    low, middle = (math.log(-math.log(1 - risk.estimate)) for risk in risks)
    before = [prediction["lp"] for prediction in case["expected"]["predictions"]]
    slope = expected["calibration_slope"]["estimate"]
    assert middle - low == pytest.approx(slope * (before[1] - before[0]), abs=1e-6)
    assert risks[1].lower < risks[1].estimate < risks[1].upper
    assert assess.status.text() == "Approved"
    user.type(assess.patient, "ZX-90417")
    user.click(assess.accept)
    user.sees("Saved.")
