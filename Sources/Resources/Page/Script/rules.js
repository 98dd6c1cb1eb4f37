// Lists each rule against its verdict, over one run or several.

/** The gravest first. Over several runs, a rule has the gravest of its verdicts. */
const RULE_VERDICTS = ["broken", "broken as expected", "held", "not judged", "not exercised"];

const gravity = (verdict) => RULE_VERDICTS.indexOf(verdict);

function ruleTable(runs) {
  const gradesRealPeers = runs.some((run) => run.rules.some((rule) => rule.real));
  const rules = mergedRules(runs, gradesRealPeers);
  if (rules.length === 0) return false;
  const row = (rule) => [
    [html("code", rule.id), note(rule.sentence, "."), rule.reason && note(`Not judged: ${rule.reason}.`)],
    rule.level,
    badge(rule.verdict, rule.verdict === "broken" && rule.level === "should" ? "caution" : undefined),
    number(rule.exercised),
    number(rule.violations),
  ];
  const headings = ["Rule", "Level", "Verdict", "#Exercised", "#Violations"];
  const items = rules.map((rule) => (
    { text: `${rule.id} ${rule.sentence}`, verdict: rule.verdict, row: () => row(rule) }
  ));
  const tally = RULE_VERDICTS.map((verdict) => [verdict, rules.filter((rule) => rule.verdict === verdict).length])
    .filter(([, count]) => count > 0).map(([verdict, count]) => `${count} ${verdict}`).join(", ");
  const isOfNote = gradesRealPeers || runs.some((run) => run.capture);
  const scope = gradesRealPeers && note("These are the verdicts on the real peers alone.");
  return html("div.rules", fold(tally, () => [scope, filteredTable("rule", headings, items)], isOfNote));
}

function mergedRules(runs, gradesRealPeers) {
  const merged = new Map();
  for (const rule of runs.flatMap((run) => run.rules)) {
    const row = merged.get(rule.id) ?? { ...rule, verdict: RULE_VERDICTS.at(-1), exercised: 0, violations: 0 };
    merged.set(rule.id, row);
    const tally = gradesRealPeers ? rule.real : rule;
    if (!tally) continue;
    row.exercised += tally.exercised;
    row.violations += tally.violations;
    if (gravity(tally.verdict) < gravity(row.verdict)) row.verdict = tally.verdict;
  }
  return [...merged.values()].sort((a, b) => gravity(a.verdict) - gravity(b.verdict));
}
