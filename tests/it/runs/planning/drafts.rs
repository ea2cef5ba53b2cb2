//! One phase's way from the planner to committed plans.

use super::super::{assert_no_litter, states};
use super::{ONE_GAP, ROADMAP, assert_holds, purposes, shop, with_agent};
use crate::support::Sandbox;

const PLAN: &[&str] = &["plan-phase", "1", "--json"];
const FIRST: &str = ".planning/phases/01-basket/01-01-PLAN.md";
const OBJECTION: &str =
    r#"answer '{"findings": [{"task": 1, "problem": "nothing stores the basket", "blocking": true}]}'"#;

#[test]
fn only_the_plans_land_and_nothing_is_executed() {
    let sandbox = shop("[ $PLANWAVE_PURPOSE = plan ] && echo x | tee -a stray.txt README.md .planning/ROADMAP.md")
        .file(".planning/phases/01-basket/01-CONTEXT.md", "- **D-01:** No cookies\n")
        .file(".planning/phases/01-basket/01-RESEARCH.md", "Use a list.\n")
        .file(".planning/available_agents.md", "- **shell-pro**: Writes shell.\n")
        .commit();
    let run = sandbox.run(PLAN).exits(0).says("are dropped").json();
    assert_eq!((states(&run).as_str(), purposes(&sandbox).as_str()), ("pending", "plan-01 check-plans-01"));
    assert_eq!(sandbox.git(&["show", "--name-only", "--format="]), format!(".planning/ROADMAP.md\n{FIRST}"));
    let listed =
        ROADMAP.replacen("**Plans**: TBD\n", "**Plans**: 1 plan\n\nPlans:\n- [ ] 01-01-PLAN.md - Part 01\n", 1);
    assert_eq!(
        (sandbox.read(".planning/ROADMAP.md"), sandbox.git(&["status", "--porcelain"])),
        (listed, String::new())
    );
    assert_no_litter(&sandbox);

    let told = [
        "Goal: A shopper collects items",
        "1. The basket keeps",
        "SHOP-01: Items can be added",
        "01-CONTEXT.md\n- .planning/phases/01-basket/01-RESEARCH.md\n</files_to_read>",
    ];
    assert_holds(
        &sandbox.prompt("plan-01-1"),
        &[&told[..], &["- shell-pro: Writes shell.", "later phases: 2 Payment\n"]].concat(),
    );
    assert_holds(&sandbox.prompt("check-plans-01-1"), &[told[0], FIRST, "01-RESEARCH.md (1 KB): research"]);

    sandbox.run(PLAN).exits(0).says("has plans already");
    assert_eq!(purposes(&sandbox), "plan-01 check-plans-01");
}

#[test]
fn each_kind_of_fault_goes_back_to_the_planner() {
    for (first_draft, told) in [
        ("plan 01 'test -f README.md'", "`test -f README.md` passes already"),
        ("plan 01 'sh -c no-such-tool'", "`sh -c no-such-tool` cannot start here"),
        ("plan 01 'It looks right to a shopper.'", "task 1: "),
        ("plan 01 '' 'requirements: []'", "no plan has SHOP-01"),
        ("plan 01 '' 'depends_on: [01-07]'", "01-01-PLAN.md:4: "),
        ("plan 01 '' 'files_modified: [.planning/ROADMAP.md]'", "only the runner and the user write there"),
        ("plan 01; false", ", so the plans may be incomplete"),
        ("true", "no new plan was written"),
    ] {
        let sandbox = shop(&format!("if [ $CALL = plan-01-1 ]; then {first_draft}; exit; fi"));
        sandbox.run(PLAN).exits(0);
        assert_eq!(purposes(&sandbox), "plan-01 plan-01 check-plans-01", "{first_draft}");
        assert_holds(sandbox.prompt("plan-01-2").split("<feedback>").nth(1).unwrap(), &[told]);
    }
}

