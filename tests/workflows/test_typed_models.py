import pytest

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.worked_examples import example_case
from clinpred_desktop.workflows.typing_in.draft import Draft, Example
from clinpred_desktop.workflows.typing_in.inputs import found_inputs
from clinpred_desktop.workflows.typing_in.pasting import read_coefficients
from clinpred_desktop.workflows.typing_in.review import review
from clinpred_desktop.workflows.typing_in.term_names import inputs_in

# R: g <- glm(low ~ age + smoke, binomial, MASS::birthwt); summary(g); vcov(g)
GLM = """                 Estimate    Std. Error  z value Pr(>|z|)
(Intercept)  0.0609055366  0.7573197037  0.08042 0.935901
age         -0.0497792743  0.0319719470 -1.55697 0.119478
smoke        0.6918486769  0.3218060576  2.14989 0.031564 *
---
Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"""
VCOV = """               (Intercept)              age            smoke
(Intercept)  0.57353313358 -2.320661692e-02 -4.732920726e-02
age         -0.02320661692  1.022205396e-03  2.837880769e-05
smoke       -0.04732920726  2.837880769e-05  1.035591387e-01"""
TRIANGLE = (
    "0.57353313358\n-0.02320661692 1.022205396e-3\n-0.04732920726 2.837880769e-5 0.1035591387"
)
# R: rms::lrm(low ~ rcs(age, c(17, 21, 25, 32)) + lwt * race, birthwt)
LRM = """                           Coef
Intercept         1.82588863665
age              -0.07179304820
age'              0.66040002385
age''            -2.10461546570
lwt              -0.01313681849
race=Black        0.08530544188
race=Other        1.87205358183
lwt * race=Black  0.00646189211
lwt * race=Other -0.01263872192"""


def number(name, span, knots=""):
    return [name, "", "Number", "", span, knots]


def yes_no(name):
    return [name, "", "Yes or no", "", "", ""]


def taken(text):
    pasted = read_coefficients(text)
    return pasted.rows(pasted.likeliest)


def drafted(values, *results, **fields):
    draft = Draft(name="A", citation="B", happens="die", measures="weight", **fields)
    draft.examples = [Example(values, dict(zip(review(draft).titles, results, strict=False)))]
    return draft


def figures(draft, **values):
    found = review(draft)
    assert not found.faults
    shown = found.model.predict(example_case(found.model, values))
    return shown.estimate[0], shown.lower[0], shown.upper[0]


def faults(draft):
    found = review(draft)
    assert found.model is None
    return " ".join(fault.text for fault in found.faults)


def birthwt(result="37.9", **fields):
    fields = {"terms": taken(GLM), "inputs": [number("age", "14 to 45"), yes_no("smoke")]} | fields
    return drafted({"age": "25", "smoke": "Yes"}, result, **fields)


@pytest.mark.parametrize(
    "text",
    [
        "age\t0.03\nGrade 3\t−0.5",
        "term,estimate,std.error\nage,0.03,0.01\nGrade 3,−0.5,0.2",
        '"","SE","Coef"\n"age",0.01,0.03\n"Grade 3",0.2,−0.5',
        "age 0·03\nGrade 3 − 0·5",
        "Table 2\nVariable\tHR\tβ\tP\nage\t1.03\t0.03*\t<0.001\nGrade 3\t0.61\t−0.5\t0.02",
        "Variable SE Beta\nage 0.01 0.03\nGrade 3 0.2 −0.5",
        "coef exp(coef) p\nage 0.03 1.03 < 2e-16 ***\nGrade 3 −0.5 0.6 0.1 .",
    ],
)
def test_the_coefficients_are_found_among_other_columns(text):
    assert taken(text) == [["age", "0.03"], ["Grade 3", "−0.5"]]


def test_decimal_commas_are_not_taken_to_part_cells():
    assert taken("age 0,03\nsmoke -0,5") == taken("age;0,03\nsmoke;-0,5")
    assert taken("age 0,03\nsmoke -0,5") == [["age", "0,03"], ["smoke", "-0,5"]]


