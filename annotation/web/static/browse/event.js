// One entry of an item's history.

import { me } from "../api.js";
import { h } from "../dom.js";
import { labelText } from "../label/label-text.js";
import { number, t } from "../language.js";
import { when } from "./parts.js";

const bangla = (text) => h("p", { lang: "bn" }, text);

export function nameOf(author, names) {
  if (author === me.author) return me.name;
  if (!names) return t("browse admin");
  return Object.hasOwn(names, author) ? names[author] : author;
}

const answer = ({ label: { kind }, queue, answers = [], summary = [] }) =>
  labelText({ kind, answers, summary }, queue.endsWith("multi") ? "multi" : "single");

function marks({ action, marks: given }) {
  const line = ([name, mark]) =>
    action === "rated"
      ? `${t(name)}: ${number(mark)}`
      : `${t(`part ${name}`)}: ${t(mark ? "right" : "wrong")}`;
  return Object.entries(given).map((one) => h("p", h("b", line(one))));
}

export function eventEntry(event, { item, names }, controls) {
  const isReplaced = Boolean(event.question) && !event.stands;
  const notes = [
    event.made_by !== "human" && event.made_by,
    event.suggestion_shown && "suggested",
    event.is_from_audit && "from_audit",
    event.is_planted && "planted",
    isReplaced && "replaced",
  ];
  const showsQuestion = event.queue === "verify" || event.question !== item.question;
  const [action, queue] = event.is_written ? ["wrote", "write"] : [event.action, event.queue];
  return h(
    isReplaced ? "li.event.past" : "li.event",
    { "data-action": event.action },
    h(".row", h("b", nameOf(event.author, names)), h("span", t(`event ${action}`))),
    h(
      ".row.prompt",
      when(event.at),
      h("span.tag", t(`queue ${queue}`)),
      notes.filter(Boolean).map((note) => h("span.tag", t(`event ${note}`))),
    ),
    showsQuestion && event.question && bangla(event.question),
    event.reason && h("p", t("rejected_as", t(event.reason))),
    event.label && answer(event),
    event.marks && marks(event),
    event.recipient && names && h("p.prompt", t("browse to", nameOf(event.recipient, names))),
    event.note && h("p.note", event.note),
    h(".row", controls),
  );
}
