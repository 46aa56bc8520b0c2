// What is shown above the article: a suggestion, or people's opinions.

import { button, h } from "../dom.js";
import { fromLabel, keysAround, kindOf, summaryOf } from "./draft.js";
import { confirmed } from "../keys.js";
import { t } from "../language.js";

const KEYS = ["a", "b", "c"];

/** Each proposal as its element, its draft if it can be taken, and its shortcuts. */
export function proposals(card, { accept, edit, hasDraft }) {
  const { articles, task } = card;

  /** The texts of exactly what taking a draft would save. */
  const textsOf = (draft) => ({
    answers: draft.answers.map((span) => articles[0].slice(...span)),
    summary: summaryOf(draft).map(([at, ...span]) => [
      task === "multi" && h("b.source", articles[at].title || t("untitled")),
      articles[at].slice(...span),
    ]),
  });

  function noSummary(draft) {
    const around = keysAround(articles, draft.answers);
    const context = summaryOf({ summary: around }).map(([, ...span]) => articles[0].slice(...span));
    return h("p.prompt", t("no_summary"), " ", around[0] && t("answer_is_in", context.join(" ")));
  }

  /** An opinion without a `label` was made on another text, so it can only be read. */
  function proposal(heading, opinion, key, verb) {
    const { label } = opinion;
    const draft = label && label.kind !== "unsure" ? fromLabel(articles, label, task) : null;
    const { answers, summary } = draft ? textsOf(draft) : opinion;
    const editable = draft && kindOf(draft);
    const kind = editable || (draft && task === "multi" ? "none" : opinion.kind);
    const take = () => accept(draft, kind);
    const editKey = key === "a" && !card.opinions ? "e" : null;
    const marked = answers.map((one) => h("mark", { lang: "bn" }, one));
    const name = task === "multi" && kind === "none" ? "none_multi" : kind;
    const element = h(
      "section.proposal",
      h("h2.caption", heading),
      (task === "single" || !summary.length) && h("p.verdict", marked.length ? marked : t(name)),
      summary.map((sentence) => h("p", { lang: "bn" }, sentence)),
      editable && !summary.length && noSummary(draft),
      draft &&
        h(
          ".row",
          button(t(verb), key?.toUpperCase(), take, ".tonal"),
          editable && button(t("edit"), editKey?.toUpperCase(), () => edit(draft), ".quiet"),
        ),
    );
    const asked = card.opinions ? `${t(verb)}: ${heading}` : t(verb);
    const keys = draft && key ? { [key]: confirmed(asked, take) } : {};
    if (editable && editKey) keys[editKey] = confirmed(t("edit"), () => edit(draft), hasDraft);
    return { element, draft, keys };
  }

  if (card.opinions) {
    const heading = ({ name, author }) => (name ? `${name} (${author})` : author);
    return card.opinions.map((one, at) => proposal(heading(one), one, KEYS[at], "use_this"));
  }
  if (!card.suggestion) return [];
  return [proposal(t("suggestion"), { label: card.suggestion, kind: "none" }, "a", "accept")];
}

/** NQ's answer on the English page. */
export function english({ short_answers: short = [], long_answer: long, yes_no: verdict } = {}) {
  const brief = short.join("; ") || (verdict ? t(verdict) : "");
  if (!brief && !long) return null;
  const line = [t("english_answer"), " ", h("b", { lang: "en" }, brief)];
  if (!long) return h("p.english", line);
  return h("details.english", h("summary", line), h("p", { lang: "en" }, long));
}