@pytest.mark.parametrize(
    "text",
    [
        "age 0.01 0.03\nsmoke 0.2 0.5",
        "Term\tSE\nage\t0.01",
        "Term\tBeta\tBeta\nage\t0.01\t0.02",
        "SE Estimate of effect\nage 0.01 0.03 0.5",
    ],
)
def test_a_doubtful_column_is_left_to_the_user(text):
    assert read_coefficients(text).likeliest is None


def test_a_reference_row_does_not_become_a_term():
    pasted = read_coefficients("Variable Beta\nGrade 1 Reference\nGrade 2 0.3\nGrade 3 0.5")
    assert pasted.rows(pasted.likeliest) == [["Grade 2", "0.3"], ["Grade 3", "0.5"]]
    assert pasted.left_out == ["Grade 1 Reference"]


def test_ragged_rows_are_refused():
    with pytest.raises(UserError, match="different numbers of columns"):
        read_coefficients("age 0.03 0.01\nsmoke 0.2")


def test_inputs_are_found_in_r_names():
    terms = ["(Intercept)", "size20-50", "size>50", "log(nodes + 1)", "age:sexMale", "bmi'"]
    terms += ["grade3", "eGFR", "sbp>140", "factor(stage)2", "I(age^2)", "Heart rate"]
    assert inputs_in(terms) == {"size": ["20-50", ">50"], "sex": ["Male"], "stage": ["2"]} | {
        name: [] for name in ("nodes", "age", "bmi", "grade3", "eGFR", "sbp", "Heart rate")
    }


@pytest.mark.parametrize("covariance", [VCOV, TRIANGLE])
def test_covariance_gives_the_interval_of_r(covariance):
    # plogis(fit + c(0, -1, 1) * qnorm(0.975) * se.fit)
    assert figures(birthwt(covariance=covariance), age="25", smoke="Yes") == pytest.approx(
        (0.3794866637, 0.2726284060, 0.4994681193), abs=1e-8
    )


@pytest.mark.parametrize(("spline", "divisor"), [("rcs", 1), ("rcs_unscaled", 15**2)])
def test_splines_and_interactions_match_rms(spline, divisor):
    terms = [[t, repr(float(c) / divisor) if "'" in t else c] for t, c in taken(LRM)]
    race = ["race", "", "Category", "", "White; Black; Other", ""]
    inputs = [number("age", "14 to 45", "17; 21; 25; 32"), number("lwt", "80-250"), race]
    values = {"age": "28", "lwt": "120", "race": "Black"}
    draft = drafted(values, "50.63", terms=terms, inputs=inputs, spline=spline)
    risk = figures(draft, age="40", lwt="120", race="Other")[0]
    assert risk == pytest.approx(0.03386442889, abs=1e-8)
    draft.spline = ""
    assert "how the paper scales" in faults(draft)


def test_odds_ratios_and_an_interaction():
    terms = [["Intercept", "0.25"], ["age:sexMale", "2"]]
    inputs = [number("age", "0 to 5"), ["sex", "", "Category", "", "Female; Male", ""]]
    fields = {"terms": terms, "inputs": inputs, "exponentiated": True}
    draft = drafted({"age": "2", "sex": "Male"}, "50", **fields)
    assert figures(draft, age="2", sex="Female")[0] == pytest.approx(0.2)


def test_residual_sd_gives_a_prediction_interval():
    fields = {"terms": [["Constant", "1000"], ["x", "2,5"]], "inputs": [number("x", "0 to 400")]}
    draft = drafted({"x": "200,2"}, "1500,5", form="linear", residual_sd="10", mark=",", **fields)
    assert figures(draft, x="0") == pytest.approx((1000, 1000 - 19.59964, 1000 + 19.59964))


