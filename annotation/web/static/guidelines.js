// The guidelines in force. The server sends them as a tree of text and a few harmless tags.

import { api, explain, Refusal } from "./api.js";
import { showDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { language, t } from "./language.js";

function build(node) {
  if (typeof node === "string") return node;
  const element = h(node.tag, { start: node.start }, node.children.map(build));
  return node.tag === "table" ? h(".scrolls", element) : element;
}

let known = null;

const load = async () => (known = await api(`guidelines?language=${language}`));

// Loaded in advance, so that they open at once, and without a connection too.
load().catch(() => {});

/** What is known at once, and then any change that the team has made since. */
function rules() {
  const shown = known;
  const box = h(".rules", shown ? shown.map(build) : h("p.loading", t("loading")));
  load().then(
    (now) => JSON.stringify(now) !== JSON.stringify(shown) && fill(box, now.map(build)),
    (error) => (!shown || error instanceof Refusal) && fill(box, h("p", explain(error))),
  );
  return box;
}

export const guidelinesPage = () => h(".sheet.guidelines", h("h1", t("guidelines")), rules());

export const showGuidelines = () => showDialog(t("guidelines"), h(".guidelines", rules()));
