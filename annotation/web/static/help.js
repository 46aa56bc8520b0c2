// The list of shortcuts. A line is [keys, the name of a string], and shows if its first key works.

import { showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { bindingOf } from "./keys.js";
import { t } from "./language.js";
import { REASONS } from "./verify.js";

const BOUND_AS = {
  "↑": "ArrowUp",
  "←": "ArrowLeft",
  "→": "ArrowRight",
  "Shift+←": "Shift+ArrowLeft",
  Space: " ",
  Esc: "field:Escape",
};
const LABELLING = [
  ["E", "edit"],
  ["↑ ↓", "help_move"],
  ["Space", "help_toggle"],
  ["← →", "help_word"],
  ["Shift+← Shift+→", "help_stretch"],
  [", .", "help_end"],
  ["< >", "help_start"],
  ["+", "another"],
  ["/", "help_find"],
  ["N P", "help_matches"],
  ["Q", "help_terms"],
  ["D", "help_document"],
  ["1", "yes"],
  ["2", "no"],
  // With no name, a line takes the label that the key shows while it waits for Enter.
  ...["3", "4", "5", "6", "7", "X"].map((key) => [`${key} Enter`]),
];
const SAVE = ["Enter", "help_save"];
const LEAVE_FIELD = ["Esc", "help_leave"];
const ANSWERING = [SAVE, ["A Enter", "help_accept"], ...LABELLING];
const SCREENS = {
  answer: ANSWERING,
  multi: ANSWERING,
  review: [SAVE, ["A B C Enter", "help_take"], ...LABELLING],
  verify: [
    ["Enter", "accept"],
    ["E Enter"],
    LEAVE_FIELD,
    ["R Enter"],
    ...REASONS.map((_, at) => [`${at + 1} Enter`]),
  ],
  write: [SAVE, LEAVE_FIELD, ["E Enter"]],
  rate: [["1 … 5", "help_mark"], ["↑ ↓", "help_line"], SAVE],
  audit: [
    ["→", "help_right"],
    ["←", "help_wrong"],
    ["Enter", "help_pass"],
    ["Backspace", "help_restart"],
    ["6 Enter", "help_bad_question"],
    ["D", "help_whole"],
    ["/", "find"],
    ["N P", "help_matches"],
  ],
  ending: [
    ["R", "look_again"],
    ["S", "help_unskip"],
  ],
};

export const helpFor = (queue) => SCREENS[queue.split("-")[0]];

function bindingFor(keys) {
  const [first] = keys.split(" ");
  return bindingOf(BOUND_AS[first] ?? (first.length > 1 ? first : first.toLowerCase()));
}

export function showHelp(own = []) {
  const leaving = bindingOf("h").act ? [["0 Enter"], ["H Enter"]] : [["H", "home"]];
  const lines = [...own, ["Z Enter"], ...leaving, ["G", "guidelines"]];
  const key = (name) => (name === "…" ? name : h("kbd", name));
  const line = ([keys, name]) => [
    h("dt", keys.split(" ").map(key)),
    h("dd", name ? t(name) : bindingFor(keys).label),
  ];
  showDialog(t("shortcuts"), h("dl", lines.filter(([keys]) => bindingFor(keys)).map(line)));
}
