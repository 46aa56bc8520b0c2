// The screen for answers and summaries. Adjudication uses it too.

import { practiceNotice } from "../checks/practice.js";
import { asUnit, Cursor } from "./cursor.js";
import { button, fill, h, toast } from "../dom.js";
import * as drafts from "./draft.js";
import { Finder } from "./find.js";
import { confirmed } from "../keys.js";
import { number, t } from "../language.js";
import { answerPart, summaryPart } from "./panel.js";
import { watchPointer } from "./pointer.js";
import { english, proposals } from "./proposals.js";
import { Reader } from "./reader.js";
import { repeatable } from "../typing.js";

const UNANSWERED_KEYS = { none: "4", wrong_page: "5", bad_question: "6", unsure: "7" };

export function labelScreen(work, signal) {
  const { card } = work;
  const { articles } = card;
  const single = card.task === "single";
  const reader = new Reader(articles, card.ranking);
  const cursor = new Cursor(reader);
  const finder = new Finder(reader, card.terms ?? [], (piece, offset) => {
    cursor.moveTo(piece.unit ?? asUnit(piece), offset);
    cursor.reveal(piece.node.parentElement);
  });
  const panel = h("aside.panel");
  let draft = drafts.inWholeSentences(articles, card.draft ?? drafts.EMPTY);
  let warned = false; // that this draft has no summary

  function change(next) {
    warned = false;
    work.keep((draft = next));
    paint();
  }

  const span = () => draft.answers[draft.slot];
  const choose = (found) => found && change(drafts.withSpan(articles, draft, found));
  const nudge = (side, by) => choose(cursor.nudge(span(), side, by));
  const toggle = (key) => key && change(drafts.toggled(draft, key));
  const another = () => draft.answers.length && change({ ...draft, slot: draft.answers.length });
  const without = (at) =>
    change(drafts.withAnswers(articles, draft, draft.answers.toSpliced(at, 1)));
  const verdict = (kind) => change(drafts.withVerdict(draft, kind));
  const submit = (kind) => work.submit(drafts.toAction(articles, draft, kind));

  function save(kind = drafts.kindOf(draft)) {
    if (!kind) toast(t(single ? "choose_first" : "choose_sentences"));
    else if (kind !== "span" && !draft.summary.length) toast(t("choose_sentences"));
    else if (draft.summary.length || warned) submit(kind);
    else {
      warned = true;
      toast(t("summary_missing"));
      paint();
    }
  }

  const offered = proposals(card, {
    hasDraft: () => Boolean(drafts.kindOf(draft)),
    accept: (taken, kind) => (change(taken), submit(kind)),
    edit(taken) {
      change(taken);
      cursor.moveTo(reader.units.find((unit) => taken.summary.includes(unit.key)));
      if (cursor.unit) cursor.reveal();
    },
  });
  const unanswered = Object.entries(UNANSWERED_KEYS).filter(([kind]) =>
    kind === "unsure" ? !work.queue.startsWith("review") : single || kind === "none",
  );

  const nameOf = (kind) => t(single || kind !== "none" ? kind : "none_multi");

  function paint() {
    reader.mark("answer", draft.answers);
    reader.markUnits("chosen", draft.summary);
    const kind = drafts.kindOf(draft);
    const plain = t(warned ? "save_without_summary" : "save");
    const saving = single && kind && kind !== "span" ? t("save_as", t(kind)) : plain;
    const yesNo = (name, key) =>
      button(t(name), key, () => verdict(name), `.more${draft.verdict === name ? ".on" : ""}`);
    const closing = ([name, key]) =>
      button(nameOf(name), key, () => submit(name), name === "none" ? ".none" : ".more");
    fill(
      panel,
      h(
        ".made",
        single && answerPart(articles, draft, { without, another, nudge: (by) => nudge(1, by) }),
        summaryPart(articles, draft, toggle),
      ),
      h(
        ".actions",
        button(saving, "Enter", () => save(), `.save.${kind ? "primary" : "idle"}`),
        single && [yesNo("yes", "1"), yesNo("no", "2")],
        single && button(t("summary_only"), "3", () => save("summary_only"), ".more"),
        unanswered.map(closing),
        button(t("skip"), "0", work.skip, ".more"),
        button(t("more"), null, () => panel.classList.toggle("open"), ".opener.repeats"),
      ),
    );
  }

  watchPointer(reader, signal, {
    select: single ? choose : null,
    click(unit) {
      const before = draft;
      cursor.moveTo(unit);
      toggle(unit.key);
      return () => change(before);
    },
  });
  reader.mark(
    "proposed",
    offered.flatMap((one) => one.draft?.answers ?? []),
  );
  reader.markUnits(
    "proposed",
    offered.flatMap((one) => one.draft?.summary ?? []),
  );
  paint();

  function openDocument(at) {
    cursor.moveTo(reader.units.find((unit) => reader.sections[at].contains(unit.element)));
    reader.layOutAround(cursor.unit?.element);
    const below = document.querySelector(".asking").offsetHeight;
    scrollBy(0, reader.sections[at].getBoundingClientRect().top - below - 8);
  }

  const tab = (one, at) =>
    button(
      `${number(at + 1)}. ${one.title || t("untitled")}`,
      null,
      () => openDocument(at),
      ".tab",
    );
  const element = h(
    ".labelling",
    h(
      ".asking",
      h("h1.question", { lang: "bn" }, card.question),
      card.question_en && h("p.original", { lang: "en" }, card.question_en),
      finder.element,
      !single && h(".find", articles.map(tab), h("kbd", "D")),
    ),
    h(
      ".reading",
      card.is_practice && practiceNotice(),
      english(card.english),
      h(
        ".proposals",
        offered.map((o) => o.element),
      ),
      reader.element,
    ),
    panel,
  );
  const verdictKey = (kind) => confirmed(t(kind), () => verdict(kind), () => draft.answers.length);
  const nextDocument = () => openDocument(((cursor.unit?.at ?? -1) + 1) % articles.length);
  const keys = {
    beforeTyping() {
      const before = draft;
      return (text) => {
        if (draft !== before) change(before);
        finder.continueWith(text);
      };
    },
    Enter: () => save(),
    x: confirmed(t("clear"), () => change(drafts.EMPTY)),
    " ": () => (cursor.unit ? toggle(cursor.unit.key) : cursor.step(1)),
    ArrowDown: () => cursor.step(1),
    ArrowUp: () => cursor.step(-1),
    "/": finder.focus,
    "Ctrl+f": finder.focus,
    n: repeatable(() => finder.step(1)),
    p: repeatable(() => finder.step(-1)),
    q: repeatable(finder.nextTerm),
    "field:Ctrl+f": finder.focus,
    "field:Enter": () => finder.step(1),
    "field:Shift+Enter": () => finder.step(-1),
    "field:Escape": () => finder.input.blur(),
    ...Object.fromEntries(
      unanswered.map(([kind, key]) => [key, confirmed(nameOf(kind), () => submit(kind))]),
    ),
    ...Object.assign({}, ...offered.map((one) => one.keys)),
    ...(single
      ? {
          ArrowRight: () => choose(cursor.word(span(), 1)),
          ArrowLeft: () => choose(cursor.word(span(), -1)),
          "Shift+ArrowRight": () => choose(cursor.stretch(span(), 1)),
          "Shift+ArrowLeft": () => choose(cursor.stretch(span(), -1)),
          ",": () => nudge(1, -1),
          ".": () => nudge(1, 1),
          "<": () => nudge(0, -1),
          ">": () => nudge(0, 1),
          "+": another,
          "=": another,
          1: verdictKey("yes"),
          2: verdictKey("no"),
          3: confirmed(t("summary_only"), () => save("summary_only")),
        }
      : { d: repeatable(nextDocument) }),
  };
  return { element, keys };
}
