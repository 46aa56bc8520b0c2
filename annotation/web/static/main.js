// The frame around every screen, and which screen the address shows.

import { keepAddress, readAddress, restoreAddress } from "./address.js";
import { api, explain, me } from "./api.js";
import { Correction } from "./browse/correction.js";
import { returnedNotices, showReturned } from "./browse/sending-back.js";
import { feedbackScreen } from "./checks/practice.js";
import { auditScreen } from "./label/audit.js";
import { button, fill, h, toast } from "./dom.js";
import { showGuidelines } from "./guidelines.js";
import { helpFor, showHelp } from "./help.js";
import { homePage, myQueues, whyEmpty } from "./home.js";
import { bind, confirmed } from "./keys.js";
import { labelScreen } from "./label/label.js";
import { language, number, switchLanguage, t } from "./language.js";
import { connection, sync, unsaved, unsent } from "./work/outbox.js";
import { myPages } from "./pages.js";
import { rateScreen } from "./rate.js";
import { choiceScreen, replacedWork, unsavedNotice } from "./work/unsaved.js";
import { verifyScreen } from "./verify.js";
import { Work } from "./work/work.js";
import { writeScreen } from "./write/write.js";

const SCREENS = { audit: auditScreen, verify: verifyScreen, rate: rateScreen, write: writeScreen };

const screen = document.getElementById("screen");
// A tap on it tries the server again. With no handler, a phone gives the tap to Undo beside it.
const status = h("span.status", { role: "status", onclick: () => me.author && sync() });
const notices = h(".notices", { role: "alert" });
const go = (page) => () => (location.hash = page);
let ownHelp; // the lines that the screen adds to the list of shortcuts
const help = () => showHelp(ownHelp);
const everywhere = { "?": help, g: showGuidelines, h: go("") };
let leaving = new AbortController();
let chosenItem; // to open first in the next queue
let noticed; // what the notices show, so that they are not redrawn under the pointer

/** Show what `build` makes. Its listeners end with the signal that it is given. */
function present(build) {
  leaving.abort();
  leaving = new AbortController();
  CSS.highlights?.clear();
  document.getElementById("toast").hidden = true;
  const { element, keys, help: lines } = build(leaving.signal);
  ownHelp = lines;
  fill(screen, element);
  bind({ ...everywhere, ...keys });
  scrollTo(0, 0);
  showFrame();
}

const isChoosing = (card) => card.unsaved && !card.isResumed;
const notice = (name, ...more) => h(".sheet.notice", h("h1", t(name)), more);

function showFrame() {
  const { work } = connection;
  const { page } = readAddress();
  const tab = ({ name }) =>
    h("a", { href: `#${name}`, "aria-current": page === name ? "page" : null }, t(name));
  const top = document.getElementById("top");
  top.classList.toggle("working", Boolean(work));
  fill(
    top,
    h("a.brand", { href: "#", title: t("home") }, "bnqa"),
    work && h("b.place", t(`queue ${work.queue}`)),
    status,
    work?.history.length > 0 && button(t("undo"), "Z", work.undo, ".quiet"),
    work && button(t("guidelines"), "G", showGuidelines, ".quiet"),
    me.author && h("nav", myPages().filter((one) => one.hasTab?.(work)).map(tab)),
    work && button(t("shortcuts"), "?", help, ".quiet.keyboard"),
    button(language === "bn" ? "English" : "বাংলা", null, switchLanguage, ".quiet.language"),
  );
  showStatus();
}

function openItem(queue, item) {
  if (connection.work?.queue === queue) return connection.work.open(item);
  if (!myQueues().includes(queue)) return toast(t("cannot_open"));
  chosenItem = item;
  location.hash = queue;
}

