//! `plan-phase` and `run`, with a scripted planner, plan checker and verifier.

mod drafts;
mod goals;
mod real_clis;
mod roadmap;
mod soak;

use crate::support::Sandbox;

const SETTINGS: &str =
    "planner_harness = 'script'\nreview_harness = 'script'\nverifier_harness = 'script'\nreview = false\n";

const ROADMAP: &str = "\
# Roadmap

- [ ] **Phase 1: Basket** - things to buy
- [ ] **Phase 2: Payment**

### Phase 1: Basket
**Goal**: A shopper collects items
**Requirements**: SHOP-01
**Success Criteria**:
1. The basket keeps its items
**Plans**: TBD

### Phase 2: Payment
**Goal**: A shopper pays
**Depends on**: Phase 1
**Plans**: TBD

## Backlog

### Phase 999.1: Coupons
**Goal**: Some day
";

/// `$CALL` is like `plan-01-2` for the second such call. A test's own lines come first, and `exit` to replace the rest.
const PRELUDE: &str = r#"
echo "$PLANWAVE_PURPOSE-$PLANWAVE_PHASE" >> "$OUT/purposes"
CALL="$PLANWAVE_PURPOSE-$PLANWAVE_PHASE-$(grep -cx "$PLANWAVE_PURPOSE-$PLANWAVE_PHASE" "$OUT/purposes")"
cp "$OUT/prompt-$ID-$PLANWAVE_ATTEMPT" "$OUT/prompt-$CALL"
answer() { printf '%s\n' "$1"; }
plan() { cat > "$PLANWAVE_PLAN_DIR/$PLANWAVE_PHASE-$1-PLAN.md" <<END
---
phase: $PLANWAVE_PHASE
plan: $1
${3-requirements: [SHOP-01]}
must_haves:
  truths: [Part $1 works]
---
<objective>Part $1.</objective>
$4
<task type="auto"><name>Write it</name><files>$PLANWAVE_PHASE-$1-1.txt</files><action>Write it.</action>
<verify><automated>${2:-test -f $PLANWAVE_PHASE-$1-1.txt}</automated></verify><done>It is there.</done></task>
END
}
verdicts() { answer "{\"verdicts\": [$(seq 9 | sed "s/.*/{\"id\": &, \"verdict\": \"$1\", \"evidence\": \"the basket forgets\"},/" | tr -d '\n' | sed 's/,$//')]}"; }
"#;

const USUAL: &str = r#"
case $PLANWAVE_PURPOSE in
plan) plan 01 ;;
plan-gaps) plan "0$(($(ls "$PLANWAVE_PLAN_DIR" | grep -c PLAN.md) + 1))" ;;
check-plans | review) answer '{"findings": []}' ;;
verify) verdicts holds ;;
*) work ;;
esac"#;

/// Phase 1 has a gap until its second plan has landed.
const ONE_GAP: &str = r#"[ "$PLANWAVE_PURPOSE" = verify ] && [ ! -f 01-02-1.txt ] && verdicts fails && exit"#;

fn with_agent(sandbox: Sandbox, own: &str) -> Sandbox {
    sandbox.agent(&format!("{PRELUDE}{own}\n{USUAL}"))
}

pub(crate) fn shop(own: &str) -> Sandbox {
    let sandbox = Sandbox::new().settings(SETTINGS).file(".planning/ROADMAP.md", ROADMAP);
    with_agent(sandbox.file(".planning/REQUIREMENTS.md", "- [ ] **SHOP-01**: Items can be added\n"), own).commit()
}

/// Each call so far as `PURPOSE-PHASE`, separated by spaces.
pub(crate) fn purposes(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.out.join("purposes")).unwrap_or_default().trim().replace('\n', " ")
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}
