// Puts the page together.

function addLegend(run) {
  const add = (color, name, thin) => {
    const item = document.createElement('li'), swatch = document.createElement('i');
    swatch.className = thin ? 'swatch thin' : 'swatch';
    swatch.style.background = color;
    item.append(swatch, name);
    $('legend').append(item);
  };
  add(colors[COMPUTING], categoryNames[COMPUTING]);
  data.categories.forEach((name, c) => data.lines.some(line => line.category === c) && add(colors[c], name));
  if (run.rows.some(row => row.stuck)) add(STUCK_COLOR, 'never returned');
  if (run.rows.some(row => row.epochs.length)) add(EPOCH_COLOR, 'epoch', true);
  if (run.path.length) add(CRITICAL, 'critical path', true);
  data.arrowNames.forEach((name, kind) => run.arrows.kind.includes(kind) && add(arrowColors[kind], name + ' →', true));
}

unpack().then(run => {
  addLegend(run);
  const timeline = new Timeline(run), charts = [timeline, new Traffic(run.traffic), new Spent()];
  if (data.flames) new Flames().paint();
  const paint = () => charts.forEach(chart => chart.paint());
  addEventListener('resize', paint);
  paint();
  for (const row of document.querySelectorAll('[data-place]')) {
    row.addEventListener('keydown', event => event.key === 'Enter' && row.click());
    row.addEventListener('click', () => {
      if (!getSelection().isCollapsed) return;
      timeline.mark(row.dataset.place);
      timeline.canvas.scrollIntoView({block: 'nearest', behavior: 'smooth'});
    });
  }
  document.body.dataset.ready = 'yes';
}).catch(error => { $('status').textContent = `This browser cannot show the timeline: ${error}`; });
