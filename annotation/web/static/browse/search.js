// Searching and filtering. The address holds the whole search, so that it can be shared.

import { api, explain, me } from "../api.js";
import { fill, h } from "../dom.js";
import { number, t } from "../language.js";
import { itemAddress, question, tags, when } from "./parts.js";

const SPLITS = ["train", "validation", "test"];
// prettier-ignore
const STATES = [
  "incomplete", "dropped", "rejected", "unverified", "verified", "unlabelled",
  "certified", "settled", "disputed", "unsure", "stale", "sent_back",
];
const ASK_AGAIN_MS = 1500;

export const lastSearch = { address: "#browse", item: null };

const named = (kind, values) => values.map((value) => [value, t(`${kind} ${value}`)]);

function hitRow(hit) {
  const remember = () => (lastSearch.item = hit.id);
  return h(
    "li",
    h(
      "a.hit",
      { href: itemAddress(hit.id), "data-id": hit.id, onclick: remember },
      question("b", hit),
      h(".row.prompt", h("span", { lang: "bn" }, hit.title), tags(hit), when(hit.at)),
    ),
  );
}

export function searchPage({ query }) {
  const isAdmin = me.role === "admin";
  const status = h("p.prompt", { role: "status" });
  const list = h("ol.hits");
  const pager = h(".row");
  const fields = {};
  let asked = 0;

  function field(name, tag, settings) {
    fields[name] = h(tag, { name, ...settings });
    fields[name].value = query.get(name) ?? "";
    return h(`label.by-${name}`, h("span.caption", t(`browse ${name}`)), fields[name]);
  }

  function offer(name, choices) {
    const chosen = query.get(name) ?? "";
    const all = new Map([["", t("browse any")], ...choices]);
    if (!all.has(chosen)) all.set(chosen, chosen);
    const options = [...all].map(([value, text]) => h("option", { value }, text));
    if (fields[name]?.length !== options.length || name === "person") fill(fields[name], options);
    fields[name].value = chosen;
  }

  function submit(event) {
    event.preventDefault();
    const given = Object.entries(fields).filter(([, one]) => one.value.trim());
    query = new URLSearchParams(given.map(([name, one]) => [name, one.value.trim()]));
    // Not location.hash, which would build the page again and take the focus from the field.
    if (location.hash !== addressOf(query)) history.pushState(null, "", addressOf(query));
    load();
  }

  function pageLink(name, page) {
    const href = addressOf(new URLSearchParams({ ...Object.fromEntries(query), page }));
    return h("a.action", { href }, t(`browse ${name}`));
  }

  function paint({ hits, total, page_size: size, is_complete: isComplete, names, predictors }) {
    const page = Number(query.get("page") ?? 1);
    const focused = list.querySelector(":focus")?.dataset.id ?? lastSearch.item;
    fill(status, t("browse total", number(total)), !isComplete && [". ", t("browse indexing")]);
    fill(list, hits.map(hitRow));
    fill(pager, page > 1 && pageLink("previous", page - 1), total > page * size && pageLink("next", page + 1));
    [...list.querySelectorAll("a")].find((link) => link.dataset.id === focused)?.focus();
    lastSearch.item = null;
    if (!isAdmin) return;
    offer("person", Object.entries(names));
    offer("predictor", predictors.map((name) => [name, name]));
  }

  async function load() {
    const turn = ++asked;
    const isLatest = () => turn === asked && list.isConnected;
    lastSearch.address = addressOf(query);
    list.ariaBusy = "true";
    try {
      const found = await api(`search?${query}`);
      if (!isLatest()) return;
      paint(found);
      if (!found.is_complete) setTimeout(() => isLatest() && load(), ASK_AGAIN_MS);
    } catch (error) {
      if (!isLatest()) return;
      fill(status, explain(error));
      [list, pager].forEach((part) => fill(part));
    }
    list.ariaBusy = "false";
  }

  function step(by) {
    const links = [...list.querySelectorAll("a")];
    (links[links.indexOf(document.activeElement) + by] ?? (by < 0 ? fields.text : null))?.focus();
  }

  const filters = isAdmin ? ["person", "split", "state", "predictor"] : ["state"];
  const form = h(
    "form.filters",
    { role: "search", onsubmit: submit },
    field("text", "input", { type: "search", maxlength: 500, autocomplete: "off" }),
    h("button.primary", t("browse search")),
    filters.map((name) => field(name, "select", { onchange: submit })),
    ["since", "until"].map((name) => field(name, "input", { type: "date", onchange: submit })),
  );
  const choices = { split: named("split", SPLITS), state: named("state", isAdmin ? STATES : ["sent_back"]) };
  for (const name of filters) offer(name, choices[name] ?? []);
  load();
  const heading = h("h1", t(isAdmin ? "browse" : "browse own"));
  const keys = { "/": () => fields.text.focus(), ArrowDown: () => step(1), ArrowUp: () => step(-1) };
  keys["field:Escape"] = () => document.activeElement.blur();
  return { element: h(".sheet.browse", heading, form, status, list, pager), keys };
}

const addressOf = (query) => (String(query) ? `#browse?${query}` : "#browse");
