// Everything that a student or an instructor wrote enters the page as a text node, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const byStudent = new Map(data.submissions.map((each) => [each.student, each]));
const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const COLOURS = ["#3b6fd4", "#e8851c", "#2b9d62", "#d1453b", "#8e5bc7", "#12a3b4", "#d662ae", "#8a6a3f", "#8f9a14", "#5d6878"];
const colourOf = (cluster) => COLOURS[(cluster - 1) % COLOURS.length];

function element(tag, attributes, ...children) {
  const isSvg = ["svg", "circle", "text", "title"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const link = (text, click) => element("button", { class: "link", click }, text);
const studentLink = (submission) => link(submission.student, () => showSubmission(submission));
const people = (submissions) => element("div", { class: "people" }, submissions.map(studentLink));
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
const table = (headings, rows) =>
  element("table", {}, element("tr", {}, headings.map((heading) => element("th", {}, heading))), rows);
const cell = (...content) => element("td", {}, content);
const shortCell = (...content) => element("td", { class: "short" }, content);

function clusterLink(number) {
  const dot = element("span", { class: "dot", style: `background: ${colourOf(number)}` });
  return link([dot, `Cluster ${number}`], () => showCluster(data.clusters[number - 1]));
}

function complain(message) {
  byId("problem").textContent = message;
  byId("problem").hidden = !message;
}
