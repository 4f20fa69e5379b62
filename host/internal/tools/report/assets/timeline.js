// The timeline's view, and the ways to change it.

const GUTTER = 62, AXIS = 22;

class Timeline {
  constructor(run) {
    Object.assign(this, {run, canvas: $('timeline'), marked: '', last: Math.max(data.fullAt || data.end, 1)});
    this.height = Math.min(this.run.rows.length * (this.run.rows.length <= 8 ? 32 : 24), 512);
    this.reset();
    this.listen();
    explain(this.canvas, (x, y) => this.describe(x, y));
  }

  get row() { return this.height / (this.r1 - this.r0); }
  x(time) { return (time - this.t0) / (this.t1 - this.t0) * this.width; }
  y(rank) { return (rank - this.r0) * this.row; }

  reset() { this.show(0, this.last, 0, this.run.rows.length); }

  show(t0, span, r0, ranks) {
    this.t0 = clamp(t0, 0, this.last - span);
    this.r0 = clamp(r0, 0, this.run.rows.length - ranks);
    this.t1 = this.t0 + span;
    this.r1 = this.r0 + ranks;
    this.frame ??= requestAnimationFrame(() => this.paint());
  }

  // move takes parts of the view's width and height.
  move(right, down) {
    const span = this.t1 - this.t0, ranks = this.r1 - this.r0;
    this.show(this.t0 + right * span, span, this.r0 + down * ranks, ranks);
  }

  // zoom keeps still the point at such parts of the view's width and height.
  zoom(inTime, inRanks, x = 0.5, y = 0.5) {
    const span = clamp((this.t1 - this.t0) / inTime, 100, this.last);
    const ranks = clamp((this.r1 - this.r0) / inRanks, this.height / 32, this.run.rows.length);
    this.show(this.t0 + (this.t1 - this.t0 - span) * x, span, this.r0 + (this.r1 - this.r0 - ranks) * y, ranks);
  }

  // mark picks out the calls from one place, or if they are already, none.
  mark(place) {
    this.marked = place === this.marked ? '' : place;
    for (const row of document.querySelectorAll('[data-place]')) {
      row.classList.toggle('marked', this.marked !== '' && row.dataset.place === this.marked);
    }
    this.move(0, 0);
  }

  paint() {
    this.frame = undefined;
    this.width = Math.max(this.canvas.clientWidth - GUTTER, 1);
    const g = surface(this.canvas, this.height + AXIS + 4);
    g.translate(GUTTER, AXIS);
    paintAxes(g, this);
    g.beginPath();
    g.rect(0, 0, this.width, this.height);
    g.clip();
    paintRows(g, this.run, this);
    const arrows = $('arrows').checked ? paintArrows(g, this.run.arrows, this) : 0;
    if ($('critical').checked) paintPath(g, this.run.path, this);
    $('status').textContent = [
      `${duration(this.t1 - this.t0)} of ranks ${this.run.rows[Math.floor(this.r0)].rank} to ${this.run.rows[Math.ceil(this.r1 - 1e-9) - 1].rank}`,
      arrows > MAX_ARROWS ? `${plural(arrows, 'arrow')}: zoom in to see them` : arrows && plural(arrows, 'arrow'),
      this.marked && `marked: ${this.marked}`,
    ].filter(Boolean).join(' · ');
  }

  // at finds the rank and the time at a point of the canvas, and the call that is within two pixels, or -1.
  at(x, y) {
    const rank = this.run.rows[Math.floor(this.r0 + (y - AXIS) / this.row)];
    if (!rank || x < GUTTER || y < AXIS) return {};
    const pixel = (this.t1 - this.t0) / this.width, time = this.t0 + (x - GUTTER) * pixel;
    const after = firstAfter(rank.calls.end, time);
    const distance = i => Math.max(rank.calls.start[i] - time, time - rank.calls.end[i]);
    const call = [after, after - 1].find(i => distance(i) <= 2 * pixel) ?? -1;
    return {rank, time, call, line: data.lines[rank.calls.line[call]]};
  }

  describe(x, y) {
    const {rank, time, call, line} = this.at(x, y);
    if (!rank || !line && (time < rank.start || time > rank.end)) return '';
    const {calls, epochs} = rank, lines = [line ? `${line.name}  ${line.place}` : 'computing'];
    lines.push(`rank ${rank.rank}${rank.thread ? ` thread ${rank.thread}` : ''} on ${data.hosts[data.placement[rank.rank]]}`);
    if (line) lines.push(`${duration(calls.end[call] - calls.start[call])}, from ${duration(calls.start[call])}`);
    if (calls.count[call] > 1) lines.push(`${plural(calls.count[call], 'call')} in a row`);
    if (rank.stuck && call === calls.length - 1) lines.push('never returned');
    for (let i = 0; i < epochs.length && epochs.start[i] <= time && lines.length < 10; i++) {
      const target = epochs.target[i] < 0 ? '' : ` on rank ${epochs.target[i]}`;
      if (epochs.end[i] >= time) lines.push(`${data.epochNames[epochs.kind[i]]}${target}, window ${epochs.window[i]}`);
    }
    return lines.join('\n');
  }

  listen() {
    const {canvas} = this, actions = {
      'time-in': () => this.zoom(2, 1), 'time-out': () => this.zoom(0.5, 1),
      'ranks-in': () => this.zoom(1, 2), 'ranks-out': () => this.zoom(1, 0.5),
      'reset': () => this.reset(), 'arrows': () => this.move(0, 0), 'critical': () => this.move(0, 0),
    }, keys = {
      '+': actions['time-in'], '=': actions['time-in'], '-': actions['time-out'], '0': actions.reset,
      'ArrowLeft': () => this.move(-0.2, 0), 'ArrowRight': () => this.move(0.2, 0),
      'ArrowUp': () => this.move(0, -0.2), 'ArrowDown': () => this.move(0, 0.2),
    };
    for (const [id, action] of Object.entries(actions)) $(id).addEventListener('click', action);
    canvas.addEventListener('keydown', event => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    canvas.addEventListener('wheel', event => this.wheel(event), {passive: false});
    let dragged = 0, from;
    canvas.addEventListener('pointerdown', event => {
      [dragged, from] = [0, event];
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', event => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const right = from.clientX - event.clientX, down = from.clientY - event.clientY;
      [dragged, from] = [dragged + Math.hypot(right, down), event];
      this.move(right / this.width, down / this.height);
    });
    canvas.addEventListener('click', event => {
      if (dragged < 4) this.mark(this.at(event.offsetX, event.offsetY).line?.place ?? '');
    });
  }

  wheel(event) {
    const turn = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1), factor = 2 ** (-turn / 200);
    const x = clamp((event.offsetX - GUTTER) / this.width, 0, 1), y = clamp((event.offsetY - AXIS) / this.height, 0, 1);
    if (event.shiftKey) this.zoom(1, factor, x, y);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.move(event.deltaX / this.width, 0);
    else if (turn > 0 && this.t1 - this.t0 >= this.last) return;  // all is in view, so the page scrolls
    else this.zoom(factor, 1, x, y);
    event.preventDefault();
  }
}
