"""Fills the tables of docs/benchmarks.md, each between a pair of comments that name it."""

import json
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import common, plan
from benchmarks.plan import DATA, Experiment

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
PAPER_FEW_SHOT = {"semeval2016": {5: 52.8, 10: 55.0, 20: 57.1}, "covid19": {5: 44.4, 10: 52.3, 20: 58.1}}
TRANSFER_MODELS = ("zero-shot", "linear transfer", "fecl")
MODEL_NAMES = {plan.BASELINE: f"Release {plan.BASELINE}", "quick": "Quick", "accurate": "Accurate"}
STAGES = {"no_labels": "No labels", "instant": "20 labels, instant", "trained": "20 labels, after Train"}
HARM = 5  # points of macro-F1


def cell(experiment: Experiment, model: str, figure: str = "macro_f1", most: int | None = None) -> str | None:
    """The mean and standard deviation over seeds, or None if the experiment has no result."""
    values = [result["figures"][model][figure] for result in experiment.results()[:most]]
    if not values:
        return None
    spread = statistics.stdev(values) if len(values) > 1 else 0
    return f"{statistics.mean(values):.1f}" + (f" ± {spread:.1f}" if spread > 1e-9 else "")


def seeds(experiment: Experiment) -> int:
    return len(experiment.results())


