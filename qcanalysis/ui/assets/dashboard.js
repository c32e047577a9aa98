const SLACK = 40; // pixels of spare room that are not worth a rerun

async function pictureOf(button) {
  const chart = button.closest('[class*="st-key-chart-"]').querySelector(".qc-chart");
  const { data } = JSON.parse(chart.dataset.figure);
  const layout = JSON.parse(button.parentElement.dataset.layout);
  return toBlob(await drawPicture({ data, layout }), "image/png");
}

// Returns the word that the button shows for a moment afterwards.
async function act(button) {
  const { copyText, picture } = button.dataset;
  if (copyText) {
    await navigator.clipboard.writeText(decodeURIComponent(copyText));
    return "Copied";
  }
  // Browsers offer the clipboard only on localhost and HTTPS.
  if (picture === "copy" && navigator.clipboard) {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": pictureOf(button) })]);
    return "Copied";
  }
  save(await pictureOf(button), button.parentElement.dataset.name);
  return "Saved";
}

async function onClick({ target }) {
  const button = target.closest?.(".qc-button");
  if (!button) return;
  button.dataset.label ??= button.textContent;
  button.textContent = await act(button).catch(() => "Not allowed by the browser");
  button.classList.add("qc-done");
  setTimeout(() => {
    button.textContent = button.dataset.label;
    button.classList.remove("qc-done");
  }, 2000);
}

export default function ({ data, setStateValue }) {
  const page = document.querySelector('[data-testid="stMainBlockContainer"] > div');
  if (!window.qcWatchesCharts) {
    window.qcWatchesCharts = true;
    watchCharts();
    // While the user is still looking for a file.
    (window.requestIdleCallback ?? setTimeout)(loadPlotly);
  }
  let timer;
  const watcher = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const size = { width: page.clientWidth, height: window.innerHeight };
      const fits = (side) => size[side] >= data[side] - SLACK / 2 && size[side] <= data[side] + SLACK;
      if (size.width > 0 && !(fits("width") && fits("height"))) setStateValue("size", size);
    }, 200);
  });
  watcher.observe(page);
  // One handler, however often this runs.
  document.onclick = onClick;
  return () => {
    clearTimeout(timer);
    watcher.disconnect();
  };
}
