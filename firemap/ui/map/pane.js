// One map. It shows whatever its group holds: a scene, its own side's values, and the shared day and view.
const BASE_MAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png";
const BASE_MAP_CREDIT =
  '© <a href="https://www.openstreetmap.org/copyright" target="_blank" rel="noopener">OpenStreetMap</a> contributors';
const SHARP_FROM = 2.5; // pixels of the screen to one of the finer map
const ZOOMED_IN = 0.3; // zoom levels beyond that of the whole region
const RING_RADIUS = 14; // pixels
const SMALLEST_MAP = 80; // pixels: more than its padding
const OUTLINES = {
  lakes: { color: "#6b9fc4", weight: 0.6, fillColor: "#bcdcf2", fillOpacity: 0.9 },
  rivers: { color: "#5b97c4", weight: 0.7, opacity: 0.6 },
  roads: { color: "#4d4238", weight: 1, opacity: 0.75, dashArray: "4 2" },
  zones: { color: "#2b3138", weight: 1, opacity: 0.6, fill: false },
  boundary: { color: "#2b3138", weight: 1.1, fill: false },
};

function textElement(tag, words) {
  return Object.assign(document.createElement(tag), { textContent: words });
}

class Pane {
  constructor(map, group, side) {
    Object.assign(this, { map, group, side });
    this.cells = new CellCanvas(map, L.DomUtil.create("canvas", "cells", this.createPane("cells", 350)));
    this.towns = L.DomUtil.create("canvas", "marks", this.createPane("towns", 450));
    this.fireRenderer = L.canvas({ pane: "fires" });
    this.createPane("fires", 460);
    this.outlines = L.layerGroup().addTo(map);
    this.fireMarks = L.layerGroup().addTo(map);
    this.bases = L.layerGroup().addTo(map);
    this.spot = L.layerGroup().addTo(map);
    this.stations = L.featureGroup().addTo(map);
    this.tooltip = L.DomUtil.create("div", "hover", map.getContainer());
    this.tiles = L.tileLayer(BASE_MAP, { attribution: BASE_MAP_CREDIT, maxNativeZoom: 19 });
    map.attributionControl.setPrefix(false).setPosition("topright");
    L.control.scale({ position: "topright", metric: !reader.hasMiles, imperial: reader.hasMiles, maxWidth: 80 }).addTo(map);
    const [zoomIn, zoomOut] = map.zoomControl.getContainer().children;
    nameControl(zoomIn, tr("Zoom in"));
    nameControl(zoomOut, tr("Zoom out"));
    this.addWholeRegionButton();
    document.documentElement.lang = reader.language;

    map.on("moveend", () => this.moved());
    map.on("mousemove", (event) => this.hover(event.containerPoint));
    map.on("mouseout movestart", () => this.hover(null));
    map.on("click", (event) => this.click(event.containerPoint));
    // The wheel scrolls the page until the map is clicked.
    map.on("focus", () => map.scrollWheelZoom.enable()).on("blur", () => map.scrollWheelZoom.disable());
    // Leaflet's own focusing would scroll a half-hidden map into view, from under the click.
    const container = map.getContainer();
    const focusUnlessSearching = ({ target }) => target.closest(".search") || container.focus({ preventScroll: true });
    container.addEventListener("pointerdown", focusUnlessSearching, { capture: true });
    new ResizeObserver(() => (this.scene ? this.follow() : this.update())).observe(container);
    this.followKeys(container);

    const listening = new AbortController();
    window.addEventListener("pagehide", () => listening.abort());
    group.addEventListener("change", () => this.update(), { signal: listening.signal });
    group.addEventListener("view", () => group.mover !== this && this.follow(), { signal: listening.signal });
    // The button that closed a cell's panel went with it, and took the focus along.
    const takeFocus = () => window.parent.document.activeElement.matches("body, .st-key-side_panel button") && container.focus();
    if (side === "left") group.addEventListener("unselect", takeFocus, { signal: listening.signal });
    this.update();
  }

  addWholeRegionButton() {
    const button = L.DomUtil.create("a", "whole-region", this.map.zoomControl.getContainer());
    Object.assign(button, { href: "#", role: "button", textContent: "⌂" });
    nameControl(button, tr("Show the whole region"));
    L.DomEvent.disableClickPropagation(button).on(button, "click", (event) => {
      L.DomEvent.preventDefault(event);
      this.group.look(null, null);
    });
  }

