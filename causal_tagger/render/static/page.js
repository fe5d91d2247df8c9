// What every live page needs. Text only ever enters a page as text nodes.
const TIMEOUT_MS = 20_000;
const DOUBLE_TAP = { ms: 450, pixels: 40 };

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // With storage off or full, the work still goes on in memory.
  }
}

// `status` is 0 where the server could not be reached, or stalled.
export async function ask(path, { method = "GET", json, timeout = TIMEOUT_MS } = {}) {
  const sent = json && { body: JSON.stringify(json), headers: { "content-type": "application/json" } };
  try {
    const response = await fetch(path, { method, ...sent, signal: AbortSignal.timeout(timeout) });
    return { ok: response.ok, status: response.status, body: await response.json() };
  } catch {
    return { ok: false, status: 0, body: {} };
  }
}

// `words` holds each as [Japanese, English]. The button #language switches, and `render` is then called.
export function translator(words, render) {
  const speech = {
    language: recall("language") ?? "ja",
    word: (key, value) => words[key][speech.language === "ja" ? 0 : 1].split("{}").join(value),
    apply() {
      document.documentElement.lang = speech.language;
      document.title = speech.word("site");
      $("language").textContent = speech.language === "ja" ? "English" : "日本語";
      for (const node of document.querySelectorAll("[data-word]")) node.textContent = speech.word(node.dataset.word);
      for (const node of document.querySelectorAll("[data-hint]")) {
        node.placeholder = node.ariaLabel = speech.word(node.dataset.hint);
      }
    },
  };
  $("language").onclick = () => {
    speech.language = speech.language === "ja" ? "en" : "ja";
    remember("language", speech.language);
    render();
  };
  return speech;
}

// For a button that moves the page: the second tap of a double one would land on whatever took its place.
export function once(action, { unless = () => false } = {}) {
  return (event) => {
    if (event.detail) lastTap = { x: event.clientX, y: event.clientY, time: event.timeStamp, unless };
    action();
  };
}

let lastTap = null;
let isEcho = false;
for (const kind of ["pointerdown", "mousedown", "click"]) {
  const swallowEcho = (event) => {
    if (kind === "pointerdown") {
      const distance = lastTap ? Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) : Infinity;
      isEcho = distance < DOUBLE_TAP.pixels && event.timeStamp - lastTap.time < DOUBLE_TAP.ms && !lastTap.unless();
      lastTap = null;
    }
    if (!isEcho || (kind === "click" && !event.detail)) return;
    event.stopPropagation();
    event.preventDefault();
  };
  addEventListener(kind, swallowEcho, true);
}
