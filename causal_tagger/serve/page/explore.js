// The service's page: tag a text, and walk the graph. The term is kept in the address, so Back retraces a walk.
import { drawLines } from "./explore-picture.js";
import { WORDS } from "./explore-words.js";
import { $, ask, element, once, translator } from "./page.js";
import { drawSpans, labelOf } from "./spans.js";

const FIRST_EDGES = 8;
const MOST_EDGES = 512;
const SLOW_MODEL_MS = 300_000;
const EXAMPLE = {
  title: "壊血病",
  abstract: "壊血病は、ビタミンCの欠乏によって起こる病気である。歯肉からの出血や創傷治癒の遅れを生じる。新鮮な果物の摂取で予防できる。",
};

let colours = {};
let tagged = null;
let around = null; // { term, causes, effects, limit }, or { suggestions }
let chosen = null;
let links = [];
let problem = null;

const speech = translator(WORDS, render);
const { word } = speech;
const name = (text) => element("bdi", { lang: "ja" }, text);

async function request(path, options) {
  const reply = await ask(path, options);
  problem = reply.ok || reply.body.suggestions ? null : reply.body;
  return reply;
}

async function tag() {
  $("tagger").inert = true;
  const json = { title: $("title").value, text: $("abstract").value };
  const reply = await request("tag", { method: "POST", json, timeout: SLOW_MODEL_MS });
  tagged = reply.ok ? reply.body : null;
  $("tagger").inert = false;
  render();
}

const termInAddress = () => new URLSearchParams(location.hash.slice(1)).get("term");

function walkTo(term) {
  if (term === termInAddress()) look();
  else location.hash = new URLSearchParams({ term });
}

async function look(limit = FIRST_EDGES) {
  const term = termInAddress();
  const query = new URLSearchParams({ term, limit: limit + 1 });
  const [causes, effects] = term ? await Promise.all(["causes", "effects"].map((side) => request(`graph/${side}?${query}`))) : [];
  if (term !== termInAddress()) return;
  $("search").value = term ?? "";
  around = causes?.ok && effects.ok ? { causes: causes.body, effects: effects.body, limit } : causes?.body.suggestions && causes.body;
  if (around?.causes) around.term = around.causes[0]?.effect ?? around.effects[0]?.cause ?? term;
  chosen = around?.causes?.[0] ?? around?.effects?.[0];
  render();
}

function render() {
  speech.apply();
  $("notice").hidden = !problem;
  $("notice").textContent = problem && (problem.error ?? word("offline"));
  $("result").hidden = !tagged;
  if (tagged) renderTagged();
  renderGraph();
}

function renderTagged() {
  const { title, text, spans, notice, title_guessed: guessed } = tagged;
  const obstacle = notice && (notice.includes("Japanese") ? "notJapanese" : "noSubject");
  $("subject").textContent = title;
  $("remark").textContent = [obstacle, guessed && "guessed", !obstacle && !spans.length && "noSpans"].filter(Boolean).map((key) => word(key)).join(" ");
  drawSpans($("text"), text, spans.map((span) => ({ ...span, colour: colours[span.label], caption: `${span.label} ${span.score.toFixed(2)}` })));
  const meaning = (label) => (/^(PRO|SUP)(_BY)?$/.test(label) ? word(label) : "");
  $("key").replaceChildren(...Object.entries(colours).map(([label, colour]) => element("li", {}, labelOf({ colour, caption: label }), meaning(label))));
}

function renderGraph() {
  const suggested = (around?.suggestions ?? []).map((term) => element("button", { onclick: () => walkTo(term) }, name(term)));
  $("suggestions").replaceChildren(...(around?.suggestions ? [word("unknown"), suggested.length ? word("perhaps") : "", ...suggested] : []));
  $("picture").hidden = $("legend").hidden = !around?.causes;
  links = [];
  if (around?.causes) {
    $("term").textContent = around.term;
    renderSide($("causes"), around.causes, true);
    renderSide($("effects"), around.effects, false);
  }
  renderEvidence();
  connect();
}

function renderSide(column, edges, isCause) {
  const end = isCause ? "cause" : "effect";
  const boxes = edges.slice(0, around.limit).map((edge) => {
    const go = element("button", { className: edge[`${end}_linked`] ? "" : "unlinked", onclick: once(() => walkTo(edge[end])) }, name(edge[end]));
    const properties = { className: edge.polarity, ariaLabel: `${edge.cause} ${word(edge.polarity)} ${edge.effect}` };
    const why = element("button", properties, edge.polarity === "promote" ? "＋" : "−");
    why.onclick = () => {
      chosen = edge;
      renderEvidence();
      $("evidence").scrollIntoView({ block: "nearest" });
    };
    const box = element("span", {}, ...(isCause ? [go, why] : [why, go]));
    links.push({ box, why, edge, isCause });
    return box;
  });
  if (!edges.length) boxes.push(element("small", {}, word(isCause ? "noCauses" : "noEffects")));
  if (edges.length > around.limit && around.limit < MOST_EDGES) {
    boxes.push(element("button", { onclick: () => look(4 * around.limit) }, word("more")));
  }
  column.replaceChildren(...boxes);
}

function renderEvidence() {
  for (const { why, edge } of links) why.ariaPressed = String(edge === chosen);
  if (!chosen) return $("evidence").replaceChildren();
  const { cause, effect, polarity, score, evidence } = chosen;
  const badges = [score.toFixed(2), chosen.both_ends && word("bothEnds"), chosen.disputed && word("disputed")].filter(Boolean);
  const heading = [name(cause), element("span", { className: polarity }, ` → ${word(polarity)} → `), name(effect)];
  const quotes = evidence.map(({ title, url, sentence, phrase, label }) => {
    const box = element("div", { lang: "ja" });
    const start = [...sentence.slice(0, Math.max(0, sentence.indexOf(phrase)))].length;
    drawSpans(box, sentence, sentence.includes(phrase) ? [{ start, end: start + [...phrase].length, colour: colours[label] ?? "gray" }] : []);
    const source = /^https?:\/\//.test(url) ? element("a", { href: url, rel: "noreferrer" }, name(title)) : name(title);
    return element("figure", {}, box, element("figcaption", {}, "— ", source));
  });
  const marks = badges.flatMap((badge) => [" ", element("span", { className: "badge" }, badge)]);
  $("evidence").replaceChildren(element("h2", {}, ...heading, ...marks), ...quotes);
}

const connect = () => drawLines($("picture").querySelector("svg"), $("term"), links);

function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

onSubmit($("tagger"), tag);
onSubmit($("finder"), () => walkTo($("search").value.trim()));
$("example").onclick = () => {
  for (const [id, value] of Object.entries(EXAMPLE)) $(id).value = value;
  tag();
};
addEventListener("hashchange", () => look());
new ResizeObserver(connect).observe($("picture"));

render();
const { body: service } = await request("health");
colours = service.labels ?? {};
$("graph").hidden = !service.graph;
if (service.graph) await look();
render();
