// The lines of the graph's picture, drawn between boxes that the stylesheet has placed.
const SVG = "http://www.w3.org/2000/svg";

// `links` are { box, edge, isCause }. An arrowhead promotes, and a bar suppresses.
export function drawLines(svg, centre, links) {
  const frame = svg.getBoundingClientRect();
  const place = (node) => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    return { left: left - frame.left, right: right - frame.left, y: (top + bottom) / 2 - frame.top };
  };
  const hub = place(centre);
  const paths = links.flatMap(({ box, edge, isCause }) => {
    const own = place(box);
    // On a phone the three parts are stacked, and the lines run down the right-hand margin.
    const isStacked = stacked(svg);
    const ownX = isStacked || isCause ? own.right : own.left;
    const hubX = isStacked || !isCause ? hub.right : hub.left;
    const offset = (edge.polarity === "promote" ? -6 : 6) + (isStacked ? (isCause ? -10 : 10) : 0);
    const ends = [[ownX, own.y], [hubX, hub.y + offset]];
    const [[x1, y1], [x2, y2]] = isCause ? ends : ends.reverse();
    const bend = isStacked ? frame.width - (edge.polarity === "promote" ? 14 : 4) : (x1 + x2) / 2;
    const back = isStacked ? 1 : -1;
    const tip = x2 + 2 * back;
    const head = edge.polarity === "promote" ? `M${tip + 8 * back},${y2 - 5}L${tip},${y2}L${tip + 8 * back},${y2 + 5}` : `M${tip},${y2 - 6}v12`;
    const line = `M${x1},${y1}` + (isStacked ? `H${bend}V${y2}H${tip}` : `C${bend},${y1} ${bend},${y2} ${tip},${y2}`);
    return [path(line, `${edge.polarity} ${edge.disputed ? "disputed" : ""}`), path(head, edge.polarity)];
  });
  svg.replaceChildren(...paths);
}

const stacked = (svg) => getComputedStyle(svg.parentNode).gridTemplateColumns.split(" ").length === 1;

function path(d, className) {
  const node = document.createElementNS(SVG, "path");
  node.setAttribute("d", d);
  node.setAttribute("class", className);
  return node;
}
