// The worker's page. A draft stays in this browser until the whole set is submitted, so the server's replies and
// their timing cannot differ from one article to the next.
import { WORDS } from "./crowd-words.js";
import { $, ask, element, once, recall, remember, translator } from "./page.js";
import { drawSpans, Marker } from "./spans.js";

const MAX_UNDO = 100;
const COLOUR = "#d99a00";

// `view` is the server's last word: an offer (instructions), a set (articles too), or a result (code).
let view = {};
let codes = [];
let deadline = null;
let notice = null;
let retry = null;
let sending = false;
// An answer is null until given, and [] for "nothing here". Other tabs share the draft, but not `at`.
let draft = null;
let at = 0;

const speech = translator(WORDS, render);
const { word } = speech;
const worded = (wording, title) => (wording?.[speech.language] ?? "").split("{title}").join(title || word("theTitle"));

// Asks the server, and shows its answer or its reason for refusing.
async function request(path, { relation, ...options } = {}) {
  const query = new URLSearchParams(location.search);
  if (relation) query.set("relation", relation);
  [sending, notice] = [true, options.json ? "sending" : null];
  render();
  const { ok, status, body } = await ask(`api/${path}?${query}`, options);
  sending = false;
  notice = ok ? (body?.edit_dropped ? "editDropped" : null) : body.reason in WORDS ? body.reason : "offline";
  if (ok && body) enter(body);
  render();
  return status;
}

// Where a step fails for a reason that may pass, the notice offers it again.
async function attempt(step) {
  retry = null;
  await step();
  retry = ["offline", "throttled", "busy"].includes(notice) ? step : null;
  render();
}

function enter(next) {
  view = next;
  $("instructions").open = !view.articles;
  if (view.code) remember(view.token, null);
  if (view.articles) {
    draft = recall(view.token) ?? { at: 0, answers: view.articles.map(() => null), undo: view.articles.map(() => []) };
    [at, deadline] = [draft.at, new Date(Date.now() + 1000 * view.seconds_left)];
  }
  scrollTo(0, 0);
}

async function listCodes() {
  const { ok, body } = await ask(`api/codes${location.search}`);
  if (ok) codes = body;
}

async function open() {
  await request("sets/current");
  if (view.token || !notice) await listCodes();
  if (!view.token && !notice) await request("offer");
}

async function start() {
  const status = await request("sets", { method: "POST", relation: view.relation });
  if (status !== 409 || new URLSearchParams(location.search).get("relation")) return;
  if ((await request("offer")) === 200) notice = "otherTask";
}

async function submit() {
  change(() => {});
  await request(`sets/${view.token}`, { method: "POST", json: { answers: draft.answers } });
  if (view.redirect && !notice) location.assign(view.redirect);
  else if (view.code) await listCodes();
}

function change(edit) {
  draft = recall(view.token) ?? draft;
  edit();
  remember(view.token, { ...draft, at });
  render();
}

function answer(edit) {
  change(() => {
    draft.undo[at] = [...draft.undo[at], draft.answers[at]].slice(-MAX_UNDO);
    draft.answers[at] = edit(draft.answers[at] ?? []);
  });
}

function undo() {
  if (marker.anchor !== null) return marker.cancel();
  change(() => draft.undo[at].length && (draft.answers[at] = draft.undo[at].pop()));
}

function go(position) {
  change(() => (at = position));
  $("text").focus({ preventScroll: true });
  scrollTo(0, 0);
}

const marker = new Marker($("text"), {
  onMark(start, end) {
    // A new span replaces those that it overlaps, which is how a boundary is corrected.
    const apart = (mark) => mark.end <= start || end <= mark.start;
    answer((marks) => [...marks.filter(apart), { start, end, confidence: 1 }].sort((a, b) => a.start - b.start));
  },
  onWaiting(waiting) {
    $("hint").textContent = word(waiting ? "hintLast" : "hint");
    $("undo").disabled = !waiting && !draft.undo[at].length;
  },
});

function render() {
  speech.apply();
  $("notice").hidden = !notice;
  $("notice").firstChild.textContent = notice && word(notice);
  $("retry").hidden = !retry || sending;
  $("instructions").hidden = !view.instructions;
  $("work").hidden = !view.articles;
  $("done").hidden = !view.code;
  $("start").hidden = Boolean(view.articles);
  $("start").disabled = $("another").disabled = $("work").inert = sending;
  if (view.instructions) renderInstructions();
  if (view.articles) renderWork();
  $("code").textContent = view.code ?? "";
  $("return").hidden = !view.redirect;
  $("return").href = view.redirect ?? "";
  $("codes").hidden = codes.length <= (view.code ? 1 : 0);
  $("codes").lastChild.replaceChildren(...codes.map((code) => element("li", { translate: false }, element("b", {}, code))));
}