#[test]
fn a_plan_with_a_wrong_name_or_place_goes_back_to_be_moved() {
    for wrong in ["01-02-PLAN-ui.md", "ui.md", "wave-2/01-02-PLAN.md"] {
        let sandbox = shop(&format!(
            "D=$PLANWAVE_PLAN_DIR; case $CALL in
            plan-01-1) plan 01; plan 02; mkdir $D/wave-2; mv $D/01-02-PLAN.md $D/{wrong}; exit ;;
            plan-01-2) mv $D/{wrong} $D/01-02-PLAN.md; exit ;;
            esac"
        ));
        assert_eq!(states(&sandbox.run(PLAN).exits(0).json()), "pending pending", "{wrong}");
        assert_holds(&sandbox.prompt("plan-01-2"), &[&format!("{wrong}` has tasks, but would never run")]);
    }
}

#[test]
fn a_new_plan_does_not_take_the_summary_of_a_deleted_one() {
    let sandbox = shop(&format!("[ $CALL = plan-01-2 ] && rm {FIRST} && plan 02 && exit"));
    let sandbox = sandbox.file(&FIRST.replace("PLAN", "SUMMARY"), "Done.").commit();
    sandbox.run(&["run", "1"]).exits(0);
    assert_holds(&sandbox.prompt("plan-01-1"), &["Name the files `01-02-PLAN.md`"]);
    assert_holds(&sandbox.prompt("plan-01-2"), &["`01-01-SUMMARY.md` would pass for its own"]);
    assert!(sandbox.has("01-02-1.txt"));
}

#[test]
fn a_stated_reason_stands_in_for_a_failing_gate() {
    let reason =
        r#"sed 's|<done>|<no_gate>It only renames.</no_gate>&|' "$FILE" > "$OUT/plan"; cp "$OUT/plan" "$FILE""#;
    let sandbox =
        shop(&format!("[ $CALL = plan-01-1 ] && {{ FILE={FIRST}; plan 01 'test -f README.md'; {reason}; exit; }}"));
    sandbox.run(PLAN).exits(0);
    assert_eq!(purposes(&sandbox), "plan-01 check-plans-01");
    sandbox.run(&["validate", "--strict"]).exits(0);
}

#[test]
fn a_draft_that_stays_faulty_never_lands() {
    for (objective, calls) in [("$CALL", "plan-01 plan-01 plan-01"), ("same", "plan-01 plan-01")] {
        let sandbox = shop(&format!("plan 01 'test -f README.md' 'requirements: [SHOP-01]' {objective}; exit"));
        sandbox.run(PLAN).exits(1).says("the draft still has faults");
        assert_eq!((purposes(&sandbox).as_str(), sandbox.has(FIRST)), (calls, false));
        assert_no_litter(&sandbox);
        with_agent(sandbox, "").run(PLAN).exits(0);
    }
}

#[test]
fn the_checkers_findings_go_back_and_at_last_to_the_user() {
    let sandbox = shop(&format!(
        "case $CALL in check*) {OBJECTION} ;; *) plan 01 '' 'requirements: [SHOP-01]' $CALL ;; esac; exit"
    ));
    for _ in 0..2 {
        let run = sandbox.run(PLAN).exits(3).json();
        assert_holds(run["phases"][0]["question"]["text"].as_str().unwrap(), &["nothing stores the basket"]);
        assert_eq!((purposes(&sandbox).split(' ').count(), sandbox.has(FIRST)), (6, false));
    }
    assert_holds(&sandbox.prompt("plan-01-2"), &["- task 1: nothing stores the basket"]);
    sandbox.run(&["answer", "1", "approved"]).exits(0);
    sandbox.run(PLAN).exits(0);
    assert_eq!((purposes(&sandbox).split(' ').count(), sandbox.has(FIRST)), (6, true));
}

