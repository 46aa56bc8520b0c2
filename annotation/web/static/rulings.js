// The rulings in force, newest first, for an admin to open and change.

import { api, explain } from "./api.js";
import { button, fill, h, table } from "./dom.js";
import { language, t } from "./language.js";

export function rulingsPage(open) {
  const list = h("div");
  const field = h("input", { type: "search", "aria-label": t("find_ruling"), oninput: load });
  field.placeholder = t("find_ruling");

  const row = ({ item, task, question, kind, author, name, made_at: time }) => [
    h("span", { lang: "bn" }, question),
    [t(kind), task === "multi" && h("small", t("queue multi"))],
    [new Date(time * 1000).toLocaleDateString(language), name && h("small", name), h("small", author)],
    button(t("open"), null, () => open(task === "multi" ? "review-multi" : "review", item)),
  ];

  async function load() {
    const search = field.value;
    const found = await api(`rulings?${new URLSearchParams({ search })}`).catch((error) => error);
    if (search !== field.value) return;
    if (found instanceof Error) return fill(list, h("p", explain(found)));
    if (!found.length) return fill(list, h("p", t("no_rulings")));
    fill(list, table([t("bangla_question"), t("ruling"), t("person"), ""], found.map(row)));
  }

  load();
  return { element: h(".sheet.rulings", h("h1", t("rulings")), field, list) };
}
