"""The corpus, its coders and their agreement. Nothing is claimed that is not stored, such as who or what
made a file's labels."""

from sqlalchemy.orm import Session

from app.services.imports import demo
from app.services.results.agreement import FEW_TEXTS, Analyst, Summary
from app.services.results.methods.wording import Facts, documents, for_paper, series
from app.services.results.raw_count import SOURCES
from app.services.results.shares import Shares
from app.terminal import many
from db.corpus import groups, targets, texts
from db.corpus.rows import cleaned_count
from db.labelling import labels
from db.models import Target
from stance_engine.question import STANCES

_GROUPINGS = {
    "file": "As the file names them, and otherwise as near copies by MinHash",
    "likeness": "As near copies, by MinHash",
    "none": "Only exact copies",
}


def data(session: Session, shares: Shares) -> list[str]:
    definition, rows = shares.models.definition, int(shares.whole.rows)
    distinct, _ = texts.size(session, definition.target_id)
    out = {for_paper(rule.words): rule.rows for rule in shares.exclusions if rule.rows}
    if empty := targets.row_count(session, definition.target_id) - rows:
        out["with no text"] = empty
    held = f", which held {distinct:,} distinct texts; a repeated text counted each time" * (distinct < rows)
    if out:
        gone = series([f"{count:,} {words}" for words, count in out.items()])
        size = f"Of {documents(rows + sum(out.values()))}, we excluded {gone}, and analysed {rows:,}{held}."
    else:
        size = f"We analysed {documents(rows)}{held}."
    favor, against, none = (f"“{name}”" for name in shares.models.classes.values())
    guided = ", following written guidelines" * bool(definition.guidelines)
    return [size, f"Stance towards “{definition.name}” was coded as {favor}, {against} or {none}{guided}."]


def data_facts(session: Session, shares: Shares) -> Facts:
    definition, classes = shares.models.definition, shares.models.classes
    analyst, reviewed, model = (sum(shares.tally[stance, source] for stance in STANCES) for source in SOURCES)
    facts = {
        "Version of the target's definition": str(definition.version),
        "Classes, as exports name them": "; ".join(f"{name}: {stance}" for stance, name in classes.items())
        * (tuple(classes.values()) != tuple(STANCES)),
        "Distinct texts": f"{texts.size(session, definition.target_id)[0]:,}",
        "Documents read without HTML, in full where cut, or with other columns such as a title": (
            f"{cleaned:,}" if (cleaned := cleaned_count(session, definition.target_id)) else ""
        ),
    }
    for number, rule in enumerate((rule for rule in shares.exclusions if rule.rows), 1):
        facts[f"Exclusion {number}"] = (
            f"{documents(rule.rows)} {for_paper(rule.words)} ({rule.analyst}, {rule.created_at.date()})"
        )
    facts["Sources of the uncorrected count"] = (
        f"{documents(analyst)} from coders' labels, {reviewed:,} from reviewed predictions and {model:,} "
        "from the classifier"
    )
    if shares.count.expected:
        facts["Classified so far"] = (
            f"{shares.count.read:.1%} of the texts, in a fixed random order. The rest was estimated from "
            "those before the first unread one, each weighted by its copies, with the most repeated apart."
        )
    if shares.grouped:
        count, _ = groups.count(session, definition.target_id)
        facts["Grouping"] = _GROUPINGS[session.get_one(Target, definition.target_id).grouping]
        facts["Units of the shares per group"] = (
            f"{many(count, 'group')} and {many(round(shares.whole.groups) - count, 'unique text')}. A "
            "group's documents have equal parts in its one vote."
        )
    return facts


def per_group(session: Session, shares: Shares) -> list[str]:
    units = [f"each value of “{shares.cluster}”"] * bool(shares.cluster)
    if shares.grouped:
        count, inside = groups.count(session, shares.models.definition.target_id)
        units.append(
            f"each group of copies or related documents ({count:,} in all, holding {inside:,} documents)"
        )
    if not units or not (shares.raw or shares.corrected()):
        return []
    return [f"Shares were also computed {series([f'with {unit} counted once' for unit in units])}."]


def _in_words(count: int, noun: str) -> str:
    small = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
    return many(count, noun).replace(str(count), small[count - 1], 1) if 0 < count < 10 else many(count, noun)


def _made_here(analyst: Analyst) -> int:
    return analyst.stances.total() - analyst.imported


def coders(session: Session, shares: Shares, agreement: Summary) -> list[str]:
    named = [one for one in agreement.analysts if one.name != demo.ANALYST]
    here, elsewhere = [one for one in named if _made_here(one)], [one for one in named if one.imported]
    said = []
    if here:
        total, swayed = sum(map(_made_here, here)), sum(one.suggested for one in here)
        some = f", {swayed:,} of them" * (swayed < total)
        shown = f"{some} with a model's suggestion in view" * bool(swayed)
        said.append(f"{_in_words(len(here), 'coder').capitalize()} gave {many(total, 'label')}{shown}.")
    if elsewhere:
        # A single name may be that of whoever imported the file.
        whose = f"under the names of {_in_words(len(elsewhere), 'coder')}" * (len(elsewhere) > 1)
        said.append(
            f"We {'also ' * bool(here)}used {many(sum(one.imported for one in elsewhere), 'label')} that had "
            f"been made elsewhere, {whose or 'by an unrecorded number of coders'}."
        )
    if made := sum(one.stances.total() for one in agreement.analysts if one.name == demo.ANALYST):
        said.append(f"The {many(made, 'label')} that came with the invented texts had been made by a model.")
    if grouped := labels.labelled_as_group(session, shares.models.definition.target_id):
        said.append(f"Labels given to whole groups of similar texts were applied to {many(grouped, 'text')}.")
    if verdicts := sum(one.verdicts for one in named):
        said.append(
            f"Coders accepted or corrected {verdicts:,} of a model's predictions, which became labels."
        )
    return (
        [*said, *_agreement(agreement, bool(elsewhere))] if said else ["No document was labelled by a coder."]
    )


def _agreement(agreement: Summary, imported: bool) -> list[str]:
    overall = agreement.overall
    if not overall.texts:
        swayed = agreement.analysts[1:] and any(one.suggested or one.verdicts for one in agreement.analysts)
        how = " without a suggestion in view" if swayed else " in these data" * imported
        return [f"No text was double-coded{how}, so intercoder agreement could not be measured."]
    model = any(one.compared for one in agreement.analysts if one.name == demo.ANALYST)
    said = (
        f"On the {many(overall.texts, 'text')} with labels from two or more coders"
        f"{' (counting that model as one)' * model}, they agreed in "
        f"{overall.unanimous / overall.texts:.0%} of cases"
    )
    if overall.alpha is None or overall.interval is None:
        said += "; as they used only one class, agreement beyond chance could not be measured."
    else:
        low, high = overall.interval
        few = ", though so few texts allowed no firm conclusion" * (overall.texts < FEW_TEXTS)
        said += (
            f", and Krippendorff's alpha (Hayes & Krippendorff, 2007) was {overall.alpha:.2f} (95% CI "
            f"{low:.2f} to {high:.2f}, by the Bayesian bootstrap; Rubin, 1981){few}."
        )
    settled = sum(one.settled for one in agreement.analysts)
    if settled:
        left = f", and remained unresolved on {agreement.disputed:,}" * bool(agreement.disputed)
        return [said, f"Disagreements were resolved by adjudication on {many(settled, 'text')}{left}."]
    left = f"Disagreements remained unresolved on {many(agreement.disputed, 'text')}."
    return [said, *[left] * bool(agreement.disputed)]
