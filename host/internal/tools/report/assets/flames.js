// The flame graph. Its boxes are buttons, so it works by keyboard too.

const FLAME_ROW = 21, NARROWEST_FLAME = 0.002;

class Flames {
  constructor() {
    this.area = $('flames');
    this.chain = [data.flames];  // from the root to the box that has the full width
    $('measure').addEventListener('change', () => this.widen([data.flames]));
  }

  widen(chain) {
    this.chain = chain;
    this.paint();
  }

  paint() {
    this.measure = $('measure').value;
    this.depth = 0;
    this.area.replaceChildren();
    for (let length = 1; length < this.chain.length; length++) this.addBox(this.chain.slice(0, length), 0, 1);
    this.addTree(this.chain, 0, 1);
    this.area.style.height = this.depth * FLAME_ROW + 'px';
  }

  addTree(chain, left, width) {
    const flame = chain.at(-1);
    this.addBox(chain, left, width);
    for (const callee of flame.callees ?? []) {
      const part = width * callee[this.measure] / flame[this.measure];
      if (part >= NARROWEST_FLAME) this.addTree([...chain, callee], left, part);
      left += part;
    }
  }

  addBox(chain, left, width) {
    const flame = chain.at(-1), value = flame[this.measure];
    const amount = this.measure === 'steps' ? plural(value, 'step') : `${duration(value)} of waiting`;
    const share = (100 * value / (data.flames[this.measure] || 1)).toFixed(1);
    const button = document.createElement('button');
    button.textContent = `${flame.function} ${flame.place}`.trim();
    button.title = `${button.textContent}\n${amount}, ${share}% of all`;
    button.className = flame.function.startsWith('MPI_') ? 'c0' : flame.library ? 'c6' : 'c8';
    Object.assign(button.style, {left: 100 * left + '%', width: 100 * width + '%', top: (chain.length - 1) * FLAME_ROW + 'px'});
    button.addEventListener('click', () => {
      this.widen(chain);
      this.area.children[chain.length - 1].focus();
    });
    this.area.append(button);
    this.depth = Math.max(this.depth, chain.length);
  }
}
