const WIDTH_STEP = 25;

async function pictureOf(button) {
  const { data } = button.closest('[class*="st-key-chart-"]').querySelector(".js-plotly-plot");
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
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
}

export default function ({ data, setStateValue }) {
  const page = document.querySelector('[data-testid="stMainBlockContainer"] > div');
  let timer;
  const watcher = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const width = Math.floor(page.clientWidth / WIDTH_STEP) * WIDTH_STEP;
      // A little room to spare needs no rerun, and nor does a scroll bar that comes and goes.
      if (width > 0 && (width < data.width || width > data.width + 2 * WIDTH_STEP)) setStateValue("width", width);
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
