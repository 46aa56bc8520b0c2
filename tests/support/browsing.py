"""Browse's API, as its pages use it."""

import secrets

from sqlalchemy import insert, select

from bnqa.store.schema.core import items, predictions
from tests.support import showcase


def predict(db, item_id="toll", answer="৪০০ টাকা"):
    item = db.execute(select(items).filter_by(id=item_id)).one()
    row = {"item_id": item_id, "task": "single", "predictor": "chat", "model": "chat", "round": 0}
    row |= {"question": item.question, "document_id": item.document_id, "kind": "span"}
    row |= {"document_ids": (item.document_id,), "label": showcase.answer_of(answer)}
    db.execute(insert(predictions), row | {"confidence": 0.5, "summary_confidence": 0.5})


def search(person, /, text="", **filters):
    response = person.client.get("/api/search", params={"text": text} | filters)
    assert response.status_code == 200, response.text
    return response.json()


def found(person, /, text="", **filters):
    reply = search(person, text, **filters)
    assert reply["total"] == len(reply["hits"])
    return {hit["id"] for hit in reply["hits"]}


def page_of(person, item_id):
    """None if the person may not see the item."""
    response = person.client.get("/api/item", params={"id": item_id})
    assert response.status_code in (200, 404), response.text
    return response.json() if response.status_code == 200 else None


def events_of(person, item_id, *actions):
    events = page_of(person, item_id)["item"].get("events", [])
    return [one for one in events if not actions or one["action"] in actions]


def send_back(admin, item_id, event, note="Read the second paragraph.", key=None, seen=None):
    """The reply's status. `event` is the work, or a send-back to withdraw."""
    asked = {"key": key or secrets.token_hex(4), "item": item_id, "event": event["key"]}
    asked |= {"note": note, "seen": seen or len(events_of(admin, item_id))}
    return admin.client.post("/api/sent-back", json=asked).status_code


def sent_back_to(person):
    return person.client.get("/api/sent-back").json()
