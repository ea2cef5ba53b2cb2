//! Reads ROADMAP.md: its phases, what each is for, and which lines are about each.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::depends_on::{self, Span};
use super::outline::{Table, cell, checkbox, heading, undecorated};
use super::sections::{self, Milestone, Part};
use super::{Numbering, PhaseNumber, criteria, requirements};

/// What a phase's title or status says when nobody means to do it now.
const SET_ASIDE: [&str; 9] =
    ["backlog", "deferred", "cancelled", "canceled", "dropped", "skipped", "removed", "postponed", "superseded"];

/// All but the phases of shipped milestones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Roadmap {
    phases: BTreeMap<PhaseNumber, RoadmapPhase>,
    /// As STATE.md has it, else the first that has not shipped.
    pub milestone: Option<Milestone>,
}

#[derive(Debug, Clone)]
pub(crate) struct RoadmapPhase {
    pub number: PhaseNumber,
    pub name: String,
    pub goal: String,
    /// Its success criteria.
    pub criteria: Vec<String>,
    /// Their ids.
    pub requirements: Vec<String>,
    /// The first word of each open box under it, such as `07-02-PLAN.md`, but for placeholders and what is set aside.
    pub open_items: Vec<String>,
    /// By its box, or else by its status.
    pub ticked: bool,
    /// It is in a backlog or a later milestone, deferred or cancelled.
    pub set_aside: bool,
    pub lines: Lines,
    /// `None` where there is no `Depends on` line, or it cannot be read with certainty.
    depends_on: Option<Vec<Span>>,
}

/// Where a phase is written, as indices of lines.
#[derive(Debug, Clone, Default)]
pub(crate) struct Lines {
    pub own_box: Option<usize>,
    /// Those under its heading, and those indented under its box.
    pub details: Vec<usize>,
    /// Its rows in progress tables, each with the line of the table's headings.
    pub rows: Vec<(usize, usize)>,
    /// All that are about its milestone, or about none.
    pub of_milestone: Arc<[usize]>,
}

/// A box or a heading that names a phase.
struct Mention<'a> {
    line: usize,
    part: Part,
    /// What follows the number.
    title: &'a str,
}

impl Roadmap {
    pub(super) fn parse(text: &str, stated: Option<Milestone>, numbering: &Numbering) -> Self {
        let raw: Vec<_> = text.lines().collect();
        let lines: Vec<_> = raw.iter().map(|line| line.trim()).collect();
        let (parts, milestone) = sections::divide(&lines, stated, numbering);
        let mut mentions: BTreeMap<PhaseNumber, Vec<Mention>> = BTreeMap::new();
        for (line, text) in lines.iter().enumerate() {
            let item = checkbox(text).map(|(_, text)| text).or(heading(text).map(|(_, text)| text));
            if let Some((number, title)) = item.and_then(|text| numbering.named_phase(text)) {
                mentions.entry(number).or_default().push(Mention { line, part: parts[line], title });
            }
        }
        let named: HashSet<_> = mentions.keys().cloned().collect();
        let [of_current, of_later] = [Part::Current, Part::Later].map(|own| {
            let is_own = |line: &usize| [own, Part::General].contains(&parts[*line]);
            (0..lines.len()).filter(is_own).collect::<Arc<[usize]>>()
        });
        let mut roadmap = Self { phases: BTreeMap::new(), milestone };
        for (number, mut mentions) in mentions {
            let part = mentions.iter().map(|mention| mention.part).min().filter(|&part| part != Part::Aside);
            let Some(part) = part else { continue };
            mentions.retain(|mention| [part, Part::General].contains(&mention.part));
            let mut phase = RoadmapPhase::new(number.clone());
            phase.set_aside |= part == Part::Later;
            phase.lines.of_milestone = if part == Part::Later { &of_later } else { &of_current }.clone();
            phase.read(&mentions, &raw, &parts, numbering);
            roadmap.phases.insert(number, phase);
        }
        roadmap.read_tables(&lines, &parts, &named, numbering);
        for phase in roadmap.phases.values_mut().filter(|phase| phase.lines.of_milestone.is_empty()) {
            phase.lines.of_milestone = of_current.clone();
        }
        roadmap
    }

