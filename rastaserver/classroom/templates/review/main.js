const TABS = { Clusters: clusterList, Ranking: rankingList, Mistakes: mistakeList, Feedback: feedbackList, Files: fileList };
const MOST_REDRAWN = 1000;
const view = { tab: "Clusters", selection: {}, timer: 0 };

function showTab(name) {
  const scroll = name === view.tab ? byId("list").scrollTop : 0;
  const search = name === view.tab && byId("list").querySelector("input")?.value;
  view.tab = name;
  byId("tabs").replaceChildren(...Object.keys(TABS).map((each) => (
    element("button", { "aria-current": each === name, click: () => showTab(each) }, each)
  )));
  byId("list").replaceChildren(element("div", {}, TABS[name]()));
  if (search) Object.assign(byId("list").querySelector("input"), { value: search }).dispatchEvent(new Event("input"));
  byId("list").scrollTop = scroll;
  markSelection();
}

function showDetail(selection, ...content) {
  view.selection = selection;
  byId("detail").replaceChildren(element("div", {}, content));
  byId("detail").scrollTop = 0;
  markSelection();
}

function markSelection() {
  const { rank, cluster } = view.selection;
  for (const node of byId("list").querySelectorAll("[data-rank], [data-cluster]")) {
    const own = node.dataset;
    node.classList.toggle("selected", Number(own.rank) === rank || Number(own.cluster) === cluster);
    node.classList.toggle("dim", Boolean(own.member && cluster) && Number(own.member) !== cluster);
  }
}

// After a pause in typing. With thousands of rows, redrawing the list would hold up the next keystroke.
function showProgress() {
  clearTimeout(view.timer);
  view.timer = setTimeout(summarise, 300, data.submissions.length <= MOST_REDRAWN);
}

function summarise(redraw = true) {
  const all = comments();
  const reached = data.submissions.filter((each) => all.some((comment) => reaches(comment, each))).length;
  byId("saved").textContent = `${count(all.length, "comment")}, reaching ${reached} of ${data.submissions.length} students`;
  if (redraw) showTab(view.tab);
}

function showStart() {
  if (data.clusters.length) showCluster(data.clusters[0]);
  else showSubmission(data.submissions[0]);
  summarise();
}

byId("export").addEventListener("click", exportFeedback);
byId("import").addEventListener("click", () => byId("import-file").click());
byId("import-file").addEventListener("change", async ({ target }) => {
  complain("");
  for (const file of target.files) await importFeedback(file).catch((error) => complain(error.message));
  target.value = "";
  showStart();
});
addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(PREFIX)) return;
  loadDraft(key);
  // An open box must not go on from text that another tab has changed.
  for (const box of document.querySelectorAll(".comment")) {
    if (PREFIX + box.dataset.id === key) box.dispatchEvent(new Event("outdated"));
  }
  showProgress();
});

loadDrafts();
merge(data.feedback.comments, false);
showStart();
