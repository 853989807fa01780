// Each comment has a key of its own in the browser's storage, so two tabs cannot overwrite each other's.
// A deleted comment stays as one without text, so that an older file does not bring it back unasked.

const PREFIX = "rastaserver-comment:";
const drafts = new Map();
const digests = new Set(data.submissions.map((each) => each.digest));
const comments = () => [...drafts.values()].filter((comment) => comment.text.trim());

function isComment(comment) {
  const isText = (value) => typeof value === "string";
  const example = comment?.example;
  return (
    [comment?.id, comment?.text, example?.digest, example?.student].every(isText) &&
    (comment.closeness === null || (comment.closeness > 0 && comment.closeness <= 1)) &&
    Array.isArray(example.code) &&
    example.code.every((code) => Array.isArray(code?.lines))
  );
}

function loadDrafts() {
  let keys = [];
  try {
    keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  } catch {
    complain("This browser does not let the page keep drafts. Export your feedback before you close it.");
  }
  keys.forEach(loadDraft);
}

function loadDraft(key) {
  const stored = readStored(key);
  if (isComment(stored?.comment) && (stored.origins.includes(data.origin) || digests.has(stored.comment.example.digest))) {
    drafts.set(stored.comment.id, stored.comment);
  }
}

function readStored(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function store(comment) {
  drafts.set(comment.id, comment);
  const origins = [...new Set([data.origin, ...(readStored(PREFIX + comment.id)?.origins ?? [])])];
  try {
    localStorage.setItem(PREFIX + comment.id, JSON.stringify({ origins, comment }));
  } catch {
    complain("The browser could not keep this draft. Export your feedback before you close the page.");
  }
}

function edit(comment, changes) {
  store(Object.assign(comment, changes, { edited: new Date().toISOString() }));
}

function newComment(submission, closeness) {
  const random = [...crypto.getRandomValues(new Uint8Array(5))].map((byte) => byte.toString(16).padStart(2, "0"));
  const { digest, student, id } = submission;
  const example = { digest, student, id, code: submission.files.flatMap((file) => file.code) };
  return { id: `c${random.join("")}`, text: "", closeness, edited: "", example, starter: data.starter };
}

function merge(incoming, restoreDeleted) {
  for (const comment of incoming) {
    const present = drafts.get(comment.id) ?? readStored(PREFIX + comment.id)?.comment;
    const isNewer = !present || (comment.edited ?? "") >= (present.edited ?? "");
    store(isNewer || (restoreDeleted && !present.text.trim()) ? comment : present);
  }
}

async function importFeedback(file) {
  const { format, version } = data.feedback;
  const content = await file.text().then(JSON.parse).catch(() => null);
  if (content?.format !== format) throw new Error(`${file.name} is not a feedback file.`);
  if (content.version !== version) {
    throw new Error(`${file.name} has version ${content.version}, and this report reads version ${version}.`);
  }
  if (!Array.isArray(content.comments) || !content.comments.every(isComment)) {
    throw new Error(`${file.name} is damaged. \`rastaserver feedback\` will say where.`);
  }
  merge(content.comments, true);
}

function exportFeedback() {
  const { format, version } = data.feedback;
  const ordered = comments().map(({ id, text, closeness, edited, example, starter }) => (
    { id, text: text.toWellFormed?.() ?? text, closeness, edited, example, starter }
  ));
  const text = JSON.stringify({ format, version, comments: ordered }, null, 2) + "\n";
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: "feedback.json" }).click();
}
