// Painting the timeline. A view has the times t0 to t1 and the rows r0 to r1, one a thread, in an area of width by height.

const MAX_ARROWS = 2500;
const DETAILED_ROW = 10;  // pixels, from which a row has gaps, epochs and names
const EPOCH_COLOR = '#7d899c', STUCK_COLOR = '#cf3a3a';
const arrowColors = [0, 1, 2, 3].map(kind => rootStyle.getPropertyValue('--arrow' + kind));
const channels = colors.map(hex => [1, 3, 5].map(i => parseInt(hex.substr(i, 2), 16)));
const FADED = [226, 230, 236];

// firstAfter returns the position of the first of some ascending times that is above t.
function firstAfter(times, t) {
  let lo = 0, hi = times.length;
  while (lo < hi) {
    const middle = lo + hi >> 1;
    if (times[middle] > t) hi = middle; else lo = middle + 1;
  }
  return lo;
}

// Strip is one row of pixels. Each gets the colours of all the calls that fall in it, by their shares of its time,
// so a frame costs one pass over the calls in view however many there are.
class Strip {
  constructor(view, pixels) {
    Object.assign(this, {t0: view.t0, scale: pixels / (view.t1 - view.t0), pixels});
    this.sums = new Float32Array(4 * pixels);  // red, green, blue, and their weight
    this.alive = new Float32Array(pixels);
  }

  add(start, end, [red, green, blue], leastWeight) {
    const {sums} = this, from = Math.max((start - this.t0) * this.scale, 0);
    const to = Math.min((end - this.t0) * this.scale, this.pixels);
    for (let x = Math.floor(from); x < to; x++) {
      const weight = Math.max(Math.min(x + 1, to) - Math.max(x, from), leastWeight);
      sums[4 * x] += red * weight;
      sums[4 * x + 1] += green * weight;
      sums[4 * x + 2] += blue * weight;
      sums[4 * x + 3] += weight;
    }
  }

  addRank(rank, view, palette) {
    const {start, end, line, length} = rank.calls, pixel = t => (t - this.t0) * this.scale;
    const last = Math.min(pixel(Math.min(rank.end, view.last)), this.pixels);
    for (let x = Math.max(Math.floor(pixel(rank.start)), 0); x < last; x++) this.alive[x]++;
    for (let i = firstAfter(end, view.t0); i < length && start[i] < view.t1; i++) {
      const {color, leastWeight} = palette[line[i]];
      this.add(start[i], end[i], color, leastWeight);
    }
  }

  // moveTo writes the strip into an image, and empties it. A lone short call still tints its pixel.
  moveTo(image, offset) {
    const {sums, alive} = this, rest = channels[COMPUTING];
    for (let x = 0; x < this.pixels; x++) {
      if (!alive[x]) continue;
      const weight = sums[4 * x + 3], share = weight && clamp(weight / alive[x], 0.25, 1);
      for (let c = 0; c < 3; c++) image[offset + 4 * x + c] = rest[c] * (1 - share) + (weight && sums[4 * x + c] / weight * share);
      image[offset + 4 * x + 3] = 255;
    }
    sums.fill(0);
    alive.fill(0);
  }
}

function paintCalls(g, run, view) {
  const pixels = Math.max(Math.round(view.width * devicePixelRatio), 1);
  const first = Math.floor(view.r0), count = Math.min(Math.ceil(view.r1), run.rows.length) - first;
  const rows = Math.min(count, Math.round(view.height * devicePixelRatio));
  const image = new ImageData(pixels, rows), strip = new Strip(view, pixels);
  const palette = data.lines.map(line => ({
    color: !view.marked || line.place === view.marked ? channels[line.category] : FADED,
    leastWeight: view.marked && line.place === view.marked ? 1 : 0,
  }));
  for (let row = 0, i = 0; row < rows; row++) {
    for (; i < (row + 1) * count / rows; i++) strip.addRank(run.rows[first + i], view, palette);
    strip.moveTo(image.data, 4 * pixels * row);
  }
  const sheet = new OffscreenCanvas(pixels, rows);
  sheet.getContext('2d').putImageData(image, 0, 0);
  g.imageSmoothingEnabled = false;
  g.drawImage(sheet, 0, view.y(first), view.width, count * view.row);
}

