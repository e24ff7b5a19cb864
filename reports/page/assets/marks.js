// What is drawn around the curves: expectations, faults and rebalances, and the notes that explain them.

const tone = (mark) => (mark.passed ? "passed" : "failed");

function line(ctx, fromX, fromY, toX, toY) {
  ctx.beginPath();
  ctx.moveTo(fromX, fromY);
  ctx.lineTo(toX, toY);
  ctx.stroke();
}

// drawBands draws each limit this many pixels further out, so that a count that sits on its limit shows inside.
function drawBands({ ctx, height, x, y }, bands, margin) {
  for (const band of bands) {
    const top = band.max === null ? 0 : y(band.max) - margin;
    const bottom = band.min === null ? height : y(band.min) + margin;
    ctx.fillStyle = colour("passed", 0.08);
    ctx.fillRect(x(band.from), top, x(band.to) - x(band.from), bottom - top);
    ctx.strokeStyle = colour(tone(band), 0.9);
    ctx.lineWidth = band.passed ? 1 : 2;
    if (band.max !== null) line(ctx, x(band.from), top, x(band.to), top);
    if (band.min !== null) line(ctx, x(band.from), bottom, x(band.to), bottom);
  }
}

function drawDeadlines({ ctx, height, x, y }, deadlines) {
  for (const deadline of deadlines) {
    ctx.strokeStyle = colour(tone(deadline));
    ctx.lineWidth = 1;
    ctx.setLineDash([3, 3]);
    line(ctx, x(deadline.t), 0, x(deadline.t), height);
    ctx.setLineDash([]);
    ctx.lineWidth = 2;
    ctx.fillStyle = colour("card");
    ctx.beginPath();
    ctx.arc(x(deadline.t), y(deadline.value), 4, 0, 2 * Math.PI);
    ctx.fill();
    ctx.stroke();
  }
}

// drawSpans shades stretches of time, and names those whose label has room.
function drawSpans({ ctx, width, height, x }, spans, name, labelled) {
  let free = -Infinity;
  for (const span of spans) {
    if (x(span.to) < 0) continue;
    ctx.fillStyle = colour(name, 0.12);
    ctx.fillRect(x(span.from), 0, x(span.to) - x(span.from), height);
    ctx.fillStyle = colour(name);
    ctx.fillRect(x(span.from), 0, 1, height);
    const length = ctx.measureText(span.label).width;
    const left = Math.min(Math.max(x(span.from), 0) + 5, width - length);
    if (labelled && left > free && x(span.from) < width) {
      ctx.fillText(span.label, left, 2);
      free = left + length + 8;
    }
  }
}

function drawRebalances({ ctx, x }, times) {
  ctx.fillStyle = colour("third");
  for (const t of times) ctx.fillRect(x(t) - 0.75, -6, 1.5, 6);
}

// gapsOf returns the stretches in which a series has no value for a reason worth showing.
function gapsOf(series) {
  if (!series.gap) return [];
  return series.t.flatMap((t, i) => (series.v[i] < 0 && i + 1 < series.t.length ? [{ from: t, to: series.t[i + 1], label: series.gap }] : []));
}

// notesAt explains what lies within a few pixels of the pointer.
function notesAt(plot, chart, spans, left, top) {
  const reach = 7;
  const distance = (t) => Math.abs(plot.valToPos(t, "x") - left);
  const within = ({ from, to }) => left > plot.valToPos(from, "x") - reach && left < plot.valToPos(to, "x") + reach;
  const onEdge = (band) => [band.min, band.max].some((v) => v !== null && Math.abs(plot.valToPos(v, "y") - top) < reach);
  const notes = [];

  const near = chart.decisions.filter((decision) => distance(decision.t) < reach).sort((a, b) => distance(a.t) - distance(b.t));
  const decision = near.find(({ from, to }) => from !== to) ?? near[0];
  if (decision) {
    const change = decision.from === decision.to ? `stays at ${decision.to}` : `${decision.from} → ${decision.to}`;
    notes.push([`${seconds(decision.t)}: ${change} (${decision.rule})`, ...(decision.reasons ?? [])]);
  }
  const limits = [...chart.deadlines.filter(({ t }) => distance(t) < reach), ...chart.bands.filter((band) => within(band) && onEdge(band))];
  for (const limit of limits) notes.push([limit.passed ? "✓ Held" : "✗ Missed", limit.label]);
  for (const span of spans.filter(within)) notes.push([`Fault at ${seconds(span.from)}`, span.label]);
  const rebalance = chart.rebalances.find((t) => distance(t) < reach);
  if (rebalance !== undefined && top < 2 * reach) notes.push([`Rebalance at ${seconds(rebalance)}`]);
  return notes;
}
