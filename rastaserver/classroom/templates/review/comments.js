// The feedback boxes, and a preview of whom `rastaserver feedback` will give each comment to.

const fingerprints = new Map([
  ...data.submissions.map((each) => [each.digest, each.fingerprint]),
  ...Object.entries(data.examples),
]);
for (const each of [...data.submissions.map((each) => each.fingerprint), ...Object.values(data.examples)]) {
  each.bytes = Uint8Array.from(atob(each.sketch), (character) => character.charCodeAt(0));
}

// As in closeness.py.
function closeness(left, right) {
  if (!left.sketch || !right.sketch) return Number(left.sketch === right.sketch && left.shape === right.shape);
  if (left.shape === right.shape) return 1;
  let same = 0;
  for (let at = 0; at < left.bytes.length; at++) same += left.bytes[at] === right.bytes[at];
  return Math.min(same / left.bytes.length, 0.99);
}

function isWrittenFor({ example }, submission) {
  const isAuthor = example.id && submission.id ? example.id === submission.id : example.student === submission.student;
  return isAuthor && example.digest === submission.digest;
}

function reaches(comment, submission) {
  if (isWrittenFor(comment, submission)) return true;
  const example = fingerprints.get(comment.example.digest);
  const isShared = Boolean(comment.closeness && example && submission.files.length);
  return isShared && closeness(example, submission.fingerprint) >= comment.closeness;
}

// Of those who wait for feedback, the one on whose work a comment would reach most of the others.
function bestNext(waiting) {
  const sample = (most) => waiting.filter((_, index) => index % Math.ceil(waiting.length / most) === 0);
  const reach = (each, others) => others.filter((other) => closeness(each.fingerprint, other.fingerprint) >= data.closeness).length;
  const others = sample(600);
  const scored = sample(200).filter((each) => each.place).map((each) => [reach(each, others), each]);
  const [, best] = scored.sort(([a], [b]) => b - a)[0] ?? [];
  return best && { submission: best, reach: reach(best, waiting) };
}

// `members` are those whom a cluster's comment is meant for.
function commentBox(comment, members) {
  const reach = element("div", {});
  const change = (changes) => {
    edit(comment, changes);
    refresh();
    showProgress();
  };
  const text = element("textarea", {
    "aria-label": "Feedback",
    placeholder: "Write feedback. Put code in `backticks`.",
    input: () => change({ text: text.value }),
  }, comment.text);
  const choose = () => change({ closeness: shared.checked ? Number(slider.value) : null });
  const shared = element("input", { type: "checkbox", change: choose });
  const slider = element("input", { type: "range", min: 0.3, max: 1, step: 0.05, input: choose });
  const needed = element("span", {});
  const sliderLabel = element("label", {}, "Closeness ", slider, " ", needed);
  shared.checked = comment.closeness !== null;
  slider.value = comment.closeness ?? data.closeness;
  function refresh() {
    sliderLabel.hidden = !shared.checked;
    needed.textContent = comment.closeness === 1 ? "the same but for names" : comment.closeness?.toFixed(2);
    reach.replaceChildren(reachOf(comment, members));
  }
  refresh();
  const sharedLabel = element("label", {}, shared, " Also give it to similar submissions");
  const outdated = ({ target }) => target.replaceWith(commentBox(drafts.get(comment.id) ?? comment, members));
  return element("div", { class: "comment", "data-id": comment.id, outdated }, text, sharedLabel, sliderLabel, reach);
}

function reachOf(comment, members) {
  const line = (text, style = "faint") => element("p", { class: style }, text);
  const example = fingerprints.get(comment.example.digest);
  if (!comment.closeness) return line(`For ${comment.example.student} alone.`);
  if (!example) return line("To see whom it reaches, run `rastaserver review` again with --feedback.");
  const closenessOf = (each) => closeness(example, each.fingerprint);
  const reached = data.submissions.filter((each) => reaches(comment, each));
  const missed = (members ?? []).filter((each) => !reaches(comment, each));
  const furthestFirst = reached.map((each) => [closenessOf(each), each]).sort(([a], [b]) => a - b);
  const [least, furthest] = furthestFirst[0] ?? [1];
  return element(
    "div", {},
    line(`Reaches ${count(reached.length, "student")}, the least similar first:`),
    people(furthestFirst.map(([, each]) => each)),
    missed.length > 0 && [line(`${missed.length} in this cluster ${missed.length > 1 ? "are" : "is"} not close enough:`, "note"), people(missed)],
    least < 1 && [line(`The least similar is ${furthest.student}, at ${least.toFixed(2)}. Does the comment fit this too?`), furthest.files.map(codeView)],
  );
}

function commentBoxes(submission, members, shared = Boolean(members)) {
  const own = comments().filter((comment) => isWrittenFor(comment, submission) && (!members || comment.closeness));
  const fresh = () => commentBox(newComment(submission, shared ? data.closeness : null), members);
  const boxes = element("div", {}, own.length ? own.map((comment) => commentBox(comment, members)) : fresh());
  return [boxes, link("Add another comment", () => boxes.append(fresh()))];
}