def test_baseline_at_two_horizons_with_a_mean():
    fields = {"form": "survival", "time_unit": "years", "mean": "-1", "cumulative": True}
    fields |= {"terms": [["x", "0.5"]], "inputs": [number("x", "-5 to 5")]}
    # At x = -2 the sum is the mean: 1 - exp(-0.2) and 1 - exp(-0.1).
    draft = drafted({"x": "-2"}, "18.13", "9.52%", baseline=[["5", "0.2"], ["2", "0.1"]], **fields)
    assert figures(draft, x="0")[0] == pytest.approx(0.41937860)  # 1 - exp(-0.2 e)
    draft.cumulative = False
    assert "fall with time" in faults(draft)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"result": "37.90"}, "should give 37.90"),
        ({"result": ""}, "the result that the paper prints"),
        (
            {"terms": [["Intercept", "-3"], ["age", "0"], ["smoke", "0"]], "result": "5"},
            "few digits",
        ),
        (
            {"terms": [["Intercept", "9"], ["age", "0"], ["smoke", "0"]], "result": "100"},
            "few digits",
        ),
        ({"terms": taken(GLM)[1:]}, "no intercept"),
        ({"terms": taken(GLM)[:2]}, "No term uses smoke"),
        ({"terms": [*taken(GLM), ["Age", "1"]]}, "twice"),
        ({"terms": [*taken(GLM), ["age=20-50", "1"]]}, "not a level"),
        ({"terms": [*taken(GLM), ["log(age - 14)", "1"]]}, "no result when age is 14"),
        ({"exponentiated": True}, "A ratio is above 0"),
        ({"terms": taken(GLM)[::-1], "covariance": VCOV}, "same order"),
        ({"covariance": "1\n0.2 1\n0.1 0.3 1"}, "correlations"),
        ({"covariance": "1 0\n0 2"}, "not 3 by 3"),
        ({"bands": [["Low", "", ""], ["High", "20", ""], ["Top", "10", ""]]}, "do not rise"),
    ],
)
def test_faults_stop_it_being_saved(changes, words):
    assert words in faults(birthwt(**changes))


def points(*answers, totals=(("0", "2"), ("1-2", "30"))):
    draft = Draft(form="points", points=[["x", a, str(at)] for at, a in enumerate(answers)])
    assert found_inputs(draft)[0][2] == "Number"
    fields = {"points": draft.points, "totals": [[*row, "", ""] for row in totals]}
    return drafted({"x": "1"}, "2", "0", form="points", inputs=[number("x", "0-99")], **fields)


@pytest.mark.parametrize(
    ("answers", "risk_at_20"),
    [
        (("<20", "20–49", "≥50"), 0.3),
        (("≤20", ">20 to 50", ">50"), 0.02),
        (("under 20", "from 20", "50 or more"), 0.3),
        (("0-20", "21-50", "over 50"), 0.02),
    ],
)
def test_a_value_on_a_cut_point_falls_as_printed(answers, risk_at_20):
    assert figures(points(*answers), x="20")[0] == pytest.approx(risk_at_20)


@pytest.mark.parametrize(
    ("draft", "words"),
    [
        (points("≤20", "20-50", ">50"), "overlap or leave a gap"),
        (points("<20", ">20"), "overlap or leave a gap"),
        (points("<20", "20-50"), "No band holds 99"),
        (points("<20", "20-49", "50+", totals=[("0", "2"), ("1", "9")]), "No band holds 2"),
    ],
)
def test_bands_must_cover_each_value_once(draft, words):
    assert words in faults(draft)


def test_limits_of_two_ratios_add_as_squares():
    rows = [["", "No", "0.5", "0.25", "1"], ["", "Yes", "2", "1", "4"]]
    ratios = [[name, *row[1:]] for name in "ab" for row in rows]
    fields = {"ratios": ratios, "inputs": [yes_no("a"), yes_no("b")], "base_rate": "20"}
    draft = drafted({"a": "Yes", "b": "Yes"}, "50", form="ratios", **fields)
    reach = 2**2**0.5  # Each limit is a factor of 2, around odds of 1.
    wanted = 0.5, 1 / (1 + reach), reach / (1 + reach)
    assert figures(draft, a="Yes", b="Yes") == pytest.approx(wanted)
