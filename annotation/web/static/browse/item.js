// One item: its question, its whole history and its article.

import { api, me } from "../api.js";
import { checkControls } from "../checks/marking.js";
import { button, fill, h } from "../dom.js";
import { eventEntry, nameOf } from "./event.js";
import { Article } from "../label/article.js";
import { fromLabel } from "../label/draft.js";
import { Reader } from "../label/reader.js";
import { number, t } from "../language.js";
import { correctionAddress, question, tags, untilSent } from "./parts.js";
import { lastSearch } from "./search.js";
import { askForNote, withdraw } from "./sending-back.js";

const CORRECTED_BY_AUTHOR = ["verified", "rejected", "labelled", "audited", "rated"];
const UNCHANGEABLE = ["incomplete", "dropped"];

const link = (name, href) => h("a.action", { href }, t(`browse ${name}`));

/** An admin corrects an answer by a ruling, which keeps people's own labels as they were. */
function adminCorrections({ id, states, events = [] }) {
  if (states.some((state) => UNCHANGEABLE.includes(state))) return [];
  const queues = ["verify"];
  if (!states.includes("rejected")) {
    queues.push("review");
    if (events.some((one) => one.queue.endsWith("multi"))) queues.push("review-multi");
  }
  return queues.map((queue) => link(`correct ${queue}`, correctionAddress(queue, id)));
}

/** Whether the event is the person's latest work in its queue, or on its card. */
function isOwnLatest(event, events) {
  const isOwn = (one) => one.author === me.author && CORRECTED_BY_AUTHOR.includes(one.action);
  const isLike = (one) => one.queue === event.queue && one.card === event.card;
  const own = events.filter((one) => isOwn(one) && isLike(one) && !one.is_from_audit);
  return event === (own.findLast((one) => one.stands) ?? own.at(-1));
}

export async function itemPage({ path }) {
  await untilSent();
  const data = await api(`item?${new URLSearchParams({ id: path })}`);
  const { item, names, documents, returnable = [] } = data;
  const { events = [] } = item;
  const text = h(".item-article");
  const tasks = events.some((one) => one.queue.endsWith("multi")) ? ["single", "multi"] : ["single"];
  const checks = names ? await Promise.all(tasks.map((task) => checkControls(item.id, task))) : [];

  function showArticle({ documents: ids, label, queue }) {
    const articles = ids.map((id) => new Article(documents[id]));
    const reader = new Reader(articles);
    const draft = fromLabel(articles, label ?? {}, queue?.endsWith("multi") ? "multi" : "single");
    fill(text, reader.element);
    reader.mark("answer", draft.answers);
    reader.markUnits("chosen", draft.summary);
    return reader;
  }

  function reveal(event) {
    const reader = showArticle(event);
    const unit = reader.element.querySelector(".chosen");
    reader.layOutAround(unit);
    (unit ?? reader.element).scrollIntoView({ block: unit ? "center" : "start" });
  }

  const controls = (event) => [
    event.label && event.documents && button(t("browse in_article"), null, () => reveal(event)),
    isOwnLatest(event, events) && link("correct", correctionAddress(event.queue, item.id, event.card)),
    returnable.includes(event.key) &&
      button(t("browse send_back"), null, () => askForNote(item, event, nameOf(event.author, names))),
    names && event.action === "sent_back" && event.stands &&
      button(t("browse withdraw"), null, () => withdraw(item, event)),
  ];
  const element = h(
    ".item-page",
    h(
      "header.sheet",
      question("h1.question", item),
      item.question && item.question_en && h("p.original", { lang: "en" }, item.question_en),
      h(".row.prompt", h("span", { lang: "bn" }, item.title), tags(item), h("span", t("browse id", item.id))),
      h(".row", link("back", lastSearch.address), names && adminCorrections(item)),
    ),
    h(
      "section.sheet",
      h("h2", t("browse history")),
      events.length
        ? h("ol.events", events.map((one) => eventEntry(one, data, controls(one))))
        : h("p.prompt", t("browse no_history")),
      item.hidden && h("p.prompt", t("browse hidden", number(item.hidden))),
      checks,
    ),
    text,
  );
  const isShown = (one) => one.stands && one.label && String(one.documents) === item.document;
  const counted = events.findLast((one) => isShown(one) && one.action === "ruled");
  const first = counted ?? events.find((one) => isShown(one) && one.action === "labelled");
  // Showing a page clears all highlights, so the article comes after that.
  setTimeout(() => element.isConnected && item.document && showArticle(first ?? { documents: [item.document] }));
  return { element };
}
