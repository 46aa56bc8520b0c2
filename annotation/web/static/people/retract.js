// The dialog that says how much work a person has, and retracts it or brings it back.

import { api, explain } from "../api.js";
import { showDialog } from "../dialog.js";
import { button, fill, h } from "../dom.js";
import { number, t } from "../language.js";

const POLL_MS = 500;

const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

export function showRetracting({ author, name }) {
  const date = h("input", { type: "date", oninput: () => show(), onkeyup: checkDate });
  const [found, said] = [h("div"), h("p", { role: "status", tabindex: -1 })];
  const content = h(
    ".people.retracting",
    h("p", t("people retract about")),
    h("label", h("span.caption", t("people since")), date),
    found,
    said,
  );
  let latest = 0; // a reply to an earlier request is ignored
  let wasIncomplete = false;

  /** A half-typed date has no value, as an empty one has, and must not mean all of the work. */
  function checkDate() {
    if (date.validity.badInput !== wasIncomplete) show();
  }

  function part(kind, counts, label, act) {
    const lines = Object.entries(counts).map(([work, count]) =>
      h("li", h("span", t(`people ${work}`)), h("b", number(count))),
    );
    const action = lines.length > 0 && button(t(label, number(total(counts))), null, act);
    const listed = action ? h("ul", lines) : h("p.prompt", t("people nothing"));
    return h(`section.${kind}`, h("h3", t(`people ${kind}`)), listed, action);
  }

  async function send(order) {
    if (date.validity.badInput) return show();
    fill(found);
    fill(said, t("people working")).focus();
    try {
      await api(`team/${author}/retract`, order);
      show(order);
    } catch (error) {
      await show();
      fill(said, explain(error));
    }
  }

  /** The counts for the chosen date. `order` is the request that has just been sent, if any. */
  async function show(order) {
    const own = ++latest;
    fill(found);
    wasIncomplete = date.validity.badInput;
    const since = date.value ? new Date(`${date.value}T00:00`).getTime() / 1000 : 0;
    if (wasIncomplete || Number.isNaN(since)) return fill(said, t("people bad date"));
    let work;
    try {
      work = await api(`team/${author}/work?since=${since}`);
    } catch (error) {
      return own === latest && fill(said, explain(error));
    }
    if (own !== latest || !content.isConnected) return;
    if (work.state === "working") {
      fill(said, t("people working"));
      return setTimeout(() => own === latest && show(order), POLL_MS);
    }
    const isHeldBack = order?.undo && work.state === "done" && total(work.retracted) > 0;
    const outcome = isHeldBack ? "held back" : (order || work.state === "failed") && work.state;
    fill(said, outcome && t(`people ${outcome}`));
    fill(
      found,
      part("in_force", work.in_force, "people do retract", () => send({ since })),
      part("retracted", work.retracted, "people do undo", () => send({ since, undo: true })),
    );
  }

  showDialog(name, content);
  show();
}
