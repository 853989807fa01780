// The panel on the right.

const heading = (text) => element("h3", {}, text);

function filesOf(submission) {
  const legend = element(
    "p", { class: "faint" }, "Shading shows the model's surprise, from ", element("span", { class: "level1" }, "slight"),
    " to ", element("span", { class: "level4" }, "strong"), ". Starter code and prose are grey.",
  );
  return [submission.files.map((file) => [heading(file.name), codeView(file)]), submission.files.length > 0 && legend];
}

function showSubmission(submission, shared = false) {
  const received = commentsFor(submission).filter((comment) => !isWrittenFor(comment, submission));
  const twins = data.submissions.filter((each) => each !== submission && each.place && String(each.place) === String(submission.place));
  showDetail(
    { rank: submission.rank, cluster: submission.cluster },
    element("h2", {}, submission.student),
    element("p", { class: "faint" }, `Rank ${submission.rank} of ${data.submissions.length}. `, submission.cluster && clusterLink(submission.cluster)),
    submission.notes.map((note) => element("div", { class: "note" }, note)),
    filesOf(submission),
    heading("Feedback"),
    received.map((comment) => element(
      "div", { class: "quoted" }, comment.text, "\n", link(`Written for ${comment.example.student}`, () => showComment(comment)),
    )),
    commentBoxes(submission, undefined, shared),
    twins.length > 0 && [heading("At the same place on the map"), people(twins)],
  );
}

function showCluster(cluster) {
  const representative = byStudent.get(cluster.representative);
  showDetail(
    { cluster: cluster.number },
    element("h2", {}, `Cluster ${cluster.number}: ${count(cluster.students.length, "student")}`),
    element("p", { class: "faint" }, "Represented by ", studentLink(representative)),
    filesOf(representative),
    heading("Feedback for this approach"),
    commentBoxes(representative, submissionsOf(cluster)),
  );
}

function showComment(comment) {
  showDetail(
    {},
    element("h2", {}, `Comment ${comment.id}, written for ${comment.example.student}`),
    comment.example.code.map((code) => [heading(code.name), element("pre", {}, code.lines.join("\n"))]),
    commentBox(comment),
    element("p", { class: "faint" }, "To delete a comment, empty its box."),
  );
}
