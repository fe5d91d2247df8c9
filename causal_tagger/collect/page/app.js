// The worker's page. A draft stays in this browser until the whole set is submitted, so the server's replies and
// their timing cannot differ from one article to the next. Text only ever enters the page as text nodes.
import { Marker } from "./marker.js";
import { WORDS } from "./words.js";

const MAX_UNDO = 100;
const $ = (id) => document.getElementById(id);

// `view` is the server's last word: an offer (instructions), a set (articles too), or a result (code).
let view = {};
let notice = null;
let sending = false;
// An answer is null until given, and [] for "nothing here".
let draft = null;
let language = recall("language") ?? "ja";

function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // With storage off or full, the work still goes on in memory.
  }
}

const word = (key) => WORDS[key][language === "ja" ? 0 : 1];
const question = (title) => view.instructions.question[language].split("{title}").join(title || word("theTitle"));

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Asks the server, and shows its answer or its reason for refusing.
async function request(path, { relation, ...options } = {}) {
  const query = new URLSearchParams(location.search);
  if (relation) query.set("relation", relation);
  sending = true;
  render();
  try {
    const response = await fetch(`api/${path}?${query}`, options);
    const body = await response.json();
    notice = response.ok ? null : body.reason in WORDS ? body.reason : "offline";
    if (response.ok && body) enter(body);
  } catch {
    notice = "offline";
  }
  sending = false;
  render();
  if (notice) $("notice").scrollIntoView({ block: "nearest" });
}

function enter(next) {
  view = next;
  $("instructions").open = !view.articles;
  if (view.code) remember(view.token, null);
  if (view.articles) {
    const blank = { at: 0, answers: view.articles.map(() => null), undo: view.articles.map(() => []) };
    draft = recall(view.token) ?? blank;
  }
  scrollTo(0, 0);
}

function save() {
  remember(view.token, draft);
  render();
}

function answer(marks) {
  draft.undo[draft.at] = [...draft.undo[draft.at], draft.answers[draft.at]].slice(-MAX_UNDO);
  draft.answers[draft.at] = marks;
  save();
}

function undo() {
  if (marker.anchor !== null) return marker.cancel();
  if (!draft.undo[draft.at].length) return;
  draft.answers[draft.at] = draft.undo[draft.at].pop();
  save();
}

function go(position) {
  draft.at = position;
  save();
  scrollTo(0, 0);
}

const marker = new Marker($("text"), {
  onMark(start, end) {
    // A new span replaces those that it overlaps, which is how a boundary is corrected.
    const apart = (draft.answers[draft.at] ?? []).filter((mark) => mark.end <= start || end <= mark.start);
    answer([...apart, { start, end, confidence: 1 }].sort((a, b) => a.start - b.start));
  },
  onWaiting(waiting) {
    $("hint").textContent = word(waiting ? "hintLast" : "hint");
    $("undo").disabled = !waiting && !draft.undo[draft.at].length;
  },
});

function render() {
  document.documentElement.lang = language;
  document.title = word("site");
  for (const node of document.querySelectorAll("[data-word]")) node.textContent = word(node.dataset.word);
  $("notice").hidden = !notice;
  $("notice").textContent = notice && word(notice);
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
}

function renderInstructions() {
  $("task").textContent = question("");
  $("explanation").textContent = view.instructions.explanation[language];
  const examples = view.instructions.examples.map(({ title, text, note }) => {
    const parts = text.split(/[[\]]/).map((part, i) => (i % 2 ? element("mark", { className: "sure" }, part) : part));
    const caption = element("figcaption", {}, note[language]);
    return element("figure", {}, element("b", {}, question(title)), element("p", { lang: "ja" }, ...parts), caption);
  });
  $("examples").replaceChildren(...examples);
}

function renderWork() {
  const { at, answers } = draft;
  const { title, text } = view.articles[at];
  const marks = answers[at] ?? [];
  const last = at === answers.length - 1;
  const steps = answers.map((given, position) => {
    const properties = { className: given ? "answered" : "", ariaCurrent: position === at ? "step" : null };
    return element("button", { ...properties, onclick: () => go(position) }, position + 1);
  });
  $("steps").replaceChildren(...steps);
  $("question").textContent = question(title);
  marker.show(text, marks);
  const characters = [...text];
  $("marks").replaceChildren(...marks.map((mark) => markRow(mark, marks, characters)));
  $("nothing").ariaPressed = String(answers[at]?.length === 0);
  $("previous").disabled = at === 0;
  const ready = answers.every(Boolean);
  $("submit").hidden = !(last && ready);
  $("next").hidden = last && ready;
  $("next").disabled = !answers[at];
}

function markRow(mark, marks, characters) {
  const level = (confidence, name) => {
    const onclick = () => answer(marks.map((other) => (other === mark ? { ...mark, confidence } : other)));
    return element("button", { ariaPressed: String(mark.confidence === confidence), onclick }, word(name));
  };
  const rest = marks.filter((other) => other !== mark);
  // Removing the last span is not yet a vote for "nothing here".
  const remove = element("button", { onclick: () => answer(rest.length ? rest : null) }, word("remove"));
  const quoted = element("q", { lang: "ja" }, characters.slice(mark.start, mark.end).join(""));
  return element("li", {}, quoted, element("span", {}, level(1, "sure"), level(0, "unsure"), remove));
}

$("language").onclick = () => {
  language = language === "ja" ? "en" : "ja";
  remember("language", language);
  render();
};
$("start").onclick = () => request("sets", { method: "POST", relation: view.relation });
$("another").onclick = () => request("offer");
$("nothing").onclick = () => answer([]);
$("undo").onclick = undo;
$("previous").onclick = () => go(draft.at - 1);
$("next").onclick = () => go(draft.at + 1 < draft.answers.length ? draft.at + 1 : draft.answers.indexOf(null));
$("submit").onclick = async (event) => {
  if (event.detail > 1) return; // a double click on "next", which stood in the same place
  const body = JSON.stringify({ answers: draft.answers });
  await request(`sets/${view.token}`, { method: "POST", headers: { "content-type": "application/json" }, body });
  if (view.redirect) location.assign(view.redirect);
};
$("copy").onclick = () => {
  getSelection().selectAllChildren($("code"));
  // navigator.clipboard needs HTTPS, which a site on a local network lacks.
  notice = document.execCommand("copy") ? "copied" : null;
  render();
};
addEventListener("keydown", (event) => {
  if (view.articles && !sending && (event.ctrlKey || event.metaKey) && event.key === "z") undo();
});

await request("sets/current");
if (!view.token && !notice) await request("offer");
