// Quality by person, for the dashboard. Every figure comes with its count.

import { h } from "../dom.js";
import { number, t } from "../language.js";
import "./strings.js";

const FIGURES = ["checks", "practice", "planted", "agreement", "rulings_lost", "suggestions", "quick"];
const FEWEST_FOR_A_SHARE = 10;

function counted({ count, of }) {
  if (!of) return "–";
  const share = of >= FEWEST_FOR_A_SHARE && h("small", `${number((100 * count) / of)}%`);
  return [`${number(count)}/${number(of)}`, share];
}

const pace = ({ queue, items, seconds }) =>
  h("small", `${t(`queue ${queue}`)}: ${seconds === null ? "–" : number(seconds, 1)} (${number(items)})`);

/** A name with the pseudonym that releases and other pages carry. */
export const personName = ({ name, author }) => [name, author !== name && h("small", author)];

function row(one) {
  // On a phone each cell shows its own heading.
  const cell = (name, content) => h("td", { "data-figure": name, "data-heading": t(`quality ${name}`) }, content);
  return h(
    "tr",
    { "data-standing": one.standing, "data-author": one.author },
    h(
      "td",
      personName(one),
      one.role === "revoked" && h("small", t("quality revoked")),
      one.standing !== "usual" && h("small.standing", t(`quality ${one.standing}`)),
    ),
    FIGURES.map((name) => cell(name, counted(one[name]))),
    cell("pace", one.paces.length ? one.paces.map(pace) : "–"),
  );
}

export function qualitySection({ last, people }) {
  const headings = [t("person"), ...[...FIGURES, "pace"].map((name) => t(`quality ${name}`))];
  const head = h("thead", h("tr", headings.map((name) => h("th", name))));
  return h(
    "section.sheet.quality",
    h("h2", t("quality title")),
    h("p.prompt", t("quality about", number(last)), " ", h("a", { href: "#checks" }, t("quality manage"))),
    h("table.figures", head, h("tbody", people.map(row))),
  );
}
