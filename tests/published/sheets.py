"""The worked examples of the published models, copied from their fact sheets and not our files."""

from dataclasses import dataclass, field
from fractions import Fraction

import pytest

CHOLESTEROL = Fraction("38.67")
# For each model and input: its own unit, then what a value in that unit is in each other one.
LIPID = {"mg/dL": lambda x: x, "mmol/L": lambda x: x / CHOLESTEROL}
EUROPEAN = {"mmol/L": lambda x: x, "mg/dL": lambda x: x * CHOLESTEROL}
SALT = {"mmol/L": lambda x: x, "mEq/L": lambda x: x}
BILIRUBIN = {"mg/dL": lambda x: x, "µmol/L": lambda x: x * Fraction("17.1")}
UNITS = {
    "framingham-cvd-2008": {"cholesterol": LIPID, "hdl": LIPID},
    "pooled-cohort-2013": {"cholesterol": LIPID, "hdl": LIPID},
    "score2": {"cholesterol": EUROPEAN, "hdl": EUROPEAN},
    "kidney-failure-risk": {
        "acr": {"mg/g": lambda x: x, "mg/mmol": lambda x: x / Fraction("8.84")}
    },
    "meld-3": {
        "bilirubin": BILIRUBIN,
        "creatinine": {"mg/dL": lambda x: x, "µmol/L": lambda x: x * Fraction("88.4")},
        "sodium": SALT,
        "albumin": {"g/dL": lambda x: x, "g/L": lambda x: x * 10},
    },
    "saps-2": {
        "temperature": {"°C": lambda x: x, "°F": lambda x: x * Fraction("1.8") + 32},
        "pao2_fio2": {"mmHg": lambda x: x, "kPa": lambda x: x / Fraction("7.50062")},
        "bun": {
            "mg/dL": lambda x: x,
            "mmol/L": lambda x: x / Fraction("2.8"),
            "mg/dL urea": lambda x: x / Fraction("2.8") * Fraction("6.006"),
        },
        "potassium": SALT,
        "sodium": SALT,
        "bicarbonate": SALT,
        "bilirubin": BILIRUBIN,
    },
    "curb-65": {
        "urea": {
            "mmol/L": lambda x: x,
            "mg/dL BUN": lambda x: x * Fraction("2.8"),
            "mg/dL urea": lambda x: x * Fraction("6.006"),
        }
    },
}


@dataclass
class Example:
    model: str
    values: dict
    printed: tuple  # In percent, or a rate, for each horizon.
    score: int | None = None
    bounds: tuple = field(default=())

    def in_each_unit(self):
        """Its values as (number, unit), with every input in its first unit, then its second..."""
        units = UNITS.get(self.model, {})
        for turn in range(max(map(len, units.values()), default=1)):
            typed = {name: (text, "") for name, text in self.values.items()}
            for name in units.keys() & typed.keys():
                unit, convert = list(units[name].items())[turn % len(units[name])]
                typed[name] = f"{float(convert(Fraction(self.values[name]))):.13g}", unit
            yield typed

    def check(self, figures, score, bounds):
        scale = 1 if self.model == "cha2ds2-vasc" else 100
        pairs = [*zip(self.printed, figures, strict=True), *zip(self.bounds, bounds, strict=False)]
        for printed, found in pairs:
            half = 0.5 * 10 ** -len(printed.partition(".")[2])
            assert scale * found == pytest.approx(float(printed), abs=half)
        assert self.score in (None, score)


def values(text):
    """From "age=55; smoker", where a name alone is a yes."""
    pairs = (part.strip().partition("=") for part in text.split(";"))
    return {name: value or "Yes" for name, _, value in pairs}


def absent(names):
    return dict.fromkeys(names.split(), "No")


def examples(model, common, *rows):
    return [Example(model, common | values(text), *rest) for text, *rest in rows]


