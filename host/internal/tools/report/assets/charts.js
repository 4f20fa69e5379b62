// The table of traffic, and the bars of each rank's time. Both have a block of ranks to a cell in a large job.

const CHART_HEIGHT = 330, LEFT = 56, TOP = 8, BOTTOM = 36;
const blockCount = Math.ceil(rankCount / data.blockSize);

function blockName(block) {
  const first = block * data.blockSize, last = Math.min(first + data.blockSize, rankCount) - 1;
  return first === last ? `rank ${first}` : `ranks ${first}-${last}`;
}

// eachTick visits the blocks that there is room to label, when each has so many pixels.
function eachTick(pixels, visit) {
  for (let block = 0; block < blockCount; block += roundStep(30 / pixels)) visit(block * data.blockSize, (block + 0.5) * pixels);
}

class Traffic {
  constructor(list) {
    Object.assign(this, {list, canvas: $('traffic')});
    $('way').addEventListener('change', () => this.paint());
    explain(this.canvas, (x, y) => {
      const from = Math.floor((y - TOP) / this.cell), to = Math.floor((x - LEFT) / this.cell);
      if (Math.min(from, to) < 0 || Math.max(from, to) >= blockCount) return '';
      const i = from * blockCount + to;
      return `${blockName(from)} to ${blockName(to)}\n${size(this.bytes[i])} in ${plural(this.count[i], 'transfer')}`;
    });
  }

  addUp() {
    const {list} = this, way = +$('way').value;
    [this.bytes, this.count] = [0, 1].map(() => new Float64Array(blockCount ** 2));
    for (let i = 0; i < list.length; i++) {
      if (way >= 0 && list.way[i] !== way) continue;
      this.bytes[list.from[i] * blockCount + list.to[i]] += list.bytes[i];
      this.count[list.from[i] * blockCount + list.to[i]] += list.count[i];
    }
  }

  paint() {
    this.addUp();
    const g = surface(this.canvas, CHART_HEIGHT), most = this.bytes.reduce((a, b) => Math.max(a, b));
    const side = Math.max(Math.min(CHART_HEIGHT - TOP - BOTTOM, this.canvas.clientWidth - LEFT - 100), 1);
    const cell = this.cell = side / blockCount, gap = cell > 6 ? 1 : 0;
    // The square root keeps light traffic in sight.
    const shade = share => `hsl(215 68% ${84 - 58 * Math.sqrt(share)}%)`;
    // Whole pixels, or small cells would shimmer.
    const extent = block => [Math.round(block * cell), Math.max(Math.round((block + 1) * cell) - Math.round(block * cell) - gap, 1)];
    g.translate(LEFT, TOP);
    if (!gap) box(g, PAPER, 0, 0, side, side);
    this.count.forEach((count, i) => {
      const [x, width] = extent(i % blockCount), [y, height] = extent(Math.floor(i / blockCount));
      if (count || gap) box(g, count ? shade(this.bytes[i] / (most || 1)) : PAPER, x, y, width, height);
    });
    eachTick(cell, (rank, at) => {
      label(g, rank, -6, at, 'right');
      label(g, rank, at, side + 10, 'center');
    });
    label(g, 'to rank', side / 2, side + 26, 'center');
    for (let y = 0; most && y < side; y++) box(g, shade(1 - y / side), side + 16, y, 10, 1.5);
    for (const share of most ? [0, 0.5, 1] : []) label(g, size(most * share), side + 32, 5 + (side - 10) * (1 - share), 'left');
    g.rotate(-Math.PI / 2);
    label(g, 'from rank', -side / 2, 8 - LEFT, 'center');
    const i = this.bytes.indexOf(most);
    $('heaviest').textContent = !most ? 'No data moved this way.' :
      `The most went from ${blockName(Math.floor(i / blockCount))} to ${blockName(i % blockCount)}: ${size(most)}.`;
  }
}

class Spent {
  constructor() {
    this.canvas = $('spent');
    this.order = [COMPUTING, ...data.categories.keys()];
    this.means = Array.from({length: blockCount}, (_, block) => {
      const ranks = data.spent.slice(block * data.blockSize, (block + 1) * data.blockSize);
      return categoryNames.map((_, c) => ranks.reduce((sum, spent) => sum + spent[c], 0) / ranks.length);
    });
    explain(this.canvas, x => {
      const block = Math.floor((x - LEFT) / this.column), means = this.means[block];
      const parts = means && this.order.filter(c => means[c]).map(c => `${categoryNames[c]}: ${duration(means[c])}`);
      return parts && [blockName(block), ...parts].join('\n');
    });
    const computed = data.spent.map(spent => spent[COMPUTING]), most = computed.reduce((a, b) => Math.max(a, b));
    const mean = computed.reduce((a, b) => a + b) / rankCount;
    $('balance').textContent = `Rank ${computed.indexOf(most)} computed longest: ${duration(most)}, against a mean of ${duration(mean)}.`;
  }

  paint() {
    const g = surface(this.canvas, CHART_HEIGHT), width = this.canvas.clientWidth - LEFT, height = CHART_HEIGHT - TOP - BOTTOM;
    const most = Math.max(1, ...this.means.map(means => means.reduce((a, b) => a + b)));
    const column = this.column = width / blockCount, bar = column > 6 ? Math.min(column * 0.8, 72) : column;
    g.translate(LEFT, TOP);
    for (let t = 0; t <= most; t += roundStep(most / 6)) {
      box(g, RULE, 0, Math.round(height * (1 - t / most)), width, 1);
      label(g, t ? duration(t) : 0, -6, height * (1 - t / most), 'right');
    }
    this.means.forEach((means, block) => {
      const left = Math.round((block + 0.5) * column - bar / 2), right = Math.round((block + 0.5) * column + bar / 2);
      let top = height;
      for (const c of this.order) {
        const part = means[c] / most * height;
        box(g, colors[c], left, top -= part, right - left, part);
      }
    });
    eachTick(column, (rank, at) => label(g, rank, at, height + 10, 'center'));
    label(g, 'rank', width / 2, height + 26, 'center');
  }
}
