// The controls that make an item a check, change its note, and unmark it.

import { api, explain } from "../api.js";
import { button, fill, h, toast } from "../dom.js";
import { labelText } from "../label/label-text.js";
import { number, t } from "../language.js";
import "./strings.js";

const SAVING = { unmarked: "check mark", in_use: "check save", changed: "check approve" };

const load = (item, task) => api(`checks/item?${new URLSearchParams({ item, task })}`);

/** `first` is an entry of the API. `changed` gets +1 for a new check, and -1 for one less. */
export function checkEntry(first, { withQuestion = true, changed = () => {} } = {}) {
  const { item, task } = first;
  const element = h("article.check", { "data-check": item });
  const note = h("textarea", { rows: 1, maxlength: 2000 }, first.note);
  let entry = first;
  let isSending = false;

  function show(next) {
    const hadFocus = element.contains(document.activeElement);
    const isCheck = (one) => Boolean(one) && one.state !== "unmarked";
    changed(isCheck(next) - isCheck(entry));
    entry = next;
    if (!entry) return element.remove();
    paint();
    if (hadFocus) element.querySelector("button").focus();
  }

  async function send(marked) {
    if (isSending) return;
    isSending = true;
    try {
      const isNote = marked && entry.state === "in_use";
      show(await api("checks", { item, task, marked, note: note.value, seen: entry.seen }));
      if (isNote) toast(t("check saved"));
    } catch (error) {
      toast(explain(error));
      if (error.status === 409) await load(item, task).then(show, () => {});
    }
    isSending = false;
  }

  function paint() {
    const { state, basis, answers, right } = entry;
    const address = `#item/${encodeURIComponent(item)}`;
    const facts = [
      withQuestion && entry.title,
      task === "multi" && t("queue multi"),
      basis && t(`check by ${basis}`, entry.author),
      answers > 0 && t("check answers", `${number(right)}/${number(answers)}`),
    ];
    element.dataset.state = state;
    fill(
      element,
      withQuestion && h("h3", h("a", { href: address, lang: "bn" }, entry.question)),
      h("p.prompt", facts.filter(Boolean).join(" · ")),
      labelText(entry.label, task),
      state !== "unmarked" && h("p.state", { role: "status" }, t(`check ${state}`)),
      state in SAVING && h("label", h("span.caption", t("check note")), note),
      h(
        ".row",
        state in SAVING && button(t(SAVING[state]), null, () => send(true), ".tonal"),
        state !== "unmarked" && button(t("check unmark"), null, () => send(false)),
      ),
    );
  }

  paint();
  return element;
}

/** For an item's own page: its controls, or null if it cannot be a check. */
export async function checkControls(item, task) {
  const entry = await load(item, task);
  return entry && checkEntry(entry, { withQuestion: false });
}
