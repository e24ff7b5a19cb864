// The charts on the shared time axis. Their data is the drawing that drawing.go describes.

async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// indexAt returns the step that holds at t, or else the nearest point.
function indexAt(series, t) {
  const i = Math.max(lastAtOrBefore(series.t, t), 0);
  return !series.steps && series.t[i + 1] - t < t - series.t[i] ? i + 1 : i;
}

// ceiling leaves room for the curves in view, and for each limit that is not so far off as to flatten them.
function ceiling(chart, { min, max }) {
  let top = units[chart.unit].least;
  for (const series of chart.series) {
    const last = lastAtOrBefore(series.t, max);
    for (let i = indexAt(series, min); i <= last; i++) top = Math.max(top, (series.high ?? series.v)[i]);
  }
  const limits = [...chart.bands.flatMap((band) => [band.min, band.max]), ...chart.deadlines.map(({ value }) => value)];
  return 1.1 * Math.max(top, ...limits.filter((limit) => chart.unit === "replicas" ? limit <= 4 * top + 12 : limit <= 2.5 * top));
}

// withGaps returns a curve as uPlot takes it. A step before a gap needs a point of its own to end on.
function withGaps(times, values, steps) {
  const table = [[], []];
  const add = (t, value) => {
    table[0].push(t);
    table[1].push(value);
  };
  values.forEach((value, i) => {
    if (steps && value < 0 && values[i - 1] >= 0) add(times[i] - 0.0001, values[i - 1]);
    add(times[i], value < 0 ? null : value);
  });
  return table;
}

// lines returns uPlot's data, series and bands for a chart. A range takes two hidden series.
function lines(chart, end) {
  const tables = [[[0, end]]];
  const series = [{}];
  const bands = [];
  for (const { t, v, low, high, steps, filled, dashed, colour: name } of chart.series) {
    const add = (values, style) => {
      tables.push(withGaps(t, values, steps));
      series.push({ points: { show: false }, steps, paths: steps ? uPlot.paths.stepped({ align: 1, alignGaps: 1 }) : undefined, ...style });
    };
    if (low) {
      bands.push({ series: [series.length, series.length + 1], fill: () => colour(name, 0.16) });
      for (const edge of [high, low]) add(edge, { width: 0, stroke: "transparent" });
    }
    const dense = t.length > 3000; // Dashes would not show, and thick lines would blur and be slow to draw.
    add(v, {
      stroke: () => colour(name),
      width: name === "demand" || dense ? 1 : dashed ? 1.5 : 2,
      fill: filled ? () => colour(name, 0.18) : undefined,
      dash: dashed && !dense ? [5 * uPlot.pxRatio, 3 * uPlot.pxRatio] : undefined,
    });
  }
  if (chart.heat) {
    tables.push([[0, end], [null, null]]);
    series.push({});
  }
  const data = uPlot.join(tables);
  // A step, or a gap, holds through the times that only other series have.
  for (const values of data.filter((_, i) => series[i].steps)) {
    for (let i = 1; i < values.length; i++) if (values[i] === undefined) values[i] = values[i - 1];
  }
  return { data, series, bands };
}

// legend returns a chart's heading, and a function that fills in its values at a time, or clears them for null.
function legend(chart) {
  const key = (swatch, ...words) => element("span", "key", element("i", `swatch ${swatch}`), ...words);
  const time = element("span", "hint");
  const heading = element("div", "heading", element("h3", "", chart.title, " ", time));
  const values = chart.series.map((series) => {
    const value = element("b", "");
    const label = gapsOf(series).length ? `${series.label} (full height: ${series.gap})` : series.label;
    heading.append(key(`${series.colour} ${series.dashed ? "dashed" : ""} ${series.filled ? "filled" : ""}`, label, value));
    return value;
  });
  if (chart.rebalances.length) heading.append(key("tick third", "rebalance"));
  const limits = [...chart.bands, ...chart.deadlines];
  if (limits.some(({ passed }) => passed)) heading.append(key("filled passed", "limit held"));
  if (limits.some(({ passed }) => !passed)) heading.append(key("failed", "limit missed"));
  if (chart.heat) heading.append(element("span", "key", "0", element("i", "swatch ramp"), number(peakOf(chart.heat))));

  const update = (t) => {
    time.textContent = t === null ? "" : `at ${seconds(t)}`;
    chart.series.forEach((series, i) => {
      const value = series.v[indexAt(series, t)];
      values[i].textContent = t === null ? "" : value >= 0 ? units[chart.unit].exact(value) : "–";
    });
  };
  return { heading, update };
}

