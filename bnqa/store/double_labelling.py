"""Calling for a second person's label on a share of the items."""

from sqlalchemy import Connection, bindparam, delete, insert

from bnqa.keys import draw
from bnqa.records import Task
from bnqa.store.schema.app import second_opinions
from bnqa.store.work import standing_labels

_NO_SECOND = delete(second_opinions).where(
    second_opinions.c.item_id == bindparam("item"), second_opinions.c.task == bindparam("task")
)


def is_drawn(task: Task, item_id: str, share: float) -> bool:
    return draw("double", task, item_id) < share


def ask_second(db: Connection, task: Task, item_id: str, question: str, share: float) -> None:
    """After a label: call for a second one if the item is drawn and has only one."""
    db.execute(_NO_SECOND, {"item": item_id, "task": task})
    if not is_drawn(task, item_id, share):
        return
    standing = [
        row
        for row in standing_labels(db, item_id, task)
        if row.question == question and row.made_by == "human"
    ]
    if len(standing) == 1 and standing[0].kind != "unsure" and not standing[0].adjudicates:
        row = {"item_id": item_id, "task": task, "author": standing[0].author}
        db.execute(insert(second_opinions), row)