HEALTHY = absent("treated smoker diabetes")
EUROSCORE = absent(
    "insulin lung_disease arteriopathy poor_mobility previous_surgery endocarditis critical ccs4 "
    "recent_mi thoracic_aorta"
) | values("renal=Normal; nyha=I; lv=Good; pa=Normal; urgency=Elective; procedure=CABG alone")
# MELD's sheet prints survival, so its risks here are 100 minus that.
EXAMPLES = [
    *examples(
        "framingham-cvd-2008",
        HEALTHY,
        ("sex=Male; age=55; cholesterol=213; hdl=50; sbp=140", ("13.53",)),
        ("sex=Male; age=53; cholesterol=161; hdl=55; sbp=125; treated; diabetes", ("15.6",)),
        ("sex=Female; age=61; cholesterol=180; hdl=47; sbp=124; smoker", ("10.48",)),
    ),
    *examples(
        "framingham-cvd-2008-bmi", HEALTHY, ("sex=Male; age=55; bmi=30; sbp=140", ("16.75",))
    ),
    *examples(
        "pooled-cohort-2013",
        HEALTHY | values("age=55; cholesterol=213; hdl=50; sbp=120"),
        ("sex=Female; race=White", ("2.1",)),
        ("sex=Female; race=African American", ("3.0",)),
        ("sex=Male; race=White", ("5.4",)),
        ("sex=Male; race=African American", ("6.1",)),
    ),
    *examples(
        "score2",
        values("age=50; smoker; sbp=140; cholesterol=5.5; hdl=1.3"),
        ("sex=Male; region=Low", ("5.9",)),
        ("sex=Male; region=Very high", ("14.0",)),
        ("sex=Female; region=Low", ("4.2",)),
        ("sex=Female; region=Very high", ("13.7",)),
    ),
    *examples(
        "kidney-failure-risk",
        {},
        ("region=Elsewhere; sex=Female; age=57.28; egfr=15; acr=1762.00184", ("89.89", "44.66")),
        ("region=North America; sex=Male; age=70; egfr=30; acr=300", ("20.24", "6.99")),
        ("region=Elsewhere; sex=Male; age=70; egfr=35; acr=353.6", ("10.94", "2.95")),  # 40 mg/mmol
    ),
    *examples(
        "meld-3",
        absent("dialysis"),
        ("sex=Male; bilirubin=2.5; sodium=137; inr=1.4; creatinine=1; albumin=3.2", ("1.9",), 14),
        (
            "sex=Female; bilirubin=5.7; sodium=133; inr=1.8; creatinine=1.5; albumin=2.7",
            ("20.1",),
            28,
        ),
        ("sex=Male; bilirubin=0.8; sodium=140; inr=0.9; creatinine=0.7; albumin=4", ("0.5",), 6),
        ("sex=Female; bilirubin=12; sodium=128; inr=2.5; creatinine=4.5; albumin=2", ("89.3",), 41),
    ),
    *examples(
        "euroscore-2",
        EUROSCORE,
        ("sex=Male; age=52", ("0.50",)),
        ("sex=Female; age=76", ("0.98",)),
        (
            "sex=Female; age=75; insulin; recent_mi; renal=Moderate; nyha=III; lv=Moderate;"
            "urgency=Urgent; procedure=One, not CABG",
            ("5.1991",),
        ),
        (
            "sex=Female; age=76; arteriopathy; poor_mobility; critical; ccs4; thoracic_aorta;"
            "renal=Moderate; nyha=III; lv=Poor; pa=Moderate; procedure=Two",
            ("56.40",),
        ),
    ),
    *examples(
        "saps-2",
        {},
        (  # The sheet gives only the points. Each value is the cut-point at which they start.
            "age=40; heart_rate=40; sbp=200; temperature=39; ventilated; pao2_fio2=200; urine=500;"
            "bun=28; wbc=20; potassium=5; sodium=145; bicarbonate=15; bilirubin=4; gcs=11;"
            "chronic_disease=Metastatic cancer; admission=Medical",
            ("75.3",),
            64,
        ),
        (
            "age=80; heart_rate=39; sbp=69; temperature=39; ventilated; pao2_fio2=99; urine=499;"
            "bun=84; wbc=0.9; potassium=2.9; sodium=124; bicarbonate=14; bilirubin=6; gcs=5;"
            "chronic_disease=AIDS; admission=Unscheduled surgery",
            ("100.0",),
            163,
        ),
        (
            "age=67; heart_rate=125; sbp=90; temperature=38.2; ventilated=No; urine=1200; bun=30;"
            "wbc=14; potassium=4.1; sodium=138; bicarbonate=18; bilirubin=1.0; gcs=15;"
            "chronic_disease=None; admission=Medical",
            ("18.1",),
            36,
        ),
    ),
    *examples(
        "cha2ds2-vasc",
        absent("heart_failure hypertension diabetes stroke vascular_disease"),
        ("sex=Male; age=40; heart_failure", ("0.6",), 1),
        ("sex=Male; age=40; heart_failure; hypertension; stroke", ("4.8",), 4),
        ("sex=Female; age=78; hypertension; diabetes", ("7.2",), 5),
    ),
    *examples(
        "curb-65",
        values("confusion; urea=5; respiratory_rate=18; sbp=120; dbp=80; age=50"),
        ("confusion", ("1.5",), 1),
        ("age=70; urea=9", ("22",), 3),
        ("confusion=No; age=65; urea=7.0; respiratory_rate=24; sbp=110; dbp=60", ("9.2",), 2),
    ),
    *examples(
        "heart",
        values("history=Moderate; ecg=Normal; risk_factors=One or two; atherosclerosis=No"),
        ("age=68; troponin=1", ("16.6",), 4, ("14.5", "18.9")),
        ("age=28; ecg=Non-specific; troponin=1.5", ("16.6",), 4, ("14.5", "18.9")),
        (
            "age=44; history=Slight; risk_factors=None; atherosclerosis; troponin=1",
            ("1.7",),
            2,
            ("1.0", "2.8"),
        ),
    ),
    *examples(
        "phq-9",
        {},
        ("total=14; prior=10", ("39.5",)),
        ("total=6; prior=10", ("1.5",)),
        ("total=18; prior=30", ("71.6",)),
    ),
    *examples(
        "gad-7",
        {},
        ("total=12; prior=9", ("33.5",), None, ("29.8", "37.2")),
        ("total=4; prior=9", ("1.3",), None, ("0.7", "2.4")),
        ("total=15; prior=25", ("63.0",), None, ("58.9", "66.7")),
    ),
]
MODELS = list(dict.fromkeys(example.model for example in EXAMPLES))


def examples_of(model):
    return [example for example in EXAMPLES if example.model == model]


def patient(model, index=0, **changes):
    """An example's values as they would be typed, in the model's own units."""
    typed = next(examples_of(model)[index].in_each_unit())
    return {name: " ".join(pair).strip() for name, pair in typed.items()} | changes