#[test]
fn a_silent_checker_approves_nothing_and_the_draft_is_kept() {
    let sandbox = shop("[ $PLANWAVE_PURPOSE = check-plans ] && exit 1");
    sandbox.run(PLAN).exits(3).says("the plan checker gave no verdict");
    assert!(!sandbox.has(FIRST));
    let sandbox = with_agent(sandbox, "");
    sandbox.run(PLAN).exits(0);
    assert_eq!(purposes(&sandbox), "plan-01 check-plans-01 check-plans-01 check-plans-01");
}

#[test]
fn a_question_waits_for_the_user_or_becomes_a_guess() {
    let asks = "[ $CALL = plan-01-1 ] && report question 'May guests shop?' && exit";
    let sandbox = shop(asks);
    sandbox.run(PLAN).exits(3).says("May guests shop?");
    sandbox.run(&["answer", "01", "yes"]).exits(0).says("`planwave plan-phase 1` continues");
    sandbox.run(PLAN).exits(0);
    assert_holds(&sandbox.prompt("plan-01-2"), &["May guests shop? Answer: yes"]);

    let assumes = "plan 01 '' 'requirements: [SHOP-01]' '<assumptions>\n- Guests may shop\n</assumptions>'";
    let sandbox = shop(&format!("{asks}\n[ $CALL = plan-01-2 ] && {assumes} && exit"));
    let run = sandbox.run(&["run", "1", "--json"]).exits(0).json();
    assert_eq!(run["phases"][0]["guesses"][1], "01-01: Guests may shop");
    assert_holds(&sandbox.prompt("plan-01-2"), &["nobody can answer now"]);
}

#[test]
fn gaps_get_plans_that_continue_the_numbering() {
    let sandbox = shop(ONE_GAP);
    let gaps = [PLAN, &["--gaps"]].concat();
    sandbox.run(PLAN).exits(0);
    sandbox.run(&gaps).exits(0).says("has no gaps");
    sandbox.run(&["execute-phase", "1"]).exits(1);
    for _ in 0..2 {
        assert_eq!(states(&sandbox.run(&gaps).exits(0).json()), "done pending");
    }
    assert_eq!(purposes(&sandbox), "plan-01 check-plans-01 task-01 verify-01 plan-gaps-01 check-plans-01");
    assert_holds(
        &sandbox.prompt("plan-gaps-01-1"),
        &["the basket forgets", "Name the files `01-02-PLAN.md`", "01-VERIFICATION.md"],
    );
    sandbox.run(&["execute-phase", "1", "--gaps-only"]).exits(0);
}

#[test]
fn plans_stay_out_of_git_where_the_roadmap_does() {
    for ignored in [".planning/\n", ""] {
        let sandbox = shop("").file(".gitignore", ignored);
        sandbox.git(&["rm", "-qr", "--cached", ".planning"]);
        sandbox.git(&["add", ".gitignore"]);
        sandbox.git(&["commit", "-qm", "Keep the plans private"]);
        sandbox.run(&["run", "1"]).exits(0);
        assert!(sandbox.has(FIRST) && sandbox.has("01-01-1.txt"));
        assert_eq!(sandbox.git(&["ls-files", ".planning"]), "");
    }
}

#[test]
fn a_roadmap_keeps_its_encoding_and_line_ends() {
    let saved = |text: &str| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let (plain, windows) = (shop(""), shop("").file(".planning/ROADMAP.md", saved(ROADMAP)).commit());
    plain.run(PLAN).exits(0);
    windows.run(PLAN).exits(0);
    assert_eq!(
        std::fs::read(windows.root.join(".planning/ROADMAP.md")).unwrap(),
        saved(&plain.read(".planning/ROADMAP.md"))
    );
    assert_eq!(windows.prompt("plan-01-1"), plain.prompt("plan-01-1"));
}

