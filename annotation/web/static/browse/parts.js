// What the list and the item's page share.

import { h } from "../dom.js";
import { dateAndTime, t } from "../language.js";
import "./strings.js";
import { connection, unsent } from "../work/outbox.js";

const SENT_YET_MS = 25;

export const reload = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** So that what the server is asked next includes the work that was just saved. */
export async function untilSent() {
  while (unsent().length && !connection.offline) {
    await new Promise((resolve) => setTimeout(resolve, SENT_YET_MS));
  }
}

export const itemAddress = (id) => `#item/${encodeURIComponent(id)}`;

/** An audit's queue opens a card, and the others the item itself. */
export function correctionAddress(queue, id, card) {
  return `#${queue}/${encodeURIComponent(id)}${card ? `?${new URLSearchParams({ card })}` : ""}`;
}

export function when(seconds) {
  return seconds ? h("time", dateAndTime(seconds)) : null;
}

export const question = (tag, item) =>
  h(tag, { lang: item.question ? "bn" : "en" }, item.question ?? item.question_en ?? item.id);

export const tags = ({ split, states = [] }) => [
  split && h("span.tag", t(`split ${split}`)),
  states.map((state) => h(`span.tag.state-${state}`, t(`state ${state}`))),
];