  // For the keyboard, a cross in the middle stands in for the pointer.
  followKeys(container) {
    const { map } = this;
    const middle = () => map.getSize().divideBy(2);
    const aim = (keyed) => {
      container.classList.toggle("keyed", keyed);
      this.hover(keyed ? middle() : null);
    };
    container.setAttribute("aria-label", tr("Map. The arrow keys move it, and Enter chooses the place in the middle."));
    container.addEventListener("keyup", ({ target }) => target === container && aim(true));
    container.addEventListener("keydown", ({ target, key }) => target === container && key === "Enter" && this.click(middle()));
    for (const name of ["pointerdown", "blur"]) container.addEventListener(name, () => aim(false));
    map.on("moveend", () => container.classList.contains("keyed") && aim(true));
  }

  createPane(name, zIndex) {
    const pane = this.map.createPane(name);
    Object.assign(pane.style, { zIndex, pointerEvents: "none" });
    return pane;
  }

  update() {
    const { map, group } = this;
    const { scene, view, [this.side]: values } = group.channels;
    // Messages arrive one by one: keep the last picture until they agree.
    if (!scene || !view || values?.scene !== scene.id) return;
    if (!this.scene && !this.hasRoom()) return;
    if (view.lastDay > view.firstDay && !this.slider) this.slider = new DaySlider(group).addTo(map);
    if (scene.id !== this.scene?.id) this.setScene(scene);
    if (view.baseMap !== map.hasLayer(this.tiles)) view.baseMap ? this.tiles.addTo(map) : this.tiles.remove();
    this.cells.canvas.style.opacity = view.baseMap ? 0.7 : 1;
    if (view !== this.view) this.drawBases(view.bases);
    if (view !== this.view) this.drawStations(view.stations);
    const hasNewSpot = group.spot !== this.spotWords;
    const hasSwitchedBaseMap = view.baseMap !== this.view?.baseMap;
    this.view = view;
    if (hasNewSpot) this.drawSpot();
    if (hasNewSpot || hasSwitchedBaseMap) this.background?.draw();

    if (values.windows && this.cells.setWindows(values.windows)) this.cells.locate();
    if (values.windows) group.see(this.cells.seen);
    const start = (group.day - values.firstDay) * this.cells.count;
    if (start < 0 || start >= values.body.length) return;
    if (values !== this.values) {
      this.values = values;
      this.cells.setColours(values.colours);
      this.firesByDay = Map.groupBy(values.fires, ([day]) => day);
    }
    this.codes = values.body.subarray(start, start + this.cells.count);
    this.paint();
    this.drawFires();
    this.slider?.show(this.firesByDay);
    this.hover(this.pointer);
    Object.assign(map.getContainer().dataset, { day: group.day, shows: values.title, step: values.windows?.[0].step ?? 1 });
    this.awaitBackground();
  }

  // It is read only once the cells are on the screen.
  awaitBackground() {
    const { scene } = this;
    const message = this.group.channels.background;
    if (message?.scene !== scene.id || this.backgroundScene === scene) return;
    this.backgroundScene = scene;
    requestAnimationFrame(() => setTimeout(() => scene === this.scene && this.setBackground(new Background(this, message))));
  }

  setBackground(background) {
    this.background = this.cells.background = background;
    if (this.side === "left") this.search = new Search(this);
    this.drawSpot();
    this.drawOutlines();
    this.redraw();
    this.map.getContainer().dataset.background = "drawn";
  }

  // The cells, or their pixels if the viewer has zoomed in and Python has sent those in view.
  paint() {
    const { cells, group, side } = this;
    const isClose = this.isClose();
    if (group.channels.view?.pixelsASide && side === "left") group.see(isClose ? cells.seen : null);
    const message = group.channels[`${side}-sharp`];
    const isCurrent = isClose && message?.scene === this.scene.id;
    if (isCurrent && message !== this.pixels?.message) this.pixels = new SharpCanvas(cells, message);
    this.isSharp = isCurrent && this.pixels.covers(group.day);
    if (this.isSharp) this.pixels.show(group.day, group.cell);
    else cells.paint(this.codes, group.cell);
    // The page shows the legend that goes with it.
    window.frameElement?.closest(`.st-key-pane_${side}`)?.toggleAttribute("data-sharp", this.isSharp);
  }

