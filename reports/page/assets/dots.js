// The chart of cost against wait.

function drawDots({ ctx, x, y }, dots) {
  const circle = (dot, radius) => {
    ctx.beginPath();
    ctx.arc(x(dot.cost), y(dot.wait), radius, 0, 2 * Math.PI);
  };
  ctx.lineWidth = 1.5;
  for (const dot of dots) {
    ctx.strokeStyle = ctx.fillStyle = colour(dot.colour, 0.75);
    circle(dot, dot.colour === "demand" ? 2.5 : 4);
    ctx.stroke();
    if (dot.passed) ctx.fill();
  }
  for (const dot of dots.filter(({ chosen }) => chosen)) {
    ctx.strokeStyle = ctx.fillStyle = colour("text");
    circle(dot, 9);
    ctx.stroke();
    ctx.fillText("chosen", x(dot.cost) + 10, y(dot.wait) - 20);
  }
}

function addDots(box, dots) {
  const reach = (key, least) => () => [0, 1.08 * dots.reduce((most, dot) => Math.max(most, dot[key]), least)];
  const plot = new uPlot(
    {
      width: box.clientWidth,
      height: 320,
      legend: { show: false },
      cursor: { x: false, y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: { x: { time: false, range: reach("cost", 1) }, y: { range: reach("wait", 0.01) } },
      axes: [unitAxis(units.count, { label: "replica-seconds", size: 28, space: 70 }), unitAxis(units.seconds, { label: "p99 wait" })],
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