#[test]
fn a_command_harness_plans_only_when_it_is_named() {
    let sandbox = Sandbox::new().file(".planning/ROADMAP.md", ROADMAP).commit();
    for args in [PLAN, &["run"]] {
        sandbox.run(args).exits(2).says("planner_harness");
    }
    sandbox.run(&["plan-phase", "7"]).exits(2).says("no phase `7`");
    assert!(sandbox.calls().is_empty());
}

#[test]
fn what_a_checker_writes_never_reaches_the_plans() {
    let sandbox = shop(&format!(
        "case $CALL in
        check-plans-01-1) echo Leaked. >> {FIRST}; plan 02; {OBJECTION}; exit ;;
        plan-01-2) echo Mended. >> {FIRST}; exit ;;
        esac"
    ));
    sandbox.run(&["plan-phase", "1"]).exits(0).says("Phase 01 is planned: 1 plan to run");
    assert!(sandbox.read(FIRST).ends_with("</task>\nMended.\n"), "{}", sandbox.read(FIRST));
}

#[test]
fn a_draft_is_read_however_its_files_were_saved() {
    let resave = r#"{ printf '\357\273\277'; sed 's/$/\r/' "$FILE"; } > "$OUT/saved" && cp "$OUT/saved" "$FILE""#;
    let sandbox = shop(&format!(
        "{ONE_GAP}
        case $CALL in plan-01-1) N=01 ;; plan-gaps-01-1) N=02 ;; *) N= ;; esac
        [ \"$N\" ] && plan $N '' 'requirements: [SHOP-01]' '<assumptions>\n- No guests\n</assumptions>' &&
        FILE=$PLANWAVE_PLAN_DIR/01-$N-PLAN.md && {resave} && exit"
    ));
    let run = sandbox.run(&["run", "1", "--json"]).exits(0).json();
    assert_eq!(run["phases"][0]["guesses"], serde_json::json!(["01-01: No guests", "01-02: No guests"]));
    assert_holds(&sandbox.read(FIRST.replace("01-01", "01-02")), &["\ngap_closure: true"]);
}

#[test]
fn a_planners_ignored_notes_are_kept() {
    let sandbox = shop("[ $PLANWAVE_PURPOSE = plan ] && echo mine > notes.tmp").file(".gitignore", "*.tmp\n").commit();
    sandbox.run(PLAN).exits(0);
    assert_eq!(sandbox.read(super::super::kept::kept(&sandbox, "notes.tmp")), "mine\n");
}

#[test]
fn a_phases_own_boxes_are_neither_placeholders_nor_its_list_of_plans() {
    let own = "- [ ] A match without a date shows TBD\n- [ ] Sign-off (date TBD)\n";
    let roadmap = ROADMAP.replacen("1. The basket keeps its items\n", own, 1);
    let sandbox = shop("").file(".planning/ROADMAP.md", roadmap).commit();
    sandbox.run(PLAN).exits(0);
    let listed = format!("{own}**Plans**: 1 plan\n\nPlans:\n- [ ] 01-01-PLAN.md");
    assert_holds(&sandbox.read(".planning/ROADMAP.md"), &[&listed]);
}

#[test]
fn a_deferred_requirement_is_neither_planned_nor_judged() {
    let requirements = "- [ ] **SHOP-01**: Add\n- [ ] **SHOP-02**: Gift wrap\n\n\
                        | Requirement | Phase | Status |\n|-|-|-|\n| SHOP-02 | Phase 1 | Deferred |\n";
    let sandbox = shop("").file(".planning/ROADMAP.md", ROADMAP.replace("SHOP-01", "SHOP-01, SHOP-02"));
    let sandbox = sandbox.file(".planning/REQUIREMENTS.md", requirements).commit();
    sandbox.run(&["run", "1", "--through", "1"]).exits(0).says("`SHOP-02` is not ticked");
    assert!(["plan-01-1", "verify-01-1"].iter().all(|call| !sandbox.prompt(call).contains("Gift wrap")));
}