  isClose() {
    const { map, group, cells, scene } = this;
    const pixelsASide = group.channels.view?.pixelsASide;
    if (!pixelsASide || !group.view) return false;
    const pixelWidth = cells.seen.at(-1) / cells.ratio / pixelsASide;
    const isZoomedIn = map.getZoom() > map.getBoundsZoom(scene.grid.view) + ZOOMED_IN;
    // In a small region the pixels are large from the start.
    return pixelWidth > (isZoomedIn ? SHARP_FROM : 2 * SHARP_FROM);
  }

  setScene(scene) {
    this.scene = scene;
    this.codes = this.pixels = null;
    this.background?.remove();
    this.search?.element.remove();
    this.background = this.cells.background = this.search = null;
    this.cells.setGrid(scene.grid);
    this.drawOutlines();
    this.follow();
  }

  drawOutlines() {
    const { scene } = this;
    this.outlines.clearLayers();
    for (const [name, style] of Object.entries(OUTLINES)) {
      const endsAtCoast = name === "zones" || name === "boundary"; // as the background draws them
      if (endsAtCoast && this.background?.shapes) continue;
      const water = name === "lakes" && this.background?.shapes ? { fillColor: SEA, fillOpacity: 1 } : {};
      const shape = name === "rivers" || name === "roads" ? L.polyline : L.polygon;
      if (scene[name].length) shape(scene[name], { ...style, ...water, interactive: false }).addTo(this.outlines);
    }
  }

  // A frame that is remade for another reader has no size at first, and no view can be fitted to that.
  hasRoom() {
    const { clientWidth, clientHeight } = this.map.getContainer();
    return Math.min(clientWidth, clientHeight) >= SMALLEST_MAP;
  }

  // Take the view that a viewer chose in any map of the group, or else show the whole region.
  follow() {
    const { map, group, scene } = this;
    if (!scene || !this.hasRoom()) return;
    this.following = true;
    map.invalidateSize({ pan: false });
    const whole = L.latLngBounds(scene.grid.view);
    if (this.stations.getLayers().length) whole.extend(this.stations.getBounds().pad(0.03));
    if (group.view) map.setView(group.view.centre, group.view.zoom, { animate: false });
    else map.fitBounds(whole, { paddingTopLeft: [8, 8], paddingBottomRight: [8, this.slider ? 60 : 8], animate: false });
    this.following = false;
    this.redraw();
  }

  moved() {
    const { map, group, scene } = this;
    if (!scene || this.following) return;
    const { lat, lng } = map.getCenter();
    group.look(`${lat.toFixed(5)},${lng.toFixed(5)},${map.getZoom().toFixed(2)}`, this);
    this.redraw();
  }

  redraw() {
    this.cells.locate();
    if (this.cells.windows) this.group.see(this.cells.seen);
    if (this.background) this.background.draw();
    else this.drawTowns();
    if (this.codes) this.paint();
  }

  // For results with no background.
  drawTowns() {
    const { map } = this;
    const context = fitCanvas(this.towns, this.cells);
    Object.assign(context, { font: "600 11px sans-serif", strokeStyle: "#fffd", fillStyle: "#22262b", lineJoin: "round", lineWidth: 3 });
    const taken = [];
    for (const [lat, lon, name] of this.scene.towns) {
      const { x, y } = map.latLngToContainerPoint([lat, lon]);
      const { width } = context.measureText(name);
      const left = x + 8 + width > map.getSize().x ? x - 6 - width : x + 6;
      const box = L.bounds([left - 16, y - 14], [left + width + 12, y + 12]);
      if (taken.some((other) => other.intersects(box))) continue; // zooming in makes room for it
      taken.push(box);
      context.strokeRect(x - 2, y - 2, 4, 4);
      context.fillRect(x - 2, y - 2, 4, 4);
      context.strokeText(name, left, y + 4);
      context.fillText(name, left, y + 4);
    }
  }

  drawBases(bases) {
    this.bases.clearLayers();
    if (!bases) return;
    L.polyline(bases.lines, { color: "#10357f", weight: 2, dashArray: "7 5", interactive: false }).addTo(this.bases);
    bases.places.forEach((place, at) => {
      const icon = L.divIcon({ className: "base", iconSize: [20, 20], iconAnchor: [16, 16], html: textElement("b", bases.counts[at]) });
      const marker = L.marker(place, { icon, keyboard: false }).addTo(this.bases);
      marker.bindTooltip(textElement("span", bases.names[at]), { direction: "top", offset: [0, -8] });
    });
  }

