// Lays out the search of one scenario's seeds.

function explorationEntry(exploration) {
  const { name, file, status, interrupted, seeds, repeated, findings } = exploration;
  const failures = findings.filter(({ kind }) => kind !== "should").length;
  const figures = [
    { label: "Seeds", value: number(seeds) },
    { label: "Run twice", value: number(repeated) },
    { label: "Findings", value: number(findings.length), failed: failures > 0 },
  ];
  const answer = () => [
    tiles(figures),
    interrupted && card("caution", "The search did not reach its end"),
    section("Findings", findings.map((finding) => findingCard(finding, seeds))),
  ];
  const detail = () => section(
    "Not reached",
    gapList(exploration.rules_not_exercised, "rule", "that no run exercised"),
    gapList(exploration.transitions_not_made, "transition", "that no run made"),
  );
  return {
    name,
    origin: file,
    verdict: interrupted && status === "passed" ? "interrupted" : status,
    remark: findings[0]?.message,
    figures,
    content: () => ({ answer: answer(), detail }),
  };
}

function findingCard({ kind, subject, message, count, seeds, steps, nodes, shrunk, files, sequence = [] }, total) {
  const listed = seeds.slice(0, 8).join(", ") + (count > 8 ? " and more" : "");
  const size = `${shrunk ? "Shrunk to" : "Not fully shrunk:"} ${counted(steps, "step")} and ${counted(nodes, "node")}`;
  const introduction = sequence.length > 0 && " The story of that shorter run:";
  return card(
    kind === "should" ? "caution" : "bad",
    html("code", subject),
    html("p", `Seed ${seeds[0]}: ${message}`),
    note(`In ${number(count)} of ${counted(total, "seed")}: ${listed}.`),
    files.length > 0 && note(size, ", in ", html("code", files[0]), ".", introduction),
    sequenceChart(sequence),
  );
}

function gapList(names, noun, description) {
  const list = () => html("ul.names", names.map((name) => html("li", html("code", name))));
  return names.length > 0 && fold(`${counted(names.length, noun)} ${description}`, list);
}
