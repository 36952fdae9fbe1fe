// A zoomed-in view of the daily map: each cell's chance, spread over its pixels. Python sends what was known at the
// season's start, and the season's fires. The sums are those of firemap/analyses/fine_map/models/history.py.
const DROPPED_BITS = 15; // of each float32 in the message
const KERNEL_REACH = 4; // standard deviations

// A Gaussian kernel along one axis of a window that is `length` pixels long.
function bell(position, spread, length) {
  const first = Math.max(0, Math.floor(position - KERNEL_REACH * spread));
  const end = Math.min(length, Math.ceil(position + KERNEL_REACH * spread));
  const height = (at) => Math.exp(-0.5 * ((first + at + 0.5 - position) / spread) ** 2) / (spread * Math.sqrt(2 * Math.PI));
  return { first, heights: Float32Array.from({ length: Math.max(0, end - first) }, (_, at) => height(at)) };
}

function addKernel(image, columns, { down, across }, strength) {
  for (let row = 0; row < down.heights.length; row++) {
    const start = (down.first + row) * columns + across.first;
    const height = strength * down.heights[row];
    for (let column = 0; column < across.heights.length; column++) image[start + column] += height * across.heights[column];
  }
}

// The chances in one window of pixels, on any day of a season.
class PixelChances {
  constructor(message) {
    const { body, days, side, window, parts, scales, halfLives } = message;
    Object.assign(this, { message, count: window.rows * window.columns });
    this.squares = this.count / side ** 2;
    this.squareOf = new Int32Array(this.count);
    for (let at = 0; at < this.count; at++) {
      this.squareOf[at] = Math.floor(at / window.columns / side) * (window.columns / side) + Math.floor((at % window.columns) / side);
    }

    const bits = new Uint32Array(body.length / 2);
    for (let at = 0; at < bits.length; at++) bits[at] = (body[2 * at] | (body[2 * at + 1] << 8)) << DROPPED_BITS;
    const numbers = new Float32Array(bits.buffer);
    let taken = 0;
    const take = (length) => numbers.subarray(taken, (taken += length));
    const withKernels = ([day, row, column, blur, credence]) => {
      const spreads = scales.map((scale) => Math.hypot(scale, blur));
      const kernels = spreads.map((spread) => ({ down: bell(row, spread, window.rows), across: bell(column, spread, window.columns) }));
      return { day, credence, kernels };
    };
    this.parts = parts.map((history) => ({
      cellChances: take(days * this.squares),
      ground: take(this.count),
      history: history && { ...history, earlier: halfLives.map(() => take(this.count)), fires: history.fires.map(withKernels) },
    }));
  }

  // Each pixel's weight in its cell. `day` counts from the season's start.
  weights({ ground, history }, day) {
    if (!history) return ground;
    const { halfLives, window } = this.message;
    const fading = (age) => halfLives.map((halfLife) => 2 ** (-age / halfLife));
    const weights = new Float32Array(this.count).fill(1);
    fading(day).forEach((left, life) => {
      const earlier = history.earlier[life];
      for (let at = 0; at < weights.length; at++) weights[at] += left * earlier[at];
    });
    for (const fire of history.fires) {
      if (fire.day >= day) continue;
      const left = fading(day - fire.day);
      fire.kernels.forEach((kernel, scale) => {
        const strength = left.reduce((sum, share, life) => sum + share * history.weights[life][scale], 0);
        addKernel(weights, window.columns, kernel, fire.credence * strength);
      });
    }
    for (let at = 0; at < weights.length; at++) weights[at] = ground[at] && ground[at] * Math.exp(history.power * Math.log(weights[at]));
    return weights;
  }

  onDay(day) {
    const { squareOf, squares } = this;
    const chances = new Float32Array(this.count);
    for (const part of this.parts) {
      const weights = this.weights(part, day);
      const totals = new Float64Array(squares);
      for (let at = 0; at < weights.length; at++) totals[squareOf[at]] += weights[at];
      const chanceAWeight = totals.map((total, square) => part.cellChances[day * squares + square] / total);
      for (let at = 0; at < weights.length; at++) chances[at] += weights[at] * chanceAWeight[squareOf[at]];
    }
    return chances;
  }

  // As Python's scales would encode them.
  codes(day) {
    const { edges } = this.message;
    const [{ ground }] = this.parts;
    const chances = this.onDay(day);
    const codes = new Uint8Array(this.count);
    for (let at = 0; at < codes.length; at++) {
      let low = 0;
      let high = edges.length;
      while (low < high) {
        const middle = (low + high) >> 1;
        if (edges[middle] <= chances[at]) low = middle + 1;
        else high = middle;
      }
      codes[at] = !ground[at] ? OUTSIDE : Number.isNaN(chances[at]) ? NO_DATA : low;
    }
    return codes;
  }
}

// Paints the pixels on the canvas of `cells`, in their stead.
class SharpCanvas extends CellCanvas {
  constructor(cells, message) {
    super(cells.map, cells.canvas);
    const { side, window, colours } = message;
    Object.assign(this, { cells, message, chances: new PixelChances(message), hasEdges: false });
    this.grid = { ...cells.grid, rows: cells.grid.rows * side, columns: cells.grid.columns * side };
    this.mesh = cells.mesh.map((squares) => squares * side);
    this.setWindows([{ ...window, step: 1 }]);
    this.setColours(colours);
  }

  // Whether it has every cell in view, on this day.
  covers(day) {
    const { side, window, firstDay, days } = this.message;
    const [top, bottom, west, east] = this.cells.seen.map((squares) => squares * side);
    const hasRows = top >= window.row && bottom <= window.row + window.rows;
    const hasColumns = west >= window.column && east <= window.column + window.columns;
    return hasRows && hasColumns && day >= firstDay && day < firstDay + days;
  }

  show(day, selectedCell) {
    this.background = this.cells.background;
    if (this.cellIndex !== this.cells.index) this.locate();
    this.cellIndex = this.cells.index;
    if (day !== this.day) this.codes = this.chances.codes(day - this.message.firstDay);
    this.day = day;
    this.paint(this.codes, selectedCell);
  }

  outline(selectedCell) {
    this.cells.outline(selectedCell);
    this.outlined = selectedCell;
    this.ring = this.cells.ring;
  }

  // Undefined outside the boundary.
  labelAt(point) {
    const code = this.codes[this.cellAt(point)] ?? OUTSIDE;
    return code === OUTSIDE ? undefined : (this.message.labels[code] ?? "No data");
  }
}
