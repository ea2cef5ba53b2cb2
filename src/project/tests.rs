//! Phases, roadmaps and GSD's config, on folders made for each test.

use std::path::Path;

use tempfile::TempDir;

use super::*;
use crate::error::Error;

/// A project with these files under `.planning`, each as `path` or `path=text`, and default settings.
fn project(files: &[&str]) -> (TempDir, Project) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for file in files {
        let (path, text) = file.split_once('=').unwrap_or((file, ""));
        crate::text::write_atomically(&root.join(PLANNING).join(path), text).unwrap();
    }
    let mut warnings = Vec::new();
    let gsd = GsdConfig::read(&root, &mut warnings);
    (
        folder,
        Project {
            directory: root.clone(),
            root,
            stands_in_for: None,
            config_file: None,
            settings: Settings::default(),
            gsd,
            warnings,
        },
    )
}

fn refusal(project: &Project, spec: &str) -> String {
    Error::from(project.phase(spec).unwrap_err()).to_string()
}

#[test]
fn a_phase_is_found_however_it_is_named() {
    let (_folder, project) = project(&[
        "phases/07-desktop/07-02-PLAN.md",
        "phases/07-desktop/07-01-PLAN.md",
        "phases/07-desktop/07-PLAN-CHECK.md",
        "phases/07-old-name/07-CONTEXT.md",
        "phases/07.1-fix/07.1-01-PLAN.md",
        "phases/05a-extra/PLAN.md",
        "milestones/v1.0-phases/07-archived/07-01-PLAN.md",
    ]);
    let absolute = project.planning().join("phases/07-desktop").display().to_string();
    for spec in
        ["7", "07", "Phase 7", "07-desktop", "07-desktop/", "desktop", "./.planning/phases/07-desktop/", &absolute]
    {
        let phase = project.phase(spec).unwrap();
        let dir = Path::new(".planning/phases/07-desktop");
        assert_eq!(phase.plans, [dir.join("07-01-PLAN.md"), dir.join("07-02-PLAN.md")], "{spec}");
    }
    let slug = |spec| project.phase(spec).unwrap().slug;
    assert_eq!([slug("7.1"), slug("5A"), slug("07-archived")], ["fix", "extra", "archived"]);
    let order: Vec<_> = project.phases().iter().map(Phase::name).collect();
    assert_eq!(order, ["05a-extra", "07-desktop", "07-old-name", "07.1-fix"]);
    assert_eq!(project.all_phases().len(), 4);
}

#[test]
fn a_phase_that_is_not_certain_is_refused_with_the_reason() {
    let (_folder, project) = project(&[
        "ROADMAP.md=- [ ] Phase 9: Later\n",
        "phases/08-search/08-01-PLAN.md",
        "milestones/v1-phases/02-api/02-01-PLAN.md",
        "milestones/v2-phases/02-ui/02-01-PLAN.md",
        "milestones/v1-phases/09-old/09-01-PLAN.md",
        "quick/006-typo/006-PLAN.md",
    ]);
    assert!(refusal(&project, "2").contains("v1-phases/02-api`, `.planning/milestones/v2-phases/02-ui`"));
    assert_eq!(refusal(&project, "6"), "there is no phase `6`; the current phases are `08`");
    assert!(refusal(&project, "9").ends_with("plan it with `/gsd:plan-phase 9` or `planwave plan-phase 9`"));
    assert!(refusal(&project, "08-serch").ends_with("did you mean `08-search`?"));
    assert!(refusal(&project, "serch").ends_with("did you mean `08-search`?"));
    assert!(refusal(&project, ".planning/phases/08-search/08-01-PLAN.md").contains("is a file"));
    assert!(refusal(&project, "..").contains("outside the project"));
    assert_eq!(project.phase("006-typo").unwrap().plans.len(), 1);
}