function renderInstructions() {
  const { question, explanation, examples, bundled } = view.instructions;
  $("task").textContent = worded(question);
  $("explanation").textContent = worded(explanation);
  $("limit").textContent = word("ruleLimit", view.minutes);
  for (const rule of document.querySelectorAll(".bundled")) rule.hidden = !bundled;
  const figures = examples.map(({ title, text, note }) => {
    let end = 0;
    const parts = text.split(/[[\]]/);
    const stretches = parts.map((part) => ({ start: end, end: (end += [...part].length), colour: COLOUR }));
    const box = element("p", { lang: "ja" });
    drawSpans(box, parts.join(""), stretches.filter((_, i) => i % 2));
    const heading = namesTitle() ? worded(question, title) : `${title}: ${worded(question)}`;
    return element("figure", {}, element("b", {}, heading), box, element("figcaption", { className: "prose" }, worded(note, title)));
  });
  $("examples").replaceChildren(...figures);
}

const namesTitle = () => view.instructions.question[speech.language].includes("{title}");

function renderWork() {
  const { answers } = draft;
  const { title, text } = view.articles[at];
  const marks = answers[at] ?? [];
  const steps = answers.map((given, position) => {
    const properties = { className: given ? "answered" : "", ariaCurrent: position === at ? "step" : null };
    return element("button", { ...properties, onclick: () => go(position) }, position + 1);
  });
  $("steps").replaceChildren(...steps);
  $("question").textContent = worded(view.instructions.question, title);
  $("title").textContent = title;
  $("title").hidden = namesTitle();
  marker.show(text, marks.map((mark) => ({ ...mark, colour: COLOUR, className: mark.confidence ? "" : "ct-unsure" })));
  const characters = [...text];
  $("marks").replaceChildren(...marks.map((mark) => markRow(mark, characters)));
  $("nothing").ariaPressed = String(answers[at]?.length === 0);
  $("previous").disabled = at === 0;
  const ready = answers.every(Boolean);
  $("submit").hidden = !ready;
  $("next").hidden = ready && at === answers.length - 1;
  $("next").disabled = !answers[at];
  $("next").classList.toggle("primary", !ready);
  const time = deadline.toLocaleString(speech.language, { dateStyle: "short", timeStyle: "short" });
  $("deadline").textContent = deadline > Date.now() ? word("deadline", time) : word("overdue");
}

function markRow(mark, characters) {
  const isOther = (other) => other.start !== mark.start;
  const level = (confidence, name) => {
    const onclick = () => answer((marks) => marks.map((other) => (isOther(other) ? other : { ...other, confidence })));
    return element("button", { ariaPressed: String(mark.confidence === confidence), onclick }, word(name));
  };
  // Removing the last span is not yet a vote for "nothing here".
  const remove = once(() => answer((marks) => (marks.some(isOther) ? marks.filter(isOther) : null)));
  const actions = [level(1, "sure"), level(0, "unsure"), element("button", { onclick: remove }, word("remove"))];
  const quoted = element("q", { lang: "ja", dir: "ltr" }, characters.slice(mark.start, mark.end).join(""));
  return element("li", {}, quoted, element("span", { className: "actions" }, ...actions));
}

$("start").onclick = once(() => attempt(start));
$("another").onclick = once(() => attempt(() => request("offer")));
$("retry").onclick = () => attempt(retry);
$("nothing").onclick = () => answer(() => []);
$("undo").onclick = undo;
$("previous").onclick = once(() => go(at - 1));
$("next").onclick = once(() => go(at + 1 < draft.answers.length ? at + 1 : draft.answers.indexOf(null)));
$("submit").onclick = once(() => attempt(submit), { unless: () => view.articles });
$("copy").onclick = () => {
  getSelection().selectAllChildren($("code"));
  // navigator.clipboard needs HTTPS, which a site on a local network lacks.
  notice = document.execCommand("copy") ? "copied" : null;
  render();
};
addEventListener("keydown", (event) => {
  if (view.articles && !sending && (event.ctrlKey || event.metaKey) && event.key === "z") undo();
});
addEventListener("storage", ({ key, newValue }) => {
  if (!view.articles || key !== view.token) return;
  if (!newValue) return attempt(open); // submitted in the other tab
  draft = JSON.parse(newValue);
  render();
});

await attempt(open);
