// Paints a grid of any size in constant time: each pixel knows its cell, and each cell its colour.
const [OUTSIDE, NO_DATA] = [254, 255];
const [FILL, EDGE, STRIPE, SHADES] = [0, 1, 2, 3];

function pixelColour(hex, lighten = 0) {
  const channel = (at) => Math.round(parseInt(hex.slice(at, at + 2), 16) * (1 - lighten) + 255 * lighten);
  return new Uint32Array(Uint8Array.of(channel(1), channel(3), channel(5), 255).buffer)[0];
}

class CellCanvas {
  constructor(map, canvas) {
    Object.assign(this, { map, canvas, hasEdges: true });
  }

  setGrid(grid) {
    this.grid = grid;
    this.mesh = new Float32Array(Uint8Array.from(atob(grid.mesh), (letter) => letter.charCodeAt(0)).buffer);
    this.windows = this.index = null;
    if (!grid.runs) return;
    this.numbers = new Int32Array(grid.rows * grid.columns).fill(-1);
    let count = 0;
    for (let run = 0; run < grid.runs.length; run += 2) {
      for (let at = grid.runs[run]; at < grid.runs[run + 1]; at++) this.numbers[at] = count++;
    }
    this.setCount(count);
  }

  setCount(count) {
    this.count = count;
    this.shades = new Uint32Array((count + 1) * SHADES); // the first stay clear, for no cell
  }

  // A fine grid comes as windows of every so many pixels, one after another, the finest first.
  setWindows(windows) {
    if (JSON.stringify(windows) === this.layout && this.windows) return false;
    this.layout = JSON.stringify(windows);
    let first = 0;
    this.windows = windows.map((window) => ({ ...window, first: (first += window.rows * window.columns) - window.rows * window.columns }));
    this.setCount(first);
    return true;
  }

  // The place among the values of a square of the grid, or -1.
  numberAt(row, column) {
    if (!this.windows) return this.numbers?.[row * this.grid.columns + column] ?? -1;
    for (const window of this.windows) {
      const down = ((row / window.step) | 0) - window.row;
      const across = ((column / window.step) | 0) - window.column;
      if (down >= 0 && down < window.rows && across >= 0 && across < window.columns) return window.first + down * window.columns + across;
    }
    return -1;
  }

  // Python knows a cell by its place among the values, but a pixel by its place in the whole grid.
  nameOf(number) {
    const window = this.windows?.findLast(({ first }) => first <= number);
    if (!window) return number;
    const [down, across] = [Math.floor((number - window.first) / window.columns), (number - window.first) % window.columns];
    return ((window.row + down) * this.grid.columns + window.column + across) * window.step;
  }

  numberOf(name) {
    const { columns } = this.grid;
    return this.windows && name !== null ? this.numberAt(Math.floor(name / columns), name % columns) : name;
  }

  // The name of the cell or pixel at a position, or -1.
  nameAt(lat, lon) {
    const { meshSize, meshBounds, rows, columns } = this.grid;
    const [[south, west], [north, east]] = meshBounds;
    const u = ((lon - west) / (east - west)) * (meshSize - 1);
    const v = ((mercatorY(north) - mercatorY(lat)) / (mercatorY(north) - mercatorY(south))) * (meshSize - 1);
    if (!(u >= 0 && u < meshSize - 1 && v >= 0 && v < meshSize - 1)) return -1;
    const between = (start, end, part) => start + (end - start) * part;
    const [column, row] = [0, 1].map((axis) => {
      const along = (first) => between(this.mesh[2 * first + axis], this.mesh[2 * first + 2 + axis], u % 1);
      const upperLeft = Math.floor(v) * meshSize + Math.floor(u);
      return Math.floor(between(along(upperLeft), along(upperLeft + meshSize), v % 1));
    });
    if (column < 0 || column >= columns || row < 0 || row >= rows) return -1;
    return this.windows ? row * columns + column : this.numberAt(row, column);
  }

