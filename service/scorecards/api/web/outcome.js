// The right-hand side: the answer with its tools, or the problem.

import * as commands from "./commands.js";
import { byId, element } from "./dom.js";

const MOST_JSON_SHOWN = 20_000;
const FORMATS = {
  html: ["HTML", "html"],
  json: ["JSON", "json"],
  markdown: ["Markdown", "md"],
  prometheus: ["Prometheus", "prom"],
  svg: ["SVG", "svg"],
  mermaid: ["Mermaid", "mmd"],
  dot: ["DOT", "dot"],
  sql: ["SQL", "sql"],
  csv: ["CSV", "csv"],
  junit: ["JUnit", "xml"],
};

const languages = [...document.querySelectorAll("[data-language]")];
let shown = null;

export function showAnswer(request, body, download) {
  shown = request;
  const isReport = request.formats.includes("html");
  byId("report").hidden = !isReport;
  byId("json").hidden = isReport;
  if (isReport) byId("report").srcdoc = body;
  else byId("json").textContent = shortened(JSON.stringify(JSON.parse(body), null, 2));
  const buttons = request.formats.map((format) =>
    element("button", { type: "button", onclick: () => download(format) }, FORMATS[format][0]),
  );
  byId("downloads").replaceChildren(byId("downloads-label"), ...buttons);
  showFiles(request.files.map(([, file]) => file));
  showCode(languages.find((button) => button.ariaExpanded === "true"));
  byId("welcome").hidden = true;
  byId("answer").hidden = false;
  if (!isReport) announce();
}

/** The commands read files by name, and those of an example are not on the reader's disk yet. */
function showFiles(files) {
  for (const link of byId("needs").children) URL.revokeObjectURL(link.href);
  const links = files.map((file) =>
    element("a", { href: URL.createObjectURL(file.slice()), download: file.name }, file.name),
  );
  const listed = links.flatMap((link) => [", ", link]).slice(1);
  byId("needs").replaceChildren("Run it in the folder that holds ", ...listed, ".");
}

function announce() {
  byId("status").textContent = "The result is ready.";
  byId("outcome").focus({ preventScroll: true });
  const { top } = byId("outcome").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 3) byId("outcome").scrollIntoView();
}

/** An answer must not stay beside a file or a refusal that it does not belong to. */
export function clearAnswer() {
  byId("answer").hidden = true;
  byId("welcome").hidden = false;
}

function shortened(json) {
  const rest = "\n… Download the JSON for the rest.";
  return json.length > MOST_JSON_SHOWN ? json.slice(0, MOST_JSON_SHOWN) + rest : json;
}

export function save(blob, job, format) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${job}.${FORMATS[format][1]}` }).click();
  URL.revokeObjectURL(href);
}

export function showProblem({ message, errors = [] }) {
  const places = errors.filter(({ row, line }) => row || line).map(place);
  const list = places.length > 1 ? [element("ul", {}, ...places)] : [];
  const heading = element("strong", {}, "That did not work");
  byId("problem").replaceChildren(heading, element("p", {}, message), ...list);
  byId("problem").hidden = false;
  byId("welcome").hidden = true;
  byId("problem").scrollIntoView({ block: "nearest" });
  for (const { field } of errors) {
    const control = byId(`option-${field}`);
    control?.setAttribute("aria-invalid", "true");
    control?.closest("details")?.setAttribute("open", "");
  }
}

function place({ row, line, value }) {
  const where = line ? `Line ${line}` : `Row ${row}`;
  return element("li", {}, value ? `${where}: ${value}` : where);
}

export function clearProblem() {
  byId("problem").hidden = true;
  byId("welcome").hidden = !byId("answer").hidden;
  for (const control of document.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

function showCode(chosen) {
  for (const button of languages) button.ariaExpanded = button === chosen;
  byId("code").hidden = !chosen;
  byId("copy").textContent = "Copy";
  if (chosen) byId("command").textContent = commands[chosen.dataset.language](shown);
}

for (const button of languages) {
  button.onclick = () => showCode(button.ariaExpanded === "true" ? null : button);
}

byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP.
    getSelection().selectAllChildren(byId("command"));
    byId("copy").textContent = "Now press Ctrl+C";
  }
};

// The frame is as tall as its report, so that the page has one scroll bar.
byId("report").onload = ({ target: frame }) => {
  const { body } = frame.contentDocument;
  const fit = () => (frame.style.height = `${body.offsetHeight + 1}px`);
  new ResizeObserver(fit).observe(body);
  fit();
  if (shown) announce();
};