    /// A table lists phases of its own only where no box or heading in the whole file, `named`, has them.
    fn read_tables(&mut self, lines: &[&str], parts: &[Part], named: &HashSet<PhaseNumber>, numbering: &Numbering) {
        let first_named = self.phases.keys().next().cloned();
        let (mut table, mut headings) = (Table::default(), 0);
        for (index, line) in lines.iter().enumerate().filter(|(index, _)| parts[*index] != Part::Aside) {
            if !table.feed(line) {
                headings = index;
                continue;
            }
            let of = |name| table.column(name).map(|column| cell(line, column));
            let numbered = [of("phase"), cell(lines[headings], 0).eq("#").then(|| cell(line, 0))];
            let found = numbered.into_iter().flatten().find_map(|text| numbering.one_phase(text));
            let Some((number, title)) = found.filter(|_| table.is_about_phases()) else { continue };
            let version = of("milestone").and_then(Milestone::in_title);
            let is_foreign = self.milestone.as_ref().zip(version).is_some_and(|(own, row)| !own.is(&row.version));
            let status = of("status").unwrap_or_default();
            let is_history = is_complete(status) && first_named.as_ref().is_some_and(|first| number < *first);
            if !named.contains(&number) && !is_foreign && !is_history {
                let phase = self.phases.entry(number.clone()).or_insert_with(|| RoadmapPhase::new(number.clone()));
                phase.set_aside |= parts[index] == Part::Later;
                if phase.name.is_empty() {
                    phase.name = name_in(of("name").unwrap_or(title));
                }
            }
            let Some(phase) = self.phases.get_mut(&number) else { continue };
            if parts[index] == Part::Later && !phase.set_aside || is_foreign && !phase.lines.rows.is_empty() {
                continue;
            }
            if phase.goal.is_empty() {
                phase.goal = of("goal").unwrap_or_default().to_owned();
            }
            if phase.requirements.is_empty() {
                phase.requirements = requirements::ids(of("requirements").unwrap_or_default());
            }
            if table.column("status").is_some() {
                // Of two rows in one table, the earlier is an earlier milestone's.
                phase.lines.rows.retain(|(_, table)| *table != headings);
                phase.lines.rows.push((index, headings));
                phase.note_status(status);
            }
        }
    }

    pub(crate) fn get(&self, number: &PhaseNumber) -> Option<&RoadmapPhase> {
        self.phases.get(number)
    }

    /// The phases of the current milestone that somebody means to do, in order.
    pub(crate) fn current(&self) -> impl Iterator<Item = &RoadmapPhase> {
        self.phases.values().filter(|phase| !phase.set_aside)
    }

    /// Those of [`Self::current`] that are not ticked off.
    pub(crate) fn unfinished(&self) -> impl Iterator<Item = &RoadmapPhase> {
        self.current().filter(|phase| !phase.ticked)
    }

    pub(super) fn is_open(&self, number: &PhaseNumber) -> bool {
        self.get(number).is_some_and(|listed| !listed.ticked)
    }

    /// Whether `phase` depends on `other`; `None` if the roadmap does not plainly say.
    pub(super) fn needs(&self, phase: &PhaseNumber, other: &PhaseNumber) -> Option<bool> {
        let spans = self.get(phase)?.depends_on.as_ref()?;
        Some(spans.iter().any(|(first, last)| (first..=last).contains(&other)))
    }
}

impl RoadmapPhase {
    fn new(number: PhaseNumber) -> Self {
        Self {
            set_aside: number.is_backlog(),
            number,
            name: String::new(),
            goal: String::new(),
            criteria: Vec::new(),
            requirements: Vec::new(),
            open_items: Vec::new(),
            ticked: false,
            lines: Lines::default(),
            depends_on: None,
        }
    }

