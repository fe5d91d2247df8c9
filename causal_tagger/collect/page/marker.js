// Picks a stretch of text by drag, by two taps or by keyboard. Offsets count code points, as the corpus does.
// The browser's own selection is not used: on a phone it needs a long press and snaps to words.
export class Marker {
  constructor(box, { onMark, onWaiting }) {
    Object.assign(this, { box, onMark, onWaiting, glyphs: [], anchor: null, cursor: 0, pressed: null });
    box.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      box.setPointerCapture(event.pointerId);
      this.pressed = { glyph: this.glyphAt(event), x: event.clientX, y: event.clientY, dragged: false };
    });
    box.addEventListener("pointermove", (event) => {
      const pressed = this.pressed;
      if (!event.isPrimary || (!pressed && this.anchor === null)) return;
      // A finger that moves up or down is scrolling.
      const vertical = event.pointerType === "touch" ? 0 : 1;
      if (pressed && Math.hypot(event.clientX - pressed.x, vertical * (event.clientY - pressed.y)) > 10) {
        pressed.dragged = true;
        this.anchor = pressed.glyph;
      }
      this.moveTo(this.glyphAt(event));
    });
    box.addEventListener("pointerup", (event) => {
      if (!event.isPrimary || !this.pressed) return;
      this.pressed = null;
      this.pick(this.glyphAt(event));
    });
    // The browser took the gesture for scrolling. A first tap stays, since its last character may be further down.
    box.addEventListener("pointercancel", () => {
      if (this.pressed?.dragged) this.cancel();
      this.pressed = null;
    });
    box.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -10, ArrowDown: 10 }[event.key];
      if (step) this.moveTo(Math.max(0, Math.min(this.glyphs.length - 1, this.cursor + step)));
      else if (event.key === "Enter" || event.key === " ") this.pick(this.cursor);
      else if (event.key === "Escape") this.cancel();
      else return;
      event.preventDefault();
    });
  }

  show(text, marks) {
    if (text !== this.text) {
      let offset = 0;
      // A base letter and its combining marks are picked as one.
      this.glyphs = Array.from(new Intl.Segmenter("ja").segment(text), ({ segment }) => {
        const node = document.createElement("span");
        node.textContent = segment;
        return { node, start: offset, end: (offset += [...segment].length), blank: !segment.trim() };
      });
      this.box.replaceChildren(...this.glyphs.map(({ node }) => node));
      Object.assign(this, { text, cursor: 0 });
    }
    for (const { node, start, end } of this.glyphs) {
      const mark = marks.find((mark) => mark.start <= start && end <= mark.end);
      node.className = mark ? (mark.confidence ? "sure" : "unsure") : "";
      node.classList.toggle("last", mark?.end === end);
    }
    this.cancel();
  }

  // The nearest character on the nearest line, so that margins and the gaps between lines are forgiving.
  glyphAt({ clientX: x, clientY: y }) {
    let nearest = 0;
    let least = Infinity;
    this.glyphs.forEach(({ node, blank }, index) => {
      if (blank) return;
      const { left, right, top, bottom } = node.getBoundingClientRect();
      const distance = 1000 * Math.max(top - y, 0, y - bottom) + Math.max(left - x, 0, x - right);
      if (distance < least) [nearest, least] = [index, distance];
    });
    return nearest;
  }

  between() {
    if (this.anchor === null) return [];
    return this.glyphs.slice(Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1);
  }

  moveTo(index) {
    this.cursor = index;
    const picked = new Set(this.between());
    this.glyphs.forEach((glyph, at) => {
      glyph.node.classList.toggle("picked", picked.has(glyph));
      glyph.node.classList.toggle("cursor", at === index);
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