#[test]
fn a_stretch_of_the_roadmap_follows_its_dependencies() {
    let roadmap = "ROADMAP.md=### Phase 1: A\n### Phase 2: B\n**Depends on**: Phase 4\n\
                   ### Phase 3: C\n**Depends on**: the rest\n### Phase 4: D\n**Depends on:** Nothing\n\
                   ### Phase 5: E\n**Depends on**: Phase 1, Phase 3\n";
    let plans = ["01-a", "02-b", "03-c", "04-d"].map(|name| format!("phases/{name}/PLAN.md"));
    let (_folder, project) = project(&[roadmap, &plans[0], &plans[1], &plans[2], &plans[3]]);
    let entries = project.phases_through(&project.phase("1").unwrap(), "5").unwrap();
    let shown = entries.iter().map(|entry| format!("{} {}", entry.number, crate::text::list(&entry.depends_on)));
    assert_eq!(shown.collect::<Vec<_>>(), ["01 ", "04 ", "02 `04`", "03 `02`", "5 `01`, `03`"]);
    assert!(entries[3].folder.is_some() && entries[4].folder.is_none());
    assert!(matches!(project.phases_through(&project.phase("3").unwrap(), "2"), Err(ProjectError::Backwards { .. })));
}

#[test]
fn a_summary_is_complete_unless_it_says_otherwise() {
    let (_folder, project) = project(&["a=# Done\nstatus: halted", "b=---\nx: [\nstatus: \"Halted\" # why\n---\n"]);
    let status = |name| project.summary_status(&Path::new(PLANNING).join(name));
    assert_eq!(["a", "b", "c"].map(status), [Some(SummaryStatus::Complete), Some(SummaryStatus::Halted), None]);
}

#[test]
fn gsd_chooses_models_by_override_then_stage_then_profile() {
    let models = |config: &str| {
        let gsd = project(&[&format!("config.json={config}")]).1.gsd;
        [gsd.executor_model, gsd.verifier_model].map(|model| model.map_or("-".into(), |model| model.to_string()))
    };
    assert_eq!(models("{}"), ["standard", "standard"]);
    assert_eq!(models(r#"{"model_profile": "quality"}"#), ["powerful", "standard"]);
    assert_eq!(models(r#"{"model_profile": "inherit", "models": {"verification": "haiku"}}"#), ["-", "fast"]);
    assert_eq!(models(r#"{"models": {"execution": "opus"}, "model_overrides": {"gsd-executor": "m-1"}}"#)[0], "m-1");
}

#[test]
fn gsd_names_branches_from_its_templates() {
    let branch = |git: &str, other: &str| {
        let (_folder, project) =
            project(&[&format!("config.json={{\"git\": {git}}}"), "phases/03-Log_in/PLAN.md", other]);
        project.gsd.branch_for(&project, &project.phase("3").unwrap())
    };
    let milestone = r#"{"branching_strategy": "milestone"}"#;
    assert_eq!(branch(r#"{"branching_strategy": "none"}"#, "x"), None);
    assert_eq!(branch(r#"{"branching_strategy": "phase"}"#, "x").unwrap(), "gsd/phase-03-log-in");
    assert_eq!(
        branch(r#"{"branching_strategy": "phase", "phase_branch_template": "p/{phase}"}"#, "x").unwrap(),
        "p/03"
    );
    let state = "STATE.md=---\nmilestone: v1.3\nmilestone_name: Tea & Cake\n---\n";
    assert_eq!(branch(milestone, state).unwrap(), "gsd/v1.3-tea-cake");
    let roadmap = "ROADMAP.md=### ✅ v1.0 MVP\n### 🚧 v1.1 Security (In Progress)\n";
    assert_eq!(branch(milestone, roadmap).unwrap(), "gsd/v1.1-security");
}

#[test]
fn marks_above_a_repository_count_only_if_it_is_part_of_their_project() {
    for (outer, config, is_part) in [
        ("src", "{}", false),
        (".git", "{}", false),
        (".git/HEAD", "{}", true),
        ("src", r#"{"sub_repos": ["app"]}"#, true),
    ] {
        let (_folder, Project { root, .. }) = project(&[&format!("config.json={config}")]);
        for folder in [outer, "app/.git/HEAD", "app/src"] {
            std::fs::create_dir_all(root.join(folder)).unwrap();
        }
        let found = Project::find_root(&root.join("app/src")).unwrap();
        assert_eq!(found, if is_part { root } else { root.join("app") }, "{outer} {config}");
    }
}