  // After a pan or zoom: find the cell under every pixel, by interpolating the mesh.
  locate() {
    const { map, mesh } = this;
    const { meshSize, meshBounds, rows, columns } = this.grid;
    const ratio = (this.ratio = Math.min(window.devicePixelRatio, 2));
    const size = map.getSize();
    const [width, height] = [size.x, size.y].map((length) => Math.max(1, Math.round(length * ratio)));
    Object.assign(this.canvas, { width, height });
    Object.assign(this.canvas.style, { width: `${size.x}px`, height: `${size.y}px` });
    L.DomUtil.setPosition(this.canvas, map.containerPointToLayerPoint([0, 0]));
    this.image = new ImageData(width, height);
    const index = (this.index = new Int32Array(width * height));
    this.outlined = undefined;

    const bounds = L.latLngBounds(meshBounds);
    const origin = map.getPixelBounds().min;
    const [start, end] = [bounds.getNorthWest(), bounds.getSouthEast()].map((corner) =>
      map.project(corner).subtract(origin).multiplyBy(ratio),
    );
    const last = meshSize - 1;
    const [across, down] = [last / (end.x - start.x), last / (end.y - start.y)];
    const edges = this.hasEdges && (end.x - start.x) / columns > 9 * ratio;
    const line = new Float64Array(2 * meshSize);
    const above = new Int32Array(width);
    let [top, bottom, west, east] = [rows, 0, columns, 0];
    for (let y = 0; y < height; y++) {
      const v = (y + 0.5 - start.y) * down;
      if (v < 0 || v >= last) continue;
      const [upper, part] = [2 * meshSize * Math.floor(v), v % 1];
      for (let at = 0; at < line.length; at++) {
        line[at] = mesh[upper + at] * (1 - part) + mesh[upper + line.length + at] * part;
      }
      let before = -1;
      for (let x = 0; x < width; x++) {
        const u = (x + 0.5 - start.x) * across;
        if (u < 0 || u >= last) continue;
        const left = u | 0;
        const column = line[2 * left] + (line[2 * left + 2] - line[2 * left]) * (u - left);
        const row = line[2 * left + 1] + (line[2 * left + 3] - line[2 * left + 1]) * (u - left);
        const inside = column >= 0 && column < columns && row >= 0 && row < rows;
        const cell = inside ? this.numberAt(row | 0, column | 0) : -1;
        if (inside) {
          if (row < top) top = row;
          if (row > bottom) bottom = row;
          if (column < west) west = column;
          if (column > east) east = column;
        }
        const edge = edges && (cell !== before || cell !== above[x]);
        index[y * width + x] = (cell + 1) * SHADES + (edge ? EDGE : (x + y) % 7 < 2 ? STRIPE : FILL);
        before = above[x] = cell;
      }
    }
    this.background?.cut(index);
    this.seen = [...[top, bottom + 1, west, east + 1].map(Math.floor), Number(((end.x - start.x) / columns).toPrecision(3))];
  }

  cellAt(point) {
    const { width, height } = this.canvas;
    const [x, y] = [Math.floor(point.x * this.ratio), Math.floor(point.y * this.ratio)];
    const inside = this.index && x >= 0 && x < width && y >= 0 && y < height;
    return inside ? Math.floor(this.index[y * width + x] / SHADES) - 1 : -1;
  }

  setColours(colours) {
    this.palette = new Uint32Array(256 * SHADES);
    const shades = (fill, stripe) => [pixelColour(fill), pixelColour(fill, 0.3), pixelColour(stripe)];
    colours.forEach((hex, code) => this.palette.set(shades(hex, hex), code * SHADES));
    this.palette.set(shades("#dfe1e4", "#9aa0a8"), NO_DATA * SHADES);
    if (this.windows) this.palette.fill(0, OUTSIDE * SHADES, (OUTSIDE + 1) * SHADES);
  }

  paint(codes, selected) {
    const { index, shades, palette } = this;
    for (let cell = 0; cell < this.count; cell++) {
      for (let shade = 0; shade < SHADES; shade++) {
        shades[(cell + 1) * SHADES + shade] = palette[codes[cell] * SHADES + shade];
      }
    }
    const pixels = new Uint32Array(this.image.data.buffer);
    for (let at = 0; at < index.length; at++) pixels[at] = shades[index[at]];
    if (selected !== this.outlined) this.outline(selected);
    for (const [at, colour] of this.ring) pixels[at] = colour;
    this.canvas.getContext("2d").putImageData(this.image, 0, 0);
  }

  // A black ring just outside the cell and a white one beyond it, which shows on any colour.
  outline(selected) {
    this.outlined = selected;
    this.ring = new Map();
    const cell = this.numberOf(selected);
    if (cell === null || cell < 0) return;
    const { index } = this;
    const { width } = this.canvas;
    const first = (cell + 1) * SHADES;
    const within = (at) => index[at] >= first && index[at] < first + SHADES;
    const border = [];
    for (let at = 0; at < index.length; at++) {
      if (within(at) && !(within(at - 1) && within(at + 1) && within(at - width) && within(at + width))) border.push(at);
    }
    for (const [reach, hex] of [[3, "#ffffff"], [2, "#111111"]]) {
      const [steps, colour] = [Math.round(reach * this.ratio), pixelColour(hex)];
      for (const at of border) {
        for (let dy = -steps; dy <= steps; dy++) {
          for (let dx = -steps; dx <= steps; dx++) {
            const [x, near] = [(at % width) + dx, at + dy * width + dx];
            if (x >= 0 && x < width && !within(near)) this.ring.set(near, colour);
          }
        }
      }
    }
  }
}
