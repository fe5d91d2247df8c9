// The review page. Each change goes to the server at once, and the page stays on an article until it has arrived.
import { $, ask, element, once, translator } from "./page.js";
import { WORDS } from "./review-words.js";
import { labelOf, Marker } from "./spans.js";

const TAB = Math.random().toString(36).slice(2);
const KEY = new URLSearchParams(location.search).get("key") ?? "";

let article = null;
let colours = new Map();
let counts = null;
let found = [];
let pen = null; // the label of the next span
let current = null; // the selected span
let undone = [];
let notice = null;
let retry = null;
let isUnsaved = false;
let saving = null;
let isMoving = false;

const speech = translator(WORDS, render);
const { word } = speech;
const api = (path, query = {}, options = {}) => ask(`api/${path}?${new URLSearchParams({ ...query, tab: TAB, key: KEY })}`, options);

function report({ ok, body }, again) {
  notice = ok ? null : body.reason in WORDS ? body.reason : "offline";
  retry = notice === "offline" ? again : null;
  if (ok && body.counts) [counts, colours] = [body.counts, new Map(body.labels)];
  return ok;
}

// Resolves to whether all is saved. One request is under way at a time, and takes the latest state.
function flush() {
  saving ??= send().finally(() => {
    saving = null;
    render();
  });
  return saving;
}

async function send() {
  while (isUnsaved) {
    const { number, spans, status, version } = article;
    const reply = await api(`articles/${number}`, {}, { method: "PUT", json: { spans, status, version } });
    if (reply.status === 409) {
      const theirs = await api(`articles/${number}`);
      if (!report(theirs, flush)) return false;
      undone.push(article.spans);
      [article, current, isUnsaved] = [theirs.body.article, null, false];
    }
    if (!report(reply, flush)) return false;
    article.version = reply.body.article.version;
    isUnsaved = article.spans !== spans || article.status !== status;
  }
  return true;
}

async function open(number) {
  if (isMoving) return;
  isMoving = true;
  const reply = (await flush()) && (await api(number ? `articles/${number}` : "next"));
  if (reply && report(reply, () => open(number))) {
    [article, current, undone] = [reply.body.article, null, []];
    pen ??= reply.body.labels[0][0];
    const place = article ? `#${article.number}` : "#";
    if (location.hash !== place) history[location.hash ? "pushState" : "replaceState"](null, "", place);
    scrollTo(0, 0);
    find();
  }
  isMoving = false;
  render();
  $("text").focus({ preventScroll: true });
}

function settle(status) {
  if (isMoving) return;
  [article.status, isUnsaved] = [status, true];
  open();
}

function change(spans, selected = null, { isUndo = false } = {}) {
  if (isMoving) return;
  if (!isUndo) undone.push(article.spans);
  article.spans = spans.toSorted((a, b) => a.start - b.start || b.end - a.end);
  if (article.status !== "confirmed") article.status = "edited";
  [current, isUnsaved] = [selected, true];
  flush();
  render();
}

// It takes the place of `old`, and of any span of its label that it overlaps, which is how an edge is redrawn.
function put({ label, start, end }, old = null) {
  if (start < 0 || start >= end || end > [...article.text].length) return;
  const clashes = (other) =>
    other === old || (other.label === label ? other.start < end && start < other.end : other.start === start && other.end === end);
  const span = { label, start, end };
  change([...article.spans.filter((other) => !clashes(other)), span], span);
}

function nudge(span, edge, step) {
  const edges = [0, ...marker.glyphs.map(({ end }) => end)];
  const moved = step > 0 ? edges.find((at) => at > span[edge]) : edges.findLast((at) => at < span[edge]);
  if (moved !== undefined) put({ ...span, [edge]: moved }, span);
}

function select(span) {
  current = span;
  render();
}

const remove = (span) => change(article.spans.filter((other) => other !== span));
const undo = () => (marker.anchor !== null ? marker.cancel() : undone.length && change(undone.pop(), null, { isUndo: true }));

const marker = new Marker($("text"), {
  onMark(start, end) {
    put({ label: pen, start, end });
    select(null); // so that the next label chosen is the next span's
  },
  onWaiting(waiting) {
    $("hint").textContent = word(waiting ? "hintLast" : "hint");
  },
});

let finding = 0;
async function find() {
  const turn = (finding += 1);
  const reply = await api("articles", { q: $("search").value, ...($("which").value && { status: $("which").value }) });
  if (reply.ok && turn === finding) found = reply.body;
  renderFound();
}

function render() {
  speech.apply();
  $("notice").hidden = !notice;
  $("notice").firstChild.textContent = notice && word(notice);
  $("retry").hidden = !retry;
  $("work").hidden = !article;
  $("finished").hidden = Boolean(article) || !counts;
  if (counts) $("progress").textContent = word("progress", `${counts.confirmed} / ${Object.values(counts).reduce((a, b) => a + b)}`);
  if (article) renderArticle();
  renderFound();
}

