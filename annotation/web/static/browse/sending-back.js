// Sending work back with a note, and the notices that its author then sees on every page.

import { api, explain } from "../api.js";
import { showDialog } from "../dialog.js";
import { fill, h, toast } from "../dom.js";
import { number, t } from "../language.js";
import { correctionAddress, itemAddress, reload, untilSent } from "./parts.js";
import { randomId } from "../work/tab.js";

const NOTICES_SHOWN = 2;
const ASK_AGAIN_MS = 30_000;

const about = (item, event) => ({
  key: randomId(),
  item: item.id,
  event: event.key,
  seen: item.events.length,
});

export function askForNote(item, event, name) {
  const asked = about(item, event);
  const note = h("textarea", { rows: 3, maxlength: 2000, autofocus: "" });
  const failure = h("p.failure", { role: "alert" });

  async function send(submitted) {
    submitted.preventDefault();
    try {
      await api("sent-back", { ...asked, note: note.value.toWellFormed() });
      form.closest("dialog")?.close();
      reload();
    } catch (error) {
      fill(failure, explain(error));
    }
  }

  const form = h(
    "form.sending-back",
    { onsubmit: send },
    h("p.prompt", t("browse send_back_means")),
    h("label", h("span.caption", t("browse note", name)), note),
    failure,
    h("button.primary", t("browse send_back")),
  );
  showDialog(t("browse send_back"), form);
}

export function withdraw(item, event) {
  api("sent-back", about(item, event)).then(reload, (error) => toast(explain(error)));
}

export const returnedNotices = h(".returned");
let returned = [];
let onScreen;
let askedAt = -Infinity;

function paint() {
  const isHere = (one) => one.item === onScreen?.item && one.queue === onScreen.queue;
  const shown = onScreen && returned.some(isHere) ? returned.filter(isHere) : returned;
  const notice = (one) =>
    h(
      ".row",
      h("b", t("browse returned")),
      h("a", { href: itemAddress(one.item), lang: "bn" }, one.question),
      h("p.note", one.note),
      !isHere(one) && h("a.action", { href: correctionAddress(one.queue, one.item) }, t("browse correct")),
    );
  const all = h("a", { href: "#browse?state=sent_back" }, t("browse more_returned", number(shown.length)));
  fill(returnedNotices, shown.slice(0, NOTICES_SHOWN).map(notice), shown.length > NOTICES_SHOWN && h(".row", all));
}

/** For each new page, and with `work` for each new item of a queue. */
export async function showReturned(work) {
  const wasReturned = returned.some((one) => one.item === onScreen?.item);
  onScreen = work?.card && { queue: work.queue, item: work.card.item };
  paint();
  if (work && !wasReturned && performance.now() - askedAt < ASK_AGAIN_MS) return;
  askedAt = performance.now();
  await untilSent();
  returned = await api("sent-back").catch(() => returned);
  paint();
}