function addChart(parent, described) {
  const chart = { series: [], bands: [], deadlines: [], rebalances: [], decisions: [], ...described };
  const { heat } = chart;
  const spans = drawing.spans ?? [];
  const gaps = chart.series.flatMap(gapsOf);
  const { heading, update } = legend(chart);
  const box = element("div", "");
  parent.append(Object.assign(element("div", "chart", heading, box), { id: `chart-${chart.id}` }));

  const under = (canvas) => {
    if (heat) drawHeat(canvas, heat);
    drawSpans(canvas, gaps, "demand", false);
    drawSpans(canvas, spans, "inconclusive", described === drawing.charts[0]);
  };
  const { data, series, bands } = lines(chart, drawing.seconds);
  const timeTick = (t) => (drawing.seconds < 600 ? `${number(t)} s` : clock(t));
  const plot = new uPlot(
    {
      width: box.clientWidth,
      height: 36 + (heat ? heatHeight(heat) : chart.id === "replicas" ? 150 : 104),
      padding: [8, 16, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, sync: { key: "time" }, drag: { setScale: false }, bind: { dblclick: () => null } },
      scales: {
        x: { time: false, min: 0, max: drawing.seconds },
        y: heat ? { dir: -1, range: () => [0, heat.rows.length] } : { range: () => [0, ceiling(chart, view)] },
      },
      axes: [
        axis({ size: 28, space: 64, incrs: timeSteps, values: (_, ticks) => ticks.map(timeTick) }),
        heat ? heatAxis(heat) : unitAxis(units[chart.unit]),
      ],
      series,
      bands,
      hooks: {
        drawAxes: [(plot) => paint(plot, 0, under), (plot) => paint(plot, 4, (canvas) => drawBands(canvas, chart.bands, chart.unit === "replicas" ? 3 : 0))],
        draw: [
          (plot) => paint(plot, 6, (canvas) => drawRebalances(canvas, chart.rebalances)),
          (plot) => paint(plot, 6, (canvas) => drawDeadlines(canvas, chart.deadlines)),
        ],
        setCursor: [(plot) => update(plot.cursor.left >= 0 ? plot.posToVal(plot.cursor.left, "x") : null)],
        setSelect: [({ select, posToVal }) => select.width > 3 && zoom(posToVal(select.left, "x"), posToVal(select.left + select.width, "x"))],
      },
    },
    data,
    box,
  );
  plot.over.addEventListener("dblclick", () => zoom(0, drawing.seconds));
  attach(plot, box, (left, top) => (heat ? heatNotes(plot, heat, left, top) : notesAt(plot, chart, spans, left, top)));
  return plot;
}

const drawing = await unpack(document.getElementById("data").textContent);
const reset = document.getElementById("reset");
const plots = {};
const view = { min: 0, max: drawing.seconds };

function zoom(from, to) {
  const shortest = 3;
  const min = Math.max(Math.min(from, drawing.seconds - shortest), 0);
  const max = Math.min(Math.max(to, min + shortest), drawing.seconds);
  Object.assign(view, { min, max });
  reset.hidden = min === 0 && max === drawing.seconds;
  for (const plot of Object.values(plots)) {
    plot.setSelect({ width: 0, height: 0 }, false);
    plot.setScale("x", { min, max });
  }
}

document.getElementById("unscripted").remove();
for (const chart of drawing.charts) plots[chart.id] = addChart(document.getElementById("charts"), chart);
if (drawing.dots) addDots(document.getElementById("dots"), drawing.dots);

reset.addEventListener("click", () => zoom(0, drawing.seconds));
for (const button of document.querySelectorAll("[data-from]")) {
  button.addEventListener("click", () => {
    const [from, to] = [Number(button.dataset.from), Number(button.dataset.to)];
    const margin = Math.max((to - from) / 8, 3);
    zoom(from - margin, to + margin);
    document.getElementById("timeline").scrollIntoView({ behavior: "smooth" });
  });
}

// For the browser's console, and for tests.
window.lagrig = { drawing, plots };
