// A file with its shading and findings. Offsets count code points.

function codeView(file) {
  if (!file.code.length) return element("p", { class: "faint" }, "This file holds no code.");
  const characters = [...file.code[0].lines.join("\n")];
  const styles = characters.map(() => (file.code[0].chunks ? "provided" : ""));
  const titles = [];
  for (const [start, end] of file.code.flatMap((code) => code.chunks ?? [])) styles.fill("", start, end);
  for (const [start, end] of file.provided) styles.fill("provided", start, end);
  for (const [start, end, bits, level] of file.doubts) {
    styles.fill(`level${level}`, start, end);
    titles[start] = `${bits.toFixed(2)} bits of surprise`;
  }
  for (const { start, end } of file.findings) {
    for (let at = start; at < end; at++) styles[at] += " found";
  }

  const view = element("pre", {});
  let number = 0;
  for (const [start, end] of lineSpans(characters)) {
    const startsCell = file.cells.includes(start);
    number = startsCell ? 1 : number + 1;
    const line = element("div", { class: startsCell && start ? "line cell" : "line", "data-number": number });
    for (let from = start, to = start; from < end; from = to) {
      while (to < end && styles[to] === styles[from]) to++;
      line.append(element("span", { class: styles[from], title: titles[from] ?? "" }, characters.slice(from, to).join("")));
    }
    view.append(line);
    const isHere = (offset) => start <= offset && offset <= end;
    if (file.broken.some(isHere)) view.append(element("div", { class: "finding" }, "This line does not parse."));
    for (const finding of file.findings.filter((each) => isHere(each.start))) {
      const label = element("span", { class: "faint" }, ` ${finding.code}, ${Math.round(100 * finding.confidence)}%`);
      view.append(element("div", { class: "finding" }, withCode(finding.message), label));
    }
  }
  return view;
}

function* lineSpans(characters) {
  let start = 0;
  for (let at = 0; at < characters.length; at++) {
    if (characters[at] !== "\n" && characters[at] !== "\r") continue;
    yield [start, at];
    if (characters[at] === "\r" && characters[at + 1] === "\n") at++;
    start = at + 1;
  }
  if (start < characters.length) yield [start, characters.length];
}