    /// Where nothing tells milestones apart and a number recurs, the last box and the last heading count.
    fn read(&mut self, mentions: &[Mention], lines: &[&str], parts: &[Part], numbering: &Numbering) {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let own_box = mentions.iter().rfind(|mention| checkbox(lines[mention.line]).is_some());
        let own_heading = mentions.iter().rfind(|mention| checkbox(lines[mention.line]).is_none());
        for mention in own_box.into_iter().chain(own_heading) {
            let own = lines[mention.line];
            let goes_on = |line: &str| match (heading(own.trim()), heading(line.trim())) {
                (None, _) => indent(line) > indent(own) || line.trim().is_empty(),
                (Some((level, _)), Some((inner, title))) => inner > level && numbering.named_phase(title).is_none(),
                (Some(_), None) => true,
            };
            let below = (mention.line + 1..lines.len()).filter(|&index| parts[index] != Part::Aside);
            self.lines.details.extend(below.take_while(|&index| goes_on(lines[index])));
            self.name = name_in(mention.title);
            self.set_aside |= is_struck_out(own, mention.title) || is_marked_aside(mention.title);
            self.ticked |= checkbox(own).map_or(own.contains('✅'), |(ticked, _)| ticked);
        }
        self.lines.own_box = own_box.map(|mention| mention.line);
        let details: Vec<_> = self.lines.details.iter().map(|&index| lines[index]).collect();
        self.open_items = details.iter().filter_map(|line| open_item(line)).collect();
        // Later lines of these kinds belong to the phase's plans.
        let first = |labels: &[&str]| details.iter().position(|line| value_of(line, labels).is_some());
        let value =
            |labels: &[&str]| first(labels).map(|at| wrapped(value_of(details[at], labels), &details[at + 1..]));
        let needs = ["depends on", "dependencies"];
        self.depends_on = first(&needs).and_then(|at| depends_on::read(value_of(details[at], &needs)?, numbering));
        self.goal = value(&["goal", "objective"]).unwrap_or_default();
        self.requirements = requirements::ids(&value(&["requirements"]).unwrap_or_default());
        self.note_status(&value(&["status"]).unwrap_or_default());
        let is_title = |line: &&str| undecorated(line).to_lowercase().starts_with("success criteria");
        if let Some(at) = details.iter().position(is_title) {
            self.criteria = criteria::read(details[at], &details[at + 1..]);
            self.criteria.retain(|text| !is_placeholder(text));
        }
        if is_placeholder(&self.goal) {
            self.goal.clear();
        }
    }

    fn note_status(&mut self, status: &str) {
        let status = undecorated(status).to_lowercase();
        self.set_aside |= SET_ASIDE.iter().any(|word| status.starts_with(word));
        self.ticked |= self.lines.own_box.is_none() && is_complete(&status);
    }
}

fn is_complete(status: &str) -> bool {
    let status = undecorated(status).to_lowercase();
    ["complete", "done", "shipped"].iter().any(|word| status.starts_with(word))
}

/// GSD writes `[To be planned]` or `TBD` when a phase is added.
fn is_placeholder(text: &str) -> bool {
    let words = undecorated(text).to_lowercase();
    let is_put_off = words.strip_prefix("to be ").is_some_and(|rest| {
        ["defined", "determined", "planned", "decided", "written", "added"].iter().any(|verb| rest.starts_with(verb))
    });
    words.starts_with("tbd") || is_put_off || text.starts_with('[') && text.ends_with(']')
}

fn open_item(line: &str) -> Option<String> {
    let (_, item) = checkbox(line).filter(|(ticked, item)| !ticked && !item.contains("~~") && !item.contains("TBD"))?;
    let item = undecorated(item).trim_start_matches("Plan ").trim_start_matches("plans/");
    let (name, title) = item.split_at(item.find([' ', ':', '*', '`', ']']).unwrap_or(item.len()));
    let is_meant = !is_placeholder(title.trim_matches([':', ' ', '-', '—'])) && !is_marked_aside(title);
    is_meant.then(|| name.into())
}

fn name_in(title: &str) -> String {
    let name = undecorated(title).split(['*', '(', '—', '[', ']', '~']).next().unwrap_or_default();
    name.split(" - ").next().unwrap_or(name).trim().into()
}

/// `~~Old name~~ New name` is only renamed.
fn is_struck_out(line: &str, title: &str) -> bool {
    let after_name =
        title.trim_start_matches([' ', '*', ':']).strip_prefix("~~").and_then(|rest| rest.split_once("~~"));
    let is_renamed = |rest: &str| rest.trim_start_matches([' ', '*', '-', '>', '→']).starts_with(char::is_alphabetic);
    line.split(['P', 'p']).next().is_some_and(|lead| lead.contains("~~"))
        || after_name.is_some_and(|(_, rest)| !is_renamed(rest.split(" - ").next().unwrap_or(rest)))
}

