// Words, colours and elements that every chart uses. The scripts are joined into one module.

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

function number(value) {
  return (value < 100 ? digits : whole).format(value);
}

function seconds(value) {
  if (value > 0 && value < 0.9995) return `${number(value * 1000)} ms`;
  if (value < 599.5) return `${number(value)} s`;
  return clock(value);
}

function clock(value) {
  const s = Math.round(value);
  const parts = [Math.floor(s / 3600), Math.floor(s / 60) % 60, s % 60];
  return parts.map((part, i) => (part || (i === 1 && parts[0] && parts[2]) ? part + "hms"[i] : "")).join("") || "0";
}

const timeSteps = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, ...[1, 2, 3, 6, 12, 24, 48, 168, 720, 8760].map((h) => h * 3600)];
const wholeSteps = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power)).flat();

const units = {
  replicas: { exact: number, tick: number, steps: wholeSteps, least: 1 },
  count: { exact: number, tick: compact.format, steps: wholeSteps, least: 1 },
  seconds: { exact: seconds, tick: seconds, steps: [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, ...timeSteps], least: 0.01 },
};

// colour reads the style sheet each time, so that charts follow a change between light and dark.
function colour(name, opacity = 1) {
  const alpha = Math.round(opacity * 255).toString(16).padStart(2, "0");
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;
}

// element takes text only as text, never as markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function font(scale = 1) {
  return `${11 * scale}px ${getComputedStyle(document.body).fontFamily}`;
}

function axis(options) {
  const grid = { stroke: () => colour("grid"), width: 1 };
  return { stroke: () => colour("faint"), font: font(), labelFont: font(), grid, ticks: { show: false }, ...options };
}

function unitAxis(unit, options) {
  return axis({ size: 54, space: 28, incrs: unit.steps, values: (_, ticks) => ticks.map((v) => unit.tick(v)), ...options });
}

// lastAtOrBefore returns the index of the last of the sorted times that is not after t, or -1.
function lastAtOrBefore(times, t) {
  let low = 0;
  for (let high = times.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (times[middle] <= t) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// showTip puts notes, each a title and its lines, beside the pointer. With none it hides the tip.
function showTip(event, notes) {
  const tip = document.getElementById("tip");
  tip.hidden = notes.length === 0;
  tip.replaceChildren(...notes.flatMap(([title, ...lines]) => [element("b", "", title), ...lines.map((line) => element("p", "", line))]));
  const fit = (pointer, size, room) => Math.max(8, pointer + 16 + size < room ? pointer + 16 : pointer - 16 - size);
  tip.style.left = `${fit(event.clientX, tip.offsetWidth, innerWidth)}px`;
  tip.style.top = `${fit(event.clientY, tip.offsetHeight, innerHeight)}px`;
}

// attach keeps a plot as wide as its box and in the page's colours, and shows notesAt(x, y) under the pointer.
function attach(plot, box, notesAt) {
  new ResizeObserver(() => box.clientWidth !== plot.width && plot.setSize({ width: box.clientWidth, height: plot.height })).observe(box);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw(false, true));
  plot.over.addEventListener("mousemove", (event) => {
    const area = plot.over.getBoundingClientRect();
    showTip(event, notesAt(event.clientX - area.left, event.clientY - area.top));
  });
  plot.over.addEventListener("mouseleave", (event) => showTip(event, []));
}

// paint calls draw with a canvas that is measured in CSS pixels from the corner of the plotting area, and clipped to
// that area plus a margin.
function paint(plot, margin, draw) {
  const { ctx, bbox } = plot;
  const [width, height] = [bbox.width / uPlot.pxRatio, bbox.height / uPlot.pxRatio];
  ctx.save();
  ctx.translate(bbox.left, bbox.top);
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  ctx.beginPath();
  ctx.rect(-margin, -margin, width + 2 * margin, height + 2 * margin);
  ctx.clip();
  Object.assign(ctx, { font: font(), textAlign: "left", textBaseline: "top", lineWidth: 1 });
  ctx.setLineDash([]);
  draw({ ctx, width, height, x: (v) => plot.valToPos(v, "x"), y: (v) => plot.valToPos(v, "y") });
  ctx.restore();
}
