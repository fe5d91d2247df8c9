// The span widget of the live pages. It draws what render/html.py draws. Offsets count code points, as the corpus does.
const LANES = 8;

// Spans have `start`, `end` and `colour`, and may have `caption` and `className`. Gives the glyphs.
export function drawSpans(box, text, spans) {
  let offset = 0;
  // A base letter and its combining marks are one glyph.
  const glyphs = Array.from(new Intl.Segmenter("ja").segment(text), ({ segment }) => {
    const node = Object.assign(document.createElement("span"), { textContent: segment });
    return { node, start: offset, end: (offset += [...segment].length), blank: !segment.trim() };
  });
  const waiting = [...spans].sort((a, b) => b.start - a.start || a.end - b.end);
  const drawn = document.createDocumentFragment();
  const lanes = [];
  let open = [];
  let parent = drawn;
  let depth = 1;
  const underline = () => lanes.reduce((outer, span, lane) => (span ? outer.appendChild(markOf(span, lane)) : outer), drawn);
  for (const glyph of glyphs) {
    const before = open.length;
    while (waiting.at(-1)?.start < glyph.end) {
      open.push(waiting.pop());
      const lane = lanes.includes(null) ? lanes.indexOf(null) : lanes.length;
      if (lane < LANES) lanes[lane] = open.at(-1);
    }
    if (open.length > before) parent = underline();
    depth = Math.max(depth, lanes.length);
    parent.append(glyph.node);
    const closing = open.filter(({ end }) => end <= glyph.end).reverse();
    if (!closing.length) continue;
    open = open.filter(({ end }) => end > glyph.end);
    lanes.forEach((span, lane) => closing.includes(span) && (lanes[lane] = null));
    parent = underline();
    parent.append(...closing.filter(({ caption }) => caption).map(labelOf));
  }
  box.classList.add("ct-text");
  box.style.setProperty("--lanes", Math.max(2, depth));
  box.replaceChildren(drawn);
  return glyphs;
}

function markOf({ colour, className = "" }, lane) {
  const mark = Object.assign(document.createElement("mark"), { className });
  mark.style.setProperty("--c", colour);
  mark.style.setProperty("--lane", lane);
  return mark;
}

export function labelOf({ colour, caption }) {
  const label = Object.assign(document.createElement("span"), { className: "ct-label" });
  label.dataset.label = caption;
  label.style.setProperty("--c", colour);
  return label;
}

// Picks a stretch of text by drag, by two taps or by keyboard.
// The browser's own selection is not used: on a phone it needs a long press and snaps to words.
export class Marker {
  constructor(box, { onMark, onWaiting }) {
    Object.assign(this, { box, onMark, onWaiting, glyphs: [], anchor: null, cursor: 0, pressed: null });
    box.classList.add("ct-marker");
    box.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      box.setPointerCapture(event.pointerId);
      this.pressed = { ...this.placeOf(event), x: event.clientX, y: event.clientY, dragged: false };
    });
    box.addEventListener("pointermove", (event) => {
      const pressed = this.pressed;
      if (!event.isPrimary || (!pressed && this.anchor === null)) return;
      // A finger that moves up or down is scrolling.
      const vertical = event.pointerType === "touch" ? 0 : 1;
      if (pressed) pressed.dragged ||= Math.hypot(event.clientX - pressed.x, vertical * (event.clientY - pressed.y)) > 10;
      if (pressed?.dragged) this.dragTo(this.placeOf(event));
      else this.moveTo(this.placeOf(event).index);
    });
    box.addEventListener("pointerup", (event) => {
      if (!event.isPrimary || !this.pressed) return;
      const { dragged } = this.pressed;
      if (dragged) this.dragTo(this.placeOf(event));
      this.pressed = null;
      if (!dragged) this.pick(this.placeOf(event).index);
      else if (this.anchor === null) this.cancel();
      else this.pick(this.cursor);
    });
    // The browser took the gesture for scrolling. A first tap stays, since its last character may be further down.
    box.addEventListener("pointercancel", () => {
      if (this.pressed?.dragged) this.cancel();
      this.pressed = null;
    });
    box.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -10, ArrowDown: 10 }[event.key];
      if (event.ctrlKey || event.metaKey) return;
      if (step) this.moveTo(Math.max(0, Math.min(this.glyphs.length - 1, this.cursor + step)));
      else if (event.key === "Enter" || event.key === " ") this.pick(this.cursor);
      else if (event.key === "Escape") this.cancel();
      else return;
      event.preventDefault();
    });
  }

  show(text, spans) {
    this.glyphs = drawSpans(this.box, text, spans);
    if (text !== this.text) Object.assign(this, { text, cursor: 0 });
    this.cancel();
  }

  // The nearest character on the nearest line, so that margins and the gaps between lines are forgiving.
  placeOf({ clientX: x, clientY: y }) {
    let nearest = { index: 0, across: 0 };
    let least = Infinity;
    this.glyphs.forEach(({ node, blank }, index) => {
      if (blank) return;
      const { left, right, top, bottom } = node.getBoundingClientRect();
      const distance = 1000 * Math.max(top - y, 0, y - bottom) + Math.max(left - x, 0, x - right);
      if (distance < least) [nearest, least] = [{ index, across: (x - left) / (right - left) }, distance];
    });
    return nearest;
  }

  // As in text selection, a character at either end counts only if the drag covers half of it.
  dragTo(place) {
    const [from, to] = [this.pressed, place].sort((a, b) => a.index - b.index || a.across - b.across);
    const [first, last] = [from.index + (from.across > 0.55), to.index - (to.across < 0.45)];
    this.anchor = first <= last ? first : null;
    this.moveTo(Math.max(0, last));
  }

  between() {
    if (this.anchor === null) return [];
    return this.glyphs.slice(Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1);
  }

  moveTo(index) {
    this.cursor = index;
    const picked = new Set(this.between());
    this.glyphs.forEach((glyph, at) => {
      glyph.node.classList.toggle("ct-picked", picked.has(glyph));
      glyph.node.classList.toggle("ct-cursor", at === index);
    });
  }

  pick(index) {
    if (this.anchor === null) {
      this.anchor = index;
      this.moveTo(index);
      this.onWaiting(true);
      return;
    }
    this.cursor = index;
    const picked = this.between().filter(({ blank }) => !blank);
    this.cancel();
    if (picked.length) this.onMark(picked[0].start, picked.at(-1).end);
  }

  cancel() {
    this.anchor = null;
    this.moveTo(this.cursor);
    this.onWaiting(false);
  }
}
