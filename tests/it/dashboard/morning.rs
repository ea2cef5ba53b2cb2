//! The morning view, after a night of 25 plans in three phases with a reviewer and a verifier.

use super::browse;
use crate::support::Sandbox;

const PHASES: [(&str, &[&str]); 3] = [
    (
        "01-catalogue",
        &[
            "product model",
            "category tree",
            "price rules",
            "image resizing",
            "search index",
            "stock levels",
            "CSV import",
            "product page",
            "sitemap",
        ],
    ),
    (
        "02-checkout",
        &[
            "cart",
            "discount codes",
            "order totals",
            "shipping rates",
            "tax rules",
            "card payments",
            "receipts",
            "checkout page",
            "refunds",
        ],
    ),
    (
        "03-accounts",
        &[
            "sign-up form",
            "password reset",
            "address book",
            "order history",
            "wish list",
            "session store",
            "data export",
        ],
    ),
];

const SETTINGS: &str = "review_harness = \"script\"\nverifier_harness = \"script\"\nreview_rounds = 1\nharness.script.prices.default = { input = 3, output = 15 }\n";

/// A task writes the file that its plan names in `$OUT/ID`.
const AGENT: &str = r#"
say() { echo "{$1, \"cost_usd\": $2, \"input_tokens\": $3, \"output_tokens\": 2100}" > "$PLANWAVE_REPORT"; }
finding() { say "\"findings\": [{\"task\": $1, \"file\": \"$2\", \"line\": 2, \"problem\": \"$3\", \"blocking\": $4}]" 0.09 21000; }
case $PLANWAVE_PURPOSE:$PLANWAVE_PLAN in
review:01-04) finding 2 docs/image-resizing.md 'It promises WebP, which nothing writes.' true;;
review:02-03) finding 1 src/order-totals.js 'Sums are floats, so `0.1 + 0.2` shows a wrong cent.' false;;
review:*) say '"findings": []' 0.08 19000;;
verify:*) say "\"verdicts\": [$(seq -s, -f '{"id": %g, "verdict": "holds", "evidence": "Read the code."}' 9)]" 0.21 48000;;
fix:*) echo 'WebP follows later.' >> docs/image-resizing.md; say '"status": "done"' 0.11 26000;;
*)
    file=$(cat "$OUT/$ID"); mkdir -p "$(dirname "$file")"
    printf 'export function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n' > "$file"
    [ $ID != 02-06-1 ] || notes='The provider gives no test key, so refusals were tried against a stub.'
    say "\"status\": \"done\", \"notes\": \"$notes\"" 0.31 64000;;
esac"#;

const DECISION: &str = "<task type=\"checkpoint:decision\"><name>Task 3: Choose where sessions live</name>\
    <decision>Where should sessions be stored?</decision><options><option id=\"sqlite\"><name>SQLite</name></option>\
    <option id=\"redis\"><name>Redis</name></option></options></task>";

fn look(name: &str, how: &str) -> String {
    format!(
        "<task type=\"checkpoint:human-verify\"><name>Task 3: {name}</name><how-to-verify>{how}</how-to-verify></task>"
    )
}

fn with_plan(sandbox: Sandbox, folder: &str, id: &str, subject: &str) -> Sandbox {
    let slug = subject.to_lowercase().replace(' ', "-");
    let (source, page) = (format!("src/{slug}.js"), format!("docs/{slug}.md"));
    let page_check =
        if ["01-04", "02-05", "03-02"].contains(&id) { "It reads well." } else { &format!("test -s {page}") };
    let task = |number: u32, verb: &str, file: &str, check: &str| {
        std::fs::write(sandbox.out.join(format!("{id}-{number}")), file).unwrap();
        format!(
            "<task type=\"auto\"><name>Task {number}: {verb} the {subject}</name><files>{file}</files>\
             <action>Do it.</action><verify>{check}</verify></task>\n"
        )
    };
    let tasks =
        task(1, "Build", &source, &format!("grep -q export {source}")) + &task(2, "Document", &page, page_check);
    let checkpoint = match id {
        "02-07" => look("A receipt is readable", "Open `receipt.html`: the **total** stands out."),
        "02-08" => look("Checkout works on a phone", "Buy something at 390 pixels; nothing scrolls sideways."),
        "03-06" => DECISION.into(),
        _ => String::new(),
    };
    let text = format!(
        "---\nphase: {folder}\nplan: {}\nmust_haves:\n  truths: [\"The {subject} can be used\"]\n---\n\n\
         <objective>\nAdd the {subject}\n</objective>\n\n<tasks>\n{tasks}{checkpoint}\n</tasks>\n",
        &id[3..]
    );
    sandbox.file(&format!(".planning/phases/{folder}/{id}-PLAN.md"), text)
}

#[test]
fn a_night_of_25_plans_is_read_and_settled() {
    let mut sandbox = Sandbox::new().settings(SETTINGS).agent(AGENT);
    for (folder, subjects) in PHASES {
        for (subject, number) in subjects.iter().zip(1..) {
            sandbox = with_plan(sandbox, folder, &format!("{}-{number:02}", &folder[..2]), subject);
        }
    }
    let sandbox = sandbox.commit();
    let night = ["execute-phase", "1", "--through=3", "--checkpoints=defer", "--budget=40"];
    sandbox.run(&night).exits(3);
    sandbox.run(&["accept", "01-04", "--reason", "WebP comes next week"]).exits(0);
    sandbox.run(&night).exits(3);
    let report = sandbox.run(&["report"]).exits(0).says("01-04 task 2").says("planwave uat 02").stdout;
    assert!(report.lines().count() <= 70, "{report}");
    if browse(&sandbox, "morning") {
        assert!(sandbox.read(".planning/phases/02-checkout/02-UAT.md").contains("the button is cut off"));
        assert!(!sandbox.has("src/data-export.js") && sandbox.has("src/wish-list.js"));
    }
}
