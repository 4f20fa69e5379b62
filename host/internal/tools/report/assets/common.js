'use strict';
// The run's data, and what all the charts share.

const $ = id => document.getElementById(id);
const data = JSON.parse($('data').textContent);
const rankCount = data.placement.length;

const rootStyle = getComputedStyle(document.documentElement);
const [INK, FAINT, RULE, CARD, PAPER, CRITICAL] =
  ['--on-color', '--faint', '--rule', '--card', '--paper', '--critical'].map(name => rootStyle.getPropertyValue(name));
const FONT = '11px system-ui, sans-serif';
const COMPUTING = data.categories.length;
const categoryNames = [...data.categories, 'computing'];
const colors = categoryNames.map((_, i) => rootStyle.getPropertyValue('--c' + i).trim());

// unpack reads what pack in data.go wrote. A list becomes one typed array for each of its fields.
async function unpack() {
  const text = atob(data.events), packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = 0, before = 0;
  const next = () => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) {
      more = bytes[at] > 127;
      value += (bytes[at++] & 127) * scale;
    }
    return value % 2 ? -(value + 1) / 2 : value / 2;
  };
  const list = (Type, fields, timed = true) => {
    const length = next(), columns = fields.map(() => new Type(length));
    const start = new Float64Array(length), end = new Float64Array(length);
    for (let i = 0; i < length; i++) {
      if (timed) {
        start[i] = before += next();
        end[i] = before + next();
      }
      for (const column of columns) column[i] = next();
    }
    return {length, start, end, ...Object.fromEntries(fields.map((field, i) => [field, columns[i]]))};
  };
  const rows = Array.from({length: next()}, () => ({
    rank: next(), thread: next(), start: before += next(), end: before + next(), stuck: next(),
    calls: list(Uint32Array, ['line', 'count']), epochs: list(Int32Array, ['kind', 'target', 'window']),
  }));
  const arrows = list(Int32Array, ['kind', 'from', 'to']);
  const path = list(Int32Array, ['row']);
  return {rows, arrows, path, traffic: list(Float64Array, ['from', 'to', 'way', 'count', 'bytes'], false)};
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const number = value => value.toLocaleString('en-US', {maximumFractionDigits: 9});
const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

function scaled(value, base, units) {
  let i = 0;
  for (; i < units.length - 1 && value >= base; i++) value /= base;
  return `${number(+value.toPrecision(value < 1000 ? 3 : 4))} ${units[i]}`;
}
const TIME_UNITS = ['ns', 'µs', 'ms', 's'];
const duration = ns => scaled(ns, 1000, TIME_UNITS);
const size = bytes => scaled(bytes, 1024, ['bytes', 'KiB', 'MiB', 'GiB', 'TiB']);

// roundStep returns the least of 1, 2, 5, 10, 20 and so on that is not below a value.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5, 10].map(factor => factor * power).find(step => step >= least);
}

// surface sizes and clears a canvas, and returns a context that counts in CSS pixels.
function surface(canvas, height) {
  const width = canvas.clientWidth;
  canvas.style.height = height + 'px';
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const g = canvas.getContext('2d');
  g.scale(devicePixelRatio, devicePixelRatio);
  g.font = FONT;
  g.textBaseline = 'middle';
  return g;
}

function label(g, text, x, y, align, color = FAINT) {
  g.fillStyle = color;
  g.textAlign = align;
  g.fillText(text, x, y);
}

function box(g, color, x, y, width, height) {
  g.fillStyle = color;
  g.fillRect(x, y, width, height);
}

// explain shows beside the pointer what describe says of a point of a canvas, if anything.
function explain(canvas, describe) {
  const tip = $('tip');
  canvas.addEventListener('pointerleave', () => { tip.hidden = true; });
  canvas.addEventListener('pointermove', event => {
    tip.textContent = event.buttons ? '' : describe(event.offsetX, event.offsetY) ?? '';
    tip.hidden = !tip.textContent;
    tip.style.left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20) + 'px';
    tip.style.top = Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4) + 'px';
  });
}