/// `(deferred to v2)`, `❌ Cancelled`, `- dropped` and a last `CANCELLED` are marks, but `Deferred loading` is a name.
fn is_marked_aside(title: &str) -> bool {
    let is_sign = |c: char| "([—–~|".contains(c) || !c.is_ascii() && !c.is_alphanumeric() && c > '\u{2100}';
    let remarks = title.split(is_sign).flat_map(|piece| piece.split(" - ")).skip_while(|name| name.trim().is_empty());
    let last = title.split_whitespace().skip(1).last().map(|word| word.trim_matches(['*', '_']));
    let shouted = last.filter(|word| *word == word.to_uppercase() && title != title.to_uppercase());
    remarks.skip(1).chain(shouted).map(undecorated).any(|remark| {
        let (word, rest) = remark.split_at(remark.find(|c: char| !c.is_alphabetic()).unwrap_or(remark.len()));
        let next = rest.strip_prefix(' ').and_then(|rest| rest.split(' ').next()).unwrap_or_default();
        let stands_alone = !next.starts_with(char::is_alphabetic)
            || ["to", "until", "by", "in", "on", "for", "indefinitely"].contains(&next);
        SET_ASIDE.contains(&word.to_lowercase().as_str()) && (stands_alone || word == word.to_uppercase())
    })
}

fn value_of<'a>(line: &'a str, labels: &[&str]) -> Option<&'a str> {
    let (label, value) = line.split_once(':')?;
    let label = label.trim_matches(['-', '*', '_', ' ', '\t']);
    labels.iter().any(|name| label.eq_ignore_ascii_case(name)).then(|| value.trim_matches(['*', '_', ' ']))
}

