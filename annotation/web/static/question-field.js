// The field in which a Bangla question is written or edited. Its text is kept as the draft.

import { h, toast } from "./dom.js";
import { t } from "./language.js";

const BANGLA_LETTER = /(?=\p{L})\p{Script=Bengali}/u;

export function questionField(work, initial, maxlength) {
  const settings = { lang: "bn", rows: 2, maxlength, spellcheck: "false", id: "wording" };
  const field = h("textarea.wording", { ...settings, oninput: () => work.keep(field.value) });
  field.value = work.card.draft ?? initial;

  function edit() {
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }

  /** An action that gets the text, and runs only if there is Bangla in it. */
  const withText = (act) => () =>
    BANGLA_LETTER.test(field.value) ? act(field.value.toWellFormed()) : toast(t("write_bangla"));
  return { field, edit, withText };
}
