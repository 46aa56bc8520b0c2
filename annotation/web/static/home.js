// The queues to choose from. Their counts follow, since a large store may have to be counted.

import { api, me } from "./api.js";
import { fill, h } from "./dom.js";
import { number, pick, t } from "./language.js";

const MAIN = ["verify", "answer", "multi", "write"];
const REVIEW = ["review", "audit", "rate", "review-multi", "audit-multi", "audit-translations", "audit-uncertified"];

export const myQueues = () =>
  [...MAIN, ...REVIEW].filter((name) => me.role === "admin" || !name.startsWith("review"));

/** A queue waits for translations only while some are still to be checked. */
export function whyEmpty(name, counts = {}) {
  const isBehind = counts.verify || counts["audit-translations"];
  const follows = ["answer", "multi"].includes(name);
  return t(follows && isBehind ? "awaits_verifying" : `awaits ${name.replace("-multi", "")}`);
}

export function homePage() {
  const names = myQueues();
  const keyOf = (name) => (name === "audit-uncertified" ? "C" : `${(names.indexOf(name) + 1) % 10}`);
  const element = h(".home");
  const pageTile = (name) => h("a.tile", { href: `#${name}` }, h("h3", t(name)), h("p", t(`about_${name}`)));

  const advice = h("p.advice");

  function advise({ goal, queue }) {
    if (!goal) return;
    const link = queue && h("a", { href: `#${queue}` }, t(`queue ${queue}`));
    fill(advice, h("b", t("do_first")), " ", link ? [link, pick([". ", "। "]), t(`to ${goal}`)] : t("to build"));
  }

  function paint(counts = {}) {
    const amount = (count) => (count ? t("n_waiting", number(count)) : t("none_waiting"));
    const tile = (name) =>
      h(
        counts[name] === 0 ? "a.tile.empty" : "a.tile",
        { href: `#${name}` },
        h(".row", h("h3", t(`queue ${name}`)), h("kbd", keyOf(name))),
        h("p", counts[name] === 0 ? whyEmpty(name, counts) : t(`about ${name.replace("-multi", "")}`)),
        h("b", name in counts ? amount(counts[name]) : "…"),
      );
    const shown = (name) => names.includes(name) && (counts[name] || !name.includes("-"));
    fill(
      element,
      h("h1", t("hello", me.name)),
      advice,
      h(".tiles", MAIN.map(tile)),
      h("h2.caption", t("reviewing")),
      h(".tiles", REVIEW.filter(shown).map(tile), me.role === "admin" && ["rulings", "checks"].map(pageTile)),
    );
  }

  paint();
  // Without the counts the page still works, and any queue says what is wrong.
  api("queues")
    .then(paint)
    .then(() => api("plan"))
    .then(advise, () => {});
  const keys = names.map((name) => [keyOf(name).toLowerCase(), () => (location.hash = name)]);
  return { element, keys: Object.fromEntries(keys), help: [["1 … 9, C", "help_queue"]] };
}
