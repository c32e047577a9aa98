// Draws each .qc-chart once it comes into view, one at a time, so that the verdict and the first chart never wait
// for those further down.
const CONFIG = { displayModeBar: false, showSendToCloud: false };
const NEAR = "120px";

function watchCharts() {
  let queue = Promise.resolve();
  const resized = new ResizeObserver((entries) => entries.forEach(({ target }) => refit(target)));
  const visible = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        visible.unobserve(target);
        queue = queue.then(() => draw(target)).catch(console.error);
      }
    },
    { scrollMargin: NEAR, rootMargin: NEAR },
  );
  const known = new Set();

  async function draw(chart) {
    const Plotly = await loadPlotly();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    if (!chart.isConnected) return;
    const { data, layout } = JSON.parse(chart.dataset.figure);
    await Plotly.newPlot(chart, data, { ...layout, width: chart.clientWidth, dragmode: false }, CONFIG);
    chart.classList.add("qc-drawn");
    resized.observe(chart);
  }

  function refit(chart) {
    const width = chart.clientWidth;
    if (width && chart.layout && width !== chart.layout.width) window.Plotly.relayout(chart, { width });
  }

  function takeStock() {
    for (const chart of known) {
      if (chart.isConnected) continue;
      known.delete(chart);
      [visible, resized].forEach((observer) => observer.unobserve(chart));
      window.Plotly?.purge(chart);
    }
    for (const chart of document.getElementsByClassName("qc-chart")) {
      if (!known.has(chart)) visible.observe(chart);
      known.add(chart);
    }
  }

  takeStock();
  new MutationObserver(takeStock).observe(document.body, { childList: true, subtree: true });
}
