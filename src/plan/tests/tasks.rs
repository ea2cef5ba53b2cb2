//! Tasks among false tags and broken fences; checkpoints; specialists.

use super::{FRONTMATTER, TASK, read, read_quietly};
use crate::plan::{CheckpointKind, Choice, Task};

fn tasks(body: &str) -> Vec<Task> {
    read_quietly(&format!("{FRONTMATTER}{body}")).tasks
}

fn task_with(name: &str, action: &str) -> String {
    format!(
        "<task type=\"auto\">\n  <name>{name}</name>\n  <action>\n{action}\n  </action>\n  <verify>test -f {name}</verify>\n</task>\n"
    )
}

/// Each task's name and its first check.
fn outline(tasks: &[Task]) -> Vec<String> {
    tasks.iter().map(|task| format!("{}: {}", task.name, task.checks[0].command)).collect()
}

#[test]
fn nothing_in_an_action_hides_or_adds_a_task() {
    let example =
        "<task type=\"auto\">\n  <name>Example</name>\n  <action>x</action>\n  <verify>false</verify>\n</task>";
    let actions = [
        format!("```xml\n{example}\n```"),
        format!("````md\n```xml\n{example}\n```\n````"),
        format!("```markdown\n```bash\nls\n```\n{example}\n```"),
        format!("<!--\n{example}\n-->"),
        format!("<![CDATA[\n</task>\n{example}]]>"),
        example.to_owned(),
        "```xml\n<task specialist=\"x\">\n```".into(),
        "```\n</task>\n```".into(),
        "End with `</task>`, not ``<task>``; each <task> has a <name> and a <verify>.".into(),
        "fn f() -> Promise<Task> { a < b && c > d } // <tasks-list> <!-- ".into(),
        "```python\nnever_closed()".into(),
        "A lone ` and a stray\n```".into(),
    ];
    for (first, second) in actions.iter().flat_map(|first| actions.iter().map(move |second| (first, second))) {
        let body = format!("<tasks>\n{}\n{}</tasks>\n```\nls\n```\n", task_with("a", first), task_with("b", second));
        assert_eq!(outline(&tasks(&body)), ["a: test -f a", "b: test -f b"], "{body}");
    }
}

#[test]
fn broken_structure_around_tasks_loses_none() {
    let (a, b) = (task_with("a", "```sh\nls\n```"), task_with("b", "Do it."));
    for body in [
        format!("```\n<tasks>\n{a}{b}</tasks>"),
        format!("```ts\nopen();\n<tasks>\n{a}{b}</tasks>"),
        format!("Each <task> is below.\n{a}```\n{b}</content>\n</invoke>"),
        format!("<!-- {TASK} -->\n<tasks>{a}{b}</tasks>"),
        "<task><name>a</name><action>a `</action><verify>`test -f a` passes</verify></task><task><name>b</name><verify>```sh\ntest -f b\n```</verify></task>".into(),
    ] {
        assert_eq!(outline(&tasks(&body)), ["a: test -f a", "b: test -f b"], "{body}");
    }
}

#[test]
fn unclosed_and_stray_tags_are_reported() {
    let (a, b) = (task_with("a", "x"), task_with("b", "x"));
    for (body, warning) in [
        (a.replace("</task>", "") + &b, "unclosed-tag:4"),
        (a.clone() + &b.replace("</task>", "</tasks>"), "unclosed-tag:11"),
        (a.replace("</action>", "") + &b, "unclosed-tag:6"),
        (a.replace("</verify>", "\n  <done>x</done>") + &b, "unclosed-tag:9"),
        (format!("{a}{b}<tsak>\n</task>"), "stray-tag:19"),
        (format!("```xml\n{TASK}```\n{a}{b}"), "task-in-code-block:5"),
    ] {
        let (plan, diagnostics) = read(&format!("{FRONTMATTER}{body}"));
        assert_eq!(outline(&plan.tasks), ["a: test -f a", "b: test -f b"], "{body}");
        assert_eq!(diagnostics, [warning], "{body}");
    }
}

