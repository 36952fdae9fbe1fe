// The box that finds a town or a position, goes there and selects its cell.
const MOST_MATCHES = 6;
const FOUND_CELL_PIXELS = 45; // how wide a cell is after the zoom
const CLOSEST_FOUND_ZOOM = 9.5;
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };
const SHORT_WORDS = { saint: "st", sainte: "ste", fort: "ft", mount: "mt" };

// Without case, accents or punctuation.
function searchWords(name) {
  const letters = name.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[ßæœøłđðþı]/g, (letter) => PLAIN_LETTERS[letter]);
  return letters.match(/[\p{L}\p{N}]+/gu) ?? [];
}

function searchKeys(name) {
  const words = searchWords(name);
  const shortened = words.map((word) => (Object.hasOwn(SHORT_WORDS, word) ? SHORT_WORDS[word] : word));
  return { whole: words.join(""), short: shortened.join("") };
}

class Search {
  constructor(pane) {
    this.pane = pane;
    this.matches = [];
    this.element = L.DomUtil.create("div", "search", pane.map.getContainer());
    this.element.innerHTML = `
      <input type="search" role="combobox"
        aria-controls="matches" aria-autocomplete="list" aria-expanded="false" autocomplete="off" spellcheck="false" maxlength="100">
      <ul id="matches" role="listbox"></ul>
      <p role="status"></p>`;
    [this.input, this.list, this.status] = this.element.children;
    this.input.placeholder = this.input.ariaLabel = tr("Find a town or position");
    this.list.ariaLabel = tr("Places");
    this.input.oninput = () => {
      this.suggest();
      if (!this.input.value && pane.group.spot) pane.group.mark(null);
    };
    this.input.onfocus = () => this.input.select();
    this.input.onblur = () => this.offer([]);
    this.input.onkeydown = (event) => this.press(event);
    this.list.onmousedown = (event) => event.preventDefault(); // or the box would lose the focus before the click
    L.DomEvent.disableClickPropagation(this.element).disableScrollPropagation(this.element);
    L.DomEvent.on(this.element, "click mousemove keydown keyup keypress", L.DomEvent.stopPropagation);
  }

  // The box names the ringed place, which a link may have brought.
  show(spot) {
    if (document.activeElement !== this.input) this.input.value = spot ? spot.name || positionInWords(...spot.place) : "";
  }

  press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if ((step || event.key === "Enter") && !this.matches.length) this.suggest();
    const count = this.matches.length;
    if (!count) return;
    if (step) event.preventDefault();
    if (step) this.highlight((this.highlighted + step + count) % count);
    if (event.key === "Enter") this.go(this.matches[this.highlighted]);
  }

  suggest() {
    const typed = this.input.value.trim();
    const position = this.positionOf(typed);
    const matches = position ? [position] : this.townsLike(typed);
    const advice = /\d/.test(typed) ? tr("Write a position as 35.43 S, 71.67 W or as 35°26′S 71°40′W.") : tr("No town near the study has that name.");
    this.offer(matches, typed && !matches.length ? advice : "");
  }

  // The first reading that lies in a cell, or else the first.
  positionOf(typed) {
    const middle = L.latLngBounds(this.pane.scene.grid.view).getCenter().lng;
    const readings = readPosition(typed).map(([lat, lon]) => ({ lat, lon: lon + 360 * Math.round((middle - lon) / 360), name: "" }));
    return readings.find(({ lat, lon }) => this.cellAt(lat, lon) >= 0) ?? readings[0];
  }

  // A grid of pixels also has those around the region.
  cellAt(lat, lon) {
    const { cells, codes } = this.pane;
    const cell = cells.nameAt(lat, lon);
    return cell >= 0 && cells.windows && codes[cells.numberOf(cell)] === OUTSIDE ? -1 : cell;
  }

  // Whole names before their beginnings, and those before their middles; in each, the region's towns first.
  townsLike(typed) {
    const [name, state = ""] = typed.split(",").map(searchKeys);
    if (!name.whole) return [];
    const allTyped = searchWords(typed).join("");
    const closeness = (town) => {
      town.keys ??= searchKeys(town.name);
      const { whole, short } = town.keys;
      if (whole === allTyped) return 3; // a name may have a comma
      if (state && !searchKeys(town.state).whole.startsWith(state.whole)) return 0;
      if (short === name.short) return 3;
      if (whole.startsWith(name.whole) || short.startsWith(name.short)) return 2;
      return whole.includes(name.whole) ? 1 : 0;
    };
    return this.pane.background.towns
      .map((town) => ({ town, closeness: closeness(town) }))
      .filter((match) => match.closeness)
      .sort((one, other) => other.closeness - one.closeness || other.town.isInside - one.town.isInside)
      .slice(0, MOST_MATCHES)
      .map(({ town }) => town);
  }

  offer(matches, status = "") {
    this.matches = matches;
    this.status.textContent = status;
    this.input.ariaExpanded = matches.length > 0;
    const options = matches.map((match, at) => {
      const option = textElement("li", match.name || positionInWords(match.lat, match.lon));
      if (match.state) option.append(" ", textElement("small", match.state));
      return Object.assign(option, { id: `match-${at}`, role: "option", onclick: () => this.go(match) });
    });
    this.list.replaceChildren(...options);
    this.highlight(0);
  }

  highlight(chosen) {
    this.highlighted = chosen;
    [...this.list.children].forEach((option, at) => (option.ariaSelected = at === chosen));
    this.input.setAttribute("aria-activedescendant", this.list.children[chosen]?.id ?? "");
  }

  go({ lat, lon, name }) {
    const { map, group, cells, scene, background } = this.pane;
    const words = name || positionInWords(lat, lon);
    if (!background.holds(lat, lon)) return this.offer([], tr("{place} is far from the study’s region.", { place: words }));
    const cellWidth = cells.seen.at(-1) / cells.ratio;
    const closeZoom = Math.min(map.getZoom() + Math.log2(FOUND_CELL_PIXELS / cellWidth), CLOSEST_FOUND_ZOOM);
    const zoom = Math.max(closeZoom, map.getBoundsZoom(scene.grid.view));
    const place = `${lat.toFixed(5)},${lon.toFixed(5)}`;
    this.input.value = words;
    group.look(`${place},${zoom.toFixed(2)}`, null);
    group.mark(name ? `${place},${name}` : place);
    const cell = this.cellAt(lat, lon);
    if (cell >= 0 && group.channels.view.selectable) group.select(cell);
    this.offer([], cell < 0 ? tr("{place} is outside the study’s region.", { place: words }) : "");
  }
}
