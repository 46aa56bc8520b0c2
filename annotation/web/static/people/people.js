// The People page, on which an admin invites, revokes and retracts.

import { api, explain } from "../api.js";
import { showDialog } from "../dialog.js";
import { button, fill, h, toast } from "../dom.js";
import { t } from "../language.js";
import { showRetracting } from "./retract.js";
import "./strings.js";

function roleField(chosen) {
  const option = (role) =>
    h("option", { value: role, selected: role === chosen ? "" : null }, t(`people ${role}`));
  return h("select", ["annotator", "admin"].map(option));
}

const labelled = (label, field) => h("label", h("span.caption", label), field);

/** A form that sends one request at a time, and shows the reason if it is refused. */
function form(label, fields, send) {
  const problem = h("p.problem", { role: "alert" });
  let isSending = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    fill(problem);
    await send().catch((error) => fill(problem, explain(error)));
    isSending = false;
  }
  return h("form", { onsubmit }, fields, h("button.primary", label), problem);
}

function showLink({ name, link, is_local: isLocal }) {
  const field = h("input", { readonly: "", value: link, "aria-label": t("people link", name) });
  const said = h("p", { role: "status" });
  async function copy() {
    field.select();
    try {
      await navigator.clipboard.writeText(link);
      fill(said, t("people copied"));
    } catch {
      fill(said, t("people copy yourself")); // plain HTTP has no clipboard
    }
  }
  const notes = [h("p", t("people link about")), isLocal && h("p.problem", t("people link local"))];
  const copying = button(t("people copy"), null, copy, ".primary");
  showDialog(t("people link", name), h(".people.link", notes, field, copying, said));
  copying.focus();
}

export async function peoplePage() {
  const list = h("ul.members");

  async function load() {
    fill(list, (await api("team")).map(member));
  }

  /** After a change, with the focus back on the person's row. */
  async function reload(author) {
    await load().catch((error) => toast(explain(error)));
    list.querySelector(`[data-author="${CSS.escape(author)}"] button`)?.focus();
  }

  async function invite(asked, whenSaved) {
    const invited = await api("team/invite", asked);
    whenSaved();
    await reload(invited.author);
    showLink(invited);
  }

  function confirm(action, { name }, fields, send) {
    const close = () => content.closest("dialog")?.close();
    const about = h("p", t(`people ${action} about`));
    const content = h(".people", about, form(t(`people ${action}`), fields, () => send(close)));
    showDialog(name, content);
  }

  function renew(person) {
    const role = roleField(person.role);
    const send = (close) => invite({ name: person.name, role: role.value, renew: true }, close);
    confirm("renew", person, labelled(t("people role"), role), send);
  }

  const revoke = (person) =>
    confirm("revoke", person, null, async (close) => {
      await api(`team/${person.author}/revoke`, {});
      close();
      await reload(person.author);
    });

  function member(person) {
    const about = [t(`people ${person.role}`), !person.has_link && t("people revoked")];
    return h(
      "li",
      { "data-author": person.author },
      h("div", h("b", person.name), h("p.prompt", [...about, person.author].filter(Boolean).join(" · "))),
      h(
        ".row",
        { role: "group", "aria-label": person.name },
        button(t("people renew"), null, () => renew(person)),
        person.has_link && button(t("people revoke"), null, () => revoke(person)),
        button(t("people retract"), null, () => showRetracting(person)),
      ),
    );
  }

  const name = h("input", { maxlength: 100, autocomplete: "off" });
  const role = roleField("annotator");
  const fields = [labelled(t("people name"), name), labelled(t("people role"), role)];
  const inviting = form(t("people invite"), fields, () =>
    invite({ name: name.value, role: role.value }, () => inviting.reset()),
  );
  await load();
  return { element: h(".sheet.people", h("h1", t("people")), inviting, list) };
}
