// Shows what the engine finds. Text from a log only ever becomes a text node.

/**
 * @typedef {{text: string, path?: string, line?: number}} Evidence
 * @typedef {{summary: string, commands: string[], patch: string | null, workaround: boolean}} Fix
 * @typedef {object} Finding
 * @property {string} cause
 * @property {string} confidence
 * @property {Evidence[]} evidence
 * @property {Fix[]} fixes
 * @property {string} [step]
 * @property {string} [settle]
 * @property {string} [source]
 * @property {string[]} [notes]
 * @typedef {object} Answer
 * @property {{findings: Finding[], notes?: string[]}} report
 * @property {string[]} titles
 * @property {string[]} headlines
 * @property {Record<string, string>} lines
 * @property {string} markdown
 * @typedef {{memory: WebAssembly.Memory, room: (length: number) => number, unpack: () => number}} Unpacker
 */

const MAX_MEGABYTES = 256;
// A text box that holds more than this makes the browser crawl.
const MAX_SHOWN = 500_000;
const TYPING_PAUSE_MS = 150;
const LONGEST_QUOTE = 300;
/** @type {Record<string, string>} */
const SURENESS = {
  proven: "Proven from the files",
  likely: "Likely, from the log",
  possible: "Possible: the evidence allows other causes",
};

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const box = /** @type {HTMLTextAreaElement} */ (byId("log"));
const picker = /** @type {HTMLInputElement} */ (byId("file"));
const workerAddress = URL.createObjectURL(new Blob([byId("worker").textContent], { type: "text/javascript" }));
const engine = compileEngine();
/** @type {Worker | undefined} */
let worker;
let typing = 0;

/** @param {string} id */
function embedded(id) {
  return Uint8Array.from(atob(byId(id).textContent), (character) => character.charCodeAt(0));
}

async function compileEngine() {
  const { instance } = await WebAssembly.instantiate(embedded("unpacker"));
  const unpacker = /** @type {Unpacker} */ (/** @type {unknown} */ (instance.exports));
  /** @param {number} length */
  const shared = (length) => {
    // Making room may grow the memory, which replaces its buffer.
    const start = unpacker.room(length) >>> 0;
    return new Uint8Array(unpacker.memory.buffer, start, length);
  };
  const packed = embedded("engine");
  shared(packed.length).set(packed);
  return WebAssembly.compile(shared(unpacker.unpack()));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * A paragraph in which what stands between backticks is code.
 * @param {string} text
 */
function prose(text, className = "") {
  const parts = text.split("`");
  const isPaired = parts.length % 2 === 1;
  const children = isPaired ? parts.map((part, index) => (index % 2 ? element("code", "", part) : part)) : [text];
  return element("p", className, ...children);
}

/**
 * @param {HTMLElement} button
 * @param {string} text
 */
async function copy(button, text) {
  const label = button.dataset.label ?? (button.dataset.label = button.textContent);
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = "The browser refused";
  }
  setTimeout(() => (button.textContent = label), 1500);
}

/** @param {string} text */
function copyable(text) {
  const button = element("button", "", "Copy");
  button.onclick = () => copy(button, text);
  const shown = element("pre", "", text);
  shown.tabIndex = 0;
  return element("div", "command", shown, button);
}

