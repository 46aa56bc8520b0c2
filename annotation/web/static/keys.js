// Shortcuts. They follow the key's place on a Bangla layout, and never fire while text is composed.
// Any character can be typed by mistake, so none saves, discards or leaves work without Enter.

import { fill, h } from "./dom.js";
import { t } from "./language.js";
import { KeyRun } from "./typing.js";

const BY_CODE = { Slash: "/", Comma: ",", Period: ".", Equal: "=" };
const SHIFTED = { "/": "?", ",": "<", ".": ">", "=": "+" };
const REPEATS = /Arrow|^[,.<>]$/;
const NAMED_KEY = /^([A-Z]\w+)?$/;
const ENDS_A_RUN = /Escape|Enter|Tab|Arrow|^Ctrl\+f$/;
// Some input methods end a composition and then pass on the Enter that ended it.
const AFTER_COMPOSING_MS = 80;

const banner = document.body.appendChild(h(".key-banner", { role: "status" }));
let bindings = {};
let composing = false;
let composedAt = -Infinity;
let run = null;
let pending = null; // the shortcut that waits for Enter
let ignoring = false; // text is being typed, and no field can take it

/** A shortcut that shows `label` and waits for Enter. It acts at once while `isNeeded` is false. */
export const confirmed = (label, act, isNeeded = () => true) => ({ label, act, isNeeded });

/** An arrow key that saves. It does nothing while held down, or while the banner shows. */
export const unrepeated = (action) => Object.assign(() => action(), { unrepeated: true });

/**
 * Replace the shortcuts. In a text field only those named "field:Enter" and the like apply.
 * `beforeTyping` is called before a run of character keys. It returns a function that undoes
 * their effects, and that gets their text, if they prove to be typing.
 */
export function bind(keys) {
  bindings = keys;
  composing = false;
  run = null;
  // The Enter that was meant for the old screen must not save the new one.
  if (pending && !Object.values(keys).some((one) => one.act === pending.act)) ignoreTyping();
}

export const bindingOf = (name) => bindings[name];

function endRun() {
  [run, pending, ignoring] = [null, null, false];
  fill(banner);
}

function ignoreTyping() {
  [run, pending, ignoring] = [null, null, true];
  fill(banner, t("typing_ignored"));
}

function perform(action) {
  if (!action.isNeeded?.()) return (action.act ?? action)();
  pending = action;
  fill(banner, h("b", action.label), t("confirm_key"));
}

function onCharacter(event, action) {
  if (ignoring) return event.preventDefault();
  if (!run || (!pending && run.hasEnded(event))) run = new KeyRun(bindings.beforeTyping?.());
  const hasWork = Object.values(bindings).some((one) => one.act);
  if (hasWork && (pending || run.isTyping(event, action))) {
    run.recover?.(run.text);
    // A field that has taken the focus gets this character from the browser.
    return isField(document.activeElement) ? endRun() : ignoreTyping();
  }
  if (!action) return;
  event.preventDefault();
  run.add(event, action);
  perform(action);
}

const isField = (element) => element.matches("input, textarea, select");

const isCharacter = (event) => !NAMED_KEY.test(event.key ?? "") && !event.ctrlKey && !event.metaKey;

function nameOf(event) {
  let key = event.key ?? "";
  if (/^[০-৯]$/.test(key)) key = String(key.charCodeAt(0) - "০".charCodeAt(0));
  else if (/[^ -~]/.test(key)) {
    key = BY_CODE[event.code] ?? event.code.replace(/^Key|^Digit/, "");
    if (event.shiftKey) key = SHIFTED[key] ?? key;
  }
  if (key.length === 1) key = key.toLowerCase();
  else if (event.shiftKey) key = `Shift+${key}`;
  return event.ctrlKey || event.metaKey ? `Ctrl+${key}` : key;
}

addEventListener("compositionstart", () => (composing = true));
addEventListener("compositionend", (event) => {
  composing = false;
  composedAt = event.timeStamp;
});

addEventListener("pointerdown", endRun);

addEventListener("keydown", (event) => {
  if (composing || event.isComposing || event.keyCode === 229 || event.altKey) return;
  if (event.timeStamp - composedAt < AFTER_COMPOSING_MS) return;
  const name = nameOf(event);
  if (document.querySelector("dialog[open]")) {
    // A word that starts with G opens the guidelines, and its space closes them again.
    if (!isCharacter(event)) ENDS_A_RUN.test(name) && endRun();
    else if (run?.isTyping(event) && !run.hasEnded(event)) ignoreTyping();
    return;
  }
  const inField = isField(event.target);
  const action = bindings[inField ? `field:${name}` : name];
  // A key held down must not run through item after item.
  const repeats = REPEATS.test(name) && !action?.unrepeated;
  if (event.repeat && !repeats) return action && event.preventDefault();
  if (action?.unrepeated && (pending || ignoring)) return event.preventDefault();
  if (name === "Enter" && (pending || ignoring)) {
    const chosen = pending;
    event.preventDefault();
    endRun();
    return chosen?.act();
  }
  const pressesControl = /^(Enter| )$/.test(name) && event.target.matches("a, button, summary");
  if (pressesControl && !pending && !ignoring) return endRun();
  if (!inField && isCharacter(event)) return onCharacter(event, action);
  if (inField || ENDS_A_RUN.test(name) || (pending && name === "Backspace")) endRun();
  if (!action) return;
  event.preventDefault();
  perform(action);
});
