// Runs in the page. The maps run in frames of the same origin, and meet it at `window.firemapHub`.
const DAY_MS = 86400000;
const REPORT_DELAY_MS = 150;
const PHONE_WIDTH = 700;

class Group extends EventTarget {
  channels = {};
  day = null; // days since 1970
  cell = null;
  at = null; // "latitude,longitude,zoom", or null for the whole region
  spot = null; // "latitude,longitude" of a place to ring, and then any name
  seen = null; // the part of the grid that is in view, if Python is to sharpen it
  playing = false;
  daysPerSecond = 4;

  constructor() {
    super();
    // Reaching for anything else on the page stops play, and first tells Python where the map has got to.
    const catchUp = () => {
      if (this.playing) this.play(false);
      if (this.pending) this.tellPython();
    };
    for (const name of ["pointerdown", "keydown"]) window.addEventListener(name, catchUp, { capture: true });
  }

  // The view that a viewer chose, if the address holds one that can be read.
  get view() {
    const [lat, lon, zoom] = (this.at ?? "").split(",").map(parseFloat);
    return Math.abs(lat) <= 90 && Math.abs(lon) <= 360 && zoom >= 0 && zoom <= 24 ? { centre: [lat, lon], zoom } : null;
  }

  get ringed() {
    const [lat, lon, ...name] = (this.spot ?? "").split(",");
    const place = [lat, lon].map(parseFloat);
    return Math.abs(place[0]) <= 90 && Math.abs(place[1]) <= 360 ? { place, name: name.join(",") } : null;
  }

  mark(spot) {
    this.spot = spot;
    this.announce("change");
    this.reportSoon();
  }

  // `mover` is the map that is there already.
  look(at, mover) {
    Object.assign(this, { at, mover });
    this.announce("view");
    this.mover = null;
    if (!this.playing) this.reportSoon();
  }

  reportSoon() {
    this.cancelReport();
    this.pending = setTimeout(() => this.tellPython(), REPORT_DELAY_MS);
  }

  cancelReport() {
    clearTimeout(this.pending);
    this.pending = null;
  }

  announce(name) {
    // The side panel is of the day on which play began.
    document.body.toggleAttribute("data-firemap-playing", this.playing);
    this.dispatchEvent(new Event(name));
  }

  receive(channel, message, report) {
    this.channels[channel] = message;
    if (channel === "view") {
      this.report = report;
      // Only a new command moves the day, or a late rerun would pull it back.
      if (message.command !== this.command) {
        if (!message.pixels) {
          this.cancelReport();
          this.seen = null; // so that it is reported again
        }
        const { command, day, cell, at, spot } = message;
        const hasMoved = at !== this.at;
        if (this.cell !== null && cell === null) this.announce("unselect");
        Object.assign(this, { command, day, cell, at, spot, playing: false, dayChosen: false, hasChosen: false });
        if (hasMoved) this.announce("view");
      }
    }
    this.announce("change");
  }

  forget(channel) {
    delete this.channels[channel];
    if (channel === "view") {
      this.cancelReport();
      Object.assign(this, { command: null, playing: false, seen: null });
      this.announce("change");
    }
  }

  setDay(day) {
    const { firstDay, lastDay } = this.channels.view;
    this.day = Math.min(Math.max(day, firstDay), lastDay);
    this.dayChosen = this.hasChosen = true;
    this.announce("change");
    this.playing ? this.cancelReport() : this.reportSoon();
  }

  // Python answers with a finer picture of this part of the grid.
  see(seen) {
    if (!this.channels.view?.sharpens || String(seen) === String(this.seen)) return;
    this.seen = seen;
    this.reportSoon();
  }

  select(cell) {
    this.cell = cell;
    this.dayChosen = this.hasChosen = true;
    this.announce("change");
    this.tellPython();
    showPanel();
  }

  play(playing) {
    const { firstDay, lastDay } = this.channels.view;
    this.playing = playing;
    this.setDay(playing && this.day === lastDay ? firstDay : this.day);
    cancelAnimationFrame(this.frame);
    let shown = performance.now();
    const advance = (now) => {
      if (!this.playing) return;
      if (now - shown >= 1000 / this.daysPerSecond - 8) {
        shown = now;
        this.playing = this.day + 1 < this.channels.view.lastDay;
        this.setDay(this.day + 1);
      }
      this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
  }

  tellPython() {
    this.cancelReport();
    const date = new Date(this.day * DAY_MS).toISOString().slice(0, 10);
    // Python writes the same address next. Finding it already there, Streamlit adds no history entry.
    const address = new URL(window.location);
    const { pixels, dated } = this.channels.view;
    const { cell, at, spot, command, seen, dayChosen, hasChosen } = this;
    if (dated && dayChosen) address.searchParams.set("date", date);
    at ? address.searchParams.set("at", at) : address.searchParams.delete("at");
    spot ? address.searchParams.set("spot", spot) : address.searchParams.delete("spot");
    if (cell !== null) address.searchParams.set(pixels ? "pixel" : "cell", cell);
    window.history.replaceState(window.history.state, "", address);
    this.report("report", { date, cell, at, spot, command, seen, dayChosen, hasChosen });
    this.hasChosen = false;
  }
}

// On a phone the panel lies under the map, out of sight.
function showPanel() {
  const panel = document.querySelector(".st-key-side_panel");
  const map = document.querySelector(".st-key-pane_left");
  if (window.innerWidth > PHONE_WIDTH || !panel) return;
  if (panel.getBoundingClientRect().top >= map.getBoundingClientRect().bottom) {
    panel.scrollIntoView({ behavior: "smooth", block: "start" });
  }
}

// The map's date box applies a date only when the focus moves on. From the frame around it, Tab leads back in.
function applyDateOnEnter({ key, target }) {
  if (key !== "Enter" || !target.matches('.stDateInput [role="spinbutton"]')) return;
  Object.assign(target.closest(".stDateInput").parentElement, { tabIndex: -1 }).focus({ preventScroll: true });
}

function splitLine(bytes) {
  const end = bytes.indexOf(10);
  return [new TextDecoder().decode(bytes.subarray(0, end)), bytes.subarray(end + 1)];
}

export default function ({ data, setStateValue }) {
  if (!window.firemapHub) window.addEventListener("keydown", applyDateOnEnter, { capture: true });
  const hub = (window.firemapHub ??= {});
  const [route, rest] = splitLine(data);
  const [name, channel] = route.split(" ");
  const [header, body] = splitLine(rest);
  const group = (hub[name] ??= new Group());
  const message = { ...JSON.parse(header), body };
  group.receive(channel, message, setStateValue);
  window.dispatchEvent(new Event("firemap-group"));
  return () => group.channels[channel] === message && group.forget(channel);
}
