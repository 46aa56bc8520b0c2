// Working through one queue: the tab's cards, their drafts, the time spent, and undo.

import { stored } from "../api.js";
import { Article } from "../label/article.js";
import { idleMs, secondsWorked } from "./clock.js";
import { toast } from "../dom.js";
import { t } from "../language.js";
import { connection, discard, draftName, feedbackName, release, send, sync, unsaved, unsent } from "./outbox.js";

const CARDS_HELD = 3; // the one on screen, and two prefetched
const UNDO_DEPTH = 20;
const HEARTBEAT_MS = 45_000;
const DRAWING_MS = 500; // between requests, while the server draws an audit's next cards

// Leases are renewed only while somebody is at the screen.
setInterval(() => idleMs() < 2 * HEARTBEAT_MS && sync(), HEARTBEAT_MS);

/** A draft is kept if the question has changed, but not if the text under it has. */
function storedDraft({ draftName, question, documents = null, unsaved: entry }) {
  const last = stored.get(draftName);
  const work = (!entry || last?.lease === entry.action.lease ? last : entry.work) ?? {};
  const [asked, texts] = work.shown ? JSON.parse(work.shown) : [question, documents];
  if (String(texts) !== String(documents)) return {};
  const draft = work.draft ?? entry?.action.text;
  const draftedFor = draft && !entry && asked !== question ? asked : undefined;
  return { draft, draftedFor, seconds: work.seconds };
}

export class Work {
  cards = [];
  history = [];
  articles = new Map();
  ending = null; // the server's reason why there is nothing to show
  finished = 0;
  awaitsFeedback = false; // a practice item has yet to reach the server
  #unskip = false;
  #awaitsUndo = false;
  #known = [];
  #timedFrom = 0;
  #chosen; // the item that the person asked to see next
  #missing = new Set(); // items that the server could not reopen

  constructor(queue, show, chosen) {
    this.queue = queue;
    this.show = show;
    this.#chosen = chosen;
    connection.work = this;
    sync();
  }

  get card() {
    return this.cards[0];
  }

  get feedback() {
    return stored.get(feedbackName(this.queue));
  }

  closeFeedback = () => {
    stored.remove(feedbackName(this.queue));
    this.#showFirst();
  };

