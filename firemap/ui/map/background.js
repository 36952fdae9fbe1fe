// What lies under and around the data: sea, land, water and borders. It is drawn when the view changes, never for a new day.
// firemap/sources/background stores it. The printed sheet has the same colours.
const [SEA, LAND] = ["#cfe2ee", "#e9e8e4"];
const FADE = 60; // pixels, at the edge of what is stored
const STROKES = {
  coast: { strokeStyle: "#8fb0c6", lineWidth: 0.7 },
  rivers: { strokeStyle: "#5b97c4aa", lineWidth: 0.8 },
  lakes: { strokeStyle: "#7fa8c6", lineWidth: 0.5 },
  stateBorders: { strokeStyle: "#b5b0b4", lineWidth: 0.8 },
  borders: { strokeStyle: "#8d838f", lineWidth: 1.2 },
  zones: { strokeStyle: "#4a4f57", lineWidth: 0.8 },
  region: { strokeStyle: "#3a4048", lineWidth: 0.9 },
};
const HALF_OPAQUE = 128;

// From a stored path, whose points are each the change from the one before.
function readPath(changes) {
  const points = Int32Array.from(changes);
  let [west, south] = points;
  let [east, north] = points;
  for (let at = 2; at < points.length; at += 2) {
    const x = (points[at] += points[at - 2]);
    const y = (points[at + 1] += points[at - 1]);
    west = Math.min(west, x);
    east = Math.max(east, x);
    south = Math.min(south, y);
    north = Math.max(north, y);
  }
  return { points, west, south, east, north };
}

// Where stored positions lie on the screen, in one view of a map.
class Screen {
  constructor(map, step) {
    this.size = map.getSize();
    this.origin = map.project([0, 0]).subtract(map.getPixelBounds().min);
    this.pixelsADegree = map.options.crs.scale(map.getZoom()) / 360;
    this.pixelsAStep = this.pixelsADegree * step;
  }

  x(steps) {
    return this.origin.x + steps * this.pixelsAStep;
  }

  y(steps) {
    return this.origin.y - steps * this.pixelsAStep;
  }

  // Of the paths in view, without the points that are under a pixel apart.
  trace(paths) {
    const traced = new Path2D();
    for (const { points, west, south, east, north } of paths) {
      if (this.x(east) < 0 || this.x(west) > this.size.x || this.y(south) < 0 || this.y(north) > this.size.y) continue;
      let [lastX, lastY] = [this.x(points[0]), this.y(points[1])];
      traced.moveTo(lastX, lastY);
      for (let at = 2; at < points.length; at += 2) {
        const x = this.x(points[at]);
        const y = this.y(points[at + 1]);
        if (Math.abs(x - lastX) + Math.abs(y - lastY) < 1 && at < points.length - 2) continue;
        traced.lineTo((lastX = x), (lastY = y));
      }
    }
    return traced;
  }
}

// Empties a canvas, lays it over that of the cells, and returns a context that draws in the screen's pixels.
function fitCanvas(canvas, cells, options) {
  Object.assign(canvas, { width: cells.canvas.width, height: cells.canvas.height });
  canvas.style.cssText = cells.canvas.style.cssText + "opacity:1";
  const context = canvas.getContext("2d", options);
  context.scale(cells.ratio, cells.ratio);
  return Object.assign(context, { lineJoin: "round" });
}

class Background {
  constructor(pane, message) {
    const [drawing, towns] = new TextDecoder().decode(message.body).split("\n").map((line) => JSON.parse(line));
    const { step, frame, shapes, names, credits } = drawing;
    Object.assign(this, { pane, step, frame });
    this.towns = towns.map(([lat, lon, name, population, state, isInside]) => ({ lat, lon, name, population, state, isInside, y: mercatorY(lat) }));
    this.labels = new Labels(this.towns, names);
    this.shapes = shapes && Object.fromEntries(Object.entries(shapes).map(([name, paths]) => [name, paths.map(readPath)]));
    if (!shapes) return;
    this.ground = L.DomUtil.create("canvas", "ground", pane.map.getPane("ground") ?? pane.createPane("ground", 150));
    this.stencil = document.createElement("canvas");
    this.credit = Object.assign(textElement("div", credits.map((credit) => tr(credit)).join(" ")), { className: "leaflet-control map-credit" });
    pane.map.getContainer().querySelector(".leaflet-bottom.leaflet-left").append(this.credit);
  }

