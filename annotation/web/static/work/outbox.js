// Every action is stored in the browser first, and sent in order until the server answers.
// Any open tab may send it, since the server ignores repeats. A refused one stays as unsaved work.

import { api, Refusal, stored } from "../api.js";
import { toast } from "../dom.js";
import { randomId, tabId } from "./tab.js";

const RETRY_MS = 2000;
// An audit of release 0.3.0 is a label, and can be opened again only in these queues.
const LABELLING = { audit: "answer", "audit-multi": "multi" };

export const connection = { work: null, offline: false, onchange() {} };

const releases = [];
let latest = 0;
let running = false;
let again = false;
let retry;

/** One entry a storage key, so that two tabs never overwrite each other's. */
const entries = (prefix) =>
  stored
    .names(prefix)
    .map((name) => ({ ...stored.get(name), name }))
    .filter((one) => one.action);

export const unsent = () => entries("out:");

/** The refused actions, at most one an item, until the person saves again or discards them. */
export const unsaved = () => entries("unsaved:");

export const draftName = (queue, item) => `draft:${queue}:${item}`;

/** The result of a practice item is stored until it has been read, so a reload keeps it. */
export const feedbackName = (queue) => `feedback:${queue}`;

export function discard(entry) {
  stored.remove(entry.name);
  sync();
}

/** The entry carries the draft, so that it is deleted only once the server has the action. */
export function send(queue, action, card) {
  const key = randomId();
  latest = Math.max(latest + 1, Date.now());
  const { draftName, question, shown, draft, seconds } = card;
  const work = { question, shown, draft, seconds };
  const getsFeedback = card.is_practice && action.type === "answer";
  const entry = { queue, draftName, work, getsFeedback, action: { ...action, key } };
  stored.set(`out:${latest}:${key}`, entry);
  sync();
}

/** Free leases for others. If this request is lost, they expire later. */
export function release(queue, leases) {
  if (leases.length) releases.push({ queue, leases });
  sync();
}

/** The action itself was refused. Other errors, as from a misconfigured proxy, are retried. */
const isFinal = ({ status }, queue) =>
  [409, 413, 422].includes(status) || (status === 403 && queue.startsWith("review"));

function finish(entry, refusal) {
  if (!stored.get(entry.name)) return; // another tab had the answer first
  const { action, draftName: draft } = entry;
  const item = draft.slice(draftName(entry.queue, "").length);
  const queue = (action.type === "answer" && LABELLING[entry.queue]) || entry.queue;
  const name = `unsaved:${draftName(queue, item)}`;
  // In an entry from release 0.3.0, the draft is stored apart.
  const work = entry.work ?? stored.get(draft) ?? {};
  const isSave = !["skip", "undo"].includes(action.type);
  if (refusal && action.type !== "skip") {
    stored.set(name, { ...refusal.reply, queue, item, action, work, status: refusal.status });
  } else if (isSave && stored.get(name)?.action.lease === action.lease) stored.remove(name);
  stored.remove(entry.name);
}

async function exchange() {
  const [entry] = unsent();
  const freeing = entry ? null : releases.shift();
  const queue = (entry ?? freeing ?? connection.work)?.queue;
  if (!queue) return;
  const work = connection.work?.queue === queue ? connection.work : null;
  again ||= !work && Boolean(connection.work);
  const turn = { ...work?.request(), action: entry?.action, release: freeing?.leases };
  try {
    const reply = await api(`queues/${queue}`, { ...turn, tab: tabId() });
    if (reply.feedback && stored.get(entry.name)) stored.set(feedbackName(queue), reply.feedback);
    if (entry) finish(entry);
    if (work && work === connection.work) work.receive(reply, turn);
  } catch (error) {
    if (!isFinal(error, queue)) throw error;
    if (!entry) return toast(error.message);
    finish(entry, error);
    work?.refused(entry.action.lease);
    again = true;
  }
}

export async function sync() {
  again = true;
  if (running) return connection.onchange();
  running = true;
  clearTimeout(retry);
  try {
    while (again || releases.length || unsent().length) {
      again = false;
      connection.onchange();
      await exchange();
      connection.offline = false;
    }
  } catch (error) {
    if (error.status === 401) return;
    if (error instanceof Refusal) toast(error.message);
    connection.offline = true;
    retry = setTimeout(sync, RETRY_MS);
  } finally {
    running = false;
    connection.onchange();
  }
}

addEventListener("online", sync);
addEventListener("storage", () => connection.onchange());
addEventListener(
  "beforeunload",
  (event) => connection.offline && unsent().length && event.preventDefault(),
);
