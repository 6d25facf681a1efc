"""The commands that run a model."""

from typing import Annotated

import typer

from app.cli.options import Home, Targets, open_targets
from app.errors import UserError
from app.terminal import progress, say

app = typer.Typer()
Pair = tuple[str, str] | None
_Answers = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help='The external model to learn from; "" for none. Default: the active or newest.'
    ),
]


@app.command("predict")
def predict(context: typer.Context, target: Targets = None, home: Home = None) -> None:
    """Score every row with the active model."""
    from app.services import commands

    workspace, chosen = open_targets(context, home, target)
    with progress() as show:
        said = commands.predict(workspace, chosen, show)
    say(*said)


@app.command("train")
def train(
    context: typer.Context,
    target: Targets = None,
    method: Annotated[str, typer.Option(help="stcc, or fecl to learn from other targets.")] = "stcc",
    source: Annotated[
        list[str] | None,
        typer.Option(help="Another target to learn from; repeatable. Default: all with labels."),
    ] = None,
    preset: Annotated[str, typer.Option(help="auto, cpu, gpu or paper.")] = "auto",
    seed: Annotated[int, typer.Option(help="The same labels and seed give the same model.")] = 0,
    distil: Annotated[
        bool, typer.Option("--distil", help="Leave the rest of a large corpus to a small student.")
    ] = False,
    hold_out: Annotated[
        bool, typer.Option("--hold-out", help="Keep a fifth of the labels back, to score the run on.")
    ] = False,
    quick: Annotated[
        bool, typer.Option("--no-second-opinion", help="Keep the second backbone out of STCC's committee.")
    ] = False,
    answers: _Answers = None,
    home: Home = None,
) -> None:
    """Train a model, make it the active one, and score every row."""
    from app.services import commands
    from app.services.corpus import targets
    from app.services.models import training

    workspace, chosen = open_targets(context, home, target)
    sources = list(targets.find(workspace, source)) if source else None
    if target and (both := chosen.keys() & (sources or ())):
        raise UserError(f"“{chosen[min(both)]}” cannot be both a target and a source.")
    wanted = [target_id for target_id in chosen if target_id not in (sources or ())]
    changes = {"seed": seed} | ({"second_opinion": False} if quick and method.lower() == "stcc" else {})
    request = training.Request(
        wanted,
        preset.lower(),
        changes,
        hold_out=hold_out,
        method=method.lower(),
        sources=sources,
        distil=distil,
        answers=answers,
    )
    with progress() as show:
        said = commands.train(workspace, request, show, named=bool(target))
    say(*said)


@app.command("use")
def use_model(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(help="instant, zero-shot, or a name such as stcc-1.")] = None,
    target: Targets = None,
    home: Home = None,
) -> None:
    """Make a model the active one, or see how the active one compares with the one before it."""
    from app.services import commands

    workspace, chosen = open_targets(context, home, target)
    with progress() as show:
        said = commands.use(workspace, chosen, name, show)
    say(*said)


@app.command("distil")
def distil(
    context: typer.Context,
    target: Targets = None,
    set_size: Annotated[
        int | None,
        typer.Option("--set-size", "--lesson", help="Texts of each target in the distillation set."),
    ] = None,
    pass_on: Annotated[
        float, typer.Option(help="The percentage of texts, the least sure, that the active model labels.")
    ] = 5,
    encoder: Annotated[str | None, typer.Option(help="The student's model: a hub name or a folder.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Orders the distillation set.")] = 0,
    answers: _Answers = None,
    home: Home = None,
) -> None:
    """Teach a small student the active model's answers, and score every row with it."""
    from app.services import commands
    from app.services.models import distilling

    workspace, chosen = open_targets(context, home, target)
    request = distilling.Request(list(chosen), set_size, pass_on / 100, seed, encoder, answers)
    with progress() as show:
        said = commands.distil(workspace, request, show)
    say(*said)


@app.command("hypotheses")
@app.command("sentences", hidden=True)
def hypotheses(
    context: typer.Context,
    target: Targets = None,
    use: Annotated[
        str | None, typer.Option(help="Save a pair: thing, claim, policy, event, praise, or best.")
    ] = None,
    add: Annotated[Pair, typer.Option(metavar="FAVOR AGAINST", help="Add a further pair.")] = None,
    remove: Annotated[Pair, typer.Option(metavar="FAVOR AGAINST", help="Remove a further pair.")] = None,
    home: Home = None,
) -> None:
    """Rank, choose, add or remove a target's pairs of hypotheses. Also called `sentences`."""
    from app.services import activity, commands
    from app.services.corpus import targets
    from app.services.models import checks

    workspace, chosen = open_targets(context, home, target)
    if sum(map(bool, (use, add, remove))) > 1:
        raise UserError("Give only one of --use, --add and --remove.")
    if pair := add or remove:
        if len(chosen) > 1:
            raise UserError("A pair belongs to one target. Name it with --target.")
        [(target_id, name)] = chosen.items()
        (targets.add_pair if add else targets.remove_pair)(workspace, target_id, *pair)
        with progress() as show:
            commands.read_labelled(workspace, target_id, show)
        for question, weight in checks.weights(workspace, target_id).items():
            say(f"Weight {weight:4.0%}: {' / '.join(question.hypotheses)}")
        return
    kind, ranked = (use or "").lower(), {}
    if kind in ("", "best"):
        with progress() as show, activity.keeping_the_model(workspace):
            ranked = {target_id: commands.rank_hypotheses(workspace, target_id, show) for target_id in chosen}
    for target_id, name in chosen.items():
        for one in ranked.get(target_id, ()):
            scores = f"F1 {one.score.zero_shot:4.0%} zero-shot, {one.score.instant:4.0%} with labels"
            say(f"{'*' if one.in_use else ' '} {one.kind:6} {scores}: {' / '.join(one.question.hypotheses)}")
        wanted = ranked[target_id][0].kind if kind == "best" else kind
        if wanted and not (kind == "best" and wanted == checks.SAVED):
            targets.use_template(workspace, target_id, wanted)
        if wanted:
            say(f"“{name}” has the {wanted} hypotheses.")
