// Put ahead of dashboard.js and slides.js, after PLOTLY_ADDRESS.
const SHARPNESS = 2.5;

// Text is measured as a chart is drawn, so the page's fonts must be there too.
function loadPlotly() {
  window.qcPlotly ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: PLOTLY_ADDRESS, onload, onerror }));
  }).then(
    () => document.fonts.ready.then(() => window.Plotly),
    (error) => {
      window.qcPlotly = undefined; // the next chart tries again
      throw error;
    },
  );
  return window.qcPlotly;
}

// A figure from frame.picture as a PNG, on a white canvas with a border.
async function drawPicture({ data, layout }) {
  const { width, height, meta } = layout;
  const image = new Image();
  image.src = await (await loadPlotly()).toImage({ data, layout }, { format: "svg", width, height });
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = Math.round((width + 2 * meta.border) * SHARPNESS);
  canvas.height = Math.round((height + 2 * meta.border) * SHARPNESS);
  const pen = canvas.getContext("2d");
  pen.fillStyle = "white";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SHARPNESS, SHARPNESS);
  pen.drawImage(image, meta.border, meta.border, width, height);
  return canvas.toDataURL("image/png").split(",")[1];
}

function toBlob(base64, type) {
  return new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], { type });
}

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
