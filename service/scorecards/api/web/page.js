// The left-hand side: choosing a file, a job and its options, and sending them.

import { get, operations, post, session } from "./api.js";
import { byId, element } from "./dom.js";
import { field, guesses, read } from "./fields.js";
import { EXAMPLES, JOBS, NEXT } from "./jobs.js";
import { clearAnswer, clearProblem, save, showAnswer, showProblem } from "./outcome.js";

const form = byId("request");
const state = { operations: {}, table: null, columns: [] };
let running = new AbortController();

const operation = () => state.operations[byId("job").value];

/** Do `work` in place of any that is under way, and show what goes wrong. */
async function attempt(work) {
  running.abort();
  const { signal } = (running = new AbortController());
  clearProblem();
  byId("outcome").ariaBusy = true;
  byId("run").textContent = byId("status").textContent = "Working…";
  try {
    await work(signal);
  } catch (problem) {
    if (signal.aborted) return;
    clearAnswer();
    showProblem(problem);
    if (problem.status === 401) askForKey(work);
  }
  byId("outcome").ariaBusy = false;
  byId("run").textContent = "Run";
}

function askForKey(retry) {
  byId("unlock").hidden = false;
  byId("key").focus();
  byId("unlock").onsubmit = (event) => {
    event.preventDefault();
    session.key = byId("key").value.trim();
    byId("unlock").hidden = true;
    attempt(retry);
  };
}

/** The job's options, in two lists: those always shown, and those under "More options". */
function optionLists() {
  const { options } = operation();
  const named = (names) => names.flatMap((name) => options.filter((each) => each.name === name));
  const main = named(JOBS[byId("job").value].main);
  return [main, [...new Set([...named(NEXT), ...options])].filter((each) => !main.includes(each))];
}

function showOptions(values) {
  const fields = (options) => options.map((each) => field(each, state.columns, values));
  const [main, more] = optionLists();
  byId("options").hidden = operation().readsTable && !state.table;
  byId("main-options").replaceChildren(...fields(main));
  byId("more-options").replaceChildren(...fields(more));
  countHiddenOptions();
}

function countHiddenOptions() {
  const { length } = Object.keys(read(form, optionLists()[1]).options);
  byId("more-count").textContent = length ? `(${length} set)` : "";
}

/** Of what was entered for one job, only the column of the truth means the same in the next. */
function changeJob() {
  const truth = (byId("option-actual") ?? byId("option-target"))?.value;
  showOptions({ ...guesses(state.columns), ...(truth && { actual: truth, target: truth }) });
}

function changeOption({ target: { name, value } }) {
  const positive = operation().options.find((option) => option.name === "positive_label");
  if (positive && ["actual", "target"].includes(name)) {
    const offered = field(positive, state.columns, { [name]: value });
    byId("option-positive_label").parentElement.replaceWith(offered);
  }
  countHiddenOptions();
}

async function open(table, signal) {
  Object.assign(state, { table, columns: [] });
  clearAnswer();
  showOptions({});
  byId("table-name").textContent = table.name;
  byId("table-note").textContent = "Choose or drop another file";
  const request = { route: "/v1/columns", files: [["table", table]], options: {} };
  const { rows, columns } = await (await post(request, signal)).json();
  state.columns = columns;
  const size = `${counted(rows, "row")}, ${counted(columns.length, "column")}`;
  byId("table-note").textContent = byId("status").textContent = size;
  showOptions(guesses(columns));
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

async function run(signal) {
  const { route, formats, readsTable } = operation();
  const request = { job: byId("job").value, route, formats, ...read(form, optionLists().flat()) };
  if (readsTable) request.files.unshift(["table", state.table]);
  const answer = (format, signal) =>
    post({ ...request, options: { ...request.options, format } }, signal);
  const download = (format) =>
    attempt(async (signal) =>
      save(await (await answer(format, signal)).blob(), request.job, format),
    );
  const response = await answer(formats.includes("html") ? "html" : "json", signal);
  showAnswer(request, await response.text(), download);
}

async function runExample({ file, reference, job, options }, signal) {
  const fetched = async (name) =>
    new File([await (await get(`/web/examples/${name}`, { signal })).blob()], name);
  byId("job").value = job;
  await open(await fetched(file), signal);
  showOptions(options);
  if (reference) {
    const chosen = new DataTransfer();
    chosen.items.add(await fetched(reference));
    byId("option-reference").files = chosen.files;
  }
  await run(signal);
}

function listen() {
  const take = ([file]) => file && attempt((signal) => open(file, signal));
  byId("table").onchange = ({ target }) => {
    take(target.files);
    target.value = ""; // So that choosing the same file again, after mending it, counts as a change.
  };
  document.ondragover =
    document.ondragleave =
    document.ondrop =
      (event) => {
        if (event.target.type === "file" || !event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dragging", event.type === "dragover");
        if (event.type === "drop") take(event.dataTransfer.files);
      };
  byId("job").onchange = changeJob;
  form.onchange = changeOption;
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(run);
  };
}

attempt(async () => {
  state.operations = await operations();
  byId("job").append(...Object.entries(JOBS).map(([name, { title }]) => new Option(title, name)));
  for (const [title, example] of Object.entries(EXAMPLES)) {
    const onclick = () => attempt((signal) => runExample(example, signal));
    byId("examples").append(element("button", { type: "button", onclick }, title));
  }
  showOptions({});
  listen();
  byId("status").textContent = "";
});
