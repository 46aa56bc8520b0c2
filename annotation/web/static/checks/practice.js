// What a new person sees on a practice item, and after it.

import { button, h } from "../dom.js";
import { labelText } from "../label/label-text.js";
import { t } from "../language.js";
import "./strings.js";

export const practiceNotice = () => h("p.practising", t("practice item"));

export function feedbackScreen({ question, task, is_right: isRight, given, right, note }, next) {
  const part = (style, heading, content) => h(style, h("h2.caption", heading), content);
  const element = h(
    ".sheet.feedback",
    { "data-right": isRight },
    h("h1", { role: "status" }, t(isRight ? "practice right" : "practice wrong")),
    h("p.question", { lang: "bn" }, question),
    part("section.given", t("practice yours"), labelText(given, task)),
    part("section.approved", t("practice label"), labelText(right, task)),
    note && part("section", t("practice note"), h("p.note", note)),
    h(".row", button(t("practice next"), "Enter", next, ".primary")),
  );
  return { element, keys: { Enter: next } };
}
