// Work that the server refused: the notice that stays until it is dealt with, and the choice
// between it and the item's newer state.

import { me, reasonOf } from "../api.js";
import { button, h } from "../dom.js";
import { labelText } from "../label/label-text.js";
import { language, number, t } from "../language.js";
import { discard } from "./outbox.js";
import { CRITERIA } from "../rate.js";

const REASONS = { 403: "refused_role", 409: "refused_changed", 413: "refused_size" };

const isExplained = (entry) => entry.status === 422 && entry.detail_bn;
const reason = (entry) =>
  isExplained(entry) ? reasonOf(entry) : t(REASONS[entry.status] ?? "refused_invalid");
const bangla = (text) => h("p", { lang: "bn" }, text);
const name = (author) => (author === me.author ? t("you") : author);
const part = (heading, ...content) => h("section", h("h2.caption", heading), content);
const rating = (given) => CRITERIA.map((one) => h("p", `${t(one)}: ${number(given[one])}`));
const verdict = (given) =>
  Object.entries(given).map(([one, mark]) => h("p", `${t(`part ${one}`)}: ${t(mark ? "right" : "wrong")}`));

function wording({ text, reason: rejected }) {
  return rejected ? h("p", t("rejected_as", t(rejected))) : bangla(text);
}

/** What saving would replace, and a question that changed under a draft. Review shows its labels. */
export function replacedWork(card) {
  const ruling = card.opinions?.findLast((one) => one.is_ruling);
  const parts = [
    card.draftedFor && part(t("question_before"), bangla(card.draftedFor)),
    card.draftedFor && !card.verdict && part(t("question_now"), bangla(card.question)),
    card.verdict && part(t("saved_by", name(card.verdict.author)), wording(card.verdict)),
    card.answered && h("p", t("answered", number(card.answered))),
    card.own_label && part(t("saved_by", t("you")), labelText(card.own_label)),
    card.own_marks && part(t("saved_by", t("you")), (card.parts ? verdict : rating)(card.own_marks)),
    ruling && part(t("ruled_by", name(ruling.author)), labelText(ruling)),
  ].filter(Boolean);
  return parts.length ? h(".replaced", parts) : null;
}

function ownWork({ unsaved: { action }, articles, draft }) {
  if (action.type === "undo") return h("p", t("undo_refused"));
  if (action.type === "rate") return rating(action);
  if (action.type === "judge") return verdict(action.marks);
  if (action.type !== "answer") return wording(action);
  const summary = draft ? action.summary.map(([at, ...span]) => articles[at].slice(...span)) : [];
  const answers = action.answers.map((one) => one.text);
  return labelText({ kind: action.kind, answers, summary });
}

/** It has no shortcuts, so that a key meant for the next item cannot make the choice. */
export function choiceScreen(work) {
  const { card } = work;
  const entry = card.unsaved;
  const earlier = entry.work.shown && JSON.parse(entry.work.shown)[0];
  const reworded = !card.verdict && earlier && earlier !== card.question;
  const labels = (card.opinions ?? []).filter((one) => !one.is_ruling);
  const element = h(
    ".sheet.choice",
    h("h1", t("not_saved"), " ", reason(entry)),
    entry.status === 422 && !isExplained(entry) && language === "en" && h("p.prompt", entry.detail),
    card.question_en && h("p", { lang: "en" }, card.question_en),
    reworded && part(t("question_before"), bangla(earlier)),
    !card.verdict && part(t(work.queue === "write" ? "article" : "question_now"), bangla(card.question)),
    labels.map((one) => part(t("saved_by", name(one.author)), labelText(one))),
    replacedWork(card),
    h(".own", part(t("your_work"), ownWork(card))),
    h(
      ".row",
      button(t("discard_mine"), null, work.skip),
      button(t("continue_mine"), null, work.resume),
    ),
  );
  return { element, keys: {} };
}

export function unsavedNotice(entry, open) {
  return h(
    ".row.unsaved",
    h("p", h("b", t("not_saved")), " ", reason(entry)),
    bangla(entry.work.question ?? entry.item),
    button(t("open"), null, () => open(entry.queue, entry.item)),
    button(t("discard_mine"), null, () => discard(entry)),
  );
}
