// Checking a translation. The article's text and the English answer are never sent for it.

import { button, h } from "./dom.js";
import { confirmed } from "./keys.js";
import { t } from "./language.js";
import { questionField } from "./question-field.js";

export const REASONS = ["unclear", "not_a_question", "untranslatable", "offensive"];

export function verifyScreen(work) {
  const { card } = work;
  const { field, edit, withText } = questionField(work, card.question, 2000);
  const accept = withText((text) => work.submit({ type: "accept", text }));
  const saver = button("", "Enter", accept, ".primary");
  const resetter = button(t("reset"), "R", reset, ".quiet");

  function relabel() {
    const isEdited = field.value !== card.question;
    saver.firstChild.textContent = t(isEdited ? "save_edit" : "accept");
    resetter.hidden = !isEdited;
  }

  function reset() {
    work.keep((field.value = card.question));
    relabel();
  }

  field.addEventListener("input", relabel);
  relabel();
  const reject = (reason) => () => work.submit({ type: "reject", reason });
  const element = h(
    ".sheet.verify",
    h("p.caption", t("article"), " ", h("b", { lang: "bn" }, card.title)),
    card.question_en
      ? h("h1.source-question", { lang: "en" }, card.question_en)
      : h("p.prompt", t("no_english")),
    h(".row.above", h("label.caption", { for: field.id }, t("bangla_question")), resetter),
    field,
    h(
      "ul.flags",
      (card.flags ?? []).map((flag) => h("li", t(`flag_${flag}`))),
    ),
    h(".row", saver, button(t("edit"), "E", edit), button(t("skip"), "0", work.skip)),
    h("h2.caption", t("reject")),
    h(
      ".reasons",
      REASONS.map((reason, at) => button(t(reason), `${at + 1}`, reject(reason))),
    ),
  );
  const keys = {
    Enter: accept,
    e: confirmed(t("edit"), edit),
    r: confirmed(t("reset"), reset),
    "field:Enter": accept,
    "field:Escape": () => field.blur(),
    ...Object.fromEntries(REASONS.map((why, at) => [at + 1, confirmed(t(why), reject(why))])),
  };
  return { element, keys };
}