function showNotices() {
  const card = connection.work?.card;
  const entries = unsaved().filter((entry) => entry.name !== card?.unsaved?.name);
  const replaced = card && !isChoosing(card) && replacedWork(card);
  const shown = [replaced && card.lease, ...entries.map((entry) => entry.action.key)].join();
  if (shown === noticed) return;
  noticed = shown;
  const lines = entries.map((entry) => unsavedNotice(entry, openItem));
  fill(notices, lines, replaced);
}

function showStatus() {
  showNotices();
  const waiting = me.author ? unsent().length : 0;
  const finished = connection.work?.finished;
  let text = finished ? t(waiting ? "saving" : "saved", number(finished)) : "";
  if (connection.offline) text = waiting ? t("offline_keeping", number(waiting)) : t("offline_short");
  status.dataset.state = connection.offline ? "offline" : waiting ? "saving" : "saved";
  fill(status, text);
}

function workScreen(work, signal) {
  const undoing = { z: confirmed(t("undo"), work.undo) };
  showReturned(work);
  if (work.isUnavailable) return { element: notice("failed", h("p", t("cannot_open"))) };
  if (work.awaitsFeedback) return { element: h("p.loading", t("loading")) };
  if (work.feedback) return feedbackScreen(work.feedback, work.closeFeedback);
  if (work.card && isChoosing(work.card)) return choiceScreen(work);
  if (work.card) {
    const { element, keys } = (SCREENS[work.queue.split("-")[0]] ?? labelScreen)(work, signal);
    element.dataset.item = work.card.item;
    const away = { 0: confirmed(t("skip"), work.skip), h: confirmed(t("home"), go("")) };
    return { element, keys: { ...away, ...undoing, ...keys }, help: helpFor(work.queue) };
  }
  if (!work.ending) return { element: h("p.loading", t("loading")), keys: undoing };
  const { state, skipped } = work.ending;
  const choices = h(
    ".row",
    button(t("home"), "H", go(""), ".primary"),
    button(t("look_again"), "R", sync),
    work.queue.startsWith("review") && button(t("rulings"), null, go("rulings")),
    skipped > 0 && button(t("unskip", number(skipped)), "S", work.unskip),
  );
  const why = h("p", state === "done" ? whyEmpty(work.queue) : t(`all_${state}_means`));
  if (state === "done") api("queues").then((all) => fill(why, whyEmpty(work.queue, all)), () => {});
  const element = notice(`all_${state}`, why, choices);
  element.dataset.state = state;
  return { element, keys: { ...undoing, r: sync, s: work.unskip }, help: helpFor("ending") };
}

function signedOut() {
  keepAddress();
  connection.work = null;
  for (const name of Object.keys(me)) delete me[name];
  present(() => ({ element: notice("signed_out", h("p", t("signed_out_means"))) }));
}

async function route() {
  connection.work?.leave();
  present(() => ({ element: h("p.loading", t("loading")) }));
  const { signal } = leaving;
  try {
    if (!me.author) {
      Object.assign(me, await api("me"));
      restoreAddress();
      sync(); // whatever an earlier visit could not send
    }
    if (signal.aborted) return;
    const { page, path, query } = readAddress();
    showReturned();
    if (myQueues().includes(page)) {
      const show = () => present((ending) => workScreen(work, ending));
      const work = path
        ? new Correction(page, show, path, query.get("card"))
        : new Work(page, show, chosenItem);
      chosenItem = undefined;
      return showFrame();
    }
    const own = myPages().find(({ name }) => name === page);
    if (!own) return present(homePage);
    const built = await own.load({ path, query, openItem, signal });
    if (!signal.aborted) present(() => built);
  } catch (error) {
    if (signal.aborted) return;
    const cause = h("p", explain(error));
    present(() => ({
      element: notice("failed", cause, button(t("look_again"), "R", route)),
      keys: { r: route },
    }));
  }
}

screen.before(returnedNotices, notices);
connection.onchange = showStatus;
addEventListener("signedout", signedOut);
addEventListener("hashchange", route);
// The server shows this page at a sign-in link only when the link is no longer good.
if (location.pathname.startsWith("/join/")) signedOut();
else route();