function paintDetails(g, rank, top, view) {
  const {calls, epochs} = rank, height = view.row - 5;
  box(g, CARD, 0, top + height, view.width, 5);
  for (let i = firstAfter(calls.end, view.t0); i < calls.length && calls.start[i] < view.t1; i++) {
    const from = Math.max(view.x(calls.start[i]), -1), width = Math.min(view.x(calls.end[i]), view.width) - from;
    if (width < 6) continue;
    box(g, '#ffffff99', from, top, 1, height);
    const {name, place} = data.lines[calls.line[i]];
    const text = height >= 12 && width > 30 && [`${name}  ${place}`, name, name.replace('MPI_', '')].find(t => g.measureText(t).width < width - 8);
    if (text) label(g, text, from + 5, top + height / 2 + 0.5, 'left', !view.marked || place === view.marked ? INK : FAINT);
  }
  for (let i = 0, painted = -1; i < epochs.length && epochs.start[i] < view.t1; i++) {
    const from = Math.max(view.x(epochs.start[i]), painted), to = Math.min(view.x(epochs.end[i]), view.width);
    if (to <= painted) continue;
    box(g, EPOCH_COLOR, from, top + height + 1, Math.max(to - from - 1, 1), 2);
    painted = Math.max(to, from + 1);
  }
}

// paintArrows returns how many arrows are in view, and paints them unless they would hide all else.
function paintArrows(g, arrows, view) {
  const {start, end, from, to, kind} = arrows, shown = [];
  let count = 0;
  for (let i = 0; i < arrows.length; i++) {
    if (end[i] < view.t0 || start[i] > view.t1) continue;
    const inView = from[i] + 1 > view.r0 && from[i] < view.r1 || to[i] + 1 > view.r0 && to[i] < view.r1;
    if (inView && ++count <= MAX_ARROWS) shown.push(i);
  }
  if (count > MAX_ARROWS) return count;
  const middle = rank => view.y(rank + 0.5) - (view.row >= DETAILED_ROW ? 2.5 : 0);
  g.globalAlpha = clamp(12 / Math.sqrt(count), 0.25, 0.8);
  for (const i of shown) {
    const x0 = view.x(start[i]), y0 = middle(from[i]), x1 = view.x(end[i]), y1 = middle(to[i]);
    const angle = Math.atan2(y1 - y0, x1 - x0), head = clamp(view.row / 2, 3, 7);
    g.strokeStyle = g.fillStyle = arrowColors[kind[i]];
    g.beginPath();
    g.moveTo(x0, y0);
    g.lineTo(x1, y1);
    g.stroke();
    g.beginPath();
    g.moveTo(x1, y1);
    for (const side of [-0.4, 0.4]) g.lineTo(x1 - head * Math.cos(angle + side), y1 - head * Math.sin(angle + side));
    g.fill();
  }
  g.globalAlpha = 1;
  return count;
}

// paintPath draws the critical path: along a row while it stays there, and across where a wait takes it to another.
function paintPath(g, path, view) {
  const middle = row => view.y(row + 0.5) - (view.row >= DETAILED_ROW ? 2.5 : 0);
  const first = firstAfter(path.end, view.t0), last = Math.min(firstAfter(path.end, view.t1), path.length - 1);
  if (first > last) return;
  g.beginPath();
  g.moveTo(view.x(path.start[first]), middle(path.row[Math.max(first - 1, 0)]));
  // A long path is thinned out to a few points for each pixel.
  const stride = Math.ceil((last - first + 1) / (4 * view.width));
  for (let i = first; i <= last; i += stride) g.lineTo(view.x(path.end[i]), middle(path.row[i]));
  Object.assign(g, {strokeStyle: CRITICAL, lineWidth: last - first > view.width / 4 ? 1 : 3, lineJoin: 'round'});
  g.stroke();
}

function paintRows(g, run, view) {
  paintCalls(g, run, view);
  for (let r = Math.floor(view.r0); r < Math.min(view.r1, run.rows.length); r++) {
    const rank = run.rows[r], detailed = view.row >= DETAILED_ROW;
    if (detailed) paintDetails(g, rank, view.y(r), view);
    if (rank.stuck) box(g, STUCK_COLOR, view.x(rank.end) - 4, view.y(r), 4, view.row - (detailed ? 5 : 0));
  }
}

function paintAxes(g, view) {
  const step = roundStep((view.t1 - view.t0) * 120 / view.width);
  const unit = clamp(Math.floor(Math.log10(view.t1) / 3), 0, 3);
  for (let t = Math.ceil(view.t0 / step) * step; t <= view.t1; t += step) {
    box(g, RULE, view.x(t), -18, 1, 18);
    if (view.x(t) < view.width - 50) label(g, `${number(t / 1000 ** unit)} ${TIME_UNITS[unit]}`, view.x(t) + 5, -10, 'left');
  }
  const every = roundStep(view.row < 14 ? 28 / view.row : 1);
  for (let r = Math.ceil((view.r0 - 0.5) / every) * every; r + 0.5 < view.r1; r += every) {
    const {rank, thread} = view.run.rows[r];
    const name = thread && every === 1 ? `thread ${thread}` : `rank ${rank}`;
    label(g, rankCount < 1000 ? name : rank, -8, view.y(r + 0.5) - (view.row >= DETAILED_ROW ? 2 : 0), 'right');
  }
}
