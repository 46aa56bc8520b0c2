// A queue's screen for one chosen item. Saving or leaving it leads back to the item's page.

import { stored } from "../api.js";
import { discard } from "../work/outbox.js";
import { itemAddress } from "./parts.js";
import { Work } from "../work/work.js";

export class Correction extends Work {
  constructor(queue, show, item, card) {
    super(queue, show, card ?? item);
    this.item = item;
  }

  request() {
    return { ...super.request(), want: 0 };
  }

  receive(reply, turn) {
    super.receive(reply, turn);
    if (this.card || !turn.reopen || reply.reopened) return;
    this.isUnavailable = true;
    this.show();
  }

  /** Skipping leaves the item as it is, and in the person's queue. */
  submit(action) {
    const { card } = this;
    if (action.type !== "skip") super.submit(action);
    else {
      stored.remove(card.draftName);
      card.draft = undefined;
      if (card.unsaved) discard(card.unsaved);
    }
    location.replace(itemAddress(this.item));
  }
}
