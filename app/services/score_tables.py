"""Models' scores in words, the same on the Results page and in the report."""

from collections.abc import Collection

from app.services.findings import bracketed
from app.services.quality import Quality
from stance_engine.detection import name_of
from stance_engine.stances import STANCES

_FEWEST_LABELS = 10


def judged_on(one: Quality) -> str:
    labels = "audit labels" if one.judges.audit else "analysts' labels"
    said = f"Each model is scored only on {labels} that it never saw, on the text or on a near copy."
    if one.judges.weights is not None:
        said += " Oversampled rows are weighted down, here and in the counts of errors."
    return f"{said} In brackets, 95% intervals."


def _scores(one: Quality) -> dict[str, object]:
    return {
        "Labels": one.scores.count,
        "Accuracy": bracketed(one.margins.accuracy),
        "F1, all three": bracketed(one.margins.f3, ""),
        "F1, favor and against": bracketed(one.margins.favg, ""),
        "Trust": "rough" if one.doubts else "sound",
    }


def of_models(models: Collection[Quality]) -> list[dict[str, object]]:
    table = [{"Model": one.model, **_scores(one)} for one in models]
    if any(one.per_campaign for one in models):
        for line, one in zip(table, models, strict=True):
            line["Accuracy per campaign"] = bracketed(one.per_campaign or one.margins.accuracy)
    return table


def of_languages(model: Quality) -> list[dict[str, object]]:
    """Empty if the labels are all in one."""
    found = model.by_language()
    too_few = dict.fromkeys(_scores(model), "") | {"Trust": "too few labels"}
    return [
        {"Language": name_of(code)}
        | (_scores(one) if one.scores.count >= _FEWEST_LABELS else too_few | {"Labels": one.scores.count})
        for code, one in found.items()
        if len(found) > 1
    ]


def of_stances(one: Quality) -> list[dict[str, object]]:
    return [
        {
            "Stance": stance,
            "Found (recall)": bracketed(recall) if recall else "no such label",
            "Right when said (precision)": bracketed(precision) if precision else "never said",
        }
        for stance, recall, precision in zip(STANCES, one.margins.recall, one.margins.precision, strict=True)
    ]
