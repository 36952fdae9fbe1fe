// Writes as many names as fit a view without touching: the first towns, then zones and neighbours, then the other towns.
const TYPEFACE = "system-ui, sans-serif";
const TOWN_LOOKS = [
  { people: 500_000, font: `700 12.5px ${TYPEFACE}`, dot: 3.2, gap: 4 },
  { people: 50_000, font: `600 11.5px ${TYPEFACE}`, dot: 2.6, gap: 8 },
  { people: 0, font: `500 11px ${TYPEFACE}`, dot: 2, gap: 16 },
];
const AREA_LOOKS = {
  zone: { font: `700 10px ${TYPEFACE}`, letterSpacing: "0.7px", fillStyle: "#463c66", strokeStyle: "#fffe" },
  country: { font: `600 13px ${TYPEFACE}`, letterSpacing: "2.5px", fillStyle: "#6f6873", strokeStyle: "#e9e8e4cc" },
  state: { font: `500 10px ${TYPEFACE}`, letterSpacing: "1.2px", fillStyle: "#7b757e", strokeStyle: "#e9e8e4cc" },
};
const TOWN_INKS = { inside: "#1d2126", outside: "#5d636b" };
const LEADING_TOWNS = 4; // which get their room before the zones do
const LINE_HEIGHT = 12; // pixels, as are the lengths below
const OUTSIDE_GAP = 22; // added to a town's gap, since the neighbours' names are sparser
const PAST_A_MARKER = 15;
const AREA_GAP = 2;
const AMPLE_ROOM = 120; // more makes a place no better for a name
const LEAST_ROOM_SHARE = 0.12; // of a name's width
const LONGEST_LINE = 14; // letters

function mercatorY(lat) {
  return (Math.asinh(Math.tan((lat * Math.PI) / 180)) * 180) / Math.PI;
}

function boxAround(x, y, width, height) {
  return { left: x - width / 2, right: x + width / 2, top: y - height / 2, bottom: y + height / 2 };
}

function touches(box, other, gap) {
  return box.left - gap < other.right && box.right + gap > other.left && box.top - gap < other.bottom && box.bottom + gap > other.top;
}

function wrapped(name) {
  const lines = [];
  for (const word of name.split(/\s+|(?<=-)/)) {
    const last = lines.at(-1);
    if (last && last.length + word.length < LONGEST_LINE) lines.push(lines.pop() + (last.endsWith("-") ? "" : " ") + word);
    else lines.push(word);
  }
  return lines;
}

class Labels {
  // The towns are in the order in which they get room.
  constructor(towns, areas) {
    Object.assign(this, { towns, areas });
  }

  // Returns the names that it wrote. The town that was searched for comes first.
  draw(context, screen, covered, ringed) {
    Object.assign(this, { context, screen, covered, taken: [], written: [] });
    context.textBaseline = "middle";
    context.textAlign = "center";
    const inView = this.townsInView();
    const isRinged = ({ town }) => town.name === ringed?.name && town.lat === ringed.place[0];
    inView.filter(isRinged).forEach((place) => this.writeTown(place));
    const inside = inView.filter(({ town }) => town.isInside);
    const outside = inView.filter(({ town }) => !town.isInside);
    const writeAreas = (kind) => this.areas.forEach((area) => area.kind === kind && this.writeArea(area));
    inside.slice(0, LEADING_TOWNS).forEach((place) => this.writeTown(place));
    writeAreas("zone");
    outside.slice(0, LEADING_TOWNS).forEach((place) => this.writeTown(place));
    writeAreas("country");
    inside.slice(LEADING_TOWNS).forEach((place) => this.writeTown(place));
    writeAreas("state");
    outside.slice(LEADING_TOWNS).forEach((place) => this.writeTown(place));
    return this.written;
  }

  townsInView() {
    const { origin, pixelsADegree, size } = this.screen;
    return this.towns
      .map((town) => ({ town, x: origin.x + town.lon * pixelsADegree, y: origin.y - town.y * pixelsADegree }))
      .filter(({ x, y }) => x > 0 && x < size.x && y > 0 && y < size.y);
  }

  isClear(box, gap, covered = this.covered) {
    const { size } = this.screen;
    if (box.left < 2 || box.top < 2 || box.right > size.x - 2 || box.bottom > size.y - 2) return false;
    const gapTo = (other) => (other.isArea ? AREA_GAP : gap);
    return !this.taken.some((other) => touches(box, other, gapTo(other))) && !covered.some((other) => touches(box, other, 0));
  }

  writeTown({ town, x, y }) {
    const { context } = this;
    const side = town.isInside ? "inside" : "outside";
    const { font, dot, gap: usualGap } = TOWN_LOOKS.find(({ people }) => town.population >= people) ?? TOWN_LOOKS.at(-1);
    const gap = town.isInside ? usualGap : usualGap + OUTSIDE_GAP;
    const dotBox = boxAround(x, y, 2 * dot, 2 * dot);
    // A base or a station often stands at a town, whose name then goes beside it.
    if (!this.isClear(dotBox, gap, this.covered.filter(({ isMarker }) => !isMarker))) return;
    Object.assign(context, { font, letterSpacing: "0px", fillStyle: TOWN_INKS[side], strokeStyle: "#fffe", lineWidth: 3 });
    const { width } = context.measureText(town.name);
    const across = width / 2 + dot + 3;
    const up = LINE_HEIGHT / 2 + dot + 2;
    const offsets = [[across, 0], [-across, 0], [0, -up], [0, up], [across + PAST_A_MARKER, 0], [-across - PAST_A_MARKER, 0]];
    const boxes = offsets.map(([dx, dy]) => boxAround(x + dx, y + dy, width, LINE_HEIGHT));
    const box = boxes.find((candidate) => this.isClear(candidate, gap));
    if (!box) return;
    this.taken.push(dotBox, box);
    context.beginPath();
    context.arc(x, y, dot, 0, 2 * Math.PI);
    context.stroke();
    context.fill();
    this.write(town.name, [town.name], box);
  }

  // At the place in view that is furthest from the area's edge and from the screen's.
  writeArea({ name, kind, places }) {
    const { context, screen } = this;
    Object.assign(context, AREA_LOOKS[kind], { lineWidth: 3 });
    const lines = wrapped(name.toUpperCase());
    const width = Math.max(...lines.map((line) => context.measureText(line).width));
    const box = places
      .map(([east, north, steps]) => {
        const [x, y] = [screen.x(east), screen.y(north)];
        const toScreensEdge = Math.min(x, y, screen.size.x - x, screen.size.y - y);
        const fromMiddle = Math.hypot(x - screen.size.x / 2, y - screen.size.y / 2);
        return { x, y, fromMiddle, room: Math.min(steps * screen.pixelsAStep, toScreensEdge, AMPLE_ROOM) };
      })
      .filter(({ room }) => room > LEAST_ROOM_SHARE * width)
      .sort((one, other) => other.room - one.room || one.fromMiddle - other.fromMiddle)
      .map(({ x, y }) => boxAround(x, y, width, lines.length * LINE_HEIGHT))
      .find((candidate) => this.isClear(candidate, AREA_GAP));
    if (!box) return;
    this.taken.push({ ...box, isArea: true });
    this.write(name, lines, box);
  }

  write(name, lines, { left, right, top }) {
    for (const paint of ["strokeText", "fillText"]) {
      lines.forEach((line, row) => this.context[paint](line, (left + right) / 2, top + (row + 0.5) * LINE_HEIGHT + 0.5));
    }
    if (name) this.written.push(name);
  }
}