  drawSpot() {
    const { ringed, spot } = this.group;
    this.spotWords = spot;
    this.search?.show(ringed);
    this.spot.clearLayers();
    if (!ringed) return;
    const { place } = ringed;
    const ring = { radius: RING_RADIUS, fill: false, interactive: false, renderer: this.fireRenderer };
    L.circleMarker(place, { ...ring, color: "#fff", weight: 5 }).addTo(this.spot);
    L.circleMarker(place, { ...ring, color: "#111", weight: 2 }).addTo(this.spot);
  }

  drawStations(stations) {
    if (!stations) return;
    this.stations.clearLayers();
    const middle = L.latLngBounds(this.scene.grid.view).getCenter().lng;
    for (const { place: [lat, lon], name, look, words } of stations) {
      const icon = L.divIcon({ className: `station ${look}`, iconSize: [14, 14] });
      const tip = document.createElement("div");
      tip.append(textElement("b", name), textElement("div", words));
      // The region's longitudes may run on past 180.
      const place = [lat, lon + 360 * Math.round((middle - lon) / 360)];
      L.marker(place, { icon, keyboard: false, zIndexOffset: look === "closed" ? -1000 : 0 })
        .bindTooltip(tip, { direction: "auto" })
        .on("mouseover mousemove", (event) => (L.DomEvent.stop(event), this.hover(null)))
        .addTo(this.stations);
    }
    this.follow();
  }

  drawFires() {
    const fires = this.firesByDay.get(this.group.day) ?? [];
    if (fires === this.fires) return;
    this.fires = fires;
    this.fireMarks.clearLayers();
    const style = { radius: 4.5, color: "#fff", weight: 1.5, fillColor: "#10357f", fillOpacity: 1, interactive: false };
    for (const [, lat, lon] of fires) L.circleMarker([lat, lon], { ...style, renderer: this.fireRenderer }).addTo(this.fireMarks);
  }

  cellAt(point) {
    const cell = this.codes ? this.cells.cellAt(point) : -1;
    return this.cells.windows && this.codes?.[cell] === OUTSIDE ? -1 : cell;
  }

  hover(point) {
    const { map, scene, values, tooltip } = this;
    this.pointer = point;
    const cell = point ? this.cellAt(point) : -1;
    tooltip.style.display = cell < 0 ? "none" : "block";
    if (cell < 0) return;
    const near = this.fires.filter(([, lat, lon]) => map.latLngToContainerPoint([lat, lon]).distanceTo(point) < 8);
    const ofCell = values.labels[this.codes[cell]] ?? tr("No data");
    const ofPixel = this.isSharp ? this.pixels.labelAt(point) : undefined;
    const titles = ofPixel ? [this.pixels.message.title, tr("The whole cell ({value})", { value: ofCell })] : [values.title];
    const lines = [...titles, ...near.slice(0, 4).map((fire) => fire[3])];
    if (near.length > 4) lines.push(tr("and {number} more fires", { number: near.length - 4 }));
    if (scene.zoneOfCell) lines.push(tr("{zone} · cell {cell}", { zone: scene.zoneNames[scene.zoneOfCell[cell]], cell }));
    const value = textElement("b", ofPixel ?? ofCell);
    tooltip.replaceChildren(value, ...lines.map((line) => textElement("div", line)));
    const size = map.getSize();
    tooltip.style.left = `${Math.max(0, Math.min(point.x + 14, size.x - tooltip.offsetWidth - 4))}px`;
    tooltip.style.top = `${point.y > size.y / 2 ? point.y - tooltip.offsetHeight - 12 : point.y + 16}px`;
  }

  click(point) {
    const cell = this.cellAt(point);
    if (cell < 0) return;
    if (this.group.channels.view?.selectable) this.group.select(this.cells.nameOf(cell));
    this.hover(point); // a touch screen has no other way to read a value
  }
}

function attachPane(map, name, side) {
  const attach = () => {
    const group = window.parent.firemapHub?.[name];
    if (group) window.pane = new Pane(map, group, side);
    else window.parent.addEventListener("firemap-group", attach, { once: true });
  };
  attach();
}
