"""The threshold being explored, how it was set, and what each chart says of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from clinpred_desktop.errors import Progress, UserError
from clinpred_desktop.evaluation.cuts import TwoByTwo
from clinpred_desktop.evaluation.performance import RiskSample
from clinpred_desktop.reports import threshold_charts as charts
from clinpred_desktop.reports import threshold_words as words
from clinpred_desktop.reports.content import Chart
from clinpred_desktop.reports.pictures.chart import load_charts
from clinpred_desktop.ui.session import Session
from clinpred_desktop.values import parse_number, parse_risk
from clinpred_desktop.workflows import exploring
from clinpred_desktop.workflows.exploring import Chosen, Exploration, Stop

BY_HAND, EXCHANGE, VALUES, SENSITIVITY, CAPACITY = range(5)
BENEFIT, AVOIDED, COST, PRECISION = CHARTS = "Net benefit", "Avoided", "Cost", "Precision"


class ExplorerViewModel(QObject):
    opened = Signal()
    changed = Signal()

    def __init__(
        self, session: Session, sample: RiskSample, own: tuple[float, ...], parent: QObject
    ) -> None:
        """`own` are the model's present thresholds."""
        super().__init__(parent)
        self._mark, self.job = session.mark, session.job(self)
        self.exploration: Exploration | None = None
        self.problem: UserError | None = None
        self.harm_problem: UserError | None = None
        self.harm, self.answered = 0.0, False

        def work(progress: Progress) -> tuple[Exploration, Chosen, Stop]:
            load_charts()
            found = Exploration(sample, own, progress)
            first = own[0] if own else found.nearest(found.cuts.rate)
            self._precision = charts.precision_chart(sample, found.cuts)
            return found, exploring.by_hand(first), found.at(first)

        self.job.start(work, lambda found: self._open(*found), self._fail)

    @property
    def settled(self) -> bool:
        """Whether the threshold shown is the answer to all that has been typed."""
        return self.answered and not (self.job.busy or self.harm_problem)

    def drag_to(self, risk: float) -> None:
        assert self.exploration is not None
        threshold = self.exploration.nearest(risk)
        self.job.cancel()
        self._show(exploring.by_hand(threshold), self.exploration.at(threshold))

    def step(self, steps: int) -> None:
        assert self.exploration is not None
        stops, now = self.exploration.thresholds, self.chosen.threshold
        index = (bisect_right(stops, now) - 1 if steps > 0 else bisect_left(stops, now)) + steps
        self.drag_to(stops[min(max(index, 0), len(stops) - 1)])

    def enter(self, way: int, texts: Sequence[str]) -> None:
        found = self.exploration
        assert found is not None
        if not all(text.strip() for text in texts):
            self._fail(None)
            return

        def work(_: Progress) -> tuple[Chosen, Stop]:
            chosen = self._choose(found, way, texts)
            return chosen, found.at(chosen.threshold)

        self.job.start(work, lambda answer: self._show(*answer), self._fail)

    def _choose(self, found: Exploration, way: int, texts: Sequence[str]) -> Chosen:
        if way == BY_HAND:
            return exploring.by_hand(parse_risk(texts[0], self._mark))
        if way == EXCHANGE:
            return exploring.by_exchange(parse_number(texts[0], mark=self._mark))
        if way == VALUES:
            return exploring.by_values(TwoByTwo(*(parse_number(t, mark=self._mark) for t in texts)))
        percent = parse_number(texts[0], "%", self._mark)
        if not 0 < percent <= 100:
            raise UserError("The percentage must be above 0, and no more than 100.")
        search: Callable[[float], Chosen] = (
            found.by_sensitivity if way == SENSITIVITY else found.by_capacity
        )
        return search(round(percent / 100, 12))

    def enter_harm(self, text: str) -> None:
        self.harm, self.harm_problem = 0.0, None
        try:
            if text.strip():
                self.harm = exploring.harm_of_testing(parse_number(text, mark=self._mark))
        except UserError as error:
            self.harm_problem = error
        self.changed.emit()

    def chart(self, name: str) -> tuple[Chart, str]:
        """With the threshold marked, and what it shows in words."""
        assert self.exploration is not None
        rows, row, harm = self.exploration.rows, self.stop.row, self.harm
        if name == COST:
            return charts.cost_chart(rows, row, harm), words.cost_text(row, self.stop.cost, harm)
        if name == PRECISION:
            chart = charts.marked(self._precision, row.sensitivity.estimate, row.ppv.estimate)
            return chart, words.precision_text(row)
        benefit = row.net_benefit.estimate
        if name == AVOIDED:
            chart, y = charts.avoided_chart(rows, harm), charts.avoided(row, harm)
            return charts.marked(chart, row.threshold, y), words.avoided_text(row, harm)
        chart = charts.decision_chart(rows, harm)
        chart = charts.marked(chart, row.threshold, None if benefit is None else benefit - harm)
        return chart, words.benefit_text(row, harm)

    def _open(self, found: Exploration, chosen: Chosen, stop: Stop) -> None:
        self.exploration = found
        self._show(chosen, stop)
        self.opened.emit()

    def _show(self, chosen: Chosen, stop: Stop) -> None:
        self.chosen, self.stop = chosen, stop
        self.problem, self.answered = None, True
        self.changed.emit()

    def _fail(self, problem: UserError | None) -> None:
        self.job.cancel()
        self.problem, self.answered = problem, False
        self.changed.emit()
