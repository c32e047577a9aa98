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

const FIELD = ".st-key-uploader input[type=file]";
const AT_REST = '[data-test-connection-state="CONNECTED"][data-test-script-state="notRunning"]';

// After a sleep or a restart the tab reconnects and gets a new uploader, and the old one would lose the files.
async function handOver(files) {
  if (document.querySelector(FIELD)?.disabled ?? true) {
    for (let calm = 0; calm < 10; calm = document.querySelector(AT_REST) ? calm + 1 : 0) {
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  const [field, transfer] = [document.querySelector(FIELD), new DataTransfer()];
  for (const file of files) transfer.items.add(file);
  field.files = transfer.files;
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

// A file that misses the uploader would otherwise be opened by the browser, in place of the dashboard.
function takeDropsAnywhere() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => void (hasFiles(event) && event.preventDefault());
  document.ondrop = (event) => {
    const isTaken = event.target.closest?.(".st-key-uploader section") && !document.querySelector(FIELD).disabled;
    if (!hasFiles(event) || isTaken) return;
    event.preventDefault();
    handOver([...event.dataTransfer.files]);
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