let drawn = {};
function renderArticle() {
  $("title").textContent = article.title || article.id;
  $("status").textContent = word(article.status);
  $("saved").textContent = word(!isUnsaved ? "saved" : saving ? "saving" : "unsaved");
  $("saved").hidden = !isUnsaved && article.status === "new";
  $("undo").disabled = !undone.length;
  // A save's reply must not disturb a span that is being drawn.
  const state = { spans: article.spans, current, pen, language: speech.language };
  if (Object.keys(state).every((key) => state[key] === drawn[key])) return;
  drawn = state;
  const hadFocus = $("work").contains(document.activeElement);
  const pens = [...colours].map(([label, colour], index) => {
    const properties = { ariaPressed: String(label === pen), ariaLabel: label, onclick: () => ((pen = label), render()) };
    const meaning = /^(PRO|SUP)(_BY)?$/.test(label) ? word(label) : "";
    return element("button", properties, labelOf({ colour, caption: `${index + 1} ${label}` }), element("small", {}, meaning));
  });
  $("labels").replaceChildren(...pens);
  const styled = (span) => ({ ...span, colour: colours.get(span.label), caption: span.label, className: span === current ? "ct-current" : "" });
  marker.show(article.text, article.spans.map(styled));
  const characters = [...article.text];
  $("spans").replaceChildren(...article.spans.map((span) => spanRow(span, characters)));
  if (hadFocus && !$("work").contains(document.activeElement)) $("text").focus({ preventScroll: true });
}

function spanRow(span, characters) {
  const button = (sign, name, onclick) => element("button", { ariaLabel: word(name), title: word(name), onclick }, sign);
  const options = [...colours.keys()].map((label) => element("option", { value: label, selected: label === span.label }, label));
  const onchange = ({ target }) => put({ ...span, label: target.value }, span);
  const edges = [
    button("←[", "startEarlier", () => nudge(span, "start", -1)),
    button("[→", "startLater", () => nudge(span, "start", 1)),
    button("←]", "endEarlier", () => nudge(span, "end", -1)),
    button("]→", "endLater", () => nudge(span, "end", 1)),
  ];
  const phrase = characters.slice(span.start, span.end).join("");
  return element(
    "li",
    { ariaCurrent: span === current ? "true" : null },
    element("button", { lang: "ja", dir: "ltr", onclick: () => select(span === current ? null : span) }, phrase),
    element("small", {}, span.score?.toFixed(2) ?? ""),
    element(
      "span",
      { className: "actions" },
      ...(span === current ? edges : []),
      element("select", { ariaLabel: word("label"), onchange }, ...options),
      button("✕", "remove", once(() => remove(span))),
    ),
  );
}

function renderFound() {
  const rows = found.map(({ number, id, title, text, status }) => {
    const link = element("a", { href: `#${number}`, lang: "ja", dir: "ltr" }, title || id);
    return element("li", {}, link, element("span", { className: "badge" }, word(status)), element("small", { lang: "ja", dir: "ltr" }, text));
  });
  $("found").replaceChildren(...rows);
}

function step(by) {
  const at = article.spans.indexOf(current);
  select(article.spans.at(at < 0 ? Math.min(by, 0) : (at + by) % article.spans.length) ?? null);
}

const KEYS = {
  a: () => settle("confirmed"),
  s: () => settle("skipped"),
  z: undo,
  j: () => step(1),
  k: () => step(-1),
  escape: () => select(null),
  delete: () => current && remove(current),
  backspace: () => current && remove(current),
  "[": () => current && nudge(current, "start", -1),
  "]": () => current && nudge(current, "start", 1),
  "{": () => current && nudge(current, "end", -1),
  "}": () => current && nudge(current, "end", 1),
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isShortcut = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  if (!article || isShortcut || event.target.matches("input, select") || (event.repeat && "as".includes(key))) return;
  const label = /^[1-9]$/.test(key) && [...colours.keys()][key - 1];
  if (label && current) put({ ...current, label }, current);
  else if (label) (pen = label), render();
  else if (Object.hasOwn(KEYS, key)) KEYS[key]();
  else return;
  event.preventDefault();
});
$("confirm").onclick = once(KEYS.a);
$("skip").onclick = once(KEYS.s);
$("undo").onclick = undo;
$("retry").onclick = () => retry();
$("finder").oninput = find;
$("finder").onsubmit = (event) => event.preventDefault();
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
const openPlace = () => open(Number(location.hash.slice(1)) || null);
addEventListener("hashchange", openPlace);

render();
await openPlace();