#[test]
fn names_come_from_children_or_attributes() {
    let body = "<task id=\"1\" \"A > B\">\n</task>\n<task type='tdd' title=Second></task>\n\
                <task\n  type=\"test\">\n<n>Get &lt;x&gt;\n  now</n></task>\n<task><name>Add <name> flag</name></task>\n<task>\n</task>";
    let read: Vec<_> = tasks(body).into_iter().map(|task| format!("{} {}", task.type_name, task.name)).collect();
    assert_eq!(read, ["auto A > B", "tdd Second", "test Get <x> now", "auto Add <name> flag", "auto Task 5"]);
}

#[test]
fn every_part_of_a_task_is_read() {
    let [task] = &tasks(
        "<task type=\"auto\" tdd=\"true\">\n<files>a.rs, b.rs (new)</files>\n<read_first><file>c.md</file><file>d.md</file></read_first>\n\
         <precondition>`KEY` is set</precondition>\n<verify>\n<automated>true &amp;&amp; ls a 2&gt;&amp;1</automated>\n\
         <automated><![CDATA[grep -q '&lt;' a]]></automated>\n<human-check>It looks right</human-check>\n</verify>\n</task>",
    )[..] else {
        panic!("one task")
    };
    assert_eq!((task.tdd, task.files.len(), &task.lines), (true, 2, &(4..=13)));
    assert_eq!(task.read_first, ["c.md", "d.md"]);
    assert_eq!(task.precondition.as_deref(), Some("`KEY` is set"));
    assert_eq!(task.human_checks, ["It looks right"]);
    assert_eq!(
        task.checks.iter().map(|check| &check.command).collect::<Vec<_>>(),
        ["true && ls a 2>&1", "grep -q '&lt;' a"]
    );
}

#[test]
fn types_that_need_a_person_are_checkpoints() {
    use CheckpointKind::{Decision, HumanAction, HumanVerify};
    for (written, kind, warns) in [
        ("checkpoint:human-verify", Some(HumanVerify), false),
        ("checkpoint", Some(HumanVerify), false),
        ("checkpoint:decison", Some(Decision), true),
        ("human_verify", Some(HumanVerify), true),
        ("human_action", Some(HumanAction), true),
        ("manual", Some(HumanAction), true),
        ("checkpoint:login", Some(HumanAction), true),
        ("atuo", None, true),
        ("verification", None, false),
    ] {
        let (plan, diagnostics) = read(&format!("{FRONTMATTER}{}", TASK.replace("auto", written)));
        assert_eq!(plan.tasks[0].checkpoint().map(|checkpoint| checkpoint.kind), kind, "{written}");
        assert_eq!(diagnostics == ["unknown-task-type:4"], warns, "{written}");
    }
}

#[test]
fn a_decision_has_a_readable_question_and_options() {
    let tasks = tasks(
        "<task type=\"checkpoint:decision\" gate=\"blocking-human\" specialist=\"x\">
  <decision>Pick a store</decision>
  <context>Reads &gt; writes</context>
  <options>
    <option id=\"pg\"><name>Postgres</name><pros>Known</pros><cons>A server</cons></option>
    <option>Files</option>
  </options>
  <resume-signal>Name one</resume-signal>
</task>",
    );
    let checkpoint = tasks[0].checkpoint().unwrap();
    assert_eq!(
        (tasks[0].name.as_str(), &tasks[0].specialist, checkpoint.blocking_human),
        ("Decide: Pick a store", &None, true)
    );
    let question = "Pick a store\n\nContext: Reads > writes\n\npg: Postgres\n  Pros: Known\n  Cons: A server\n\nTo go on: Name one";
    assert_eq!(checkpoint.question, question);
    let choice = |id: &str, name: &str| Choice { id: id.into(), name: name.into() };
    assert_eq!(checkpoint.options, [choice("pg", "Postgres"), choice("2", "Files")]);
}