  #unsaved(item) {
    return unsaved().find((entry) => entry.queue === this.queue && entry.item === item);
  }

  /** An item with unsaved work whose current state this tab has yet to get. */
  #toReopen() {
    const isWanted = ({ queue, item, action }) =>
      queue === this.queue &&
      !this.#missing.has(item) &&
      !this.cards.some((card) => card.unsaved?.action.key === action.key) &&
      !unsent().some((entry) => entry.draftName === draftName(queue, item));
    return this.#chosen ?? unsaved().find(isWanted)?.item;
  }

  request() {
    const onCards = this.cards.map((card) => card.lease);
    const sending = unsent().filter((entry) => entry.queue === this.queue);
    // After a reload, the item of an unsent undo must come first.
    this.#awaitsUndo = !this.card && sending.some((entry) => entry.action.type === "undo");
    this.#known = [...this.articles];
    return {
      want: this.#awaitsUndo ? 0 : Math.max(CARDS_HELD - this.cards.length, 0),
      holding: [...onCards, ...sending.map((entry) => entry.action.lease)].slice(0, 500),
      documents: [...this.articles.keys()],
      unskip: this.#unskip,
      reopen: this.#toReopen(),
    };
  }

  receive(reply, { reopen, want }) {
    const shown = this.card;
    const sending = unsent().map((entry) => entry.draftName);
    this.#unskip = false;
    const isCurrent = (card) =>
      card.unsaved ? this.#unsaved(card.item) : sending.length || reply.held.includes(card.lease);
    this.cards = this.cards.filter((card) => card === shown || isCurrent(card));
    const arrived = Object.entries(reply.documents).map(([id, one]) => [id, new Article(one)]);
    const articles = new Map([...this.#known, ...arrived]);
    const isSending = (card) => sending.includes(draftName(this.queue, card.item));
    if (reopen && !reply.reopened) this.#missing.add(reopen);
    else if (reopen && !isSending(reply.reopened)) {
      this.#addReopened(this.#prepared(reply.reopened, articles));
    }
    const isUnavailable = reopen && reopen === this.#chosen && !reply.reopened;
    if (reopen === this.#chosen) this.#chosen = undefined;
    for (const card of reply.cards) {
      if (isSending(card) || this.cards.some((one) => one.item === card.item)) continue;
      this.cards.push(this.#prepared(card, articles));
    }
    const needed = this.cards.flatMap((card) => card.documents ?? []);
    this.articles = new Map([...articles].filter(([id]) => needed.includes(id)));
    this.ending = this.card || reply.state === "open" ? null : reply;
    if (!shown || shown !== this.card || this.awaitsFeedback) this.#showFirst();
    if (isUnavailable) toast(t("cannot_open"));
    if (this.#awaitsUndo || this.#toReopen()) sync();
    else if (want && !this.card && !this.ending) setTimeout(sync, DRAWING_MS);
  }

  #prepared(card, articles) {
    card.articles = (card.documents ?? []).map((id) => articles.get(id));
    card.draftName = draftName(this.queue, card.item);
    card.shown = JSON.stringify([card.question, card.documents]);
    card.unsaved = this.#unsaved(card.item);
    const { draft, draftedFor, seconds = 0 } = storedDraft(card);
    return Object.assign(card, { draft, draftedFor, seconds });
  }

  /** It comes next. Replacing the screen could send the person's next key to the wrong item. */
  #addReopened(card) {
    const isFirst = card.item === this.#chosen || card.item === this.card?.item;
    this.cards = this.cards.filter((one) => one.item !== card.item);
    this.cards.splice(isFirst ? 0 : 1, 0, card);
  }

  #showFirst() {
    this.#timedFrom = secondsWorked();
    this.awaitsFeedback = unsent().some((one) => one.queue === this.queue && one.getsFeedback);
    this.show();
  }

  /** Store the draft of the item on screen, with the time spent on it so far. */
  keep(draft = this.card.draft) {
    const card = Object.assign(this.card, { draft });
    const now = secondsWorked();
    card.seconds += now - this.#timedFrom;
    this.#timedFrom = now;
    const { lease } = card.unsaved?.action ?? card;
    stored.set(card.draftName, { draft, lease, shown: card.shown, seconds: card.seconds });
  }

  submit(action) {
    this.keep();
    const card = this.cards.shift();
    card.counts = action.type !== "skip";
    this.finished += card.counts;
    // A practice item cannot be undone, since its right label is shown next.
    if (!card.is_practice) this.history = [...this.history, card].slice(-UNDO_DEPTH);
    const seconds = Math.min(Math.round(card.seconds * 10) / 10, 86_400);
    send(this.queue, { ...action, lease: card.lease, seconds }, card);
    stored.remove(card.draftName);
    if (card.unsaved) discard(card.unsaved);
    card.unsaved = undefined;
    this.#showFirst();
  }

  /** The server refused what was submitted under this lease. */
  refused(lease) {
    const card = this.history.find((one) => one.lease === lease);
    if (!card?.counts) return;
    card.counts = false;
    this.finished -= 1;
  }

  /** Go on from the choice screen to the item's own screen. */
  resume = () => {
    this.card.isResumed = true;
    this.#showFirst();
  };

  skip = () => this.submit({ type: "skip" });

  undo = () => {
    const card = this.history.pop();
    if (!card) return;
    this.finished -= card.counts;
    this.cards = [card, ...this.cards.filter((one) => one.item !== card.item)];
    this.#showFirst();
    this.keep();
    send(this.queue, { type: "undo", lease: card.lease }, card);
  };

  open(item) {
    this.#chosen = item;
    sync();
  }

  unskip = () => {
    this.#unskip = true;
    sync();
  };

  leave() {
    connection.work = null;
    release(
      this.queue,
      this.cards.filter((card) => !card.draft).map((card) => card.lease),
    );
  }
}