  remove() {
    this.ground?.remove();
    this.credit?.remove();
  }

  holds(lat, lon) {
    const [west, south, east, north] = this.frame.map((steps) => steps * this.step);
    return lon >= west && lon <= east && mercatorY(lat) >= south && mercatorY(lat) <= north;
  }

  // Takes the cell from each pixel of `index` that is at sea or beyond the boundary.
  cut(index) {
    if (!this.shapes) return;
    const { map, cells } = this.pane;
    const context = fitCanvas(this.stencil, cells, { willReadFrequently: true });
    context.fill(new Screen(map, this.step).trace(this.shapes.region), "evenodd");
    const { data } = context.getImageData(0, 0, this.stencil.width, this.stencil.height);
    for (let at = 0; at < index.length; at++) if (data[4 * at + 3] < HALF_OPAQUE) index[at] = 0;
  }

  draw() {
    const { map, cells, towns, view } = this.pane;
    const screen = new Screen(map, this.step);
    const above = fitCanvas(towns, cells);
    if (this.shapes) {
      const below = fitCanvas(this.ground, cells);
      // OpenStreetMap's tiles have their own ground.
      if (!view?.baseMap) this.drawGround(screen, below, above);
      for (const name of ["zones", "region"]) Object.assign(above, STROKES[name]).stroke(screen.trace(this.shapes[name]));
    }
    const { ringed } = this.pane.group;
    const covered = coveredBoxes(map.getContainer());
    if (ringed) {
      const { x, y } = map.latLngToContainerPoint(ringed.place);
      covered.push({ ...boxAround(x, y, 2 * RING_RADIUS, 2 * RING_RADIUS), isMarker: true });
    }
    const written = this.labels.draw(above, screen, covered, ringed);
    // The canvas says nothing to a screen reader.
    Object.assign(towns, { role: "img", ariaLabel: `Named on the map: ${written.join("; ")}` });
  }

  drawGround(screen, below, above) {
    const { shapes } = this;
    const land = screen.trace(shapes.land);
    Object.assign(below, { fillStyle: SEA }).fillRect(0, 0, screen.size.x, screen.size.y);
    Object.assign(below, { fillStyle: LAND }).fill(land, "evenodd");
    Object.assign(below, STROKES.coast).stroke(land);
    Object.assign(below, STROKES.stateBorders).stroke(screen.trace(shapes.stateBorders));
    this.fadeEdges(screen, below);

    const lakes = screen.trace(shapes.lakes);
    Object.assign(above, STROKES.rivers).stroke(screen.trace(shapes.rivers));
    Object.assign(above, { fillStyle: SEA }).fill(lakes, "evenodd");
    Object.assign(above, STROKES.lakes).stroke(lakes);
    Object.assign(above, STROKES.borders).stroke(screen.trace(shapes.borders));
    this.fadeEdges(screen, above);
  }

  // Beyond what is stored there is neither sea nor land.
  fadeEdges(screen, context) {
    const [west, south, east, north] = this.frame;
    const [left, bottom, right, top] = [screen.x(west), screen.y(south), screen.x(east), screen.y(north)];
    const fade = Math.min(FADE, (bottom - top) / 8);
    const fromEachEdge = [[left, 0, left + fade, 0], [right, 0, right - fade, 0], [0, top, 0, top + fade], [0, bottom, 0, bottom - fade]];
    context.save();
    context.globalCompositeOperation = "destination-out";
    for (const line of fromEachEdge) {
      context.fillStyle = context.createLinearGradient(...line);
      context.fillStyle.addColorStop(0.1, "#000");
      context.fillStyle.addColorStop(1, "#0000");
      context.fillRect(0, 0, screen.size.x, screen.size.y);
    }
    context.restore();
  }
}

// Those of the map's controls and markers, under which no name is written.
function coveredBoxes(container) {
  const corner = container.getBoundingClientRect();
  return [...container.querySelectorAll(".leaflet-control, .leaflet-marker-icon, .search input")].map((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const isMarker = element.matches(".leaflet-marker-icon");
    return { left: left - corner.left, top: top - corner.top, right: right - corner.left, bottom: bottom - corner.top, isMarker };
  });
}
