// The tabs on the left.

const submissionsOf = (group) => group.students.map((student) => byStudent.get(student));
const commentsFor = (submission, all = comments()) => all.filter((comment) => reaches(comment, submission));

function rankingList() {
  const all = comments();
  const rows = data.submissions.map((each) => element(
    "tr", { "data-rank": each.rank },
    shortCell(each.rank),
    cell(studentLink(each), each.notes.length > 0 && element("span", { class: "note", title: each.notes.join("\n") }, " (notes)")),
    shortCell(each.cluster && each.oddness.toFixed(3)),
    shortCell(each.findings || ""),
    shortCell(each.cluster && clusterLink(each.cluster)),
    shortCell(commentsFor(each, all).length || ""),
  ));
  const filter = () => rows.forEach((row, index) => {
    row.hidden = !data.submissions[index].student.toLowerCase().includes(search.value.toLowerCase());
  });
  const search = element("input", { type: "search", placeholder: "Find a student", input: filter });
  return [
    element("p", { class: "faint" }, "Least idiomatic first. Oddness is the model's mean surprise; it is not a grade."),
    search,
    table(["", "Student", "Oddness", "Findings", "Approach", "Comments"], rows),
  ];
}

function clusterList() {
  const all = comments();
  const rows = data.clusters.map((cluster) => element(
    "tr", { "data-cluster": cluster.number },
    shortCell(clusterLink(cluster.number)),
    shortCell(cluster.students.length),
    cell(studentLink(byStudent.get(cluster.representative))),
    shortCell(submissionsOf(cluster).filter((each) => commentsFor(each, all).length).length),
  ));
  if (!rows.length) return element("p", {}, "No submission has code of its own.");
  return [map(), table(["Approach", "Students", "Representative", "With feedback"], rows)];
}

function map() {
  const [width, height, margin] = [520, 360, 22];
  const placed = data.submissions.filter((each) => each.place);
  const [x, y] = [width, height].map((size, axis) => {
    const values = placed.map((each) => each.place[axis]).sort((a, b) => a - b);
    const range = values.at(-1) - values[0];
    return ({ place }) => (range ? margin + ((place[axis] - values[0]) / range) * (size - 2 * margin) : size / 2);
  });
  const spots = new Map();
  for (const each of placed) spots.set(String(each.place), [...(spots.get(String(each.place)) ?? []), each]);
  const dots = [...spots.values()].sort((a, b) => b.length - a.length).map(([first, ...others]) => element(
    "circle",
    {
      cx: x(first), cy: y(first), r: Math.min(3 + 2 * Math.sqrt(1 + others.length), 16), fill: colourOf(first.cluster),
      "data-rank": first.rank, "data-member": first.cluster, click: () => showSubmission(first),
    },
    element("title", {}, first.student + (others.length ? ` and ${others.length} more` : "")),
  ));
  const labels = data.clusters.map((cluster) => {
    const at = byStudent.get(cluster.representative);
    return element("text", { x: x(at) + 6, y: y(at) - 6, fill: colourOf(cluster.number) }, cluster.number);
  });
  return element("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Map of approaches" }, dots, labels);
}

function mistakeList() {
  if (!data.mistakes.length) return element("p", {}, "Nothing was found.");
  return table(["Students", "Mistake"], data.mistakes.map((mistake) => element(
    "tr", {},
    shortCell(mistake.students.length),
    cell(withCode(mistake.description), element("span", { class: "faint" }, ` ${mistake.code}`), people(submissionsOf(mistake))),
  )));
}

function feedbackList() {
  const all = comments();
  const rows = all.map((comment) => element(
    "tr", {},
    cell(link(comment.text.slice(0, 160), () => showComment(comment))),
    shortCell(data.submissions.filter((each) => reaches(comment, each)).length),
  ));
  const waiting = data.submissions.filter((each) => !commentsFor(each, all).length);
  const next = bestNext(waiting);
  return [
    rows.length ? table(["Comment", "Students"], rows) : element("p", {}, "No comments yet. Start with the largest cluster."),
    element("h3", {}, `Needing a look: ${waiting.length}`),
    next?.reach > 1 && element(
      "p", {}, "A comment on ", link(next.submission.student, () => showSubmission(next.submission, true)),
      ` would reach ${next.reach} of them.`,
    ),
    element("div", { class: "people", style: "max-height: none" }, waiting.map(studentLink)),
  ];
}

function fileList() {
  const note = (text) => element("div", { class: "note" }, text);
  const noted = (each) => Number(each.notes.length > 0);
  const ordered = [...data.submissions].sort((a, b) => noted(b) - noted(a) || a.student.localeCompare(b.student));
  const ownNotes = new Set(data.submissions.flatMap((each) => each.notes.map((text) => `${each.student}: ${text}`)));
  const rows = ordered.map((each) => element(
    "tr", { "data-rank": each.rank },
    cell(studentLink(each)),
    cell(each.files.map((file) => element("div", {}, file.path)), each.notes.map(note)),
  ));
  return [data.notes.filter((text) => !ownNotes.has(text)).map(note), table(["Student", "Files taken"], rows)];
}
