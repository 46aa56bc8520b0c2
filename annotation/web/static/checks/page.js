// The Checks page: the items that are checks, and settled items that could be.

import { api, explain } from "../api.js";
import { button, fill, h, toast } from "../dom.js";
import { number, t } from "../language.js";
import { checkEntry } from "./marking.js";

/** Marking moves items between the server's lists, so each page is read from the start. */
async function list(path, empty, options) {
  const entries = h(".check-list");
  const more = button(t("checks more"), null, () => extend().catch((error) => toast(explain(error))));
  const shown = new Set();

  async function extend() {
    const before = shown.size;
    for (let page = 0, read = 0; ; page += 1) {
      const { total, entries: found } = await api(`${path}?page=${page}`);
      const fresh = found.filter((one) => !shown.has(`${one.task} ${one.item}`));
      for (const one of fresh) shown.add(`${one.task} ${one.item}`);
      const added = fresh.map((one) => checkEntry(one, options));
      entries.append(...added);
      if (document.activeElement === more) added[0]?.querySelector("a").focus();
      read += found.length;
      more.hidden = read >= total || !found.length;
      if (shown.size - before >= found.length || more.hidden) return total;
    }
  }

  const total = await extend();
  return { total, content: total ? [entries, h(".row", more)] : h("p.prompt", t(empty)) };
}

export async function checksPage() {
  const heading = h("h2");
  const markedList = h("div");
  let count = 0;
  const changed = (by) => {
    count += by;
    fill(heading, t("checks marked", number(count)));
    if (by) markedList.querySelector(":scope > .prompt")?.remove();
  };
  const [marked, proposed] = await Promise.all([
    list("checks", "checks none", { changed }),
    list("checks/proposed", "checks none proposed", { changed }),
  ]);
  fill(markedList, marked.content);
  count = marked.total;
  changed(0);
  const element = h(
    ".sheet.checks",
    h("h1", t("checks")),
    h("p", t("checks about")),
    h("section.marked", heading, markedList),
    h("section.proposed", h("h2", t("checks proposed")), proposed.content),
  );
  return { element };
}