/// A value with the lines that it runs on to.
fn wrapped(start: Option<&str>, below: &[&str]) -> String {
    let is_label = |line: &str| line.split_once(':').is_some_and(|(label, _)| label.split(' ').count() <= 2);
    let goes_on = |line: &&str| !line.is_empty() && !line.starts_with(['*', '-', '#', '|']) && !is_label(line);
    let lines = start.into_iter().chain(below.iter().map(|line| line.trim()).take_while(goes_on));
    lines.collect::<Vec<_>>().join(" ").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Roadmap {
        Roadmap::parse(text, None, &Numbering::default())
    }

    fn needed(value: &str) -> Option<Vec<u32>> {
        let roadmap = parse(&format!("### Phase 9: Last\n**Depends on**: {value}\n"));
        let number = |n: u32| PhaseNumber::from(n.to_string());
        let answers: Option<Vec<_>> = (1..9).map(|n| Some((n, roadmap.needs(&number(9), &number(n))?))).collect();
        Some(answers?.into_iter().filter(|(_, needs)| *needs).map(|(n, _)| n).collect())
    }

    #[test]
    fn plain_lines_are_read() {
        assert_eq!(needed("Phase 08 (A0)"), Some(vec![8]));
        assert_eq!(needed("Phase 1 (a (b) 5), Phase 3."), Some(vec![1, 3]));
        assert_eq!(needed("Phase 2 (x) AND Phase 04 (y — z)"), Some(vec![2, 4]));
        assert_eq!(needed("Phases 2–4, 7"), Some(vec![2, 3, 4, 7]));
        assert_eq!(needed("Phase 4 — deferred until the rollout"), Some(vec![4]));
        assert_eq!(needed("Nothing (in parallel with Phases 1, 2)"), Some(vec![]));
    }

    #[test]
    fn doubtful_lines_are_not_guessed() {
        for value in
            ["", "v6.0 Phase 2", "v1.0 MVP (Phases 1-6)", "the templates", "Phase 2 - also needs 3", "None but 2"]
        {
            assert_eq!(needed(value), None, "{value}");
        }
    }

    #[test]
    fn a_folded_milestone_in_progress_is_current_and_a_comment_is_not() {
        let roadmap = parse(
            "<details>\n<summary>🚧 v2</summary>\n\n1. [ ] Phase 4: Open\n</details>\n<!--\n### Phase 5: Idea\n-->\n",
        );
        assert_eq!(roadmap.unfinished().map(|phase| phase.number.as_str()).collect::<Vec<_>>(), ["4"]);
    }

    #[test]
    fn old_milestones_and_examples_are_left_out() {
        let roadmap = parse(
            "<details>\n<summary>v1</summary>\n\n### Phase 2: Old\n**Depends on:** Nothing\n</details>\n\
             ```\n### Phase 5: Example\n```\n- [x] **Phase 1: Done** - x\n- [ ] Phase 2: New\n\
             ### 🚧 Phase 3: Next\n#### Notes\n**Depends on:** Phase 1\n## Progress\n",
        );
        let [one, two, three] = ["1", "2", "3"].map(|n| PhaseNumber::from(n.to_owned()));
        assert_eq!(roadmap.unfinished().map(|phase| &phase.number).collect::<Vec<_>>(), [&two, &three]);
        assert_eq!(roadmap.needs(&two, &one), None);
        assert_eq!(roadmap.needs(&three, &one), Some(true));
    }

    #[test]
    fn only_what_somebody_means_to_do_now_is_unfinished() {
        for (text, expected) in [
            ("- [ ] Phase 1: A\n## Backlog\n### Phase 7: B\n## Notes\n### Phase 999.1: C\n", "1"),
            ("- [ ] ~~Phase 1: A~~\n- [ ] Phase 2: B (deferred to v2)\n- [ ] Phase 3: C - deferred loading\n", "3"),
            ("### Phase 1: A ❌ CANCELLED\n### Phase 2: B ⏸️ Deferred\n### Phase 3: 🚀 Deferred loading\n", "3"),
            (
                "### Phase 1: ~~A~~\n### Phase 2: ~~B~~ CANCELLED\n### Phase 3: ~~C~~ D\n### Phase 4: Keys removed\n",
                "3 4",
            ),
            ("- [ ] **Phase 1: ~~A~~** - a goal\n- [ ] Phase 2: Cart **DROPPED**\n- [ ] Phase 3: C → D\n", "3"),
            ("### Phase 1: A\n**Status:** Cancelled\n### Phase 2: B\n**Status**: Complete\n### Phase 3: C\n", "3"),
            ("## 🚧 v1.1 Now\n- [ ] Phase 4: A\n## v2.0 Then\n- [ ] Phase 5: B\n## Details\n### Phase 5: B\n", "4"),
            ("## 🚧 v2 Now\n- [ ] Phase 1: A\n## ✅ v1 Then\n- [x] Phase 1: Old\n- [ ] Phase 2: Old\n", "1"),
            ("| Phase | Name | Status |\n|-|-|-|\n| 1 | A | Complete |\n| 2 | B | |\n| 3 | C | Deferred |\n", "2"),
            ("- [ ] Phase 1: A\n\n| Phase | Risk | Status |\n|-|-|-|\n| 8 | Rain | Open |\n", "1"),
        ] {
            let roadmap = parse(text);
            let numbers: Vec<_> = roadmap.unfinished().map(|phase| phase.number.as_str()).collect();
            assert_eq!(numbers.join(" "), expected, "{text}");
        }
    }

    #[test]
    fn a_phase_has_its_goal_criteria_and_requirements() {
        let roadmap = parse(
            "### Phase 2: Cart\n**Goal:** Shoppers keep\nitems\n**Requirements**: [C-01, C-02]\n\
             **Success Criteria** (what must be TRUE):\n\n  1. Items stay\n     after a reload\n  2. It adds up\n\
             **Plans**: TBD\n- [ ] 02-01\n",
        );
        let phase = roadmap.current().next().unwrap();
        assert_eq!([&phase.name, &phase.goal], ["Cart", "Shoppers keep items"]);
        assert_eq!(phase.criteria, ["Items stay after a reload", "It adds up"]);
        assert_eq!(phase.requirements, ["C-01", "C-02"]);
        let unwritten = parse("### Phase 2: Cart\n**Success Criteria:**\n_To be defined during planning._\n");
        assert!(unwritten.current().all(|phase| phase.criteria.is_empty()));
    }
}