/** @param {Evidence} evidence */
function quote({ text, path, line }) {
  if (path || !line) return prose([path, line, text].filter(Boolean).join(": "), "note");
  const link = element("a", "", `log:${line}`);
  link.setAttribute("href", `#line-${line}`);
  return element("p", "quote", link, " ", text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/**
 * @param {Fix} fix
 * @param {number} index
 */
function advice({ summary, commands, patch, workaround }, index) {
  const label = workaround ? (index ? "Or, as a workaround" : "Workaround") : index ? "Or" : "Fix";
  const blocks = [...commands, ...(patch ? [patch] : [])].map(copyable);
  return element("div", "", element("h3", workaround ? "workaround" : "fix", label), prose(summary), ...blocks);
}

/** @param {string} source */
function citation(source) {
  if (!source.startsWith("https://")) return element("p", "note", `Source: ${source}`);
  const link = element("a", "", source);
  link.setAttribute("href", source);
  link.setAttribute("rel", "noreferrer");
  return element("p", "note", "Source: ", link);
}

/**
 * @param {Finding} finding
 * @param {string} title
 * @param {string} headline
 */
function card({ cause, confidence, evidence, fixes, step, settle, source, notes = [] }, title, headline) {
  const [first, ...others] = fixes.map(advice);
  const sureness = element("span", confidence, SURENESS[confidence]);
  return element(
    "article",
    "",
    element("h2", "", title[0].toUpperCase() + title.slice(1)),
    element("p", "facts", sureness, " · ", element("code", "", cause), step ? ` · ${step}` : ""),
    prose(headline),
    ...evidence.slice(0, 4).map(quote),
    ...(settle ? [element("h3", "possible", "To settle it"), prose(settle)] : []),
    first ?? "",
    others.length ? element("details", "", element("summary", "", `Other fixes (${others.length})`), ...others) : "",
    ...notes.map((note) => prose(note, "note")),
    source ? citation(source) : "",
  );
}

/** @param {Answer} answer */
function showLines({ report, lines }) {
  const evidence = report.findings.flatMap((finding) => finding.evidence);
  const quoted = new Set(evidence.filter(({ path }) => !path).map(({ line }) => String(line)));
  const rows = Object.entries(lines).map(([number, text], index) => {
    const row = element("div", quoted.has(number) ? "quoted" : "", element("span", "", number), text);
    row.classList.toggle("after-gap", index > 0 && !(Number(number) - 1 in lines));
    return Object.assign(row, { id: `line-${number}`, tabIndex: -1 });
  });
  byId("lines").replaceChildren(...rows);
  byId("excerpt").hidden = rows.length === 0;
}

/** @param {string} status */
function clear(status, isTrouble = false) {
  worker?.terminate();
  clearTimeout(typing);
  byId("status").textContent = status;
  byId("status").className = isTrouble ? "trouble" : "";
  byId("findings").replaceChildren();
  byId("reply").hidden = byId("excerpt").hidden = true;
}

/**
 * @param {Answer} answer
 * @param {string} name
 */
function show(answer, name) {
  const { findings, notes = [] } = answer.report;
  const count = ["No failure found", "1 finding"][findings.length] ?? `${findings.length} findings`;
  clear(`${count} in ${name}${findings.length > 1 ? "; start with the first" : ""}.`);
  const cards = findings.map((finding, index) => card(finding, answer.titles[index], answer.headlines[index]));
  byId("findings").append(...cards, ...notes.map((note) => prose(note, "note")));
  showLines(answer);
  byId("reply").hidden = findings.length === 0;
  byId("reply").onclick = () => copy(byId("reply"), answer.markdown);
}

/**
 * @param {Blob} file
 * @param {string} name
 */
async function explain(file, name) {
  /** @param {unknown} reason */
  const refuse = (reason) => clear(`Cannot read ${name}: ${reason}.`, true);
  if (file.size > MAX_MEGABYTES * 2 ** 20) {
    return refuse(`it is larger than ${MAX_MEGABYTES} MB; the buildwhy program can read it`);
  }
  clear(`Reading ${name}…`);
  const own = (worker = new Worker(workerAddress));
  own.onmessage = ({ data }) => ("error" in data ? refuse(data.error) : show(data, name));
  await engine.then((module) => own.postMessage({ module, file }), refuse);
}

function explainBox() {
  return box.value.trim() ? explain(new Blob([box.value]), "the log") : clear("");
}

/** @param {File | undefined} file */
function open(file) {
  if (!file) return;
  box.value = "";
  explain(file, file.name);
}

box.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(explainBox, TYPING_PAUSE_MS);
};
/** @param {ClipboardEvent} event */
box.onpaste = (event) => {
  const text = event.clipboardData?.getData("text") ?? "";
  const file = event.clipboardData?.files[0];
  if (text ? text.length <= MAX_SHOWN : !file) return;
  event.preventDefault();
  open(text ? new File([text], `the pasted log (${(text.length / 1e6).toFixed(1)} MB)`) : file);
};
byId("open").onclick = () => picker.click();
picker.onchange = () => {
  open(picker.files?.[0]);
  picker.value = "";
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
};
for (const button of document.querySelectorAll("button[data-example]")) {
  button.addEventListener("click", () => {
    box.value = byId(button.getAttribute("data-example") ?? "").textContent;
    explainBox();
  });
}
