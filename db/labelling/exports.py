"""What only an export reads: every label event, and the resolved labels of each row."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import case, exists, func, select
from sqlalchemy.orm import Session, aliased

from db.labelling import labels
from db.labelling.resolution import Past, Resolution, resolve
from db.models import Definition, Label, Row, Run, TargetRow, Text

# A form letter's rows are spread over many batches, so a text with more events than this is resolved once.
_WORTH_KEEPING = 20


def events(session: Session, target_ids: Collection[int]) -> Iterator[Any]:
    """The targets' label events, oldest first. An event on a whole text names the first of its rows."""
    same_text = (TargetRow.target_id == Label.target_id) & (TargetRow.text_id == Label.text_id)
    first_row = select(func.min(TargetRow.row_id)).where(same_text).correlate(Label).scalar_subquery()
    rows = select(func.count()).select_from(TargetRow).where(same_text).correlate(Label).scalar_subquery()
    undo = aliased(Label)
    query = (
        select(
            *Label.__table__.columns,
            Definition.version,
            Row.file_id,
            case((Label.row_id.is_(None), rows), else_=1).label("rows"),
            Text.body,
            Text.context,
            Run.name.label("model"),
            exists().where(undo.undoes_id == Label.id).label("undone"),
        )
        .select_from(Label)
        .join(Definition, Definition.id == Label.definition_id)
        .join(Text, Text.id == Label.text_id)
        .outerjoin(Row, Row.id == func.coalesce(Label.row_id, first_row))
        .outerjoin(Run, Run.id == Label.run_id)
        .where(Label.target_id.in_(target_ids))
        .order_by(Label.id)
    )
    return iter(session.execute(query.execution_options(yield_per=500)))


class RowLabels:
    """Looks up each row's context and resolved labels, a batch of rows at a time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._kept: dict[tuple[int, int], Resolution] = {}

    def of(self, places: list[tuple[int, int]]) -> list[tuple[str, list[Past]]]:
        """Each place is a target's id and a row's."""
        query = select(Row.id, Row.text_id, Text.context).join(Text)
        rows = {row.id: row for row in self._session.execute(query.where(Row.id.in_({r for _, r in places})))}
        keys = [(target_id, rows[row_id].text_id) for target_id, row_id in places]
        resolved = {key: self._kept[key] for key in keys if key in self._kept}
        for target_id in {target_id for target_id, _ in places}:
            wanted = {text_id for owner, text_id in keys - resolved.keys() if owner == target_id}
            for text_id, history in labels.histories(self._session, target_id, wanted).items():
                resolved[target_id, text_id] = resolve(history)
                if len(history) > _WORTH_KEEPING:
                    self._kept[target_id, text_id] = resolved[target_id, text_id]
        return [
            (rows[row_id].context, resolved[key].of_row(row_id) if key in resolved else [])
            for key, (_, row_id) in zip(keys, places, strict=True)
        ]
