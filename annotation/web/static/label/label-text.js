// A label as the text that it quotes.

import { h } from "../dom.js";
import { t } from "../language.js";

export function labelText({ kind, answers, summary }, task) {
  const marked = answers.map((one) => [h("mark", { lang: "bn" }, one), " "]);
  const name = task === "multi" && kind === "none" ? "none_multi" : kind;
  return [
    h("p", answers.length ? marked : h("b", t(name))),
    summary.map((sentence) => h("p", { lang: "bn" }, sentence)),
  ];
}