def table(header: str, rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table. A row that lacks a result is left out, and a table with no row is empty."""
    names = header.split(" | ")
    whole = [row for row in rows if None not in row]
    lines = [names, ["---"] * len(names), *whole] if whole else []
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


@dataclass(frozen=True)
class Draws:
    """A model's macro-F1 in one corpus, as `[draws, targets]`."""

    no_labels: np.ndarray
    instant: np.ndarray
    trained: np.ndarray

    @classmethod
    def of(cls, data: str, model: str, kinds: Sequence[str] = plan.DRAWS) -> "Draws | None":
        """None: a kind of draw has no result."""
        found = [[one["figures"] for one in plan.analyst(data, model, k).results()] for k in ("none", *kinds)]
        if not all(found):
            return None
        first, drawn = found[0][0]["instant"], [figures for kind in found[1:] for figures in kind]
        names = list(first)
        stages = (
            np.array([[one[s][name] for name in names] for one in drawn]) for s in ("instant", "trained")
        )
        return cls(np.array([[first[name] for name in names]]), next(stages), next(stages))


def _models(kinds: Sequence[str] = plan.DRAWS) -> dict[str, list[Draws]]:
    """For each model that has results on every corpus, those results."""
    found = {name: [Draws.of(data, m, kinds) for data in plan.CORPORA] for m, name in MODEL_NAMES.items()}
    return {name: list(filter(None, draws)) for name, draws in found.items() if all(draws)}


def _worst_tenth(values: np.ndarray) -> float:
    return float(np.sort(values, axis=None)[: math.ceil(values.size / 10)].mean())


def analyst() -> str:
    rows = [
        (name, title, *(f"{value:.1f}" for value in (*means, statistics.mean(means))))
        for name, corpora in _models().items()
        for stage, title in STAGES.items()
        for means in [[getattr(one, stage).mean() for one in corpora]]
    ]
    return table(f"Model | Stage | {' | '.join(plan.CORPORA.values())} | Mean", rows)


def analyst_draws() -> str:
    rows = []
    for kind in plan.DRAWS:
        for name, corpora in _models([kind]).items():
            means = [
                statistics.mean(getattr(one, s).mean() for one in corpora) for s in ("instant", "trained")
            ]
            worst = statistics.mean(_worst_tenth(one.trained) for one in corpora)
            labels = np.concatenate([(one.instant - one.no_labels).ravel() for one in corpora])
            train = np.concatenate([(one.trained - one.instant).ravel() for one in corpora])
            changes = (f"{_worst_tenth(gains):+.1f}" for gains in (labels, train))
            harmed = f"{(labels < -HARM).sum()} and {(train < -HARM).sum()} of {labels.size}"
            rows.append((name, kind, *(f"{value:.1f}" for value in (*means, worst)), *changes, harmed))
    header = (
        "Model | Labels | Instant | After Train | After Train, worst tenth | Change from labels, worst tenth"
    )
    return table(f"{header} | Change from Train, worst tenth | Draws that labels and Train harmed", rows)


def analyst_pooled() -> str:
    rows: list[Sequence[object]] = [
        (name, *(cell(run, "trained, pooled", figure) for run in runs for figure in ("macro_f1", "favg")))
        for model, name in MODEL_NAMES.items()
        for runs in [[plan.analyst(data, model, "random") for data in DATA]]
    ]
    paper = [figure for data in DATA for figure in (PAPER_FEW_SHOT[data][20], "")]
    if any(None not in row for row in rows):
        rows.append(("The STCC paper", *paper))
    return table("20 random labels, after Train | SemEval | SemEval, Favg | COVID | COVID, Favg", rows)


def _tuned(
    targets: Sequence[tuple[str, int]], changes: dict[str, Any], model: str, figure: str = "macro_f1"
) -> str | None:
    """The mean over the draws that every target has, then over a corpus's targets, then over corpora."""
    found = [run.results() for run in plan.tuning(targets, changes)]
    draws, corpora = min(map(len, found)), defaultdict(list)
    for (data, _), results in zip(targets, found, strict=True):
        corpora[data] += [result["figures"][model][figure] for result in results[:draws]]
    return f"{statistics.mean(map(statistics.mean, corpora.values())):.1f}" if draws else None


def schedules_and_losses() -> str:
    rows = [
        (name, *(_tuned(plan.ALL_TARGETS, changes, model) for model in ("alone", "30% passed on")))
        for name, changes in plan.SCHEDULES_AND_LOSSES.items()
    ]
    return table("Macro-F1 | The student alone | With 30% passed on to the committee", rows)


def depths_and_masks() -> str:
    columns = [("alone", "macro_f1"), ("30% passed on", "macro_f1"), ("alone", "agreement")]
    rows = [
        (name, *(_tuned(plan.FEW_TARGETS, changes, *column) for column in columns))
        for name, changes in plan.DEPTHS_AND_MASKS.items()
    ]
    return table("What is trained | Alone | With 30% passed on | Agreement with the committee, %", rows)


def few_shot() -> str:
    rows = [
        (f"{name}, {labels}", cell(run, "zero-shot"), cell(run, "instant"), *stcc, paper, seeds(run))
        for data, name in DATA.items()
        for labels, paper in PAPER_FEW_SHOT[data].items()
        for run in [plan.few_shot(data, labels)]
        for stcc in [(cell(run, "student"), cell(run, "student", "favg"))]
    ]
    return table("Data, labels per target | Zero-shot | Instant | STCC | STCC, Favg | Paper | Seeds", rows)


def unseen() -> str:
    measures = [
        ("SemEval, mean Favg", plan.unseen("semeval2016"), "mean favg", 52.5),
        ("COVID, mean Favg", plan.unseen("covid19"), "mean favg", 54.3),
        ("WT-WT, mean Favg", plan.unseen("wtwt"), "mean favg", 73.9),
        ("VAST zero-shot, macro-F1", plan.VAST, "zero-shot", 72.5),
        ("VAST few-shot, macro-F1", plan.VAST, "few-shot", 72.3),
        ("SemEval cross-target", plan.CROSS_TARGET, "mean", 57.4),
    ]
    rows = [
        (name, *(cell(run, model, figure) for model in TRANSFER_MODELS), paper, seeds(run))
        for name, run, figure, paper in measures
    ]
    return table("Measure | Zero-shot | Linear transfer | FECL | Paper | Seeds", rows)


def transfer_then_labels() -> str:
    rows = [
        (name, *(cell(run, model) for model in ("fecl", "instant", "student")), seeds(run))
        for data, name in DATA.items()
        for run in [plan.unseen(data)]
    ]
    return table("Macro-F1 | FECL, no labels | Instant, 20 labels | FECL then STCC, 20 labels | Seeds", rows)


def stcc_parts() -> str:
    rows = [
        (name, cell(run, "student"), seeds(run))
        for name, changes in ({"All of STCC": {}} | plan.STCC_VARIANTS).items()
        for run in [plan.few_shot("covid19", **changes)]
    ]
    return table("COVID at 20 labels | Macro-F1 | Seeds", rows)


def fecl_parts() -> str:
    rows = [
        (name, cell(run, "fecl", "mean favg"), seeds(run))
        for name, changes in ({"All of FECL": {}} | plan.FECL_VARIANTS).items()
        for run in [plan.unseen("covid19", **changes)]
    ]
    return table("Unseen COVID target | Mean Favg | Seeds", rows)


def setfit() -> str:
    rows = []
    for data, name in DATA.items():
        # The same draws of labels on both sides.
        theirs = [result["figures"]["setfit"]["macro_f1"] for result in plan.setfit(data).results()]
        ours = [result["figures"]["student"]["macro_f1"] for result in plan.few_shot(data).results()]
        leads = [own - other for own, other in zip(ours, theirs, strict=False)]
        lead = f"{statistics.mean(leads):+.1f}" if leads else None
        rows.append((name, cell(plan.setfit(data), "setfit"), lead, len(leads)))
    return table("Macro-F1 at 20 labels | SetFit | STCC's lead on the same draws | Seeds", rows)


def fidelity() -> str:
    rows = [
        (name, cell(run, "teacher"), cell(run, "teacher", "favg"), paper, seeds(run))
        for name, contrastive, paper in (("BERT", False, 49.7), ("Contrastive teacher (TCL)", True, 53.5))
        for run in [plan.fidelity(contrastive=contrastive)]
    ]
    return table("SemEval at 20 labels | Macro-F1 | Favg | Paper | Seeds", rows)


def hardware() -> str:
    found = {result["hardware"] for experiment in plan.experiments() for result in experiment.results()}
    return f"Measured on: {'; '.join(sorted(found))}." if found else ""


def script(name: str) -> str:
    """A speed script's figures, as it reported them."""
    path = common.RESULTS / f"{name}.json"
    if not path.is_file():
        return ""
    figures = json.loads(path.read_text())
    rows = [(key, common.rounded(value)) for key, value in figures.items() if key != "hardware"]
    return table(f"{figures['hardware']} | Result", rows)


def write() -> None:
    """A table stays as it is if this machine has results for fewer rows than it shows."""
    makers = (few_shot, unseen, transfer_then_labels, stcc_parts, fecl_parts, setfit, fidelity, hardware)
    single = (analyst, analyst_draws, analyst_pooled, schedules_and_losses, depths_and_masks)
    made = {make.__name__: make() for make in (*single, *makers)}

    def fill(found: re.Match[str]) -> str:
        new = made.get(found[1]) or script(found[1])
        filled = f"<!-- {found[1]} -->\n{new}\n<!-- end -->"
        return filled if new and filled.count("\n") >= found[0].count("\n") else found[0]

    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(r"<!-- (\w+) -->\n.*?<!-- end -->", fill, page, flags=re.DOTALL), encoding="utf-8")
