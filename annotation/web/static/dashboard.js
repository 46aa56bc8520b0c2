// The admin's view of progress and quality.

import { api } from "./api.js";
import { personName, qualitySection } from "./checks/people.js";
import { fill, h, table } from "./dom.js";
import { dateAndTime, language, number, t } from "./language.js";
import { CRITERIA } from "./rate.js";

const COUNTING_MS = 2000;

const figure = (value, digits = 0) => (value === null ? "–" : number(value, digits));
const percent = (share) => (share === null ? "–" : `${number(100 * share, 1)}%`);
const stat = (value, name) => h(".stat", h("b", value), h("span", name));
const section = (name, ...content) => h("section.sheet", h("h2", t(name)), content);
const nothing = (name) => h("p.prompt", t(name));

function funnel(stages) {
  const bar = (stage) =>
    h(
      ".bar",
      ["passed", "waiting", "dropped"].map((part) => {
        const element = h(`span.${part}`);
        const count = stage[part].constructor === Object ? dropped(stage) : stage[part];
        element.style.width = `${(100 * count) / (stages[0].entered || 1)}%`;
        return element;
      }),
    );
  const dropped = (stage) => stage.entered - stage.passed - stage.waiting;
  const reasons = (stage) =>
    Object.entries(stage.dropped).map(([reason, count]) => `${t(reason)}: ${number(count)}`);
  const row = (stage) => [
    [t(`stage ${stage.name}`), bar(stage), h("small", reasons(stage).join(" · "))],
    ...[stage.entered, stage.passed, stage.waiting, dropped(stage)].map((count) => number(count)),
  ];
  const legend = ["passed", "waiting", "dropped"].map((part) => h(`span.key.${part}`, t(part)));
  return table([t("stage"), t("entered"), ...legend], stages.map(row));
}

function outlook({ queues, hours, hours_a_day: daily, finish }) {
  const date = finish && new Date(finish * 1000);
  const day = date?.getTime() ? date.toLocaleDateString(language, { dateStyle: "medium" }) : "–";
  const row = (one) => [
    t(`queue ${one.queue}`),
    number(one.items),
    number(one.hours, 1) + (one.measured ? "" : "*"),
    number(one.rows),
  ];
  return [
    h(
      ".stats",
      stat(day, t("finish")),
      stat(number(hours, 1), t("hours_left")),
      stat(number(daily, 1), t("hours_a_day")),
    ),
    queues.length > 0 && table([t("work"), t("items"), t("hours"), t("new_rows")], queues.map(row)),
    queues.some((one) => !one.measured) && nothing("untimed"),
  ];
}

function pace(paces) {
  if (!paces.length) return nothing("no_work");
  const row = (one) => [
    [personName(one), h("small", t(`queue ${one.queue}`))],
    number(one.items),
    number(one.last_day),
    figure(one.seconds),
  ];
  return table(
    ["person", "items", "last_day", "seconds_each"].map((name) => t(name)),
    paces.map(row),
  );
}

function agreement(scores) {
  if (!scores.answer.items && !scores.multi.items) return nothing("no_doubles");
  const both = (name, read) => [t(name), read(scores.answer), read(scores.multi)];
  return table(
    ["", t("queue answer"), t("queue multi")],
    [
      both("doubled", (one) => number(one.items)),
      both("alpha", (one) => figure(one.alpha, 2)),
      both("same_answer", (one) => percent(one.same_answer)),
      both("exact_match", (one) => percent(one.exact_match)),
      both("span_f1", (one) => percent(one.f1)),
      both("summary_f1", (one) => percent(one.summary_f1)),
    ],
  );
}

function audit(audits, auditors) {
  if (!audits.length) return nothing("no_work");
  const share = (value) => `${number(100 * value, Math.round(1000 * value) % 10 ? 1 : 0)}%`;
  const claim = ({ target, confidence }) =>
    target === null
      ? h("small", t("no_guarantee"))
      : [t("at_least_right", share(target)), t("with_confidence", share(confidence))].map((line) => h("small", line));
  const batch = ({ progress: { certified, audited, right, wrong, verdicts, wanted }, ...one }) => [
    [t(`kind ${one.kind}`), h("small", one.predictor)],
    [number(verdicts), h("small", wanted ? t("more_wanted", number(wanted)) : t("audit_ended"))],
    percent(right + wrong ? right / (right + wrong) : null),
    [number(certified - audited), h("small", t("of_total", number(one.size))), certified > 0 && claim(one)],
  ];
  const auditor = (one) => [
    [personName(one), one.is_disqualified && h("small", t("disqualified"))],
    `${number(one.caught)}/${number(one.caught + one.missed)}`,
  ];
  return [
    table([t("batch"), t("verdicts"), t("sample_right"), t("certified")], audits.map(batch)),
    auditors.length > 0 && table([t("person"), t("planted_caught")], auditors.map(auditor)),
  ];
}

function ratings(marks) {
  if (!marks.count) return nothing("no_work");
  const means = CRITERIA.map((name) => stat(number(marks[name], 1), t(name)));
  return h(".stats", stat(number(marks.count), t("items")), means);
}

/** On a large store, agreement is counted in the background. */
function showAgreement(place, { agreement: scores, agreement_as_of: asOf, is_counting: isCounting }) {
  const time = asOf && dateAndTime(asOf);
  fill(place, scores && agreement(scores), asOf && h("p.prompt", t("counted_at", time)), isCounting && nothing("counting"));
  const again = () => place.isConnected && api("dashboard").then((data) => showAgreement(place, data), () => {});
  if (isCounting) setTimeout(again, COUNTING_MS);
  return place;
}

export async function dashboardPage() {
  const [data, quality] = await Promise.all([api("dashboard"), api("quality")]);
  return h(
    ".dashboard",
    section("funnel", funnel(data.funnel)),
    section("forecast", outlook(data.forecast)),
    qualitySection(quality),
    section("pace", pace(data.paces)),
    section("agreement", showAgreement(h("div"), data)),
    section("queue audit", audit(data.audits, data.auditors)),
    section("queue rate", ratings(data.ratings)),
  );
}
