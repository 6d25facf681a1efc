"""The command that asks a language model."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import Home, Targets, agrees, open_targets
from app.errors import UserError
from app.terminal import many, printable, progress, say

if TYPE_CHECKING:
    from app.services.llm.outlook import Price
    from app.services.llm.planning import Plan
    from app.storage.workspace import Workspace

app = typer.Typer()


@app.command("llm")
def llm(
    context: typer.Context,
    model: Annotated[str, typer.Option(metavar="NAME", help="The model's name on the server.")],
    url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server. Default: STANCELAB_LLM_URL.")
    ] = None,
    target: Targets = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Ask about this many more texts of each target. Default: all.")
    ] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=64, help="How many requests go at once.")] = 4,
    examples: Annotated[
        int | None, typer.Option(min=0, max=60, help="How many of your labels the prompt shows. Default: 6.")
    ] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Start a new run if today's labels give other examples.")
    ] = False,
    price: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="INPUT OUTPUT", help="The price of a million tokens, for the cost."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the prompt, and send nothing.")] = False,
    trial: Annotated[bool, typer.Option("--try", help="Print five answers, and store nothing.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask before texts leave this machine.")
    ] = False,
    home: Home = None,
) -> None:
    """Ask a language model about the texts, and make it the active model."""
    from app.services.llm import outlook, planning

    workspace, chosen = open_targets(context, home, target)
    if not (url := url or workspace.config.llm_url):
        raise UserError("Name the server with --url, such as http://127.0.0.1:11434/v1 for Ollama.")
    request = planning.Request(url, model, limit, concurrency, examples, afresh)
    plans, priced = planning.plans(workspace, list(chosen), request), price and outlook.Price(*price)
    say(*(f"“{plan.definition.name}”: {plan.news}" for plan in plans if plan.news))
    if dry_run:
        for plan in plans:
            print(*map(printable, plan.shown.splitlines()), "", sep="\n")
            cost = outlook.cost(workspace, plan.definition.target_id, plan.asked, plan.texts, priced)
            where = f"{many(plan.texts, 'text')} would go to {plan.server.host}"
            say(f"“{plan.definition.name}”: {where}, and need {cost}.")
        return
    if (question := planning.consent(plans, trial=trial)) and not (yes or agrees(f"{question}?")):
        raise UserError(f"Nothing was sent. {question}? If so, add --yes.")
    for plan in plans:
        if trial:
            _try(workspace, plan)
        else:
            _ask(workspace, plan, priced)


def _try(workspace: "Workspace", plan: "Plan") -> None:
    from app.services.llm import asking

    for item, reply in zip(plan.to_try, asking.try_out(workspace, plan, agreed=True), strict=True):
        yours = f" (your label: {item.stance})" if item.stance else ""
        print(printable(f"{reply}{yours}: {' '.join(item.body[:200].split())}"))


def _ask(workspace: "Workspace", plan: "Plan", price: "Price | None") -> None:
    from app.services.llm import asking, outlook

    target_id = plan.definition.target_id
    with progress() as show:
        run = asking.ask_here(workspace, plan, show)
    for standing in asking.standings(workspace, target_id):
        if standing.run.id == run.id:
            say(f"“{plan.definition.name}”: {standing} It is the active model.")
            say(*outlook.of_next(workspace, target_id, standing, price))
