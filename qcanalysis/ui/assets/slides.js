const PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation";

async function drawAll(figures, report) {
  const images = [];
  for (const figure of figures) {
    report(`Drawing chart ${images.length + 1} of ${figures.length}…`);
    images.push(await drawPicture(figure));
  }
  return images;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const note = parentElement.querySelector("p") ?? parentElement.appendChild(document.createElement("p"));
  const report = (text) => Object.assign(note, { className: "qc-note", textContent: text });
  // Streamlit may run this again with the same data.
  const step = data.job + Boolean(data.deck);
  if (window.qcSlidesStep === step) return;
  window.qcSlidesStep = step;
  if (data.deck) {
    save(toBlob(data.deck, PPTX), data.name);
    report("Saved to your downloads.");
  } else {
    drawAll(JSON.parse(data.figures), report).then(
      (images) => setTriggerValue("pictures", { job: data.job, images }),
      () => report("The browser could not draw the charts. Reload the page and try again."),
    );
  }
}
