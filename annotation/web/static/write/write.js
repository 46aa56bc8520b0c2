// Writing a question from an article's title and first lines. The server sends no more of it.

import "./strings.js";
import { button, h } from "../dom.js";
import { confirmed } from "../keys.js";
import { t } from "../language.js";
import { questionField } from "../question-field.js";

const MAX_CHARACTERS = 300;

export function writeScreen(work) {
  const { card } = work;
  const { field, edit, withText } = questionField(work, "", MAX_CHARACTERS);
  const save = withText((text) => work.submit({ type: "write", text }));
  queueMicrotask(edit); // once the field is in the page
  const element = h(
    ".sheet.write",
    h("p.caption", t("write_begins")),
    h("h1.question", { lang: "bn" }, card.title),
    card.lead && h("p.context", { lang: "bn" }, card.lead),
    h("label.caption", { for: field.id }, t("write_asks")),
    field,
    h(".row", button(t("save"), "Enter", save, ".primary"), button(t("skip"), "0", work.skip)),
    h(
      "ul.prompt",
      ["write_curious", "write_named", "write_other"].map((name) => h("li", t(name))),
      h("li.keyboard", t("write_keys")),
    ),
  );
  const keys = {
    Enter: save,
    e: confirmed(t("help_write"), edit),
    "field:Enter": save,
    "field:Escape": () => field.blur(),
  };
  return { element, keys };
}
