// The chart of cost against wait.

function drawDots({ ctx, x, y }, dots) {
  const circle = (dot, radius) => {
    ctx.beginPath();
    ctx.arc(x(dot.cost), y(dot.wait), radius, 0, 2 * Math.PI);
  };
  ctx.lineWidth = 1.5;
  for (const dot of dots) {
    ctx.strokeStyle = ctx.fillStyle = colour(dot.colour, dot.colour === "demand" ? 0.4 : 0.8);
    circle(dot, dot.colour === "demand" ? 2.5 : 4);
    ctx.stroke();
    if (dot.passed) ctx.fill();
  }
  for (const dot of dots.filter(({ chosen }) => chosen)) {
    ctx.strokeStyle = ctx.fillStyle = colour("text");
    circle(dot, 9);
    ctx.stroke();
    Object.assign(ctx, { strokeStyle: colour("card"), lineWidth: 5, lineJoin: "round", textAlign: "right", textBaseline: "middle" });
    for (const write of [ctx.strokeText, ctx.fillText]) write.call(ctx, "chosen", x(dot.cost) - 15, y(dot.wait));
  }
}

function addDots(box, dots) {
  const extent = (key) => [Math.min, Math.max].map((pick) => dots.reduce((far, dot) => pick(far, dot[key]), dots[0][key]));
  const [shortest, longest] = extent("wait");
  // A search tries settings whose waits lie decades apart, and those that matter are among the shortest.
  const logarithmic = shortest > 0 && longest > 30 * shortest;
  const decades = [0.001, 0.01, 0.1, 1, 10, 60, 600, 3600, 36000].filter((wait) => wait >= shortest / 1.5 && wait <= longest * 1.5);
  const plot = new uPlot(
    {
      width: box.clientWidth,
      height: 320,
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: {
        x: { time: false, range: () => [0, 1.08 * Math.max(extent("cost")[1], 1)] },
        y: logarithmic ? { distr: 3, range: () => [shortest / 1.5, longest * 1.5] } : { range: () => [0, 1.08 * Math.max(longest, 0.01)] },
      },
      axes: [
        unitAxis(units.count, { label: "replica-seconds", size: 28, space: 70 }),
        unitAxis(units.seconds, { label: "p99 wait", ...(logarithmic && { splits: () => decades, filter: (_, ticks) => ticks }) }),
      ],
      series: [{}, {}],
      hooks: { draw: [(plot) => paint(plot, 10, (canvas) => drawDots(canvas, dots))] },
    },
    [[0, 1], [null, null]],
    box,
  );
  attach(plot, box, (left, top) => {
    const distance = (dot) => Math.hypot(plot.valToPos(dot.cost, "x") - left, plot.valToPos(dot.wait, "y") - top);
    const dot = dots.reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
    const figures = `${number(dot.cost)} replica-seconds, p99 wait ${seconds(dot.wait)}`;
    return distance(dot) < 12 ? [[dot.label, figures, dot.passed ? "✓ passed" : "✗ did not pass"]] : [];
  });
  return plot;
}
