"""Who may see what of an item. Pages and the search index both go through this."""

from msgspec.structs import replace

from annotation.browse.events import Event
from annotation.browse.items import Item


def for_admin(item: Item) -> Item:
    """Everything but what models said of a held-out item, on which an admin may have to rule."""
    if item.split == "train":
        return item
    shown = [one for one in item.events if not (one.label and one.made_by == "model")]
    return replace(item, events=shown, hidden=len(item.events) - len(shown))


def for_author(item: Item, author: str) -> Item | None:
    """Only a person's own work and what they were shown for it. None if they did none.

    The split and the states stay hidden too, since they tell what others have answered.
    """
    own = [
        _without_marks(one)
        for one in for_admin(item).events
        if (one.recipient or one.author) == author and not one.is_from_audit and one.at is not None
    ]
    asked = [one.question for one in own if one.question]
    if not asked:
        return None
    is_sent_back = any(one.action == "sent_back" and one.stands for one in own)
    return Item(
        id=item.id,
        question=asked[-1],
        question_en=item.question_en,
        title=item.title,
        document=next((one.documents[0] for one in reversed(own) if one.documents), None),
        states=["sent_back"] if is_sent_back else [],
        events=own,
    )


def _without_marks(event: Event) -> Event:
    """A check looks like a label, and a planted card like a real one."""
    action = "labelled" if event.action == "checked" else event.action
    return replace(event, action=action, is_planted=False)


def shows_other_answers(item: Item, author: str) -> bool:
    return any(one.label and one.author != author for one in item.events)
