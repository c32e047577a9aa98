const REMEMBERED = "qcanalysis files";
const MOST_NAMED = 5;

function describeLoss(names) {
  const more = names.length - MOST_NAMED;
  const named = more > 0 ? [...names.slice(0, MOST_NAMED), `${more} more`] : names;
  return (
    `No longer here: ${new Intl.ListFormat("en-GB").format(named)}. Uploads are held only while the dashboard runs, ` +
    `and for a day after their last use. Drop ${names.length > 1 ? "them" : "it"} in again: your settings are kept.`
  );
}

// A file that misses the uploader would otherwise be opened by the browser, in place of the dashboard.
function takeDropsAnywhere() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => void (hasFiles(event) && event.preventDefault());
  document.ondrop = (event) => {
    const field = document.querySelector(".st-key-uploader input[type=file]");
    if (!field || !hasFiles(event) || event.target.closest?.(".st-key-uploader section")) return;
    event.preventDefault();
    field.files = event.dataTransfer.files;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  };
}

export default function ({ data, parentElement }) {
  takeDropsAnywhere();
  parentElement.querySelector(".qc-notice")?.remove();
  if (!data.lost) return sessionStorage.setItem(REMEMBERED, JSON.stringify(data.names));
  const names = JSON.parse(sessionStorage.getItem(REMEMBERED) ?? "[]");
  if (!names.length) return;
  const notice = { className: "qc-notice qc-unsure", textContent: describeLoss(names) };
  parentElement.append(Object.assign(document.createElement("p"), notice));
}