#[test]
fn specialists_in_all_three_spellings() {
    let text =
        "---\ntasks:\n  - name: Third\n    specialist: go-pro # by name\n  - {name: Fourth, specialist: null}\n---
<task type=\"auto\" specialist=\"rust-pro\"><name>First</name></task>
<task type=\"auto\">\nspecialist: \"lang:python-pro\"\n<name>Second</name></task>
<task type=\"auto\"><name>Task 3: third</name></task>
<task type=\"auto\">\n  specialist: null\n<name>Fourth</name><action>\nspecialist: example\n</action></task>";
    let named = |task: &Task| task.specialist.as_ref().map(|name| format!("{}:{}", name.value, name.location.line));
    let read: Vec<_> = read_quietly(text).tasks.iter().map(named).collect();
    assert_eq!(read, [Some("rust-pro:7".into()), Some("lang:python-pro:9".into()), Some("go-pro:4".into()), None]);
}

#[test]
fn a_listed_specialist_is_never_lost_in_silence() {
    let listed = |items: &str, task: &str| read(&format!("---\ntasks:\n{items}\n---\n{task}"));
    let (plan, diagnostics) = listed("- {name: Reworded, specialist: a}", TASK);
    assert_eq!((plan.tasks[0].specialist.as_ref().unwrap().value.as_str(), diagnostics.len()), ("a", 0));
    assert_eq!(listed("- {name: Work}\n- {name: Gone, specialist: a}", TASK).1, ["specialist-unmatched:4"]);
    assert_eq!(listed("- specialist: a", &TASK.replace("type", "specialist")).1, ["specialist-conflict:3"]);
}

#[test]
fn a_plan_without_tasks_runs_as_one() {
    let (plan, diagnostics) = read(
        "---\nfiles_modified: [a.rs]\n---\n# Add *it*\n\n## Task 1\nWrite.\n\n## Verification\n- `cargo test` passes\n",
    );
    assert_eq!(diagnostics, ["no-tasks:4"]);
    assert_eq!(outline(&plan.tasks), ["Add it: cargo test"]);
    assert_eq!((&plan.tasks[0].files, &plan.tasks[0].lines), (&plan.files_modified, &(4..=10)));
}

#[test]
fn nothing_beside_an_automated_check_is_dropped() {
    let verify = "<automated>test -f a</automated>\n<human-verify>It is centred</human-verify>\n<smoke>It boots</smoke>\n\
                  <human-check><test>Open it</test><expected>A logo</expected></human-check>\n";
    for body in
        [format!("<task>\n<verify>\n{verify}</verify>\n</task>"), format!("<verification>\n{verify}</verification>")]
    {
        let task = &crate::plan::parse("01-01-PLAN.md".as_ref(), &body).0.tasks[0];
        assert_eq!(task.human_checks, ["It is centred", "Open it\nExpected: A logo"]);
        let checks: Vec<_> = task.checks.iter().map(|check| (check.command.as_str(), check.gate.is_some())).collect();
        assert_eq!(checks, [("test -f a", true), ("It boots", false)]);
    }
}

#[test]
fn a_plans_own_verification_is_read_by_the_rules_for_gates() {
    let gates = |name: &str, verification: &str| {
        let text = format!("<task><name>{name}</name></task>\n\n{verification}");
        let checks = crate::plan::parse("01-01-PLAN.md".as_ref(), &text).0.verification;
        checks.into_iter().filter(|check| check.gate.is_some()).map(|check| check.command).collect::<Vec<_>>()
    };
    let list = "- `pytest test_a.py` passes\n- `npm run dev` starts";
    assert_eq!(gates("Parse", &format!("<verification>\n{list}\n</verification>")), ["pytest test_a.py"]);
    assert_eq!(gates("Parse", &format!("## Verification\n{list}")), ["pytest test_a.py"]);
    assert_eq!(gates("Write failing tests", &format!("## Verification\n{list}")), [""; 0]);
}
