// The heat map of lag by partition.

function peakOf(heat) {
  return heat.lag.reduce((peak, column) => Math.max(peak, ...column), 0);
}

// drawHeat gives each pixel the highest lag of the columns that it covers, so that no peak falls between two.
function drawHeat({ ctx, width, height, x }, heat) {
  const pixels = Math.max(Math.round(width), 1);
  const image = new ImageData(pixels, heat.rows.length);
  const rgb = colour("lag").match(/\w\w/g).slice(0, 3).map((hex) => parseInt(hex, 16));
  new Uint32Array(image.data.buffer).fill(new Uint32Array(Uint8Array.of(...rgb, 0).buffer)[0]);
  const peak = Math.max(peakOf(heat), 1);
  heat.lag.forEach((column, c) => {
    const first = Math.floor(x(heat.to[c - 1] ?? 0));
    const last = Math.min(Math.max(Math.floor(x(heat.to[c])), first + 1), pixels);
    for (let pixel = Math.max(first, 0); pixel < last; pixel++) {
      column.forEach((lag, row) => {
        const alpha = 4 * (row * pixels + pixel) + 3;
        image.data[alpha] = Math.max(image.data[alpha], (255 * lag) / peak);
      });
    }
  });

  const canvas = new OffscreenCanvas(pixels, heat.rows.length);
  canvas.getContext("2d").putImageData(image, 0, 0);
  ctx.fillStyle = colour("grid");
  ctx.fillRect(0, 0, width, height);
  ctx.imageSmoothingEnabled = false;
  ctx.drawImage(canvas, 0, 0, width, height);
  const rowHeight = height / heat.rows.length;
  ctx.fillStyle = colour("card");
  for (let row = 1; row < heat.rows.length && rowHeight >= 6; row++) ctx.fillRect(0, Math.round(row * rowHeight), width, 1);
}

function heatAxis(heat) {
  const every = Math.ceil(heat.rows.length / Math.floor(heatHeight(heat) / 20));
  const shorten = (name) => (name.length > 8 ? `…${name.slice(-7)}` : name);
  return axis({
    size: 54,
    grid: { show: false },
    splits: () => heat.rows.flatMap((_, row) => (row % every === 0 ? [row + 0.5] : [])),
    values: (_, ticks) => ticks.map((tick) => shorten(heat.rows[Math.floor(tick)])),
  });
}

function heatHeight(heat) {
  return Math.min(Math.max(heat.rows.length * 10, 40), 192);
}

function heatNotes(plot, heat, left, top) {
  const row = Math.floor(plot.posToVal(top, "y"));
  const column = lastAtOrBefore(heat.to, plot.posToVal(left, "x")) + 1;
  const lag = heat.lag[column]?.[row];
  return lag === undefined ? [] : [[`Partition ${heat.rows[row]}`, `lag up to ${number(lag)} at ${seconds(heat.to[column])}`]];
}
