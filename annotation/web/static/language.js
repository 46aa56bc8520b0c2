// The interface's language: Bangla unless the person has chosen English.

import { STRINGS } from "./strings.js";

export const language = localStorage.getItem("bnqa:language") ?? "bn";
document.documentElement.lang = language;

export function switchLanguage() {
  localStorage.setItem("bnqa:language", language === "bn" ? "en" : "bn");
  location.reload();
}

/** One of an [English, Bangla] pair. */
export const pick = (pair) => pair[language === "bn" ? 1 : 0];

/** Register a folder's strings. Its own strings.js calls this, and its screen imports that file. */
export function addStrings(strings) {
  const taken = Object.keys(strings).filter((name) => Object.hasOwn(STRINGS, name));
  if (taken.length) throw new Error(`These strings are defined twice: ${taken}`);
  Object.assign(STRINGS, strings);
}

/** A string by name, with `value` in place of its {}. A name that is not listed shows as it is. */
export function t(name, value) {
  return Object.hasOwn(STRINGS, name) ? pick(STRINGS[name]).replace("{}", () => value) : name;
}

/** With a 24-hour clock in Bangla, where browsers would write "PM" in English. */
export function dateAndTime(seconds) {
  const format = { dateStyle: "medium", timeStyle: "short", hourCycle: pick([undefined, "h23"]) };
  return new Date(seconds * 1000).toLocaleString(language, format);
}

export function number(value, digits = 0) {
  const fixed = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString(language, fixed);
}
